"""Find the sightings nearest to a probe. It lives in memory only, and is rebuilt from the store.

Rows are kept in blocks, in order of arrival, so that expiry frees whole blocks and a time filter skips them.
Each row is held at 8 bits a dimension. All but the newest are also in a faster, rougher scan, which a search
asks first.
"""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import faiss
import numpy as np

from passerby.gallery.scans import CodeScan, Scan, nearest
from passerby.gallery.sightings import Filter
from passerby.records import Flags, Floats, Ints

BLOCK_ROWS = 65_536
SEALED_TOGETHER = 4096  # rows join the scan once this many newer ones have come, and so have stopped growing
CANDIDATES = 250  # from each block's scan
FILTERED_CANDIDATES = 500  # a filter often leaves only strangers, whose scores lie close together


@dataclass(frozen=True, eq=False)
class Entries:
    rows: Ints  # rising
    cameras: Sequence[str]
    spans_s: Floats  # [N, 2]: start and end
    vectors: Floats  # [N, S] stored vectors
    findable: Flags  # a tracklet with no clean crop yet is too weak to be anyone's result


class _Block:
    scan: Scan  # once any row is sealed

    def __init__(self, size: int, reserved: bool) -> None:
        self.count = self.sealed = 0
        self.rows, self.cameras = np.zeros(BLOCK_ROWS, np.int64), np.zeros(BLOCK_ROWS, np.int32)
        self.starts_s, self.ends_s, self.alive = np.zeros(BLOCK_ROWS), np.zeros(BLOCK_ROWS), np.zeros(BLOCK_ROWS, bool)
        self.fine = faiss.IndexScalarQuantizer(size, faiss.ScalarQuantizer.QT_8bit_uniform, faiss.METRIC_INNER_PRODUCT)
        self.fine.train(np.array([[-1] * size, [1] * size], np.float32))
        for length in (BLOCK_ROWS * size, 0) if reserved else ():  # growing by doubling would copy it again and again
            self.fine.codes.resize(length)

    def codes(self) -> np.ndarray:
        return faiss.rev_swig_ptr(self.fine.codes.data(), self.fine.codes.size()).reshape(self.count, -1)

    def sealable(self) -> bool:
        settled = self.count if self.count == BLOCK_ROWS else self.count - SEALED_TOGETHER
        return settled - self.sealed >= SEALED_TOGETHER

    def places(self, rows: Ints) -> tuple[Flags, Ints]:
        """Which of these rows it holds, and where."""
        places = self.rows[: self.count].searchsorted(rows).clip(max=self.count - 1)
        held = self.rows[places] == rows
        return held, places[held]

    def search(self, probe: Floats, count: int, candidates: int, wanted: Flags) -> tuple[Floats, Ints]:
        if np.count_nonzero(sealed := wanted[: self.sealed]) > (self.sealed and self.scan.min_share * BLOCK_ROWS):
            places = self.scan.candidates(probe, max(candidates, 2 * count), sealed)
            if self.sealed < self.count:
                sealed[:] = False
                places = np.concatenate([places, nearest(self.fine, probe, count, wanted)[1]])
            codes = self.codes().take(places, 0).astype(np.float32)
            decoded = (codes @ probe - 127 * probe.sum()) / 127.5  # each from -1 to 1
            return decoded, self.rows[places]
        scores, places = nearest(self.fine, probe, count, wanted)
        return scores, self.rows[places]


class SightingIndex:
    def __init__(self, size: int, scan: Callable[[int], Scan] = CodeScan) -> None:
        self._size = size + -size % 16  # FAISS is fastest on whole vector registers
        self._scan = scan(self._size)  # stays empty: each block gets a copy
        self._blocks: list[_Block] = []
        self._cameras: dict[str, int] = {}
        self._lock = threading.Lock()  # FAISS allows no search beside a write

    def _padded(self, vectors: Floats) -> Floats:
        padded = np.zeros((len(vectors), self._size), np.float32)
        padded[:, : vectors.shape[1]] = vectors
        return padded

    def put(self, entries: Entries) -> None:
        """Replace the rows that it holds, and add those that are newer than all of them."""
        vectors, rows = self._padded(entries.vectors), entries.rows
        with self._lock:
            cameras = np.array([self._cameras.setdefault(camera, len(self._cameras)) for camera in entries.cameras])
            newest = self._blocks[-1].rows[self._blocks[-1].count - 1] if self._blocks else 0
            for block in self._blocks if len(rows) and rows[0] <= newest else ():
                held, places = block.places(rows)
                if len(places):
                    block.codes()[places], block.ends_s[places] = (
                        block.fine.sa_encode(vectors[held]),
                        entries.spans_s[held, 1],
                    )
                    block.alive[places] = entries.findable[held]
            first = int(rows.searchsorted(newest, "right"))
            while first < len(rows):
                if not self._blocks or self._blocks[-1].count == BLOCK_ROWS:
                    self._blocks.append(_Block(self._size, reserved=bool(self._blocks)))
                block = self._blocks[-1]
                new = slice(first, min(first + BLOCK_ROWS - block.count, len(rows)))
                to = slice(block.count, block.count + new.stop - first)
                block.rows[to], block.cameras[to], block.alive[to] = rows[new], cameras[new], entries.findable[new]
                block.starts_s[to], block.ends_s[to] = entries.spans_s[new].T
                block.fine.add(vectors[new])
                block.count, first = to.stop, new.stop

    def seal(self) -> bool:
        """Move a few thousand more rows into the scan, and say if there were any. Until then they are only slower."""
        with self._lock:
            if not (block := next(filter(_Block.sealable, self._blocks), None)):
                return False
            vectors = block.fine.reconstruct_n(block.sealed, SEALED_TOGETHER)
        self._scan.train(vectors)  # the first time, this takes a second
        with self._lock:
            block.scan = block.scan if block.sealed else self._scan.fresh()
            block.scan.add(vectors)
            block.sealed += SEALED_TOGETHER
        return True

    def remove(self, rows: Iterable[int]) -> None:
        gone = np.fromiter(rows, np.int64)
        with self._lock:
            for block in self._blocks:
                places = block.places(gone)[1]
                block.alive[places], block.codes()[places] = False, 0
            self._blocks = [block for block in self._blocks if block.alive.any() or block is self._blocks[-1]]

    def search(self, probe: Floats, count: int, where: Filter) -> tuple[list[int], int]:
        """The nearest rows, best first, and how many rows the filter leaves."""
        found: list[tuple[Floats, Ints]] = [(np.zeros(0), np.zeros(0, np.int64))]
        population, probe = 0, self._padded(probe[None])[0]
        candidates = CANDIDATES if where == Filter() else FILTERED_CANDIDATES
        with self._lock:
            cameras = np.zeros(len(self._cameras), bool)
            cameras[[self._cameras[camera] for camera in where.cameras if camera in self._cameras]] = True
            for block in self._blocks:
                wanted = block.alive.copy()
                if where.since_s > -np.inf or where.until_s < np.inf:
                    wanted &= (block.ends_s >= where.since_s) & (block.starts_s <= where.until_s)
                if where.cameras and wanted.any():
                    wanted &= cameras.take(block.cameras)
                if left := int(np.count_nonzero(wanted)):
                    population += left
                    found.append(block.search(probe, count, candidates, wanted))
        scores, rows = map(np.concatenate, zip(*found, strict=True))
        return rows[np.argsort(-scores, kind="stable")[:count]].tolist(), population
