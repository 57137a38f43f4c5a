"""A user's own ONNX encoder, with the preprocessing of its description put in front of it."""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from passerby.errors import PasserbyError
from passerby.inference.appearance import CLIP_FRAMES
from passerby.inference.description import Description
from passerby_models.export.graph import run
from passerby_models.export.pixels import test_card

FLOATS = (TensorProto.FLOAT, TensorProto.FLOAT16)


def _read(described: Description) -> tuple[onnx.ModelProto, onnx.ValueInfoProto, str]:
    """The graph, its input, and the name of its vectors."""
    try:
        model = onnx.compose.add_prefix(onnx.load(described.onnx), "own/")
    except Exception as error:  # protobuf's errors and ONNX's share no base class
        raise PasserbyError(f"{described.onnx} is not an ONNX graph") from error
    constants = {tensor.name for tensor in model.graph.initializer}
    inputs = [given for given in model.graph.input if given.name not in constants]
    if len(inputs) != 1 or inputs[0].type.tensor_type.elem_type not in FLOATS:
        raise PasserbyError(f"{described.onnx} must take one input, of floats")
    names = [output.name.removeprefix("own/") for output in model.graph.output]
    if (output := described.output or ", ".join(names)) not in names:
        raise PasserbyError(f"{described.onnx} gives {', '.join(names)}: name the one with the vectors as `output`")
    return model, inputs[0], f"own/{output}"


def export(path: Path) -> onnx.ModelProto:
    described = Description.read(path)
    (model, taken, vectors), layout = _read(described), described.layout
    declared = [axis.dim_value or None for axis in taken.type.tensor_type.shape.dim]
    sizes = dict(zip(layout, declared, strict=False)) | {"h": described.height, "w": described.width, "c": 3}
    if len(declared) != len(layout) or any(
        size not in (None, sizes[a]) for a, size in zip(layout, declared, strict=True)
    ):
        shape = ", ".join(str(size or "any") for size in declared)
        raise PasserbyError(f"{described.onnx} takes [{shape}], not {layout} at {described.height}x{described.width}")

    ours, spread = "nthwc" if "t" in layout else "nhwc", np.array(described.std, np.float32)
    constants = {
        "order": np.array(["rgb".index(colour) for colour in described.channels]),
        "gain": 1 / (255 * spread),
        "offset": -np.array(described.mean, np.float32) / spread,
    }
    nodes = [
        helper.make_node("Cast", ["images"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("Gather", ["floats", "order"], ["ordered"], axis=len(ours) - 1),
        helper.make_node("Mul", ["ordered", "gain"], ["scaled"]),
        helper.make_node("Add", ["scaled", "offset"], ["shifted"]),
        helper.make_node("Transpose", ["shifted"], ["turned"], perm=[ours.index(axis) for axis in layout]),
        helper.make_node("Cast", ["turned"], [taken.name], to=taken.type.tensor_type.elem_type),
        *model.graph.node,
        helper.make_node("Flatten", [vectors], ["flat"]),
        helper.make_node("Cast", ["flat"], ["vectors"], to=TensorProto.FLOAT),
    ]
    graph = helper.make_graph(
        nodes,
        path.stem,
        [helper.make_tensor_value_info("images", TensorProto.UINT8, [sizes[axis] or axis for axis in ours])],
        [helper.make_tensor_value_info("vectors", TensorProto.FLOAT, None)],
        [
            *model.graph.initializer,
            *(numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()),
        ],
    )
    model.graph.CopyFrom(graph)

    rows = {"n": 2, "t": CLIP_FRAMES}
    card = np.resize(test_card((described.height, described.width)), [sizes[axis] or rows[axis] for axis in ours])
    try:
        found = run(model, card)[0]
    except Exception as error:
        raise PasserbyError(f"{described.onnx} does not run as described: {' '.join(str(error).split())}") from None
    if len(found) != len(card) or not np.isfinite(found).all():
        raise PasserbyError(f"{described.onnx} must give one finite vector for each row of its input")
    return model
