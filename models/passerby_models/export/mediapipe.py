"""Export the `open` set's detector and pose model, each checked against Google's own LiteRT."""

from pathlib import Path

import numpy as np
import onnx
import torch
from ai_edge_litert.interpreter import Interpreter
from torch import Tensor, nn

from passerby.inference.catalogue import Model
from passerby.records import Pixels
from passerby_models.export.graph import check, run, trace
from passerby_models.export.pixels import FromPixels, test_card
from passerby_models.export.tflite_graph import TfliteGraph

SSD_SIDE_PX = 300
SSD_CLASSES, SSD_PERSON = 24, 4
SSD_GRIDS = (19, 10, 5, 3, 2, 1)
SSD_SCALES = (*np.linspace(0.2, 0.95, len(SSD_GRIDS)), 1.0)
SSD_CENTRE_DIVISOR, SSD_SIZE_DIVISOR = 10, 5
BLAZEPOSE_ROWS = [0, 2, 5, 7, 8, *range(11, 17), *range(23, 33)]  # COCO's 17, then heels and toes


def _anchor_sizes(level: int) -> Tensor:
    """Width and height in pixels of one grid's anchors, [anchors, 2]."""
    scale, between = SSD_SCALES[level], (SSD_SCALES[level] * SSD_SCALES[level + 1]) ** 0.5
    shapes = [(0.1, 1), (scale, 2), (scale, 1 / 2)]
    if level:
        shapes = [(scale, 1), (scale, 2), (scale, 1 / 2), (scale, 3), (scale, 1 / 3), (between, 1)]
    return SSD_SIDE_PX * torch.tensor([(size * ratio**0.5, size / ratio**0.5) for size, ratio in shapes]).float()


def _decode(codes: Tensor, level: int, height: int, width: int) -> Tensor:
    """One grid's [N, rows, columns, anchors * 4] of y, x, h, w codes to [N, A, 4] boxes."""
    count, rows, columns, _ = codes.shape
    sizes = _anchor_sizes(level)
    y, x, h, w = codes.reshape(count, rows, columns, -1, 4).unbind(-1)
    x = (torch.arange(columns)[:, None] + 0.5) * width / columns + x / SSD_CENTRE_DIVISOR * sizes[:, 0]
    y = (torch.arange(rows)[:, None, None] + 0.5) * height / rows + y / SSD_CENTRE_DIVISOR * sizes[:, 1]
    w, h = (w / SSD_SIZE_DIVISOR).exp() * sizes[:, 0] / 2, (h / SSD_SIZE_DIVISOR).exp() * sizes[:, 1] / 2
    return torch.stack([x - w, y - h, x + w, y + h], -1).flatten(1, 3)


class Ssd(nn.Module):
    """The network is convolutional throughout, so it takes any size; anchors keep their size in pixels."""

    def __init__(self, model: Model, path: Path) -> None:
        super().__init__()
        self.pixels, self.graph = FromPixels(model.scaling), TfliteGraph(path)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        wanted = [number for output in (0, 1) for number in self.graph.last_maps(self.graph.output(output))]
        maps, levels = self.graph(self.pixels(images), wanted), len(SSD_GRIDS)
        height, width = images.shape[1:3]
        boxes = [_decode(codes.permute(0, 2, 3, 1), level, height, width) for level, codes in enumerate(maps[:levels])]
        logits = [classes[:, SSD_PERSON::SSD_CLASSES].permute(0, 2, 3, 1).flatten(1) for classes in maps[levels:]]
        return torch.cat(boxes, 1), torch.cat(logits, 1).sigmoid()


class BlazePose(nn.Module):
    def __init__(self, model: Model, path: Path) -> None:
        super().__init__()
        self.pixels, self.graph = FromPixels(model.scaling), TfliteGraph(path)

    def forward(self, images: Tensor) -> Tensor:
        return _joints(self.graph(self.pixels(images), self.graph.last_maps(self.graph.output(0)))[0])


def _joints(landmarks: Tensor) -> Tensor:
    rows = landmarks.reshape(-1, 39, 5)[:, BLAZEPOSE_ROWS]  # x, y, z, visibility, presence
    return torch.cat([rows[..., :2], rows[..., 3:4].sigmoid()], -1)


def _litert(model: Model, path: Path, picture: Pixels) -> list[Tensor]:
    source = Interpreter(model_path=str(path))
    source.allocate_tensors()
    scaled = FromPixels(model.scaling)(torch.from_numpy(picture[None])).permute(0, 2, 3, 1)
    source.set_tensor(source.get_input_details()[0]["index"], scaled.numpy())
    source.invoke()
    return [torch.from_numpy(source.get_tensor(output["index"])) for output in source.get_output_details()]


def export_ssd(model: Model, path: Path) -> onnx.ModelProto:
    card = test_card((SSD_SIDE_PX, SSD_SIDE_PX))
    free = {0: "batch", 1: "height", 2: "width"}
    graph = trace(Ssd(model, path), torch.from_numpy(card), "images", ["boxes", "scores"], free)
    codes, classes = _litert(model, path, card[0])
    grids = codes.split([side * side * len(_anchor_sizes(level)) for level, side in enumerate(SSD_GRIDS)], 1)
    expected = [
        _decode(grid.reshape(1, side, side, -1), level, SSD_SIDE_PX, SSD_SIDE_PX)
        for level, (grid, side) in enumerate(zip(grids, SSD_GRIDS, strict=True))
    ]
    boxes, scores = run(graph, card[:1])
    check(boxes, torch.cat(expected, 1).numpy())
    check(scores, classes[..., SSD_PERSON].sigmoid().numpy())
    return graph


def export_blazepose(model: Model, path: Path) -> onnx.ModelProto:
    card = test_card(model.size_hw)
    graph = trace(BlazePose(model, path), torch.from_numpy(card), "images", ["joints"], {0: "batch"})
    check(run(graph, card[:1])[0], _joints(_litert(model, path, card[0])[0]).numpy())
    return graph
