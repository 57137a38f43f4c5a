"""Export YOLO through Ultralytics, then give the graph our input and outputs."""

import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxslim
import torch
from torch import Tensor, nn

from passerby.inference.catalogue import Model
from passerby_models.export.graph import OPSET, check, run, trace
from passerby_models.export.pixels import FromPixels, test_card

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
        self.centre = torch.tensor(size_hw[::-1]).reshape(1, 2, 1) / 2
        self.spread = OFF_CENTRE_SPREAD * size_hw[0]

    def forward(self, raw: Tensor) -> Tensor:
        centred = torch.exp(-0.5 * (((raw[:, :2] - self.centre) / self.spread) ** 2).sum(1))
        best = (raw[:, 4] * centred).argmax(1).reshape(-1, 1, 1).expand(-1, 17 * 3, 1)
        return raw[:, 5:].gather(2, best).reshape(-1, 17, 3)


def _keep_only_people(head: nn.Module) -> None:
    """The other 79 classes cost time and are never read."""
    for branch in head.get_submodule("cv3").children():
        last = list(branch.children())[-1]
        for name in ("weight", "bias"):
            setattr(last, name, nn.Parameter(getattr(last, name)[PERSON : PERSON + 1], requires_grad=False))
    vars(head).update(nc=1, no=4 * vars(head)["reg_max"] + 1)


def _export(model: Model, path: Path, tail: nn.Module, outputs: list[str], free: dict[int, str]) -> onnx.ModelProto:
    card, pixels = torch.from_numpy(test_card(model.size_hw)), FromPixels(model.scaling)
    with tempfile.TemporaryDirectory() as scratch:
        # Read at import. The scratch settings folder leaves the user's own Ultralytics settings alone.
        os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_VERBOSE="false", YOLO_CONFIG_DIR=scratch)
        from ultralytics import YOLO, settings

        settings.update(sync=False)
        yolo = YOLO(shutil.copy(path, Path(scratch) / "model.pt"))
        with torch.no_grad():
            raw = yolo.model.float().eval()(pixels(card))[0]
        if yolo.task == "detect":
            _keep_only_people(yolo.model.model[-1])
        body = onnx.load(yolo.export(format="onnx", imgsz=model.size_hw, dynamic=True, opset=OPSET, device="cpu"))
    body = onnx.compose.add_prefix(body, "yolo/")
    front = trace(pixels, card, "images", ["scaled"], free)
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
    return _export(model, path, People(), ["boxes", "scores"], {0: "batch", 1: "height", 2: "width"})


def export_pose(model: Model, path: Path) -> onnx.ModelProto:
    return _export(model, path, CentralSkeleton(model.size_hw), ["joints"], {0: "batch"})
