"""Take a data set's clips through the service's own ONNX networks."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from passerby.config import Settings
from passerby.identity.calibration import Calibration, calibrate
from passerby.inference.appearance import CLIP_FRAMES, AppearanceEncoder, evenly
from passerby.inference.catalogue import Role
from passerby.inference.library import Export, Library
from passerby.inference.networks import CPU_BATCH, open_export
from passerby.inference.pose import PoseEstimator
from passerby.inference.sessions import Runtime, cores
from passerby.records import Encoders, Floats, Walk
from passerby.video.photo import from_jpeg
from passerby_models.appearance.datasets import market
from passerby_models.appearance.datasets.layout import Clip, Split, read_picture
from passerby_models.evaluation.ranking import Ranking
from passerby_models.evaluation.retrieval import Retrieval, Side
from passerby_models.gait.encoders import embed

RATE_HZ = 25  # of iLIDS-VID and MARS


def _each[Given, Made](work: Callable[[Given], Made], things: Sequence[Given], title: str) -> list[Made]:
    with ThreadPoolExecutor(2 * CPU_BATCH * cores()) as pool:  # calls that wait together run as one batch
        return list(tqdm(pool.map(work, things), title, len(things), disable=None))


def _export(settings: Settings, role: Role, choice: str) -> Export:
    return Library(settings.cache, settings.weights).provide(choice, roles=[role])[role]


def encoder_named(name: str, settings: Settings) -> AppearanceEncoder:
    export = _export(settings, Role.APPEARANCE, f"appearance={name}")
    return AppearanceEncoder(open_export(export, Runtime(settings.device, cores())))


def retrieval_of(split: Split, encoder: AppearanceEncoder, gaits: Mapping[Clip, Floats]) -> Retrieval:
    def look(clip: Clip) -> Floats:
        frames = evenly(len(clip.paths), min(len(clip.paths), CLIP_FRAMES))
        return encoder.whole([read_picture(clip.paths[frame]) for frame in frames])

    def side(clips: Sequence[Clip]) -> Side:
        people, cameras = np.array([(clip.person, clip.camera) for clip in clips], int).reshape(-1, 2).T
        gait = np.array([gaits.get(clip, [np.nan]) for clip in clips], np.float32)
        return Side(people, cameras, np.array(_each(look, clips, "appearance")), gait)

    return Retrieval(side(split.query), side(split.gallery))


def walks_of(clips: Sequence[Clip], settings: Settings, cache: Path) -> list[Walk]:
    """Each clip's skeletons are kept in a file of their own, so a run that is stopped loses nothing."""
    export = _export(settings, Role.POSE, settings.models or "standard")
    pose = PoseEstimator(export.model, open_export(export, Runtime(settings.device, cores())))
    (cache := cache / export.model.id).mkdir(parents=True, exist_ok=True)

    def walk(clip: Clip) -> Walk:
        files = repr([(path.name, path.stat().st_size) for path in clip.paths])
        if not (kept := cache / f"{hashlib.sha256(files.encode()).hexdigest()[:32]}.npy").exists():
            pictures = map(read_picture, clip.paths)
            joints = pose([pose.crop(picture, np.array([0, 0, *picture.shape[1::-1]], float)) for picture in pictures])
            np.save(draft := kept.with_suffix(".draft.npy"), joints)
            draft.replace(kept)
        return Walk(np.arange(len(clip.paths)) / RATE_HZ, np.load(kept).astype(float))

    return _each(walk, clips, "poses")


def on_video(
    splits: Sequence[Split], encoders: Mapping[str, Sequence[str]], gait_encoder: str, settings: Settings, cache: Path
) -> dict[str, list[Retrieval]]:
    """`encoders` has an appearance model or file for each split."""
    clips = list(dict.fromkeys(clip for split in splits for clip in (*split.query, *split.gallery)))
    gaits = dict(zip(clips, embed(walks_of(clips, settings, cache), gait_encoder).vectors, strict=True))
    return {
        title: [
            retrieval_of(split, encoder_named(name, settings), gaits) for split, name in zip(splits, names, strict=True)
        ]
        for title, names in encoders.items()
    }


def on_market(split: Split, name: str, settings: Settings) -> dict[str, Ranking]:
    """As the encoder gives its vectors, and as the service would calibrate them on the unlabelled training split."""
    encoder, tracklets = encoder_named(name, settings), market.unlabelled(split)
    retrieval, sample = retrieval_of(split, encoder, {}), []
    each = _each(lambda tracklet: encoder([from_jpeg(crop) for crop in tracklet.crops]), tracklets, "calibration")
    for row, (tracklet, views) in enumerate(zip(tracklets, each, strict=True)):
        signature = replace(tracklet.signature, views=views, appearance=views.mean(0), clean_crops=len(views))
        sample.append((replace(tracklet, signature=signature), -1 - row))
    calibration = calibrate(Encoders(name, each[0].shape[1], 1, encoder.stranger_distance), 1, sample)
    query, gallery = retrieval.query, retrieval.gallery
    return {
        "raw": retrieval.rank(query.appearance @ gallery.appearance.T),
        "site calibration": retrieval.rank(_calibrated(query, calibration) @ _calibrated(gallery, calibration).T),
    }


def _calibrated(side: Side, calibration: Calibration) -> Floats:
    return calibration.looks(side.appearance, side.cameras.astype(str).tolist())
