"""Write a PyTorch module as an ONNX graph, and hold a graph against its source model."""

import copy
import io
import warnings
from collections.abc import Mapping, Sequence

import numpy as np
import onnx
import onnxruntime
import onnxslim
import torch
from numpy.typing import NDArray
from onnxruntime.transformers import float16
from onnxruntime.transformers.onnx_model import OnnxModel

from passerby.errors import PasserbyError
from passerby.inference.sessions import session_options

OPSET = 18
TOLERANCE = 0.01  # of an output's range; rounding stays far below it, and a wrong layer far above
HALF_TOLERANCE = 0.05


def trace(
    module: torch.nn.Module, example: torch.Tensor, name: str, outputs: Sequence[str], free_axes: Mapping[int, str]
) -> onnx.ModelProto:
    """Return `module` as a graph with one input, called `name`."""
    written = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            (example,),
            written,  # type: ignore[arg-type]
            input_names=[name],
            output_names=list(outputs),
            dynamic_axes={name: dict(free_axes)},
            opset_version=OPSET,
            dynamo=False,  # the tracing exporter takes a second where the other takes twenty
        )
    return onnxslim.slim(onnx.load_from_string(written.getvalue()))


def halved(graph: onnx.ModelProto, example: NDArray[np.generic]) -> onnx.ModelProto:
    """A copy for GPUs, in 16-bit floats but for its outputs and what decodes them into coordinates."""
    maker = {name: node for node in graph.graph.node for name in node.output}
    waiting, decoding = [output.name for output in graph.graph.output], set()
    while waiting:
        if (node := maker.get(waiting.pop())) and node.op_type not in ("Conv", "Gemm") and node.name not in decoding:
            decoding.add(node.name)
            waiting += node.input if node.op_type != "Shape" else []
    with warnings.catch_warnings(action="ignore"):
        half = float16.convert_float_to_float16(
            copy.deepcopy(graph),
            keep_io_types=True,
            op_block_list=[*float16.DEFAULT_OP_BLOCK_LIST, "DequantizeLinear"],
            node_block_list=sorted(decoding),
        )
    OnnxModel(half).topological_sort()
    check(run(half, example)[0], run(graph, example)[0], HALF_TOLERANCE)
    return half


def run(graph: onnx.ModelProto, example: NDArray[np.generic]) -> list[NDArray[np.float32]]:
    session = onnxruntime.InferenceSession(
        graph.SerializeToString(), session_options(0), providers=["CPUExecutionProvider"]
    )
    return session.run(None, {graph.graph.input[0].name: example})


def check(exported: NDArray[np.float32], source: NDArray[np.float32], tolerance: float = TOLERANCE) -> None:
    """Refuse an export whose output differs from the source model's."""
    if exported.shape != source.shape:
        raise PasserbyError(f"the export gives shape {exported.shape} where its source model gives {source.shape}")
    error = np.abs(exported - source).max() / np.abs(source).max(initial=1e-6)
    if not error <= tolerance:
        raise PasserbyError(f"the export differs from its source model by {error:.1%} of the output's range")
