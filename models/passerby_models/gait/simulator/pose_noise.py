"""The errors that small pose models make on small people.

Sizes are shares of stature. They were set so that simulated side and diagonal views have about the joint spreads and
frame-to-frame jumps that YOLO11n-pose shows on KTH people 1-12; the ranges reach well past that, for other models.
"""

from dataclasses import astuple, dataclass

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit

from passerby.inference.joints import (
    ANKLES,
    COCO_JOINTS,
    EARS,
    ELBOWS,
    EYES,
    HEAD,
    HIPS,
    KNEES,
    MIRRORED,
    NOSE,
    SHOULDERS,
    WRISTS,
)
from passerby.records import Floats
from passerby_models.gait.simulator.camera import View

# Along the picture's x and y, for the nose and then each pair from the eyes down to the ankles.
_PAIR_OF_JOINT = (np.arange(COCO_JOINTS) + 1) // 2
JITTER = np.array([[5, 4], [5, 4], [5, 4], [9, 6], [19, 11], [25, 22], [7, 5], [13, 7], [16, 9]])[_PAIR_OF_JOINT] / 1e3
# How far clothes move a joint, the same on both sides: forwards, up and outwards.
CLOTHES = np.array([[2, 2, 0], [2, 2, 1], [4, 2, 2], [6, 4, 6], [7, 6, 6], [6, 7, 5], [8, 6, 5], [5, 5, 3], [4, 3, 2]])
LEG_BIAS = 0.01  # models are not mirror-symmetric: they draw both legs further ahead in one direction of travel
NOISE_MEMORY_S = 0.08  # errors outlast a frame
DOUBT_MEMORY_S = 0.15


@dataclass(frozen=True, eq=False)
class Look:
    """How a figure misleads a pose model. A person's build and the clothes of the day each add one."""

    shifts: Floats  # [17, 3]: where the model sees each joint, from where it is
    girth: float  # this and the rest are in standard deviations: how wide the trunk looks from the side
    near_arm: float  # how hard it is to make out against the trunk
    far_arm: float  # how much of it the trunk hides
    raised: float  # how far the model lifts a wrist that it cannot find

    def __add__(self, other: Look) -> Look:
        return Look(*(own + added for own, added in zip(astuple(self), astuple(other), strict=True)))


def random_look(rng: np.random.Generator) -> Look:
    shifts = (rng.normal(size=CLOTHES.shape) * CLOTHES / 1e3)[_PAIR_OF_JOINT]
    shifts[1::2, 2] *= -1  # outwards is leftwards on the left
    shifts[HEAD] += rng.normal(0, 0.003, size=3) * (1, 1, 0)
    return Look(0.6 * shifts, *rng.normal(0, 0.5**0.5, size=4))


def estimate(joints_px: Floats, view: View, look: Look, rng: np.random.Generator) -> Floats:
    """What a pose model might report for true joints [T, 17, 2]: [T, 17, 3], with confidence."""
    frames = len(joints_px)
    blur = (80 / view.size_px) ** 0.5 * rng.lognormal(0, 0.2)  # 1 at the size of the KTH walkers
    joints = joints_px.copy()
    confidence = np.full((frames, COCO_JOINTS), 0.97)
    _confuse_legs(joints, view, blur, rng)
    _confuse_arms(joints, confidence, view, look, blur, rng)

    noise = _drift(rng, (frames, COCO_JOINTS, 2), view.rate_hz * NOISE_MEMORY_S)
    noise[:, 1::2] = 0.6 * noise[:, 2::2] + 0.8 * noise[:, 1::2]  # twins err together
    noise[:, HEAD] = 0.4 * noise[:, HEAD] + noise[:, :1]
    bias = rng.normal(0, 0.15, size=(COCO_JOINTS, 2))  # light and background pull a joint one way for a whole walk
    joints += view.size_px * blur * JITTER * (noise + bias)
    joints[:, [*KNEES, *ANKLES], 0] += view.size_px * rng.normal(0, LEG_BIAS)
    _draw_to_average(joints, view, blur, rng)
    estimated = np.dstack([joints, confidence])

    if rng.random() < 0.3 * blur * (1 - view.sideways):  # front taken for back
        turned = _drift(rng, (frames,), view.rate_hz * DOUBT_MEMORY_S) > rng.uniform(0.3, 2)
        estimated[turned] = estimated[turned][:, MIRRORED]
    return estimated


def _confuse_legs(joints: Floats, view: View, blur: float, rng: np.random.Generator) -> None:
    """A model unsure which leg is which swaps them, or draws both between the two."""
    apart = joints[:, ANKLES[0], 0] - joints[:, ANKLES[1], 0]
    leading = np.tanh(apart / (0.05 * view.size_px)) * np.sign(np.cos(view.heading))
    alike = abs(np.cos(view.heading)) ** 0.5
    belief = (
        rng.uniform(0, 1.2) / blur
        + 4 * (1 - alike)
        + rng.normal(0, 1.0) * alike * leading
        + _drift(rng, apart.shape, view.rate_hz * DOUBT_MEMORY_S)
    )
    kept = np.tanh(belief * (2.2 * rng.lognormal(0, 0.6) / blur))[:, None]
    hips_x = joints[:, HIPS, :1].mean(axis=1)
    # The stock figure of a stride has straight legs, so the knees are drawn as far apart as the ankles suggest.
    stock = rng.uniform(0.2, 0.8) * alike * min(blur, 1)
    widen = stock * (0.55 * apart - (joints[:, KNEES[0], 0] - joints[:, KNEES[1], 0]))
    joints[:, KNEES, 0] += np.outer(widen, (0.5, -0.5))
    for left, right in (KNEES, ANKLES):
        middle, half = (joints[:, left] + joints[:, right]) / 2, (joints[:, left] - joints[:, right]) / 2
        middle[:, :1] += rng.uniform(0.2, 0.6) * (1 - kept**2) * (hips_x - middle[:, :1])
        joints[:, left], joints[:, right] = middle + kept * half, middle - kept * half


def _confuse_arms(
    joints: Floats, confidence: Floats, view: View, look: Look, blur: float, rng: np.random.Generator
) -> None:
    """An arm in front of the trunk is drawn towards a resting pose; the hidden one is drawn beside the other."""
    facing = np.sign(np.cos(view.heading))
    near, far = (1, 0) if facing > 0 else (0, 1)
    hidden = abs(np.cos(view.heading)) ** 2
    shoulders = joints[:, SHOULDERS].mean(axis=1)
    drop = (joints[:, HIPS, 1].mean() - shoulders[:, 1].mean()) / 0.315  # the stature, as foreshortened
    doubt = (
        -1.2 + 0.8 * look.near_arm + np.log(blur) + 0.8 * _drift(rng, (len(joints), 1), view.rate_hz * DOUBT_MEMORY_S)
    )
    lost = hidden * expit(doubt)
    copied = hidden * expit(1 + 1.2 * look.far_arm)
    lift = 0.03 * np.exp(look.raised) - 0.02
    # Each joint's resting place from the shoulder, how far ahead its hidden twin is drawn, and the twin's confidence.
    for pair, rest, ahead in ((ELBOWS, (0.0, 0.175 - lift / 3), 0.035), (WRISTS, (0.065, 0.31 - lift), 0.05)):
        resting = joints[:, SHOULDERS[near]] + np.multiply(rest, (facing * view.size_px, drop))
        joints[:, pair[near]] += lost * (resting - joints[:, pair[near]])
        beside = 0.65 * joints[:, pair[near]] + 0.35 * resting + np.multiply((facing * ahead, -0.018), view.size_px)
        joints[:, pair[far]] += copied * (beside - joints[:, pair[far]])
        confidence[:, pair[far]] -= 0.45 * hidden
    confidence[:, [1 + far, 3 + far]] -= 0.75 * hidden
    for pair, ahead in ((SHOULDERS, 0.02), (HIPS, 0.012)):  # from the side, models still draw a little width
        middle = joints[:, pair].mean(axis=1, keepdims=True)
        joints[:, pair] += 0.5 * view.sideways * (middle - joints[:, pair])
        width = view.sideways * facing * view.size_px * ahead * (1 + 0.7 * look.girth)
        joints[:, [pair[far], pair[near]], 0] += (width / 2, -width / 2)


def _draw_to_average(joints: Floats, view: View, blur: float, rng: np.random.Generator) -> None:
    """The smaller the person, the more a model draws a stock figure: twins level, and the trunk turned at a guess."""
    level = np.clip(rng.normal(0.85, 0.1) * blur, 0, 0.95)
    for pair in (EYES, EARS, SHOULDERS, ELBOWS, HIPS, KNEES, ANKLES):
        joints[:, pair, 1] += level * (joints[:, pair, 1].mean(axis=1, keepdims=True) - joints[:, pair, 1])
    turn = view.size_px * blur * (_drift(rng, (len(joints),), view.rate_hz * DOUBT_MEMORY_S) + rng.normal(0, 0.3))
    for pair, amount in ((SHOULDERS, 0.012), (ELBOWS, 0.012), (WRISTS, 0.008), (HIPS, 0.009), (KNEES, 0.005)):
        joints[:, pair, 0] += amount * np.outer(turn, (1, -1))
    # A glance aside, or a guess at where the face is.
    glance = rng.exponential(0.05) + 0.12 * _drift(rng, (len(joints), 1, 1), view.rate_hz * 3 * DOUBT_MEMORY_S)
    face = [NOSE, *EYES]
    joints[:, face, :1] += glance * (joints[:, EARS, :1].mean(axis=1, keepdims=True) - joints[:, face, :1])
    hips = _drift(rng, (len(joints), 1, 2), view.rate_hz * NOISE_MEMORY_S)
    joints[:, HIPS] += view.size_px * blur * 0.006 * hips


def _drift(rng: np.random.Generator, shape: tuple[int, ...], memory_frames: float) -> Floats:
    """Unit Gaussian noise whose correlation along the first axis falls by e in `memory_frames`."""
    kept = np.exp(-1 / memory_frames)
    fresh = rng.normal(size=shape)
    fresh[1:] *= np.sqrt(1 - kept**2)
    return lfilter([1.0], [1.0, -kept], fresh, axis=0)
