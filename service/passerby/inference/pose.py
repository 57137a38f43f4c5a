"""Skeletons from crops. Whole-frame pose misses most people of CCTV size, so it runs on one person at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from passerby.inference.catalogue import Model
from passerby.inference.sessions import Network
from passerby.records import Floats, Pixels


@dataclass(frozen=True, eq=False)
class PoseCrop:
    pixels: Pixels
    scale: float  # crop pixels for one frame pixel
    origin_xy: Floats  # of the crop, in the frame


class PoseEstimator:
    def __init__(self, model: Model, network: Network) -> None:
        self._model, self._network = model, network

    def crop(self, pixels: Pixels, box_xyxy: Floats, shrunk: float = 1.0) -> PoseCrop:
        """Cheap, so it can be kept until the skeleton is known to be worth computing. `pixels` may be `shrunk`."""
        size_wh = self._model.size_hw[::-1]
        scale = size_wh[1] / (self._model.padding * float(box_xyxy[3] - box_xyxy[1]))
        origin = (box_xyxy[:2] + box_xyxy[2:]) / 2 - np.array(size_wh) / (2 * scale)
        transform = np.column_stack([scale / shrunk * np.eye(2), -scale * origin])
        return PoseCrop(np.asarray(cv2.warpAffine(pixels, transform, size_wh, borderValue=(114,) * 3)), scale, origin)

    def __call__(self, crops: Sequence[PoseCrop]) -> Floats:
        """[N, J, 3]: x and y in frame pixels, and confidence."""
        joints = self._network(np.stack([crop.pixels for crop in crops]))[0].copy()
        for skeleton, crop in zip(joints, crops, strict=True):
            skeleton[:, :2] = skeleton[:, :2] / crop.scale + crop.origin_xy
        return joints
