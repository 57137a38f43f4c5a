"""An 8-bit copy of a YOLO graph, which a CPU runs about twice as fast."""

import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_static

from passerby.errors import PasserbyError
from passerby.records import Pixels
from passerby_models.export.graph import run

SILU_FLOOR = -7.0  # below it SiLU is within 0.007 of zero, so the 256 levels are spent above it
MAX_ERROR = 0.02  # of the picture, in the median coordinate; a working copy has under 0.005
MOVING_OPS = ("Concat", "Split", "Slice", "Resize", "MaxPool", "Transpose")


class _Pictures(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, pictures: Pixels) -> None:
        self._left: Iterator[Pixels] = iter(pictures)

    def get_next(self) -> dict[str, Pixels] | None:
        return next(({"images": picture[None]} for picture in self._left), None)


def _body(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    """All that feeds a hidden convolution, and those convolutions with their SiLU.

    Each head's last convolution and the decoding after it stay as floats, since they set the precision of a box.
    """
    maker = {name: node for node in graph.node for name in node.output}
    waiting, body = [node.input[0] for node in graph.node if node.op_type == "Conv"], {}
    while waiting:
        if (node := maker.get(waiting.pop())) and node.name not in body:
            body[node.name] = node
            waiting += node.input
    return [node for node in body.values() if "/attn/" not in node.name or node.op_type == "Conv"]


def quantise(model: onnx.ModelProto, pictures: Pixels) -> onnx.ModelProto:
    """The first half of `pictures` sets the range of each activation, and the second half checks the result."""
    fitting, checking = np.array_split(pictures, 2)
    quantised = _quantised(model, fitting)
    exact, rounded = (run(graph, checking)[0] for graph in (model, quantised))
    if (error := np.median(np.abs(rounded - exact)) / max(pictures.shape[1:3])) > MAX_ERROR:
        raise PasserbyError(f"the 8-bit export differs from its source model by {error:.1%} of the picture")
    return quantised


def _quantised(model: onnx.ModelProto, pictures: Pixels) -> onnx.ModelProto:
    body = [node for node in _body(model.graph) if node.op_type in ("Conv", "Sigmoid", "Mul", "Add", *MOVING_OPS)]
    floors = {node.input[0]: [{"rmin": np.float32(SILU_FLOOR)}] for node in body if node.op_type == "Sigmoid"}
    logging.disable(logging.WARNING)  # it advises a preparation that the graph has had
    try:
        with tempfile.TemporaryDirectory() as scratch:
            source, target = Path(scratch) / "float.onnx", Path(scratch) / "int8.onnx"
            onnx.save(model, source)
            quantize_static(
                source,
                target,
                _Pictures(pictures),
                QuantFormat.QDQ,
                nodes_to_quantize=[node.name for node in body],
                per_channel=True,
                reduce_range=True,  # 7-bit weights, since sums of 8-bit ones overflow on CPUs without VNNI
                activation_type=QuantType.QUInt8,
                weight_type=QuantType.QInt8,
                extra_options={"TensorQuantOverrides": floors},
            )
            return onnx.load(target)
    finally:
        logging.disable(logging.NOTSET)
