"""Which recipe exports which architecture."""

import os
from collections.abc import Callable
from pathlib import Path

import onnx
import torch
from torch import nn

from passerby.inference.catalogue import STRANGER_DISTANCE, Model, identify
from passerby.inference.library import FP16, INT8, export_name
from passerby_models.appearance import osnet, stripes
from passerby_models.appearance.scale import stranger_distance
from passerby_models.export import int8, mediapipe, yolo
from passerby_models.export.graph import check, halved, run, trace
from passerby_models.export.pixels import FromPixels, test_card


def _export_encoder(model: Model, network: nn.Module) -> onnx.ModelProto:
    encoder, card = nn.Sequential(FromPixels(model.scaling), network).eval(), test_card(model.size_hw)
    graph = trace(encoder, torch.from_numpy(card[:1]), "images", ["vectors"], {0: "batch"})
    with torch.no_grad():
        check(run(graph, card)[0], encoder(torch.from_numpy(card)).numpy())
    distance = stranger_distance(lambda images: run(graph, images)[0], model.size_hw)
    onnx.helper.set_model_props(graph, {STRANGER_DISTANCE: str(distance)})
    return graph


RECIPES: dict[str, Callable[[Model, Path], onnx.ModelProto]] = {
    "yolo": yolo.export_detector,
    "yolo_pose": yolo.export_pose,
    "ssd": mediapipe.export_ssd,
    "blazepose": mediapipe.export_blazepose,
    "osnet": lambda model, path: _export_encoder(model, osnet.load(path)),
    "resnet18_stripes": lambda model, path: _export_encoder(model, stripes.Stripes(path)),
}


def export(source: Path, folder: Path) -> Path:
    """Export a publisher's file into `folder`, where it appears whole or not at all."""
    model = identify(source)
    graph = RECIPES[model.architecture](model, source)
    folder.mkdir(parents=True, exist_ok=True)
    _write(halved(graph, test_card(model.size_hw)), folder, model.id + FP16)
    if model.has_int8:
        _write(int8.quantise(graph, yolo.photographs(model.size_hw)), folder, model.id + INT8)
    return _write(graph, folder, model.id)  # last, since its presence says that the export is done


def _write(graph: onnx.ModelProto, folder: Path, stem: str) -> Path:
    written, draft = graph.SerializeToString(), folder / f"{stem}.{os.getpid()}.draft"
    draft.write_bytes(written)
    return draft.replace(folder / export_name(stem, written))
