"""Conditional fusion: gait adds evidence where both sides have it, in proportion to its quality on each."""

from dataclasses import dataclass

import numpy as np

from passerby.records import Floats, Ints


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.sqrt(np.einsum("...d,...d->...", vectors, vectors)), 1e-9)[..., None]


@dataclass(frozen=True, eq=False)
class Embedded:
    """Calibrated signatures, one a row."""

    appearance: Floats  # [N, K] unit vectors
    gait: Floats  # [N, G] unit vectors, or zeros
    quality: Floats  # [N] of gait, from 0 (missing) to 1

    def __len__(self) -> int:
        return len(self.quality)

    def __getitem__(self, rows: Ints | list[int] | slice) -> Embedded:
        return Embedded(self.appearance[rows], self.gait[rows], self.quality[rows])

    def stored(self) -> Floats:
        """[a, h * g, h], whose inner product with `Fusion.probe` is the fused score."""
        quality = self.quality[:, None]
        return np.concatenate([self.appearance, quality * self.gait, quality], 1, dtype=np.float32)

    @classmethod
    def pooled(cls, sums: Floats, gait_size: int) -> Embedded:
        """One row for each sum of stored vectors: several tracklets of a person, taken together."""
        return cls(unit(sums[:, : -gait_size - 1]), unit(sums[:, -gait_size - 1 : -1]), np.minimum(sums[:, -1], 1))


@dataclass(frozen=True)
class Fusion:
    """score = appearance cosine + h1 * h2 * gait_weight * (gait cosine - gait_neutral)"""

    gait_weight: float = 0.0
    gait_neutral: float = 0.0  # the gait cosine that speaks neither for nor against

    def probe(self, embedded: Embedded) -> Floats:
        weight = self.gait_weight * embedded.quality[:, None]
        parts = [embedded.appearance, weight * embedded.gait, -weight * self.gait_neutral]
        return np.concatenate(parts, 1, dtype=np.float32)

    def scores(self, a: Embedded, b: Embedded) -> Floats:
        """[A, B]"""
        return self.probe(a) @ b.stored().T
