"""Two ways to sift a block of the index for candidates, which are then scored more exactly."""

from collections.abc import Callable
from typing import Protocol

import faiss
import numpy as np

from passerby.records import Flags, Floats, Ints

DIMENSIONS_A_CODE = 8
GPU_MAX_RESULTS = 2048


def nearest(index: faiss.Index, probe: Floats, count: int, wanted: Flags | None) -> tuple[Floats, Ints]:
    bits = None if wanted is None else np.packbits(wanted, bitorder="little")
    only = None if bits is None else faiss.SearchParameters(sel=faiss.IDSelectorBitmap(bits))
    scores, places = index.search(probe[None], count, params=only)
    return scores[0][places[0] >= 0], places[0][places[0] >= 0]  # short results are padded with -1


class Scan(Protocol):
    min_share: float  # a filter that leaves no more of a block is searched without the scan

    def train(self, vectors: Floats) -> None: ...

    def add(self, vectors: Floats) -> None: ...

    def candidates(self, probe: Floats, count: int, wanted: Flags) -> Ints: ...

    def fresh(self) -> Scan:
        """An empty one, trained as this is."""


class CodeScan:
    """For a CPU: half a bit a dimension, by product quantisation."""

    min_share = 1 / 64

    def __init__(self, size: int) -> None:
        self._index = faiss.IndexPQFastScan(size, size // DIMENSIONS_A_CODE, 4, faiss.METRIC_INNER_PRODUCT)

    def train(self, vectors: Floats) -> None:
        if not self._index.is_trained:
            self._index.train(vectors)

    def add(self, vectors: Floats) -> None:
        self._index.add(vectors)

    def candidates(self, probe: Floats, count: int, wanted: Flags) -> Ints:
        return nearest(self._index, probe, count, None if wanted.all() else wanted)[1]

    def fresh(self) -> CodeScan:
        other = CodeScan(self._index.d)
        other._index.pq, other._index.is_trained = self._index.pq, self._index.is_trained
        return other


class FlatScan:
    """For a GPU, whose index ignores a filter, cannot delete, and gives at most 2048 results: so it is asked for more,
    and those that are unwanted are dropped here."""

    min_share = 1 / 8

    def __init__(self, make_index: Callable[[], faiss.Index]) -> None:
        self._make_index, self._index = make_index, make_index()

    def train(self, vectors: Floats) -> None:
        """It has nothing to learn."""

    def add(self, vectors: Floats) -> None:
        self._index.add(vectors)

    def candidates(self, probe: Floats, count: int, wanted: Flags) -> Ints:
        asked = min(int(2 * count / max(wanted.mean(), 1e-3)), GPU_MAX_RESULTS)
        places = nearest(self._index, probe, asked, None)[1]
        return places[wanted[places]]

    def fresh(self) -> FlatScan:
        return FlatScan(self._make_index)


def usual_scan(size: int, gpu: bool) -> Scan:
    if not (gpu and faiss.get_num_gpus()):
        return CodeScan(size)
    resources, config = faiss.StandardGpuResources(), faiss.GpuIndexFlatConfig()  # an index's own, under its lock
    resources.setTempMemory(128 << 20)  # else it reserves 1.5 GB
    config.useFloat16 = True
    return FlatScan(lambda: faiss.GpuIndexFlatIP(resources, size, config))
