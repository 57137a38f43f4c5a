"""The gait encoder: one person's skeletons in, a vector and its quality out, or the reason why not."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from passerby.inference import skeleton
from passerby.inference.gait_input import network_input
from passerby.records import Gait, NoGait, Walk

MIN_WALK_S: float = skeleton.MIN_WALK_S
FULL_WALK_S: float = skeleton.FULL_WALK_S
MIN_RATE_HZ: float = skeleton.MIN_RATE_HZ
GAIT_MODEL: Path = Path(__file__).with_name("weights") / "gait.onnx"
GAIT_MODEL_ID: str = "gait-stride-1"  # change it with the weights, and with anything in the preparation


class GaitEncoder:
    def __init__(self, run: Callable[[NDArray[Any]], Sequence[NDArray[Any]]]) -> None:
        """`run` calls an ONNX session of GAIT_MODEL on a batch."""
        self._run = run

    def encode(self, walk: Walk) -> Gait | NoGait:
        prepared = skeleton.prepare(walk)
        if isinstance(prepared, NoGait):
            return prepared
        vector = self._run(network_input(prepared)[None])[0][0]
        if not np.isfinite(vector).all():
            return NoGait.POOR_SKELETON
        return Gait(vector, prepared.quality)
