"""Made-up people: a body, a way of walking, and the joints in space that follow from them."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from passerby.inference.joints import ANKLES, COCO_JOINTS, EARS, ELBOWS, EYES, HIPS, KNEES, NOSE, SHOULDERS, WRISTS
from passerby.records import Floats
from passerby_models.gait.simulator import styles
from passerby_models.gait.simulator.styles import (
    BOUNCE,
    FOREARM,
    LEAN,
    PELVIS_YAW,
    ROLL,
    SHANK,
    SHOULDER_YAW,
    SURGE,
    SWAY,
    THIGH,
    UPPER_ARM,
)

# Shares of stature, after Drillis and Contini's segment proportions, moved to where pose models mark the joints:
# hips lower, shoulders and hips nearer the midline. Beside each, how much of its spread between people
# such a model keeps, which is little: it draws everyone near the average.
PROPORTIONS = {
    "thigh": (0.232, 0.02),
    "shank": (0.232, 0.02),
    "trunk": (0.315, 0.018),
    "upper_arm": (0.176, 0.035),
    "forearm": (0.147, 0.035),
    "shoulders": (0.200, 0.08),
    "hips": (0.135, 0.08),
    "neck": (0.117, 0.05),  # from the shoulders' height to the ears'
    "face": (0.062, 0.04),  # from the ears forwards to the nose
}
STATURE_M = (1.71, 0.055)  # adults of both sexes: mean, and relative spread
ANKLE_HEIGHT = 0.039
# Curves that vary together between people. Each group borrows from its own mix of the measured walkers.
GROUPS = (slice(THIGH, UPPER_ARM), slice(UPPER_ARM, LEAN), slice(LEAN, None))
LEG_SPLAY = (-0.04, -0.02)  # thigh, shank: the outer markers slant inwards more than the bones do
CARRY_SHARE = 0.06  # of outings on which an arm holds something or rests in a pocket


@dataclass(frozen=True, eq=False)
class Walker:
    lengths_m: dict[str, float]  # by the names in PROPORTIONS
    stature_m: float
    curves: Floats  # [side, CURVES, coefficient]; left, then right, each in its own leg's phase
    strides_hz: float
    head_tilts: Floats  # the neck forwards from upright, and the face down from level, in radians


@dataclass(frozen=True, eq=False)
class _Population:
    mean: Floats  # [CURVES, coefficient]
    people: Floats  # [N, CURVES, coefficient]: how each measured person differs from the mean
    sides: Floats  # how a person's left differs from their own mean
    repeats: Floats  # how a person's two walks differ, speed aside
    hurry: Floats  # [CURVES, coefficient]: the change for one unit of log cadence
    strides_hz: float


@cache
def _population() -> _Population:
    with np.load(styles.STYLES_FILE) as data:
        curves, strides_hz = data["curves"].astype(np.float64), data["strides_hz"]
    change = (curves[:, 1] - curves[:, 0]).mean(axis=1)
    faster = np.log(strides_hz[:, 1] / strides_hz[:, 0])
    hurry = change.mean(axis=0) / faster.mean()
    mean = curves[:, 0].mean(axis=(0, 1))
    mean[[THIGH + 1, SHANK + 1], 0] = LEG_SPLAY
    return _Population(
        mean=mean,
        people=curves.mean(axis=(1, 2)) - curves.mean(axis=(0, 1, 2)),
        sides=(curves[:, :, 0] - curves[:, :, 1]).mean(axis=1) / 2,
        repeats=(change - faster[:, None, None] * hurry) / np.sqrt(2),
        hurry=hurry,
        strides_hz=float(np.median(strides_hz[:, 0])),
    )


def _mix(rng: np.random.Generator, examples: Floats) -> Floats:
    """A random deviation with the covariance of `examples` within each group of curves."""
    weights = rng.normal(size=(len(GROUPS), len(examples))) / np.sqrt(len(examples))
    return np.vstack([np.tensordot(row, examples[:, group], 1) for row, group in zip(weights, GROUPS, strict=True)])


def random_walker(rng: np.random.Generator) -> Walker:
    population = _population()
    stature_m = STATURE_M[0] * rng.lognormal(0, STATURE_M[1])
    limbs, build = rng.normal(0, 0.008), rng.normal(0, 0.05)  # long legs go with long arms, wide hips with shoulders
    shared = {"trunk": -limbs, "shoulders": build, "hips": build, "neck": 0.0, "face": 0.0}
    lengths_m = {
        name: stature_m * share * rng.lognormal(shared.get(name, limbs), spread)
        for name, (share, spread) in PROPORTIONS.items()
    }
    style = population.mean + _mix(rng, population.people)
    style[GROUPS[0], 1:] *= rng.lognormal(0.1, 0.05)  # people stride out more in the open than in a laboratory
    style[GROUPS[1], 1:] *= rng.lognormal(0, 0.3)
    style[[UPPER_ARM, FOREARM], 0] += rng.normal(0, (0.07, 0.1))
    style[FOREARM, 0] += rng.exponential(0.15) - 0.1  # a few keep their elbows well bent
    curves = style + np.multiply.outer((1, -1), _mix(rng, population.sides))
    hurry = rng.normal(0, 0.03)
    # A leg swings like a pendulum, so taller people step more slowly.
    strides_hz = population.strides_hz * (STATURE_M[0] / stature_m) ** 0.5 * rng.lognormal(hurry - 0.02, 0.025)
    head_tilts = rng.normal((0.32, 0.22), (0.06, 0.05))
    return Walker(lengths_m, stature_m, curves + hurry * population.hurry, strides_hz, head_tilts)


def vary(walker: Walker, rng: np.random.Generator, amount: float) -> Walker:
    """The same person on another occasion: `amount` is 1 for another day, and less for the next minute."""
    population = _population()
    hurry = rng.normal(0, 0.035 * amount)
    curves = walker.curves + hurry * population.hurry + 0.6 * amount * _mix(rng, population.repeats)
    curves[:, GROUPS[0], 1:] *= rng.lognormal(0, 0.025 * amount)
    curves[:, GROUPS[1], 1:] *= rng.lognormal(0, 0.15 * amount, size=(2, 1, 1))
    curves[:, [UPPER_ARM, FOREARM, LEAN], 0] += amount * rng.normal(0, (0.025, 0.05, 0.015))
    head_tilts = walker.head_tilts + amount * rng.normal(0, (0.03, 0.06))
    return replace(walker, curves=curves, strides_hz=walker.strides_hz * np.exp(hurry), head_tilts=head_tilts)


def burden(walker: Walker, rng: np.random.Generator) -> Walker:
    """Now and then, still one arm or both: a bag, a phone or a pocket."""
    if rng.random() > CARRY_SHARE:
        return walker
    curves = walker.curves.copy()
    sides = [[0], [1], [0, 1]][rng.integers(3)]
    curves[sides, GROUPS[1], 1:] *= rng.uniform(0.05, 0.5)
    curves[sides, FOREARM, 0] = rng.choice([0.15, 0.8, 1.8]) + rng.normal(0, 0.15)
    return replace(walker, curves=curves)


def move(walker: Walker, times_s: Floats, rng: np.random.Generator) -> Floats:
    """COCO's joints in metres, [T, 17, 3]: x forwards from where the walker is halfway, y up, z to their right."""
    wander = 0.08 * np.sin(rng.uniform(1, 3) * times_s + rng.uniform(0, 2 * np.pi))  # no two strides are alike
    phase = 2 * np.pi * (walker.strides_hz * times_s + rng.random()) + wander
    joints = _pose(walker, phase)
    joints[..., 0] += (_stride_m(walker) * (phase - phase.mean()) / (2 * np.pi))[:, None]
    return joints


def _stride_m(walker: Walker) -> float:
    """Two steps, each the widest gap between the ankles and what the foot's roll adds."""
    ankles = _pose(walker, np.linspace(0, 2 * np.pi, 24, endpoint=False))[:, ANKLES, 0]
    return float(np.ptp(ankles[:, 0] - ankles[:, 1]) + 0.15 * walker.stature_m)


def _pose(walker: Walker, phase: Floats) -> Floats:
    length = walker.lengths_m
    leg_m = length["thigh"] + length["shank"]
    outwards = np.array([-1.0, 1.0])
    # [CURVES, T, side]; the left side runs half a stride behind the right
    curves = np.stack(
        [walker.curves[0] @ styles.fourier_basis(phase + np.pi).T, walker.curves[1] @ styles.fourier_basis(phase).T],
        axis=2,
    )
    each_step, each_stride = curves.mean(axis=2), (curves * outwards).mean(axis=2)

    def across(yaw: Floats, width_m: float) -> Floats:
        return np.column_stack([np.sin(yaw), 0 * yaw, np.cos(yaw)])[:, None] * outwards[:, None] * width_m / 2

    def bone(curve: int, length_m: float) -> Floats:
        pitch, splay = curves[curve], curves[curve + 1]
        flat = np.cos(splay)
        return length_m * np.stack([flat * np.sin(pitch), -flat * np.cos(pitch), outwards * np.sin(splay)], axis=2)

    pelvis = leg_m * np.column_stack([each_step[SURGE], 0.97 + each_step[BOUNCE], each_stride[SWAY]])
    pelvis[:, 1] += ANKLE_HEIGHT * walker.stature_m
    lean, roll = each_step[LEAN], each_stride[ROLL]
    chest = pelvis + length["trunk"] * np.column_stack([np.sin(lean), np.cos(lean), np.sin(roll)])

    joints = np.empty((len(phase), COCO_JOINTS, 3))
    joints[:, HIPS] = pelvis[:, None] + across(each_stride[PELVIS_YAW], length["hips"])
    joints[:, KNEES] = joints[:, HIPS] + bone(THIGH, length["thigh"])
    joints[:, ANKLES] = joints[:, KNEES] + bone(SHANK, length["shank"])
    joints[:, SHOULDERS] = chest[:, None] + across(each_stride[SHOULDER_YAW], length["shoulders"])
    joints[:, ELBOWS] = joints[:, SHOULDERS] + bone(UPPER_ARM, length["upper_arm"])
    joints[:, WRISTS] = joints[:, ELBOWS] + bone(FOREARM, length["forearm"])

    neck, face = walker.head_tilts
    head = chest + length["neck"] * np.array([np.tan(neck), 1, 0])
    ahead, up = length["face"] * np.array([[np.cos(face), -np.sin(face), 0], [np.sin(face), np.cos(face), 0]])
    joints[:, NOSE] = head + ahead
    joints[:, EYES] = (head + 0.75 * ahead + 0.35 * up)[:, None] + across(0 * phase, 0.55 * length["face"])
    joints[:, EARS] = head[:, None] + across(0 * phase, 1.25 * length["face"])
    return joints
