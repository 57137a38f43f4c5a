"""One identity for a person across cameras and returns, announced at once and revised as evidence grows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from passerby.identity.calibration import Calibration, evidence
from passerby.identity.clustering import FOLLOWS, cluster, link_rate
from passerby.identity.crowd import Crowd
from passerby.identity.piece import CLOTHES_S, Piece, nodes_of, shaping
from passerby.identity.site import Site
from passerby.identity.space_time import MAX_GAP_S, Path, continuity
from passerby.records import Signature, Tracklet

FRESH_S = 15.0  # this long after its last report, a tracklet is still placed afresh at each new piece of evidence
REVISABLE_S = 300.0  # and this long, at each new calibration
MAX_REVISABLE = 600  # tracklets; a full revision is quadratic in them
MAX_PEOPLE = 20_000  # among more, a look alone could never be rare enough to link on
HINT_EVIDENCE = 0.05
CANDIDATE_RATE = 20  # times the link rate: people who are this much less alike than a link needs are still weighed


@dataclass(frozen=True)
class Links:
    moved: dict[str, int] = field(default_factory=dict)  # tracklets whose person is new or changed
    merged: dict[int, int] = field(default_factory=dict)  # people who are gone, and who has their other tracklets


def piece_of(camera: str, scene: str, signature: Signature, start_s: float, end_s: float, heard_s: float) -> Piece:
    slim = signature.without_views()
    return Piece(None, camera, scene, slim, evidence(signature) or HINT_EVIDENCE, start_s, end_s, heard_s)


class Linker:
    def __init__(self, calibration: Calibration, next_id: int = 1) -> None:
        self.next_id, self.site = next_id, Site()
        self._calibration = calibration
        self._revisable: dict[str, Piece] = {}
        self._present: dict[str, list[Piece]] = defaultdict(list)  # by camera: those that a newcomer may continue
        self._people: dict[int, list[Piece]] = {}  # the longest unchanged first
        self._crowd = Crowd(calibration.stored_size)
        self._changed: dict[Piece, None] = {}

    def new_id(self) -> int:
        self.next_id += 1
        return self.next_id - 1

    def observe(self, tracklet: Tracklet, now_s: float, person: int = 0, pinned: bool = False) -> None:
        """Take a report. `person` is for a tracklet that was placed before a restart."""
        new = piece_of(tracklet.camera, tracklet.scene, tracklet.signature, tracklet.start_s, tracklet.end_s, now_s)
        piece, path = self._revisable.setdefault(tracklet.id, new), Path.of(tracklet)
        piece.id, piece.path, piece.signature, piece.evidence = tracklet.id, path, new.signature, new.evidence
        piece.end_s, piece.heard_s = tracklet.end_s, now_s
        present = [p for p in self._present[piece.camera] if p is not piece and p.id]
        for other in present:
            if other.path and other.end_s >= tracklet.start_s - MAX_GAP_S and other.continuity.get(piece) != FOLLOWS:
                odds = FOLLOWS if other.id == tracklet.follows else continuity(other.path, path)
                if odds or other in piece.continuity:
                    piece.continuity[other] = other.continuity[piece] = odds
        near = [p for p in present if min(abs(piece.end_s - p.end_s), now_s - p.heard_s) <= 3 * MAX_GAP_S]
        self._present[piece.camera] = [*near, piece]
        if person and not piece.person:
            piece.person, piece.pinned = person, pinned
            self.remember([piece])
        else:
            self._changed[piece] = None

    def remember(self, pieces: Sequence[Piece]) -> None:
        """Take back pieces that have their person, from the store."""
        self._embed(pieces)
        for piece in pieces:
            self._people.setdefault(piece.person, []).append(piece)
        self._refresh({piece.person for piece in pieces})

    def link(self, now_s: float) -> Links:
        """Place what was observed since the last call, and revise the people whom it touches."""
        changed = list(self._changed)
        self._embed(changed)
        neighbours = [other for piece in changed for other, odds in piece.continuity.items() if odds > 0]
        return self._regroup(changed, {piece.person for piece in neighbours}, now_s - FRESH_S)

    def revise(self, calibration: Calibration) -> Links:
        """Place every revisable tracklet afresh, under a new calibration."""
        self._calibration = calibration
        self._embed([*self._changed, *(piece for pieces in self._people.values() for piece in pieces)])
        self._refresh(list(self._people))
        return self._regroup(list(self._revisable.values()), set(), -np.inf)

    def settle(self, now_s: float) -> None:
        """Fold old tracklets into their person, so that memory follows the number of people."""
        for piece in list(self._revisable.values()):
            if piece.person and now_s - piece.heard_s > (
                FRESH_S if len(self._revisable) > MAX_REVISABLE else REVISABLE_S
            ):
                self._settle(piece)
        while self._people:
            pieces = next(iter(self._people.values()))
            if len(self._people) <= MAX_PEOPLE and now_s - max(piece.heard_s for piece in pieces) <= CLOTHES_S:
                break
            self._drop(pieces)

    def forget(self, people: Iterable[int]) -> None:
        self._drop([piece for person in people for piece in self._people.get(person, [])])

    def revisable(self) -> list[str]:
        return list(self._revisable)

    def seen_beside(self, tracklet_id: str) -> list[str]:
        """The tracklets that place and time prove to be other people."""
        piece = self._revisable.get(tracklet_id)
        return [other.id for other, odds in piece.continuity.items() if other.id and odds == -np.inf] if piece else []

    def _embed(self, pieces: Sequence[Piece]) -> None:
        embedded = self._calibration.embed([p.signature for p in pieces], [p.scene for p in pieces])
        embedded.appearance[:] *= np.array([piece.evidence for piece in pieces])[:, None]
        for piece, vector in zip(pieces, embedded.stored(), strict=True):
            piece.weighted = vector.copy()

    def _regroup(self, moving: list[Piece], people: set[int], fresh_s: float) -> Links:
        if not moving:
            return Links()
        calibration = self._calibration
        probes = calibration.fusion.probe(calibration.pool(np.array([piece.weighted for piece in moving])))
        floor = calibration.tail.threshold(CANDIDATE_RATE * link_rate(self._crowd.population, calibration))
        people |= self._crowd.nearest(probes, floor) | {piece.person for piece in moving}
        groups = [[piece] for piece in self._changed if not piece.person]
        self._changed = {}
        for person in sorted(people & self._people.keys()):
            free = [
                piece for piece in self._people[person] if piece.id and piece.heard_s >= fresh_s and not piece.pinned
            ]
            groups += [[piece] for piece in free]
            groups += filter(None, [[piece for piece in self._people[person] if piece not in free]])
        labels = cluster(nodes_of(groups, self.site), calibration, self._crowd.population)
        clusters: dict[int, list[Piece]] = defaultdict(list)
        for group, label in zip(groups, labels.tolist(), strict=True):
            clusters[label] += group
        return self._name(list(clusters.values()))

    def _name(self, clusters: list[list[Piece]]) -> Links:
        """Each id stays with the cluster that holds its pinned or settled tracklets, or else most of its evidence."""
        claims: dict[tuple[int, int], float] = defaultdict(float)
        anchor = {}
        for number, pieces in enumerate(clusters):
            for piece in filter(lambda piece: piece.person, pieces):
                claims[piece.person, number] += np.inf if piece.pinned else piece.evidence
                if piece.pinned or not piece.id:
                    anchor[piece.person] = number
        ids: dict[int, int] = {}
        heirs: dict[int, int] = {}
        kept = set()
        for (person, number), _ in sorted(claims.items(), key=lambda claim: (-claim[1], claim[0])):
            if anchor.get(person, number) == number:
                heirs.setdefault(person, number)
                if number not in ids and person not in kept:
                    ids[number] = person
                    kept.add(person)
        for person in heirs:
            del self._people[person]
        moved: dict[str, int] = {}
        for number, pieces in enumerate(clusters):
            person = ids[number] = ids.get(number) or self.new_id()
            moved |= {piece.id: person for piece in pieces if piece.id and piece.person != person}
            self._people[person] = pieces
            for piece in pieces:
                piece.person = person
        self._refresh([*dict.fromkeys([*heirs, *ids.values()])])
        return Links(moved, {person: ids[number] for person, number in heirs.items() if person not in kept})

    def _refresh(self, people: Iterable[int]) -> None:
        sums = {}
        for person in people:
            if pieces := self._people.get(person):
                sums[person] = sum(piece.weighted for piece in shaping(pieces))
            else:
                self._people.pop(person, None)
                self._crowd.discard(person)
        if sums:
            for person, vector in zip(sums, self._calibration.pool(np.array([*sums.values()])).stored(), strict=True):
                self._crowd.put(person, vector, sum(piece.evidence for piece in shaping(self._people[person])))

    def _settle(self, piece: Piece) -> None:
        del self._revisable[piece.id or ""]
        piece.id = piece.path = None
        for other in self._people[piece.person]:
            if other is not piece and not other.id and other.scene == piece.scene:
                piece.absorb(other)
                self._embed([piece])
                self._drop([other])
                return

    def _drop(self, pieces: Iterable[Piece]) -> None:
        for piece in (dropped := list(pieces)):
            for other in piece.continuity:
                del other.continuity[piece]
            self._revisable.pop(piece.id or "", None)
            self._changed.pop(piece, None)
            self._people[piece.person].remove(piece)
            piece.id = None
        self._refresh({piece.person for piece in dropped})
