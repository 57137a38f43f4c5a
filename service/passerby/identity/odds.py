"""How often two different people reach a score."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from passerby.records import Floats

KNEE = 0.1  # the share of impostor pairs that make up the tail
NORMAL_KNEE, NORMAL_DECAY = 1.28, 0.47  # of a normal distribution: its knee and its mean excess, in deviations
PRIOR_PAIRS = 30  # the prior counts as much as this many observed pairs
BEND = 0.8
SLOPE = 1 / (1 - BEND**2)


def _stretch(scores: Floats | float) -> Floats:
    """Fisher's transform, which evens out the tail of cosines. It goes straight on from BEND, since gait can lift a
    score past 1, and no score may pass every threshold."""
    bent = np.clip(scores, -BEND, BEND)
    return np.arctanh(bent) + SLOPE * (scores - bent)


def _unstretch(stretched: float) -> float:
    bent = min(stretched, float(np.arctanh(BEND)))
    return float(np.tanh(bent) + (stretched - bent) / SLOPE)


@dataclass(frozen=True)
class Tail:
    """An exponential tail above the impostors' 90th percentile. Look-alikes make real tails heavier than normal."""

    knee: float
    decay: float

    @classmethod
    def expected(cls, mean: float, spread: float) -> Self:
        knee = float(_stretch(mean + NORMAL_KNEE * spread))
        return cls(knee, float(_stretch(mean + (NORMAL_KNEE + NORMAL_DECAY) * spread)) - knee)

    def updated(self, impostors: Floats) -> Tail:
        """This prior, moved towards the observed scores as far as their number allows."""
        if len(impostors) < 1 / KNEE:
            return self
        stretched = _stretch(impostors)
        knee = float(np.quantile(stretched, 1 - KNEE))
        excess = stretched[stretched >= knee] - knee
        # A few dozen excesses are noisy, so they share the say with what the scores' spread predicts.
        decay = (float(excess.mean()) + NORMAL_DECAY * float(stretched.std())) / 2
        trust = len(impostors) / (len(impostors) + PRIOR_PAIRS)
        return Tail(self.knee + trust * (knee - self.knee), self.decay + trust * (decay - self.decay))

    def threshold(self, rate: float) -> float:
        """The score that this share of impostor pairs reach."""
        return _unstretch(self.knee + self.decay * float(np.log(KNEE / rate)))

    def surprise(self, scores: Floats) -> Floats:
        """Minus the log of the share of impostor pairs that reach each score; below the knee, a straight line."""
        return (_stretch(scores) - self.knee) / self.decay - np.log(KNEE)
