"""The index against plain arithmetic. Blocks are made small, so that every path is taken."""

import faiss
import numpy as np
import pytest

from passerby.gallery import index as module
from passerby.gallery.index import Entries, SightingIndex
from passerby.gallery.scans import GPU_MAX_RESULTS, CodeScan, FlatScan, usual_scan
from passerby.gallery.sightings import Filter
from passerby.identity.fusion import unit

COUNT, SIZE = 9000, 120


class AsOnAGpu(faiss.IndexFlatIP):
    def search(self, probes, count, params):
        assert count <= GPU_MAX_RESULTS
        return super().search(probes, count)  # the filter is ignored


SCANS = [
    pytest.param(CodeScan, id="cpu"),
    pytest.param(lambda size: FlatScan(lambda: AsOnAGpu(size)), id="like a gpu"),
    pytest.param(lambda size: usual_scan(size, gpu=True), id="gpu", marks=pytest.mark.gpu),
]


def entries(rows, vectors):
    return Entries(rows, [f"c{row % 20}" for row in rows], np.column_stack([rows, rows + 3.0]), vectors, rows % 50 != 7)


@pytest.mark.parametrize("scan", SCANS)
def test_search_agrees_with_the_exact_answer_under_filters_changes_and_removals(monkeypatch, scan):
    monkeypatch.setattr(module, "BLOCK_ROWS", 4096)
    monkeypatch.setattr(module, "SEALED_TOGETHER", 256)
    random, rows, index = np.random.default_rng(0), np.arange(1, COUNT + 1), SightingIndex(SIZE, scan)
    vectors = unit(random.standard_normal((COUNT, 16)) @ random.standard_normal((16, SIZE))).astype(np.float32)
    for part in np.array_split(np.arange(COUNT), 14):
        index.put(entries(rows[part], -vectors[part] if part[-1] == COUNT - 1 else vectors[part]))
        index.put(entries(rows[part][-100:], vectors[part][-100:]))
    while index.seal():
        pass
    vectors[part[:-100]] *= -1
    index.remove(gone := rows[::3].tolist())
    left = ~np.isin(rows, gone) & (rows % 50 != 7)
    cases = [
        (Filter(), left),
        (Filter([f"c{n}" for n in range(10)]), left & (rows % 20 < 10)),
        (Filter(["c3", "unheard of"], 2003, 7000), left & (rows % 20 == 3) & (rows >= 2000) & (rows <= 7000)),
        (Filter(since_s=COUNT - 1), left & (rows >= COUNT - 4)),
    ]
    for where, allowed in cases:
        recalls = []
        for probe in unit(vectors[::300] + 0.05 * random.standard_normal((30, SIZE), np.float32)):
            found, population = index.search(probe, 20, where)
            assert population == allowed.sum()
            assert set(found) <= set(rows[allowed])
            recalls.append(np.isin(rows[allowed][np.argsort(-vectors[allowed] @ probe)[:10]], found).mean())
        assert np.mean(recalls) >= 0.99


def test_an_emptied_index_finds_nothing_and_fills_again():
    index, vector = SightingIndex(4), np.float32([[1, 0, 0, 0]])
    assert index.search(vector[0], 5, Filter()) == ([], 0)
    index.put(entries(np.array([1]), vector))
    index.remove([1, 99])
    assert index.search(vector[0], 5, Filter()) == ([], 0)
    index.put(entries(np.array([2]), vector))
    assert index.search(vector[0], 5, Filter()) == ([2], 1)
