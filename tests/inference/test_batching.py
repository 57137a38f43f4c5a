"""The batching and padding that a GPU gets, run on the CPU."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import onnxruntime
import pytest

from passerby.inference.sessions import GPU_BATCH_SIZES, Network
from tests.rig.processes import eventually

GRAPH = """<ir_version: 10, opset_import: ["" : 18]>
    doubling (float[n, width] rows) => (float[n, width] doubled, float[n, width] batch) {
        doubled = Add (rows, rows)
        shape = Shape (rows)
        count = Shape <end = 1> (rows)
        size = Cast <to = 1> (count)
        batch = Expand (size, shape)
    }"""


@pytest.fixture
def session():
    return onnxruntime.InferenceSession(onnx.parser.parse_model(GRAPH).SerializeToString())


@pytest.mark.parametrize("count", [1, 2, 5, 64, 65, 150])
def test_rows_are_padded_to_a_fixed_size_and_come_back_unpadded(session, count):
    rows = np.random.default_rng(count).random((count, 3), np.float32)
    doubled, batch = Network(session, threading.Semaphore(), GPU_BATCH_SIZES)(rows)
    assert np.array_equal(doubled, 2 * rows)
    assert set(batch.ravel()) <= set(GPU_BATCH_SIZES)


def test_cameras_that_wait_together_share_a_batch_if_their_shapes_agree(session):
    slot = threading.Semaphore(0)
    network, calls = (
        Network(session, slot, GPU_BATCH_SIZES),
        [np.full((2, 3 + (n == 5)), n, np.float32) for n in range(6)],
    )
    with ThreadPoolExecutor(6) as cameras:
        answers = cameras.map(network, calls)
        eventually(lambda: len(network._waiting) == 6)
        slot.release()
        answers = list(answers)
    assert all(np.array_equal(doubled, 2 * rows) for rows, (doubled, _) in zip(calls, answers, strict=True))
    assert [batch[0, 0] for _, batch in answers] == [16] * 5 + [4]
