"""Embed crops of people."""

from collections.abc import Sequence

import cv2
import numpy as np

from passerby.inference.catalogue import STRANGER_DISTANCE
from passerby.inference.sessions import Network
from passerby.records import Floats, Pixels

CLIP_FRAMES = 8  # what GAF-Net's backbones are trained on


def crop(pixels: Pixels, box_xyxy: Floats) -> Pixels:
    height, width = pixels.shape[:2]
    left, top, right, bottom = (round(side) for side in box_xyxy.tolist())
    left, top = min(max(left, 0), width - 1), min(max(top, 0), height - 1)
    return pixels[top : max(bottom, top + 1), left : max(right, left + 1)]


def resize(pixels: Pixels, size_hw: tuple[int, int]) -> Pixels:
    """Bilinear, as the encoders were trained; by halves where that would skip many pixels."""
    if len(pixels) > 3 * size_hw[0]:
        pixels = resize(pixels, (2 * size_hw[0], 2 * size_hw[1]))
    return np.asarray(cv2.resize(pixels, size_hw[::-1]))


def evenly(count: int, wanted: int) -> list[int]:
    """`wanted` places among `count`, in order, repeated if there are too few."""
    return [(2 * place + 1) * count // (2 * wanted) for place in range(wanted)]


class AppearanceEncoder:
    def __init__(self, network: Network) -> None:
        self._network, self._size_hw = network, (network.shape[-3], network.shape[-2])
        self.takes_clips = len(network.shape) == 5
        self._frames = network.shape[1] if self.takes_clips else 0

    @property
    def stranger_distance(self) -> float:
        return float(self._network.metadata[STRANGER_DISTANCE])

    def __call__(self, crops: Sequence[Pixels]) -> Floats:
        """[N, D] unit vectors, one for each crop."""
        pictures = self._resized(crops)
        return self._run(pictures[:, None].repeat(self._frames or 1, 1) if self.takes_clips else pictures)

    def whole(self, crops: Sequence[Pixels]) -> Floats:
        """[D], for one person's crops in order of time."""
        if not self.takes_clips:
            return self(crops).mean(0)
        chosen = evenly(len(crops), self._frames or min(len(crops), CLIP_FRAMES))
        return self._run(self._resized([crops[place] for place in chosen])[None])[0]

    def _resized(self, crops: Sequence[Pixels]) -> Pixels:
        return np.stack([resize(picture, self._size_hw) for picture in crops])

    def _run(self, rows: Pixels) -> Floats:
        vectors = self._network(rows)[0]
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
