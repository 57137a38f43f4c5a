"""A site's tracklets as one table of crops, and their vectors as the service would calibrate them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import batched

import numpy as np
import torch

from passerby.identity.calibration import MIN_CROPS, Calibration, calibrate
from passerby.identity.fusion import unit
from passerby.identity.space_time import pairs_seen_together
from passerby.inference.appearance import resize
from passerby.records import Encoders, Floats, NoGait, Signature, Tracklet
from passerby.video.photo import from_jpeg
from passerby_models.appearance.backbones import Encoder
from passerby_models.appearance.batches import in_half_precision, on

TOGETHER = 32
UNKNOWN_DISTANCE = 0.5  # between strangers; it stands only until some are seen together


class Crops:
    def __init__(self, tracklets: Sequence[Tracklet]) -> None:
        self.tracklets = tracklets
        self.jpegs = [jpeg for tracklet in tracklets for jpeg in tracklet.crops]
        self.owners = np.repeat(np.arange(len(tracklets)), [len(tracklet.crops) for tracklet in tracklets])
        self.scenes = [tracklet.scene for tracklet in tracklets]
        self.apart = pairs_seen_together(tracklets)

    @torch.no_grad()
    def vectors(self, encoder: Encoder, device: torch.device) -> Floats:
        """[crops, D] unit vectors."""
        found = []
        encoder.to(device, memory_format=torch.channels_last).eval()  # type: ignore[call-overload]
        for jpegs in batched(self.jpegs, TOGETHER, strict=False):
            pictures = on(device, [resize(from_jpeg(jpeg), encoder.size_hw) for jpeg in jpegs])
            with in_half_precision(device):
                found.append(encoder(pictures[:, None] if encoder.takes_clips else pictures).float().cpu().numpy())
        return unit(np.concatenate(found))

    def signatures(self, vectors: Floats) -> list[Signature]:
        """A stored tracklet keeps only its best crops, so each counts as well seen."""
        views = np.split(vectors, np.flatnonzero(np.diff(self.owners)) + 1)
        return [Signature(own, own.mean(0), max(len(own), MIN_CROPS), NoGait.STILL_PICTURE, "") for own in views]

    def calibration(self, vectors: Floats) -> Calibration:
        signed = (replace(t, signature=s) for t, s in zip(self.tracklets, self.signatures(vectors), strict=True))
        encoders = Encoders("", vectors.shape[1], 1, UNKNOWN_DISTANCE)
        return calibrate(encoders, 1, [(tracklet, -1 - row) for row, tracklet in enumerate(signed)])
