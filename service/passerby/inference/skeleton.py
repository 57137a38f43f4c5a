"""Turn a pose model's raw skeletons into a clean, evenly timed walk. Training and serving both start here."""

from dataclasses import dataclass

import numpy as np

from passerby.inference.joints import ANKLES, BODY, COCO_JOINTS, HIPS, KNEES, MIRRORED, SHOULDERS
from passerby.inference.skeleton_repair import fill_gaps, repair_swaps, resample
from passerby.inference.stride import Stride, measure_stride, straight_stretch
from passerby.records import Floats, NoGait, Walk

RATE_HZ = 25.0  # of a prepared walk; the fastest rate at which poses add anything
MIN_WALK_S = 1.0  # one stride at a usual 120 steps a minute
FULL_WALK_S = 3.0
MAX_WALK_S = 6.0  # bounds the work; of a longer walk the middle is kept
MIN_RATE_HZ = 6.0  # three poses a step
MAX_GAP_S = 0.45  # a longer gap could hide a whole step
MIN_CONFIDENCE = 0.3  # pose models put hidden and out-of-frame joints below this
MAX_COORDINATE_PX = 1e6
MIN_SEEN_SHARE = 0.6  # of poses that must show trunk and legs
MIN_SIZE_PX = 24.0  # shoulder to ankle; the smallest KTH walkers have 35
FULL_SIZE_PX = 55.0  # the side-view KTH walkers
# Trunk length over shoulder-to-ankle height. Adults have about 0.38; sitting, crouching and half bodies have more.
TRUNK_SHARE = (0.22, 0.52)
MAX_JITTER = 0.08  # of size; real walks stay under 0.04
KNEE_SAY = 4.0  # a walker's knees lead by 0.05 of size, which this makes worth a slow pace
CLOCK_SLACK_S = 1e-3  # epoch times lose digits when subtracted


@dataclass(frozen=True, eq=False)
class PreparedWalk:
    """A straight walk at RATE_HZ, heading right, in units of the walker's shoulder-to-ankle height."""

    joints: Floats  # [T, 17, 3]: x and y from the middle of the hips, y down, and confidence
    path: Floats  # [T, 2]: the middle of the hips, from where it started
    log_size: Floats  # [T]: log of the height in pixels; it rises on the way to the camera
    stride: Stride
    quality: float


def prepare(walk: Walk) -> PreparedWalk | NoGait:
    """Return the best straight stretch of `walk`, or why it has none."""
    seen = _seen_stretch(walk)
    if isinstance(seen, NoGait):
        return seen
    times_s, joints = seen
    heights_px = _heights_px(joints)
    if np.median(heights_px) < MIN_SIZE_PX:
        lying = np.median(np.ptp(joints[..., :2], axis=1).max(axis=1)) > 2 * MIN_SIZE_PX
        return NoGait.NOT_WALKING if lying else NoGait.TOO_SMALL

    hips_px = joints[:, HIPS, :2].mean(axis=1)
    stretch = straight_stretch(times_s, hips_px / np.median(heights_px))
    times_s, joints, hips_px = times_s[stretch] - times_s[stretch][0], joints[stretch], hips_px[stretch]
    if _too_short(times_s):
        return NoGait.NOT_WALKING

    log_size = _trend(times_s, np.log(np.maximum(heights_px[stretch], 1.0)))
    size_px = np.exp(log_size)[:, None]
    joints[..., :2] = (joints[..., :2] - hips_px[:, None]) / size_px[:, None]
    path = np.cumsum(np.diff(hips_px, axis=0, prepend=hips_px[:1]) / size_px, axis=0)
    trunk = joints[:, SHOULDERS, :2].mean(axis=1)
    if not TRUNK_SHARE[0] < -np.median(trunk[:, 1]) < TRUNK_SHARE[1]:
        return NoGait.NOT_WALKING
    jitter = float(np.median(np.linalg.norm(np.diff(trunk, axis=0), axis=1)))
    if jitter > MAX_JITTER:
        return NoGait.POOR_SKELETON

    if _heads_left(times_s, joints, path):
        joints = joints[:, MIRRORED] * (-1, 1, 1)
        path = path * (-1, 1)
    joints = repair_swaps(times_s, joints)
    stride = measure_stride(times_s, joints, path, log_size)
    if isinstance(stride, NoGait):
        return stride
    return PreparedWalk(
        joints=resample(times_s, joints, RATE_HZ),
        path=resample(times_s, path, RATE_HZ),
        log_size=resample(times_s, log_size, RATE_HZ),
        stride=stride,
        quality=_quality(times_s, joints, float(size_px.mean()), jitter, stride),
    )


def _seen_stretch(walk: Walk) -> tuple[Floats, Floats] | NoGait:
    """The longest run of poses that show trunk and legs, as times from zero and COCO joints with none missing."""
    times_s, first = np.unique(np.asarray(walk.times_s, dtype=np.float64), return_index=True)
    if len(times_s) < 2 or _too_short(times_s):
        return NoGait.TOO_SHORT
    if np.median(np.diff(times_s)) > 1 / MIN_RATE_HZ + CLOCK_SLACK_S:
        return NoGait.LOW_FRAME_RATE
    joints = np.asarray(walk.joints, dtype=np.float64)[first, :COCO_JOINTS]
    joints[~(np.abs(joints) < MAX_COORDINATE_PX).all(axis=2)] = 0  # NaN fails the comparison too
    joints[..., 2] = joints[..., 2].clip(0, 1)
    # One of each pair is enough: in a side view the body hides the other.
    seen = (joints[:, [SHOULDERS, HIPS, KNEES, ANKLES], 2].max(axis=2) >= MIN_CONFIDENCE).all(axis=1)
    if not seen.any():
        return NoGait.OCCLUDED
    runs = np.split(np.flatnonzero(seen), np.flatnonzero(np.diff(times_s[seen]) > MAX_GAP_S) + 1)
    run = max(runs, key=lambda rows: times_s[rows[-1]] - times_s[rows[0]])
    if len(run) < 2 or _too_short(times_s[run]):
        return NoGait.TOO_SHORT if seen.all() else NoGait.OCCLUDED
    if seen[run[0] : run[-1] + 1].mean() < MIN_SEEN_SHARE:
        return NoGait.OCCLUDED
    run = run[np.abs(times_s[run] - times_s[run[[0, -1]]].mean()) <= MAX_WALK_S / 2]
    filled = fill_gaps(times_s[run], joints[run], MIN_CONFIDENCE)
    return NoGait.OCCLUDED if filled is None else (times_s[run] - times_s[run[0]], filled)


def _too_short(times_s: Floats) -> bool:
    return bool(times_s[-1] - times_s[0] < MIN_WALK_S - CLOCK_SLACK_S)


def _heights_px(joints: Floats) -> Floats:
    return joints[:, ANKLES, 1].mean(axis=1) - joints[:, SHOULDERS, 1].mean(axis=1)


def _heads_left(times_s: Floats, joints: Floats, path: Floats) -> bool:
    """By travel, or where the camera follows the walker, by the way the knees bend."""
    hips, knees, ankles = joints[:, [HIPS, KNEES, ANKLES], 0].mean(axis=(0, 2))
    return bool(path[-1, 0] / times_s[-1] + KNEE_SAY * (knees - (hips + ankles) / 2) < 0)


def _trend(times_s: Floats, values: Floats) -> Floats:
    """A smooth curve through `values`, too stiff to follow single steps, that ignores outliers."""
    basis = np.vander(times_s - times_s.mean(), 2 if times_s[-1] < 2.5 else 3)
    weights = np.ones_like(values)
    for _ in range(3):
        fitted = basis @ np.linalg.lstsq(basis * weights[:, None], values * weights, rcond=None)[0]
        weights = 1 / np.hypot(1, (values - fitted) / 0.05)  # errors past 5% count less and less
    return fitted


def _quality(times_s: Floats, joints: Floats, size_px: float, jitter: float, stride: Stride) -> float:
    """Near 1 for a long, large, steady walk seen from the side; each shortfall scales it down."""
    length = min(1.0, times_s[-1] / FULL_WALK_S) ** 0.25
    size = min(1.0, size_px / FULL_SIZE_PX)
    confidence = min(1.0, joints[:, BODY, 2].mean() / 0.85)  # clean side views have 0.88
    steadiness = min(1.0, 1.25 - jitter / MAX_JITTER)
    side_view = np.clip(stride.reach / 0.4, 0.4, 1.0)  # side views reach over 0.4, diagonal ones about 0.3
    return float(length * size * confidence * steadiness * side_view)
