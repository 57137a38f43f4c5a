"""The one place that opens ONNX Runtime sessions, and the batching of calls from many cameras."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from passerby.errors import PasserbyError

CUDA = "CUDAExecutionProvider"
CPU = "CPUExecutionProvider"
GPU_BATCH_SIZES = (1, 4, 16, 64)  # CUDA is slow on each shape that it has not seen, so batches are padded to a few
GPU_SLOTS = 2  # one batch runs while the next is copied
MAX_THREADS_A_CALL = 4  # these networks are too small to gain from more

Array = NDArray[Any]


def cores() -> int:
    return os.process_cpu_count() or 1


def session_options(threads: int) -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # it keeps a plan for every shape, and the detector sees many
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options


@dataclass(eq=False)
class _Call:
    rows: Array
    result: Future[list[Array]] = field(default_factory=Future)


class Network:
    """A session that any thread may call. Calls that wait for a free slot together run as one batch."""

    def __init__(
        self, session: onnxruntime.InferenceSession, slots: threading.Semaphore, batch_sizes: Sequence[int]
    ) -> None:
        self._session = session
        self._taken = session.get_inputs()[0]
        self._kind = np.uint8 if self._taken.type == "tensor(uint8)" else np.float32
        self._outputs = [output.name for output in session.get_outputs()]
        self._slots = slots
        self.shape = [side if isinstance(side, int) else 0 for side in self._taken.shape]  # 0 where it is free
        self._batch_sizes = self.shape[:1] if self.shape[0] else batch_sizes
        self._waiting: list[_Call] = []
        self._lock = threading.Lock()
        self.metadata: dict[str, str] = session.get_modelmeta().custom_metadata_map

    def output_size(self) -> int:
        """The length of an encoder's vectors, found by running it."""
        return self(np.ones((1, *(side or 1 for side in self.shape[1:])), self._kind))[0].shape[1]

    def warm_up(self, shape: Sequence[int] | None = None) -> None:
        """Run each batch size once, on rows of that shape or of the only one that it takes."""
        if all(shape or self.shape[1:]):
            for size in self._batch_sizes:
                self(np.ones((size, *(shape or self.shape[1:])), self._kind))

    def __call__(self, rows: Array) -> list[Array]:
        largest = self._batch_sizes[-1]
        parts = [self._call(_Call(rows[start : start + largest])) for start in range(0, len(rows), largest)]
        return parts[0] if len(parts) == 1 else [np.concatenate(outputs) for outputs in zip(*parts, strict=True)]

    def _call(self, call: _Call) -> list[Array]:
        with self._lock:
            self._waiting.append(call)
        with self._slots:
            if batch := self._gather(call):
                self._run(batch)
        return call.result.result()

    def _gather(self, first: _Call) -> list[_Call]:
        """Take `first` and whatever fits beside it; nothing, if another thread has taken `first`."""
        with self._lock:
            if first not in self._waiting:
                return []
            self._waiting.remove(first)
            batch, room = [first], self._batch_sizes[-1] - len(first.rows)
            for call in list(self._waiting):
                if call.rows.shape[1:] == first.rows.shape[1:] and len(call.rows) <= room:
                    self._waiting.remove(call)
                    batch.append(call)
                    room -= len(call.rows)
            return batch

    def _run(self, batch: list[_Call]) -> None:
        ends = np.cumsum([len(call.rows) for call in batch])
        spare = next(size for size in self._batch_sizes if size >= ends[-1]) - ends[-1]
        parts = [call.rows for call in batch] + [np.zeros((spare, *batch[0].rows.shape[1:]), self._kind)] * bool(spare)
        rows = np.concatenate(parts) if parts[1:] else np.ascontiguousarray(parts[0])
        try:
            binding = self._session.io_binding()  # one copy to the device, and one back for each output
            binding.bind_cpu_input(self._taken.name, rows)
            for name in self._outputs:
                binding.bind_output(name)
            self._session.run_with_iobinding(binding)
            outputs = binding.copy_outputs_to_cpu()
        except Exception as error:
            for call in batch:
                call.result.set_exception(error)
            return
        for call, end in zip(batch, ends, strict=True):
            call.result.set_result([output[end - len(call.rows) : end] for output in outputs])


class Runtime:
    """Opens networks that share the machine without oversubscribing it."""

    def __init__(self, device: str = "auto", cameras: int = 1) -> None:
        self._required = device == "cuda"
        self.on_gpu = device != "cpu" and CUDA in onnxruntime.get_available_providers()
        if self._required and not self.on_gpu:
            raise PasserbyError("device is cuda, but this ONNX Runtime has no CUDA: install the `gpu` extra, not `cpu`")
        if self.on_gpu:
            onnxruntime.preload_dlls()
        # One thread a call does the most work a core. More pay only where cameras, each with two stages, are few.
        self._threads = min(max(cores() // (2 * max(cameras, 1)), 1), MAX_THREADS_A_CALL)
        self._cpu_slots = threading.Semaphore(max(cores() // self._threads, 1))
        self._gpu_slots = threading.Semaphore(GPU_SLOTS)

    def open(self, graph: Path | bytes, cpu_batch: int, gpu_graph: Path | None = None) -> Network:
        options = session_options(self._threads)
        if self.on_gpu:
            providers = [(CUDA, {"cudnn_conv_algo_search": "HEURISTIC"}), CPU]
            session = onnxruntime.InferenceSession(gpu_graph or graph, options, providers=providers)
            # ONNX Runtime lists CUDA even where it cannot load it, and then falls back without raising.
            if CUDA in session.get_providers():
                session.disable_fallback()
                network = Network(session, self._gpu_slots, GPU_BATCH_SIZES)
                network.warm_up()
                return network
            if self._required:
                raise PasserbyError("device is cuda, but CUDA did not become active: check the driver with nvidia-smi")
            self.on_gpu = False
        session = onnxruntime.InferenceSession(graph, options, providers=[CPU])
        return Network(session, self._cpu_slots, range(1, cpu_batch + 1))
