"""Where a simulated walk is seen from."""

from dataclasses import dataclass

import numpy as np

from passerby.records import Floats

SIDE_VIEW_SHARE = 0.45  # gait shows best from the side, so most of the training goes there
SIZES_PX = (55.0, 220.0)  # a walker's stature in the picture
RATES_HZ = (6.25, 8.33, 10.0, 12.5, 15.0, 25.0, 30.0)


@dataclass(frozen=True)
class View:
    heading: float  # radians: 0 crosses the picture to the right, and a quarter turn more comes towards the camera
    pitch: float  # radians down from level
    roll: float
    distance_m: float
    size_px: float
    rate_hz: float

    @property
    def sideways(self) -> float:
        """1 for a view from the side, falling to 0 at about 50 degrees from it."""
        return float(np.clip(1.25 - 1.6 * abs(np.sin(self.heading)), 0, 1))


def random_view(rng: np.random.Generator) -> View:
    from_side = rng.random() < SIDE_VIEW_SHARE
    if from_side:
        heading = rng.normal(0, 0.15)
    else:
        heading = rng.choice([-1, 1]) * (rng.normal(0.75, 0.2) if rng.random() < 0.7 else rng.uniform(0.2, np.pi / 2))
    return View(
        heading=heading if rng.random() < 0.5 else np.pi - heading,
        pitch=abs(rng.normal(0, 0.15)) if from_side else rng.uniform(0, 0.55),
        roll=rng.normal(0, 0.03),  # also stands for the lean of uprights near the edge of a wide lens
        distance_m=rng.uniform(6, 22),
        size_px=SIZES_PX[0] * (SIZES_PX[1] / SIZES_PX[0]) ** (rng.random() ** 1.5),
        rate_hz=rng.choice(RATES_HZ),
    )


def project(joints_m: Floats, stature_m: float, view: View) -> Floats:
    """[T, J, 2] in pixels, through a pinhole aimed at the middle of the walk."""
    forwards, up, right = np.moveaxis(joints_m - (0, stature_m / 2, 0), -1, 0)
    across = forwards * np.cos(view.heading) - right * np.sin(view.heading)
    nearer = forwards * np.sin(view.heading) + right * np.cos(view.heading)
    down = nearer * np.sin(view.pitch) - up * np.cos(view.pitch)
    depth_m = np.maximum(view.distance_m - nearer * np.cos(view.pitch) - up * np.sin(view.pitch), 1.0)
    picture = (across + 1j * down) * np.exp(1j * view.roll) * view.size_px / stature_m * view.distance_m / depth_m
    return np.stack([picture.real, picture.imag], axis=-1) + 1000  # keeps every joint off the origin
