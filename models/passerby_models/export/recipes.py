"""Which recipe exports which architecture."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import torch

from passerby.inference.appearance import AppearanceEncoder
from passerby.inference.catalogue import MODELS, STRANGER_DISTANCE, Model, Role, identify
from passerby.inference.library import FP16, INT8, export_name
from passerby.inference.sessions import Runtime
from passerby_models.appearance import backbones
from passerby_models.appearance.scale import stranger_distance
from passerby_models.export import described, int8, mediapipe, yolo
from passerby_models.export.graph import check, halved, run, trace
from passerby_models.export.pixels import test_card


def _export_encoder(encoder: backbones.Encoder) -> onnx.ModelProto:
    card, axes = test_card(encoder.size_hw), {0: "batch"}
    example = card[:1]
    if encoder.takes_clips:  # checked at another batch size and another length
        example, card, axes = card[None], np.stack([card, card[::-1], card[:, ::-1]], 1), {0: "batch", 1: "frames"}
    graph = trace(encoder, torch.from_numpy(example), "images", ["vectors"], axes)
    with torch.no_grad():
        check(run(graph, card)[0], encoder(torch.from_numpy(card)).numpy())
    return graph


RECIPES: dict[str, Callable[[Model, Path], onnx.ModelProto]] = {
    "yolo": yolo.export_detector,
    "yolo_pose": yolo.export_pose,
    "ssd": mediapipe.export_ssd,
    "blazepose": mediapipe.export_blazepose,
    **dict.fromkeys(
        ("osnet", "resnet18", "checkpoint"), lambda model, path: _export_encoder(backbones.of(model, path))
    ),
    "described": lambda _, path: described.export(path),
}


def export(source: Path, folder: Path) -> Path:
    """Export a publisher's file, or a user's, into `folder`, where it appears whole or not at all."""
    model = identify(source)
    graph = RECIPES[model.architecture](model, source)
    if model.role is Role.APPEARANCE:
        encoder = AppearanceEncoder(Runtime("cpu").open(graph.SerializeToString(), 1))
        onnx.helper.set_model_props(graph, {STRANGER_DISTANCE: str(stranger_distance(encoder))})
    folder.mkdir(parents=True, exist_ok=True)
    if model in MODELS:  # a user's encoder may not bear 16 bits, and runs as it is
        _write(halved(graph, test_card(model.size_hw)), folder, model.id + FP16)
    if model.has_int8:
        _write(int8.quantise(graph, yolo.photographs(model.size_hw)), folder, model.id + INT8)
    return _write(graph, folder, model.id)  # last, since its presence says that the export is done


def _write(graph: onnx.ModelProto, folder: Path, stem: str) -> Path:
    written, draft = graph.SerializeToString(), folder / f"{stem}.{os.getpid()}.draft"
    draft.write_bytes(written)
    return draft.replace(folder / export_name(stem, written))
