"""Measured walking styles: the Rehazenter motion-capture walks, reduced to Fourier series of segment angles.

Source: Schreiber and Moissenet, Scientific Data 6:111 (2019), CC BY 4.0. To rebuild styles.npz:

    python -m passerby_models.gait.simulator.styles REHAZENTER.npz
"""

import sys
from pathlib import Path

import numpy as np

from passerby.records import Floats

STYLES_FILE = Path(__file__).with_name("styles.npz")
HARMONICS = 4  # of the stride; the fifth moves no joint by a pixel at CCTV sizes
MARKER_RATE_HZ = 100.0

# Rows of a style. A limb segment has a pitch (forwards from straight down) and a splay (outwards), in radians.
THIGH, SHANK, UPPER_ARM, FOREARM = 0, 2, 4, 6
LEAN, SURGE, BOUNCE = 8, 9, 10  # these repeat each step; surge and bounce are in leg lengths
ROLL, PELVIS_YAW, SHOULDER_YAW, SWAY = 11, 12, 13, 14  # these change sign each step
CURVES = 15

# The legs are read from their outer markers alone, since some walks lack the inner ones.
_JOINT_MARKERS = {
    "hip": ("FTC",),
    "knee": ("FLE",),
    "ankle": ("FAL",),
    "shoulder": ("SAE",),
    "elbow": ("HLE", "HME"),
    "wrist": ("RSP", "UHE"),
}
_SEGMENTS = (("hip", "knee"), ("knee", "ankle"), ("shoulder", "elbow"), ("elbow", "wrist"))


def fourier_basis(phase: Floats) -> Floats:
    """[T, 1 + 2 * HARMONICS]: a constant, then the cosine and sine of each harmonic."""
    angles = phase[:, None] * np.arange(1, HARMONICS + 1)
    waves = np.stack([np.cos(angles), np.sin(angles)], axis=2).reshape(len(phase), -1)
    return np.column_stack([np.ones_like(phase), waves])


def measure_styles(walks_file: Path) -> dict[str, Floats]:
    """`curves` [person, usual or fast, side, CURVES, coefficient] and `strides_hz` [person, usual or fast]."""
    with np.load(walks_file) as data:
        walks = np.split(data["keypoints"].astype(np.float64), data["offsets"][1:-1])
        names = list(data["joint_names"])
        order = np.lexsort((data["condition"], data["subject"]))
    fits = [[_fit_side(walks[row], names, side) for side in ("LR", "RL")] for row in order]
    curves = np.array([[curves for curves, _ in sides] for sides in fits], dtype=np.float32)
    strides_hz = np.array([[rate for _, rate in sides] for sides in fits], dtype=np.float32).mean(axis=1)
    return {"curves": curves.reshape(-1, 2, *curves.shape[1:]), "strides_hz": strides_hz.reshape(-1, 2)}


def _fit_side(markers: Floats, names: list[str], sides: str) -> tuple[Floats, float]:
    """The curves of the first of `sides`, with phase zero where its thigh is farthest forward."""
    own, other = (
        {
            joint: markers[:, [names.index(f"{side}_{name}") for name in group]].mean(axis=1)
            for joint, group in _JOINT_MARKERS.items()
        }
        for side in sides
    )
    forwards = np.sign(np.nanmean(np.diff(own["hip"][:, 0])))
    outwards = np.sign(np.nanmean(own["hip"][:, 2] - other["hip"][:, 2]))
    signs = np.array([forwards, 1, outwards])
    own, other = ({joint: xyz * signs for joint, xyz in side.items()} for side in (own, other))
    times_s = np.arange(len(markers)) / MARKER_RATE_HZ
    curves = _curves(times_s, own, other)

    rates_hz = np.arange(0.65, 1.5, 0.005)
    legs = curves[[THIGH, SHANK]]
    errors = [sum(_fit(fourier_basis(2 * np.pi * rate * times_s), leg)[1] for leg in legs) for rate in rates_hz]
    rate_hz = float(rates_hz[np.argmin(errors)])
    phase = 2 * np.pi * rate_hz * times_s
    thigh = _fit(fourier_basis(phase), curves[THIGH])[0]
    basis = fourier_basis(phase - np.arctan2(thigh[2], thigh[1]))
    return np.array([_fit(basis, curve)[0] for curve in curves]), rate_hz


def _curves(times_s: Floats, own: dict[str, Floats], other: dict[str, Floats]) -> Floats:
    bones = [own[end] - own[start] for start, end in _SEGMENTS]
    angles = []
    for bone in bones:
        angles += [np.arctan2(bone[:, 0], -bone[:, 1]), np.arcsin(bone[:, 2] / np.linalg.norm(bone, axis=1))]
    pelvis = (own["hip"] + other["hip"]) / 2
    trunk = (own["shoulder"] + other["shoulder"]) / 2 - pelvis
    line = np.vander(times_s, 2)
    leg = sum(np.nanmean(np.linalg.norm(bone, axis=1)) for bone in bones[:2])
    surge, bounce, sway = ((axis - line @ _fit(line, axis)[0]) / leg for axis in pelvis.T)
    yaws = [np.arctan2(*(own[joint] - other[joint]).T[::2]) for joint in ("hip", "shoulder")]
    lean, roll = np.arctan2(trunk[:, 0], trunk[:, 1]), np.arctan2(trunk[:, 2], trunk[:, 1])
    return np.array([*angles, lean, surge, bounce, roll, *yaws, sway])


def _fit(basis: Floats, curve: Floats) -> tuple[Floats, float]:
    """Coefficients and squared error, over the frames in which the markers were seen."""
    seen = np.isfinite(curve)
    ridge = 1e-2 * np.eye(basis.shape[1])  # keeps a curve with a long gap in bounds
    coefficients = np.linalg.solve(basis[seen].T @ basis[seen] + ridge, basis[seen].T @ curve[seen])
    return coefficients, float(((basis[seen] @ coefficients - curve[seen]) ** 2).sum())


if __name__ == "__main__":
    styles = measure_styles(Path(sys.argv[1]))
    np.savez_compressed(STYLES_FILE, curves=styles["curves"], strides_hz=styles["strides_hz"])
