"""What the linker keeps of tracklets, and how groups of them become nodes to cluster."""

from dataclasses import dataclass, field, replace

import numpy as np

from passerby.identity.clustering import SCRAP, Nodes
from passerby.identity.site import Site
from passerby.identity.space_time import Path
from passerby.records import Floats, Gait, Signature

CLOTHES_S = 12 * 3600.0  # tomorrow's stranger may wear today's coat


@dataclass(eq=False)
class Piece:
    """A tracklet, or all of a person's settled tracklets in one scene."""

    id: str | None  # None once settled
    camera: str
    scene: str
    signature: Signature
    evidence: float
    start_s: float  # of its latest tracklet
    end_s: float
    heard_s: float  # when it was last reported, which for an imported recording is long after
    path: Path | None = None
    person: int = 0  # 0 until it is first placed
    pinned: bool = False  # by an operator
    weighted: Floats = field(default_factory=lambda: np.zeros(0))  # the stored vector, appearance times evidence
    continuity: dict[Piece, float] = field(default_factory=dict)

    def absorb(self, other: Piece) -> None:
        looks = np.average([self.signature.appearance, other.signature.appearance], 0, [self.evidence, other.evidence])
        gait = self.signature.gait
        if walks := [gait for gait in (self.signature.gait, other.signature.gait) if isinstance(gait, Gait)]:
            qualities = [walk.quality for walk in walks]
            gait = Gait(np.average([walk.vector for walk in walks], 0, qualities), min(sum(qualities), 1))
        self.signature = replace(self.signature, appearance=looks.astype(np.float32), gait=gait)
        self.evidence += other.evidence
        self.end_s, self.start_s = max((self.end_s, self.start_s), (other.end_s, other.start_s))
        self.heard_s, self.pinned = max(self.heard_s, other.heard_s), self.pinned or other.pinned
        for third, odds in other.continuity.items():
            if odds == -np.inf and third is not self:
                self.continuity[third] = third.continuity[self] = odds


def shaping(pieces: list[Piece]) -> list[Piece]:
    """Scraps that a person has taken in do not shape that person."""
    return [piece for piece in pieces if piece.evidence >= SCRAP] or pieces


def nodes_of(groups: list[list[Piece]], site: Site) -> Nodes:
    rows = {piece: row for row, group in enumerate(groups) for piece in group}
    odds = np.zeros((len(groups), len(groups)))
    for piece, row in rows.items():
        for other, value in piece.continuity.items():
            if (column := rows.get(other, row)) != row:
                odds[row, column] += value
    firsts = np.cumsum([0, *map(len, groups[:-1])])
    starts_s, ends_s, pinned = np.array([(piece.start_s, piece.end_s, piece.pinned) for piece in rows]).T
    if site.routes:
        impossible = site.impossible([piece.camera for piece in rows], _gaps_s(starts_s, ends_s))
        odds[np.logical_or.reduceat(np.logical_or.reduceat(impossible, firsts, 0), firsts, 1)] = -np.inf
    odds[_gaps_s(np.minimum.reduceat(starts_s, firsts), np.maximum.reduceat(ends_s, firsts)) > CLOTHES_S] = -np.inf
    decided = np.flatnonzero(np.maximum.reduceat(pinned, firsts))
    odds[np.ix_(decided, decided)] = -np.inf  # only an operator joins people whom an operator has shaped
    shapes = [shaping(group) for group in groups]
    sums = np.array([sum(piece.weighted for piece in shape) for shape in shapes])
    return Nodes(sums, np.array([sum(piece.evidence for piece in shape) for shape in shapes]), odds)


def _gaps_s(starts_s: Floats, ends_s: Floats) -> Floats:
    after_s = starts_s[:, None] - ends_s
    return np.maximum(after_s, after_s.T)
