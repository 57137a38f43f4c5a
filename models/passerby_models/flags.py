"""Types of flags that several commands take."""

import argparse
import math
from collections.abc import Callable


def bounded(kind: Callable[[str], float], low: float, high: float = math.inf) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= (value := kind(text)) < high:
            raise argparse.ArgumentTypeError(f"must be at least {low:g}" + f" and under {high:g}" * (high < math.inf))
        return value

    return number


SEED = bounded(int, 0, 2**31)
