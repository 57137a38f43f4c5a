"""Export YOLO through Ultralytics, then give the graph our input and outputs."""

import importlib.resources
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
import onnxslim
import torch
from PIL import Image
from torch import Tensor, nn

from passerby.inference.catalogue import Model
from passerby.records import Pixels
from passerby_models.export.graph import OPSET, check, run, trace
from passerby_models.export.pixels import FromPixels, test_card

FINEST_STRIDE = 8
PERSON = 0  # COCO's class number
OFF_CENTRE_SPREAD = 0.15  # of the crop's height


class People(nn.Module):
    """[N, 4 + classes, A] of centre, size and scores to boxes and person scores."""

    def forward(self, raw: Tensor) -> tuple[Tensor, Tensor]:
        centre, half = raw[:, :2], raw[:, 2:4] / 2
        return torch.cat([centre - half, centre + half], 1).transpose(1, 2), raw[:, 4 + PERSON]


class CentralSkeleton(nn.Module):
    """[N, 5 + 17 * 3, A] to the joints of the person on whom the crop was centred."""

    def __init__(self, size_hw: tuple[int, int]) -> None:
        super().__init__()
        self.centre = nn.Buffer(torch.tensor(size_hw[::-1]).reshape(1, 2, 1) / 2)
        self.spread = OFF_CENTRE_SPREAD * size_hw[0]

    def forward(self, raw: Tensor) -> Tensor:
        centred = torch.exp(-0.5 * (((raw[:, :2] - self.centre) / self.spread) ** 2).sum(1))
        best = (raw[:, 4] * centred).argmax(1).reshape(-1, 1, 1).expand(-1, 17 * 3, 1)
        return raw[:, 5:].gather(2, best).reshape(-1, 17, 3)


class Distances(nn.Module):
    """The mean of each side's distribution, as the head's own module gives it, without its slow softmax."""

    def __init__(self, bins: int) -> None:
        super().__init__()
        self.sums = nn.Buffer(torch.stack([torch.arange(bins).float(), torch.ones(bins)]))

    def forward(self, logits: Tensor) -> Tensor:
        by_side = logits.reshape(logits.shape[0], 4, self.sums.shape[1], -1)
        sums = self.sums @ (by_side - by_side.amax(2, keepdim=True)).exp()
        return sums[:, :, 0] / sums[:, :, 1]


def _drop_finest_grid(head: nn.Module) -> None:
    """A person who fills a crop is never found on it, and it is the dearest."""
    for name in ("cv2", "cv3", "cv4"):
        setattr(head, name, nn.ModuleList(list(head.get_submodule(name).children())[1:]))
    vars(head).update(f=vars(head)["f"][1:], nl=vars(head)["nl"] - 1, stride=vars(head)["stride"][1:], shape=None)


def _front() -> onnx.ModelProto:
    """Pixels to 0..1, written as a dequantisation so that the 8-bit copy has nothing to do here."""
    return onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["" : {OPSET}]>
        front (uint8[batch, height, width, 3] images) => (float[batch, 3, height, width] scaled)
        <float level = {{{1 / 255}}}, uint8 black = {{0}}> {{
            planes = Transpose <perm = [0, 3, 1, 2]> (images)
            scaled = DequantizeLinear (planes, level, black)
        }}""")


def photographs(size_hw: tuple[int, int], count: int = 24) -> Pixels:
    """Parts of the street and sports photographs that Ultralytics installs, in varied light."""
    random, folder = np.random.default_rng(0), Path(str(importlib.resources.files("ultralytics"))) / "assets"
    whole, parts = [np.asarray(Image.open(path).convert("RGB")) for path in sorted(folder.glob("*.jpg"))], []
    for number in range(count):
        picture = whole[number % len(whole)]
        scale = max(np.divide(size_hw, picture.shape[:2])) * random.uniform(1.01, 2)
        picture = np.asarray(cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
        top, left = random.integers(np.subtract(picture.shape[:2], size_hw) + 1)
        parts.append(picture[top : top + size_hw[0], left : left + size_hw[1]] * (1 if number % 3 else 0.5))
    return np.array(parts, np.uint8)


def _keep_only_people(head: nn.Module) -> None:
    """The other 79 classes cost time and are never read."""
    for branch in head.get_submodule("cv3").children():
        last = list(branch.children())[-1]
        for name in ("weight", "bias"):
            setattr(last, name, nn.Parameter(getattr(last, name)[PERSON : PERSON + 1], requires_grad=False))
    vars(head).update(nc=1, no=4 * vars(head)["reg_max"] + 1)


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """Ultralytics' model of a weight file, with its telemetry off, and nothing written beside the file."""
    with tempfile.TemporaryDirectory() as scratch:
        # Read at import. The scratch settings folder leaves the user's own Ultralytics settings alone.
        os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_VERBOSE="false", YOLO_CONFIG_DIR=scratch)
        from ultralytics import YOLO, settings

        settings.update(sync=False)
        yield YOLO(shutil.copy(path, Path(scratch) / "model.pt"))


def trim(yolo: Any) -> None:
    """Leave only what the service reads."""
    head = yolo.model.model[-1]
    head.dfl = Distances(head.reg_max)
    (_keep_only_people if yolo.task == "detect" else _drop_finest_grid)(head)


def _export(model: Model, path: Path, tail: nn.Module, outputs: list[str]) -> onnx.ModelProto:
    card, pixels = torch.from_numpy(test_card(model.size_hw)), FromPixels(model.scaling)
    with opened(path) as yolo:
        with torch.no_grad():
            raw = yolo.model.float().eval()(pixels(card))[0]
        trim(yolo)
        if yolo.task != "detect":
            raw = raw[..., model.size_hw[0] * model.size_hw[1] // FINEST_STRIDE**2 :]
        body = onnx.load(yolo.export(format="onnx", imgsz=model.size_hw, dynamic=True, opset=OPSET, device="cpu"))
    body = onnx.compose.add_prefix(body, "yolo/")
    front = _front()
    back = onnx.compose.add_prefix(
        trace(tail, raw, "raw", outputs, {0: "batch", 1: "rows", 2: "anchors"}), "tail/", rename_outputs=False
    )
    front.ir_version = back.ir_version = body.ir_version
    graph = onnx.compose.merge_models(front, body, [("scaled", "yolo/images")])
    graph = onnx.compose.merge_models(graph, back, [("yolo/output0", "tail/raw")])
    del graph.graph.value_info[:]
    graph = onnxslim.slim(graph)
    expected = tail(raw)
    for ours, theirs in zip(run(graph, card.numpy()), expected if len(outputs) > 1 else [expected], strict=True):
        check(ours, np.asarray(theirs))
    return graph


def export_detector(model: Model, path: Path) -> onnx.ModelProto:
    return _export(model, path, People(), ["boxes", "scores"])


def export_pose(model: Model, path: Path) -> onnx.ModelProto:
    return _export(model, path, CentralSkeleton(model.size_hw), ["joints"])
