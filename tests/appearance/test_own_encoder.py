"""A user's own ONNX encoder, through its description."""

import numpy as np
import pytest
import torch
import yaml

from passerby.errors import PasserbyError
from passerby.inference.appearance import AppearanceEncoder
from passerby.inference.catalogue import Role, identify
from passerby.inference.sessions import Runtime
from passerby_models.export.graph import trace
from passerby_models.export.recipes import export

MEAN, STD = np.array([0.1, 0.2, 0.3]), np.array([0.5, 0.25, 2.0])


class Colours(torch.nn.Module):
    """The highest value of each channel."""

    def __init__(self, layout):
        super().__init__()
        self.axes = [place for place, axis in enumerate(layout) if axis in "thw"]

    def forward(self, images):
        return images.amax(self.axes)


def described(folder, graph_layout="nchw", free="n", **changes):
    example = torch.zeros([{"n": 1, "t": 4, "c": 3, "h": 32, "w": 16}[axis] for axis in graph_layout])
    graph = trace(Colours(graph_layout), example, "images", ["vectors"], {graph_layout.index(a): a for a in free})
    (folder / "mine.onnx").write_bytes(graph.SerializeToString())
    fields = {"onnx": "mine.onnx", "height": 32, "width": 16, "layout": graph_layout, "channels": "BGR"}
    fields |= {"mean": MEAN.tolist(), "std": STD.tolist()} | changes
    text = yaml.dump({name: value for name, value in fields.items() if value})
    (folder / "mine.yaml").write_text(text, "utf-8-sig", newline="\r\n")
    return folder / "mine.yaml"


@pytest.mark.parametrize(("layout", "free"), [("nchw", "n"), ("nhwc", ""), ("ntchw", "nt"), ("ncthw", "n")])
def test_it_gets_the_pixels_that_it_describes(tmp_path, layout, free):
    encoder = AppearanceEncoder(Runtime("cpu").open(export(described(tmp_path, layout, free), tmp_path), 4))
    colours = np.random.default_rng(0).integers(256, size=(3, 3)).astype(np.uint8)
    crops, taken = [np.full((90, 40, 3), colour) for colour in colours], (colours[:, ::-1] / 255 - MEAN) / STD
    each = taken / np.linalg.norm(taken, axis=1, keepdims=True)
    assert encoder(crops) == pytest.approx(each, abs=1e-5)
    whole = taken.max(0) / np.linalg.norm(taken.max(0)) if "t" in layout else each.mean(0)
    assert encoder.whole(crops) == pytest.approx(whole, abs=1e-5)
    assert 0 < encoder.stranger_distance < 2


def test_other_preprocessing_makes_another_model(tmp_path):
    assert identify(described(tmp_path)).id != identify(described(tmp_path, channels="rgb")).id


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"mean": None}, "mean: Field required"),
        ({"heigth": 3}, "heigth: Extra inputs"),
        ({"height": 64}, r"takes \[any, 3, 32, 16\], not nchw at 64x16"),
        ({"layout": "ntchw"}, "not ntchw"),
        ({"output": "logits"}, "gives vectors: name the one"),
        ({"onnx": "mine.yaml"}, "is not an ONNX graph"),
    ],
)
def test_a_wrong_description_is_told_why(tmp_path, changes, cause):
    with pytest.raises(PasserbyError, match=cause):
        export(described(tmp_path, **changes), tmp_path)


def test_a_bare_graph_is_told_to_bring_a_description(tmp_path, library):
    with pytest.raises(PasserbyError, match="YAML description"):
        library.pick(Role.APPEARANCE, str(described(tmp_path).with_suffix(".onnx")))
