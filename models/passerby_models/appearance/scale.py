"""Measure an encoder's cosine scale, so that no threshold has to be written for one checkpoint."""

import cv2
import numpy as np

from passerby.inference.appearance import AppearanceEncoder
from passerby.records import Pixels

DOLLS = 64
REAL_OVER_DOLLS = 0.88  # strangers on two real sites against dolls: 0.8 to 0.95 for both OSNets and for ResNet-18
SKIN = (170, 130, 110)


def _doll(random: np.random.Generator) -> Pixels:
    top, trousers, ground = (random.integers(10, 200, (3, 1)) + random.integers(-50, 50, (3, 3))).clip(0, 255).tolist()
    picture = np.full((128, 64, 3), ground, np.uint8)
    for hip, foot in ((27, 22), (37, 42)):
        cv2.line(picture, (hip, 66), (foot, 122), trousers, 13)
    cv2.ellipse(picture, (32, 44), (20, 27), 0, 0, 360, top, -1)
    cv2.circle(picture, (32, 11), 8, SKIN, -1)
    grainy = (picture + random.normal(0, 8, picture.shape)).clip(0, 255).astype(np.uint8)
    return np.asarray(cv2.GaussianBlur(grainy, (0, 0), 1))


def stranger_distance(encoder: AppearanceEncoder) -> float:
    """The cosine distance to expect between two people, from drawn figures in random clothes."""
    random = np.random.default_rng(0)
    vectors = encoder([_doll(random) for _ in range(DOLLS)])
    return REAL_OVER_DOLLS * float(1 - (vectors @ vectors.T)[np.triu_indices(DOLLS, 1)].mean())
