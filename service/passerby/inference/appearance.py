"""Embed crops of people."""

from collections.abc import Sequence

import cv2
import numpy as np

from passerby.inference.catalogue import STRANGER_DISTANCE, Model
from passerby.inference.sessions import Network
from passerby.records import Floats, Pixels


def crop(pixels: Pixels, box_xyxy: Floats) -> Pixels:
    height, width = pixels.shape[:2]
    left, top, right, bottom = (round(side) for side in box_xyxy.tolist())
    left, top = min(max(left, 0), width - 1), min(max(top, 0), height - 1)
    return pixels[top : max(bottom, top + 1), left : max(right, left + 1)]


def resize(pixels: Pixels, size_hw: tuple[int, int]) -> Pixels:
    """Bilinear, as the encoders were trained, but averaging where that would skip pixels."""
    method = cv2.INTER_AREA if len(pixels) > 2 * size_hw[0] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, size_hw[::-1], interpolation=method))


class AppearanceEncoder:
    def __init__(self, model: Model, network: Network) -> None:
        self._size_hw, self._network = model.size_hw, network
        self.stranger_distance = float(network.metadata[STRANGER_DISTANCE])

    def __call__(self, crops: Sequence[Pixels]) -> Floats:
        """[N, D] unit vectors."""
        vectors = self._network(np.stack([resize(picture, self._size_hw) for picture in crops]))[0]
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
