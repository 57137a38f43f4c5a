"""Geometry of xyxy boxes, and which of them make clean crops."""

import numpy as np

from passerby.records import Flags, Floats

MIN_HEIGHT_PX = 40  # below this a crop is a few dozen pixels of clothing
MAX_COVERED = 0.2  # boxes are wider than bodies, so this much overlap hides next to nothing
EDGE_PX = 2
MIN_WHOLE_ASPECT, MAX_WHOLE_ASPECT = 1.3, 5.0  # height over width; outside this, part of the body is missing
LEVEL = 0.03  # of a person's height: with feet this close in the picture, either one may be in front


def heights(boxes: Floats) -> Floats:
    return boxes[..., 3] - boxes[..., 1]


def widths(boxes: Floats) -> Floats:
    return boxes[..., 2] - boxes[..., 0]


def areas(boxes: Floats) -> Floats:
    return widths(boxes) * heights(boxes)


def centres(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def shared_areas(a: Floats, b: Floats) -> Floats:
    """Of each box in `a` with its counterpart in `b`."""
    sides = (a[..., 2:].clip(max=b[..., 2:]) - a[..., :2].clip(b[..., :2])).clip(0)
    return sides[..., 0] * sides[..., 1]


def paired_iou(a: Floats, b: Floats) -> Floats:
    shared = shared_areas(a, b)
    return shared / (areas(a) + areas(b) - shared + 1e-6)


def iou(a: Floats, b: Floats) -> Floats:
    """[A, B]"""
    return paired_iou(a[:, None], b)


def covered(boxes: Floats) -> Floats:
    """The share of each box behind others. Whoever's feet are lower in the picture is nearer the camera."""
    nearer = boxes[None, :, 3] > (boxes[:, 3] - LEVEL * heights(boxes))[:, None]
    np.fill_diagonal(nearer, False)
    return np.minimum((shared_areas(boxes[:, None], boxes) * nearer).sum(1) / areas(boxes), 1)


def cut_off(boxes: Floats, frame_hw: tuple[int, int]) -> Flags:
    """Whether the frame's edge takes a real part of the body. A head or feet that only touch it do not count."""
    aspect = heights(boxes) / widths(boxes)
    at_side = (boxes[:, 0] < EDGE_PX) | (boxes[:, 2] > frame_hw[1] - EDGE_PX)
    at_end = (boxes[:, 1] < EDGE_PX) | (boxes[:, 3] > frame_hw[0] - EDGE_PX)
    return at_side | (at_end & (aspect < MIN_WHOLE_ASPECT)) | (aspect > MAX_WHOLE_ASPECT)


def clean(boxes: Floats, frame_hw: tuple[int, int]) -> Flags:
    return (covered(boxes) <= MAX_COVERED) & ~cut_off(boxes, frame_hw) & (heights(boxes) >= MIN_HEIGHT_PX)


def interpolate(times_s: Floats, known_s: Floats, boxes: Floats) -> Floats:
    """[T, 4] boxes at `times_s`, from boxes known at other times."""
    return np.stack([np.interp(times_s, known_s, side) for side in np.transpose(boxes)], -1)
