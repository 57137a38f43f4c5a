"""One identity for a person across cameras and returns, announced at once and revised as evidence grows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from passerby.identity.calibration import Calibration, evidence
from passerby.identity.clustering import SCRAP, Nodes, cluster
from passerby.identity.space_time import MAX_GAP_S, Path, continuity
from passerby.records import Floats, Gait, Signature, Tracklet

FRESH_S = 15.0  # this long after its end, a tracklet is still placed afresh at each new piece of evidence
REVISABLE_S = 300.0  # and this long, at each new calibration
MAX_REVISABLE = 600  # tracklets; a full revision is quadratic in them
CLOTHES_S = 12 * 3600.0  # tomorrow's stranger may wear today's coat
HINT_EVIDENCE = 0.05
COUNTED_EVIDENCE = 1.5  # a person with this much counts towards the site's population
FOLLOWS = 50.0  # log odds for a tracklet that was cut only for its length

Nearest = Callable[[Floats], Iterable[int]]  # probes to the people of the sightings most like them


@dataclass(eq=False)
class _Piece:
    """A tracklet, or all of a person's settled tracklets in one camera."""

    id: str | None  # None once settled
    camera: str
    signature: Signature
    evidence: float
    end_s: float
    path: Path | None
    person: int = 0  # 0 until it is first placed
    weighted: Floats = field(default_factory=lambda: np.zeros(0))  # the stored vector, appearance times evidence
    continuity: dict["_Piece", float] = field(default_factory=dict)


@dataclass(frozen=True)
class Links:
    moved: dict[str, int]  # tracklets whose person is new or changed
    merged: dict[int, int]  # people who are gone, and whom their remaining tracklets now belong to


class Linker:
    def __init__(self, calibration: Calibration, new_id: Iterator[int]) -> None:
        self._calibration, self._new_id = calibration, new_id
        self._revisable: dict[str, _Piece] = {}
        self._present: dict[str, list[_Piece]] = defaultdict(list)  # by camera: those that a newcomer may continue
        self._people: dict[int, list[_Piece]] = {}
        self._counted: set[int] = set()
        self._changed: dict[_Piece, None] = {}

    def observe(self, tracklet: Tracklet, person: int = 0) -> None:
        """Take a report. `person` is for a stored tracklet that is brought back after a restart."""
        signature, path = replace(tracklet.signature, views=np.zeros(0)), Path.of(tracklet)
        piece = self._revisable.setdefault(tracklet.id, _Piece(tracklet.id, tracklet.camera, signature, 0, 0, path))
        piece.signature, piece.path, piece.end_s = signature, path, tracklet.end_s
        piece.evidence = evidence(signature) or HINT_EVIDENCE
        present = [p for p in self._present[piece.camera] if p is not piece and p.id]
        for other in present:
            if other.path and other.end_s >= tracklet.start_s - MAX_GAP_S and other.continuity.get(piece) != FOLLOWS:
                odds = FOLLOWS if other.id == tracklet.follows else continuity(other.path, path)
                if odds or other in piece.continuity:
                    piece.continuity[other] = other.continuity[piece] = odds
        self._present[piece.camera] = [p for p in present if p.end_s >= piece.end_s - 3 * MAX_GAP_S] + [piece]
        if person:
            self._embed([piece])
            self._place([piece], person)
        else:
            self._changed[piece] = None

    def link(self, now_s: float, nearest: Nearest) -> Links:
        """Place what was observed since the last call, and revise the people whom it touches."""
        changed = list(self._changed)
        if not changed:
            return Links({}, {})
        self._embed(changed)
        probes = self._calibration.fusion.probe(self._calibration.pool(np.array([p.weighted for p in changed])))
        neighbours = (other for piece in changed for other, odds in piece.continuity.items() if odds > 0)
        people = {*nearest(probes), *(piece.person for piece in (*changed, *neighbours))}
        return self._regroup(people, now_s - FRESH_S)

    def revise(self, calibration: Calibration, nearest: Nearest) -> Links:
        """Place every revisable tracklet afresh, under a new calibration."""
        self._calibration = calibration
        self._embed([*self._changed, *(piece for pieces in self._people.values() for piece in pieces)])
        people = {piece.person for piece in self._revisable.values()}
        if people:
            sums = np.array([piece.weighted for piece in self._revisable.values()])
            people.update(nearest(calibration.fusion.probe(calibration.pool(sums))))
        return self._regroup(people, -np.inf)

    def settle(self, now_s: float) -> None:
        """Fold old tracklets into their person, so that memory follows the number of people."""
        excess = len(self._revisable) - MAX_REVISABLE
        for piece in list(self._revisable.values()):
            if piece.person and now_s - piece.end_s > (FRESH_S if excess > 0 else REVISABLE_S):
                self._settle(piece)
                excess -= 1

    def forget_before(self, time_s: float) -> None:
        self._drop([piece for pieces in self._people.values() for piece in pieces if piece.end_s < time_s])

    def forget(self, people: Iterable[int], tracklets: Iterable[str] = ()) -> None:
        pieces = [piece for person in people for piece in self._people.get(person, [])]
        self._drop([*pieces, *(self._revisable[id] for id in tracklets if id in self._revisable)])

    def pooled(self, person: int) -> Floats | None:
        """The sum of the stored vectors of all that is known of a person."""
        pieces = self._people.get(person)
        return np.sum([piece.weighted for piece in pieces], 0) if pieces else None

    def _embed(self, pieces: list[_Piece]) -> None:
        embedded = self._calibration.embed([p.signature for p in pieces], [p.camera for p in pieces])
        embedded.appearance[:] *= np.array([piece.evidence for piece in pieces])[:, None]
        for piece, vector in zip(pieces, embedded.stored(), strict=True):
            piece.weighted = vector.copy()

    def _regroup(self, people: set[int], fresh_s: float) -> Links:
        groups = [[piece] for piece in self._changed if not piece.person]
        self._changed = {}
        for person in sorted(people & self._people.keys()):
            pieces = self._people[person]
            groups += [[piece] for piece in pieces if piece.id and piece.end_s >= fresh_s]
            groups += filter(None, [[piece for piece in pieces if not piece.id or piece.end_s < fresh_s]])
        if not groups:
            return Links({}, {})
        clusters: dict[int, list[_Piece]] = defaultdict(list)
        for group, label in zip(groups, cluster(_nodes(groups), self._calibration, len(self._counted)), strict=True):
            clusters[label] += group
        return self._name(list(clusters.values()))

    def _name(self, clusters: list[list[_Piece]]) -> Links:
        """Each id stays with the cluster that holds its settled tracklets, or else most of its evidence."""
        claims: Counter[tuple[int, int]] = Counter()
        anchor = {}
        for number, pieces in enumerate(clusters):
            for piece in filter(lambda piece: piece.person, pieces):
                claims[piece.person, number] += piece.evidence  # type: ignore[assignment]
                if not piece.id:
                    anchor[piece.person] = number
        before = {person for person, _ in claims}
        ids: dict[int, int] = {}
        heirs: dict[int, int] = {}
        taken = set()
        for (person, number), _ in sorted(claims.items(), key=lambda claim: (-claim[1], claim[0])):
            if anchor.get(person, number) == number:
                heirs.setdefault(person, number)
                if number not in ids and person not in taken:
                    ids[number] = person
                    taken.add(person)
        for person in before:
            del self._people[person]
        self._counted -= before
        moved = {}
        for number, pieces in enumerate(clusters):
            person = ids[number] = ids.get(number) or next(self._new_id)
            moved |= {piece.id: person for piece in pieces if piece.id and piece.person != person}
            self._place(pieces, person)
        return Links(moved, {person: ids[heirs[person]] for person in before - taken})

    def _place(self, pieces: list[_Piece], person: int) -> None:
        for piece in pieces:
            piece.person = person
        own = self._people.setdefault(person, [])
        own += pieces
        if sum(piece.evidence for piece in own) >= COUNTED_EVIDENCE:
            self._counted.add(person)

    def _settle(self, piece: _Piece) -> None:
        del self._revisable[piece.id or ""]
        piece.id = piece.path = None
        for other in self._people[piece.person]:
            if other is not piece and not other.id and other.camera == piece.camera:
                piece.signature = _averaged(piece, other)
                piece.evidence, piece.end_s = piece.evidence + other.evidence, max(piece.end_s, other.end_s)
                for third, odds in other.continuity.items():
                    if odds == -np.inf and third is not piece:
                        piece.continuity[third] = third.continuity[piece] = odds
                self._drop([other])
                self._embed([piece])
                return

    def _drop(self, pieces: Iterable[_Piece]) -> None:
        for piece in set(pieces):
            for other in piece.continuity:
                del other.continuity[piece]
            self._revisable.pop(piece.id or "", None)
            self._changed.pop(piece, None)
            piece.id = None
            if piece.person:
                self._people[piece.person].remove(piece)
                if not self._people[piece.person]:
                    del self._people[piece.person]
                    self._counted.discard(piece.person)


def _nodes(groups: list[list[_Piece]]) -> Nodes:
    rows = {piece: row for row, group in enumerate(groups) for piece in group}
    odds = np.zeros((len(groups), len(groups)))
    for piece, row in rows.items():
        for other, value in piece.continuity.items():
            if (column := rows.get(other, row)) != row:
                odds[row, column] += value
    # Scraps that a person has taken in do not shape that person.
    shaping = [[piece for piece in group if piece.evidence >= SCRAP] or group for group in groups]
    sums = np.array([np.sum([piece.weighted for piece in group], 0) for group in shaping])
    return Nodes(sums, np.array([sum(piece.evidence for piece in group) for group in shaping]), odds)


def _averaged(a: _Piece, b: _Piece) -> Signature:
    appearance = np.average([a.signature.appearance, b.signature.appearance], 0, [a.evidence, b.evidence])
    gait = a.signature.gait
    if walks := [gait for gait in (a.signature.gait, b.signature.gait) if isinstance(gait, Gait)]:
        qualities = [walk.quality for walk in walks]
        gait = Gait(np.average([walk.vector for walk in walks], 0, qualities), min(sum(qualities), 1))
    return replace(a.signature, appearance=appearance.astype(np.float32), gait=gait)
