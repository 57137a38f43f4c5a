"""Tell walking from standing and turning, and find the rhythm of the steps. Lengths are in body heights."""

from dataclasses import dataclass

import numpy as np

from passerby.inference.joints import ANKLES, KNEES, WRISTS
from passerby.records import Floats, NoGait

STEP_RATES_HZ = np.arange(0.9, 2.8, 0.01)  # 54 to 168 steps a minute: from a stroll to a near run
USUAL_STEPS_HZ = 1.7
USUAL_STEP = 0.55
# The signals of a walk's rhythm: ankle and knee distance; ankle and knee lift; the ankles' x and y; the knees' x;
# the hips' y; the wrists' x. For each: its say, and how far a swing at each step or at each stride is believed.
SIGNAL_WEIGHTS = np.array([1.5, 1.0, 0.3, 0.3, 0.7, 0.5, 0.5, 1.0, 0.6])
STEP_SHARES = np.array([1.0, 1.0, 0.5, 0.5, 1.0, 1.0, 1.0, 1.0, 0.2])
STRIDE_SHARES = np.array([0.8, 0.8, 1.0, 1.0, 0.8, 0.5, 0.8, 0.6, 1.0])
JITTER = 0.008  # of a steady joint; movement below it is no evidence
PACE_WINDOW_S = 0.5  # a step, so that the sway within one cancels
MIN_PACE = 0.18  # body heights a second; a stroll has 0.4, and a usual walk 1
CROSSING_PACE = 0.6  # across the picture; enough to tell a halt or a turn from a change of heading
SLOPE = 2.0  # travel down the picture is foreshortened about this much by a camera on a wall
DEPTH = 4.0  # a walker's distance from the camera, in body heights, to turn growth into pace; a near guess
# Swing is the size of the legs' movement that repeats with the steps, and rhythm its share of all their movement.
# Someone who travels needs little of either: the limits sit below real walkers seen from the front.
MIN_SWING = 0.02
MIN_RHYTHM = 0.2
CHANCE_POSES = 8.0  # in n poses of noise, the best of all rates finds a rhythm of up to this over n
# With no travel, as on a treadmill or under a camera that follows, only plain side-view strides count.
CLEAR_SWING, CLEAR_RHYTHM, CLEAR_REACH = 0.08, 0.6, 0.25
MIN_STEPS = 1.7  # a stride, less the error of a cadence read from so little


@dataclass(frozen=True)
class Stride:
    steps_hz: float
    widest_s: float  # a moment at which the feet are farthest apart
    reach: float  # how far apart the ankles get along the image's x: about 0.4 from the side, 0.1 from the front


def straight_stretch(times_s: Floats, path: Floats) -> slice:
    """The longest stretch with no halt or turn about. A walker who hardly crosses the view is kept whole."""
    ahead, behind = (np.clip(times_s + shift, 0, times_s[-1]) for shift in (PACE_WINDOW_S / 2, -PACE_WINDOW_S / 2))
    across = (np.interp(ahead, times_s, path[:, 0]) - np.interp(behind, times_s, path[:, 0])) / (ahead - behind)
    fastest = np.abs(across).max()
    if fastest < CROSSING_PACE:
        return slice(None)
    heading = np.sign(across) * (np.abs(across) > MIN_PACE)
    runs = np.split(np.arange(len(times_s)), np.flatnonzero(np.diff(heading)) + 1)
    run = max(runs, key=lambda rows: abs(heading[rows[0]]) * (times_s[rows[-1]] - times_s[rows[0]] + 1e-6))
    return slice(run[0], run[-1] + 1)


def measure_stride(times_s: Floats, joints: Floats, path: Floats, log_size: Floats) -> Stride | NoGait:
    """The steps of a walk, or why it has none."""
    pairs = joints[:, [ANKLES, KNEES, WRISTS], :2]  # [T, limb, side, xy]
    apart, middle = pairs[:, :, 0] - pairs[:, :, 1], pairs.mean(axis=2)
    # From the side, pose models tend to call whichever leg leads "left", so only the legs' distance is reliable; it
    # peaks once a step. Seen aslant, every other step looks short, and from the front the feet rise in turn.
    legs = np.hstack([np.linalg.norm(apart[:, :2], axis=2), apart[:, :2, 1]])
    signals = _detrend(times_s, np.column_stack([legs, middle[:, 0], middle[:, 1, 0], path[:, 1], middle[:, 2, 0]]))
    variances = signals.var(axis=0)
    each_step, each_stride = (_explained(times_s, signals, STEP_RATES_HZ / steps) for steps in (1, 2))
    explained = np.minimum(each_step + each_stride, variances)  # [rate, signal]
    shares = np.minimum(each_step * STEP_SHARES + each_stride * STRIDE_SHARES, variances) / (variances + JITTER**2)
    across, down = path[-1]
    pace = float(np.linalg.norm([across, SLOPE * down, DEPTH * (log_size[-1] - log_size[0])]) / times_s[-1])
    best = int(np.argmax(-np.log1p(-shares) @ SIGNAL_WEIGHTS - _surprise(pace)))

    swing = float(np.sqrt(explained[best, : legs.shape[1]].sum()))
    rhythm = swing**2 / (variances[: legs.shape[1]].sum() + 1e-9)
    reach = float(np.quantile(np.abs(apart[:, 0, 0]), 0.9))
    by_chance = min(CHANCE_POSES / len(times_s), CLEAR_RHYTHM)
    travels = pace > MIN_PACE and swing > MIN_SWING and rhythm > max(MIN_RHYTHM, by_chance)
    on_the_spot = reach > CLEAR_REACH and swing > CLEAR_SWING and rhythm > CLEAR_RHYTHM
    if not (travels or on_the_spot):
        return NoGait.NOT_WALKING
    steps_hz = float(STEP_RATES_HZ[best])
    if steps_hz * times_s[-1] < MIN_STEPS:
        return NoGait.TOO_SHORT
    phase = np.angle(np.exp(2j * np.pi * steps_hz * times_s) @ signals[:, :2].sum(axis=1))
    return Stride(steps_hz, float(phase / (2 * np.pi * steps_hz)), reach)


def _surprise(pace: float) -> Floats:
    """How unlikely each step rate is beforehand. It settles a near tie between a rate and its double."""
    surprise = 2 * np.log(STEP_RATES_HZ / USUAL_STEPS_HZ) ** 2
    if pace > MIN_PACE:
        surprise += np.log(pace / STEP_RATES_HZ / USUAL_STEP) ** 2
    return surprise


def _detrend(times_s: Floats, signals: Floats) -> Floats:
    """Remove the drift that a change of view brings, which would pass for very slow steps."""
    centred_s = times_s - times_s.mean()
    return signals - signals.mean(axis=0) - np.outer(centred_s, centred_s @ signals) / (centred_s @ centred_s)


def _explained(times_s: Floats, signals: Floats, rates_hz: Floats) -> Floats:
    """The variance of each of `signals` [T, S] that a sinusoid of each rate explains, by least squares: [R, S]."""
    angle = 2 * np.pi * times_s[:, None] * rates_hz
    cos, sin = _detrend(times_s, np.cos(angle)), _detrend(times_s, np.sin(angle))
    cc, ss, cs = ((a * b).sum(axis=0)[:, None] for a, b in ((cos, cos), (sin, sin), (cos, sin)))
    c, s = cos.T @ signals, sin.T @ signals
    return (ss * c**2 - 2 * cs * c * s + cc * s**2) / (cc * ss - cs**2 + 1e-6) / len(times_s)
