"""Crops as training takes them."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from passerby.inference.appearance import resize
from passerby.records import Pixels

SHIFT = 10 / 256  # of the height, each way
ERASED_AREA = (0.02, 0.3)


def augmented(crops: Sequence[Pixels], size_hw: tuple[int, int], rng: np.random.Generator, erase: float) -> Pixels:
    """[T, H, W, 3]: a clip, mirrored and shifted as one. Each frame has the chance `erase` of losing a patch."""
    (height, width), reach = size_hw, round(SHIFT * size_hw[0])
    clip = np.stack([resize(crop, size_hw) for crop in crops])[:, :, :: rng.choice([-1, 1])]
    top, left = rng.integers(2 * reach + 1, size=2)
    clip = np.pad(clip, [(0, 0), (reach, reach), (reach, reach), (0, 0)], "edge")
    clip = clip[:, top : top + height, left : left + width]
    for frame in clip:
        if rng.random() < erase:
            area, aspect = rng.uniform(*ERASED_AREA) * height * width, np.exp(rng.uniform(-1.2, 1.2))
            high, wide = min(round((area * aspect) ** 0.5), height), min(round((area / aspect) ** 0.5), width)
            top, left = rng.integers([height - high + 1, width - wide + 1])
            frame[top : top + high, left : left + wide] = rng.integers(256, size=(high, wide, 3))
    return clip


def on(device: torch.device, clips: Sequence[Pixels]) -> Tensor:
    return torch.from_numpy(np.stack(clips)).to(device)


def in_half_precision(device: torch.device) -> torch.autocast:
    """Where the hardware has bfloat16. Elsewhere it would be emulated, and slower than full precision."""
    native = torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)
