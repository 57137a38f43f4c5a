"""Tell walking from standing and turning, and find the rhythm of the steps. Lengths are in body heights."""

from dataclasses import dataclass

import numpy as np

from passerby.inference.joints import ANKLES, KNEES
from passerby.records import Floats, NoGait

STEP_RATES_HZ = np.arange(0.9, 2.8, 0.02)  # 54 to 168 steps a minute: from a stroll to a near run
PACE_WINDOW_S = 0.5  # a step, so that the sway within one cancels
MIN_PACE = 0.15  # body heights a second; a usual walk across the view has 0.9
DEPTH = 4.0  # a walker's distance from the camera, in body heights, to turn growth into pace; a near guess
MIN_SWING = 0.018  # above what jitter gives for someone who stands
CLEAR_SWING = 0.06  # enough even with no travel, as on a treadmill or in poses that come centred
MIN_RHYTHM = 0.2
MIN_STEPS = 1.7  # a stride, less the error of a cadence read from so little


@dataclass(frozen=True)
class Stride:
    steps_hz: float
    reach: float  # how far apart the ankles get along the image's x: about 0.4 from the side, 0.1 from the front
    swing: float
    rhythm: float  # the share of the legs' movement that repeats with the steps, from 0 to 1
    pace: float


def straight_stretch(times_s: Floats, path: Floats) -> slice:
    """The longest stretch with no halt or turn about. A walker who hardly crosses the view is kept whole."""
    ahead, behind = (np.clip(times_s + shift, 0, times_s[-1]) for shift in (PACE_WINDOW_S / 2, -PACE_WINDOW_S / 2))
    across = (np.interp(ahead, times_s, path[:, 0]) - np.interp(behind, times_s, path[:, 0])) / (ahead - behind)
    fastest = np.abs(across).max()
    if fastest < 4 * MIN_PACE:
        return slice(None)
    heading = np.sign(across) * (np.abs(across) > MIN_PACE)
    runs = np.split(np.arange(len(times_s)), np.flatnonzero(np.diff(heading)) + 1)
    run = max(runs, key=lambda rows: abs(heading[rows[0]]) * (times_s[rows[-1]] - times_s[rows[0]] + 1e-6))
    return slice(run[0], run[-1] + 1)


def measure_stride(times_s: Floats, joints: Floats, path: Floats, log_size: Floats) -> Stride | NoGait:
    """The steps of a walk, or why it has none."""
    apart = np.hstack([joints[:, left, :2] - joints[:, right, :2] for left, right in (ANKLES, KNEES)])
    # From the side, pose models tend to call whichever leg leads "left", so only the legs' distance is reliable; it
    # peaks once a step. From the front the labels hold, and the feet rise in turn, once a stride.
    signals = [np.abs(apart), apart[:, 1::2]]
    explained = [_explained(times_s, signal, STEP_RATES_HZ / steps) for steps, signal in enumerate(signals, start=1)]
    best = int(np.argmax(sum(explained)))
    rhythm = max(
        part[best] / (signal.var(axis=0).sum() + 1e-9) for part, signal in zip(explained, signals, strict=True)
    )
    swing = float(np.sqrt(sum(part[best] for part in explained)))
    pace = float(np.hypot(np.linalg.norm(path[-1]), DEPTH * (log_size[-1] - log_size[0])) / times_s[-1])
    if rhythm < MIN_RHYTHM or swing < (MIN_SWING if pace > MIN_PACE else CLEAR_SWING):
        return NoGait.NOT_WALKING
    if STEP_RATES_HZ[best] * times_s[-1] < MIN_STEPS:
        return NoGait.TOO_SHORT
    return Stride(float(STEP_RATES_HZ[best]), float(np.quantile(signals[0][:, 0], 0.9)), swing, float(rhythm), pace)


def _explained(times_s: Floats, signals: Floats, rates_hz: Floats) -> Floats:
    """For each rate, the variance of `signals` [T, S] that a sinusoid explains, by least squares."""
    angle = 2 * np.pi * rates_hz[:, None] * times_s
    cos, sin = (wave - wave.mean(axis=1, keepdims=True) for wave in (np.cos(angle), np.sin(angle)))
    cc, ss, cs = ((a * b).sum(axis=1, keepdims=True) for a, b in ((cos, cos), (sin, sin), (cos, sin)))
    c, s = cos @ signals, sin @ signals
    return ((ss * c**2 - 2 * cs * c * s + cc * s**2) / (cc * ss - cs**2 + 1e-9)).sum(axis=1) / len(times_s)
