"""The people in a still picture, whether it is a whole scene or a tight crop."""

import secrets
from dataclasses import dataclass

import cv2
import numpy as np

from passerby.inference.appearance import crop, resize
from passerby.inference.detector import Detections
from passerby.inference.joints import HIPS, KNEES, SHOULDERS
from passerby.inference.networks import Networks
from passerby.records import UPLOAD, Floats, NoGait, Pixels, Signature, Tracklet
from passerby.tracking import boxes as geometry
from passerby.worker.album import Album

CROP_ASPECT = 1.3  # a picture at least this tall for its width may be a crop
CROP_HEIGHT_PX, CROP_MARGIN_PX = 160, 32  # the detector knows people with room around them
FILLS_HEIGHT, FILLS_WIDTH = 0.7, 0.45  # one person who spans this much of a crop is its subject
TIGHT = 0.7  # and with this share of its area, the crop is their box
SCENE_ZOOM = 2.0
BYSTANDER = 0.4  # of the tallest person's height
MIN_CONTRAST = 6.0  # the deviation of grey levels
MAX_COVERED = 0.35
SEEN_JOINT = 0.3


@dataclass(frozen=True, eq=False)
class Figure:
    box_xyxy: Floats
    covered: float = 0.0


def find_figures(networks: Networks, pixels: Pixels) -> list[Figure]:
    """From left to right."""
    height, width = pixels.shape[:2]
    if height >= CROP_ASPECT * width and (figure := _subject_of_crop(networks, pixels)):
        return [figure]
    scale = networks.detector.scale_for((height, width), 1.0)
    found = _detect(networks, pixels, min(max(scale, min(SCENE_ZOOM * scale, 1)), 4096 / max(height, width)), 0)
    boxes = found.boxes_xyxy[found.scores >= 1]
    figures = [Figure(box, float(covered)) for box, covered in zip(boxes, geometry.covered(boxes), strict=True)]
    tallest = geometry.heights(boxes).max(initial=0)
    if (
        len(near := [f for f in figures if geometry.heights(f.box_xyxy) > BYSTANDER * tallest]) == 1
        and tallest > height / 2
    ):
        return near
    return sorted(figures, key=lambda figure: figure.box_xyxy[0])


def _detect(networks: Networks, pixels: Pixels, scale: float, margin_px: int) -> Detections:
    height, width = pixels.shape[:2]
    scaled = resize(pixels, (max(round(height * scale), 1), max(round(width * scale), 1)))
    found = networks.detector(np.pad(scaled, [(margin_px,) * 2] * 2 + [(0, 0)], constant_values=114))
    boxes = ((found.boxes_xyxy - margin_px) / scale).clip(0, [width, height, width, height])
    whole = (geometry.heights(boxes) >= 1) & (geometry.widths(boxes) >= 1)
    return Detections(boxes[whole], found.scores[whole])


def _subject_of_crop(networks: Networks, pixels: Pixels) -> Figure | None:
    height, width = pixels.shape[:2]
    found = _detect(networks, pixels, CROP_HEIGHT_PX / height, CROP_MARGIN_PX)
    boxes = found.boxes_xyxy
    filling = (geometry.heights(boxes) >= FILLS_HEIGHT * height) & (geometry.widths(boxes) >= FILLS_WIDTH * width)
    if not filling.any():
        return None
    box = boxes[filling][0]
    apart = geometry.iou(box[None], boxes)[0] < 0.3
    if (filling & apart & (found.scores >= 1)).any():  # two people, side by side
        return None
    return Figure(np.array([0.0, 0, width, height]) if geometry.areas(box) >= TIGHT * height * width else box)


def fault_of(networks: Networks, pixels: Pixels, figure: Figure, enrolling: bool) -> str | None:
    """Why the figure is too poor to match by. An example must be better than a query, since it is used for days."""
    box = figure.box_xyxy
    if geometry.heights(box) < geometry.MIN_HEIGHT_PX:
        return f"the person is {geometry.heights(box):.0f} px tall, and must be at least {geometry.MIN_HEIGHT_PX}"
    if cv2.cvtColor(crop(pixels, box), cv2.COLOR_RGB2GRAY).std() < MIN_CONTRAST:
        return "the picture is too dark or too flat"
    if enrolling and figure.covered > MAX_COVERED:
        return "the person is partly hidden behind someone else"
    if geometry.heights(box) >= 2 * geometry.widths(box) and not enrolling:
        return None
    confidence = networks.pose([networks.pose.crop(pixels, box)])[0, :, 2]
    needed = [SHOULDERS, HIPS, KNEES] if enrolling else [SHOULDERS, HIPS]
    if (
        geometry.heights(box) < geometry.widths(box)
        or min(confidence[list(pair)].max() for pair in needed) < SEEN_JOINT
    ):
        return "the picture must show the person upright, from the shoulders to " + (
            "the knees" if enrolling else "the hips"
        )
    return None


def tracklet_of(networks: Networks, pixels: Pixels, figure: Figure, time_s: float, shrunk: float) -> Tracklet:
    """The box is given in the pixels of the picture as it was sent, before it was `shrunk`."""
    picture, album = crop(pixels, figure.box_xyxy), Album()
    album.offer(time_s, picture, 1.0, clean=True)
    views = networks.appearance([picture, picture[:, ::-1]])  # the mirror image is a second view for free
    signature = Signature(views, views.mean(0), 1, NoGait.STILL_PICTURE, networks.encoders.id)
    return Tracklet(
        secrets.token_hex(8), UPLOAD, np.array([time_s]), figure.box_xyxy[None] * shrunk, signature, album.jpegs()
    )
