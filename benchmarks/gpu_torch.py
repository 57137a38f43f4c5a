"""Time the served networks on a GPU that has only PyTorch: 16 bits, the service's sizes, and copies both ways.

python benchmarks/gpu_torch.py WEIGHT_FILE...
"""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from passerby.inference.catalogue import Model, Role, identify
from passerby.inference.detector import COMMON_HW, GPU_ZOOM, Detector
from passerby.inference.sessions import GPU_BATCH_SIZES
from passerby_models.appearance import backbones
from passerby_models.export import yolo
from passerby_models.export.pixels import FromPixels

WARM_UP, CALLS = 5, 30


class Yolo(nn.Module):
    def __init__(self, model: Model, path: Path) -> None:
        super().__init__()
        with yolo.opened(path) as source:
            yolo.trim(source)
            self.pixels, self.body = FromPixels(model.scaling), source.model.float().fuse(verbose=False).eval()
        self.tail = yolo.People() if model.role is Role.DETECTOR else yolo.CentralSkeleton(model.size_hw)

    def forward(self, images: Tensor) -> Tensor:
        found = self.tail(self.body(self.pixels(images))[0].float())
        return found if isinstance(found, Tensor) else torch.dstack(found)


def milliseconds(call: Callable[[], object]) -> float:
    times_s = []
    for _ in range(WARM_UP + CALLS):
        started_s = time.perf_counter()
        call()
        torch.cuda.synchronize()
        times_s.append(time.perf_counter() - started_s)
    return 1000 * statistics.median(times_s[WARM_UP:])


def measure(network: nn.Module, rows: Tensor) -> str:
    """A whole call, then the GPU's own share of it: the same kernels replayed, with no Python and no copy."""
    whole_ms = milliseconds(lambda: network(rows.cuda()).cpu())
    graph, resident = torch.cuda.CUDAGraph(), rows.cuda()
    with torch.cuda.graph(graph):
        network(resident)
    return f"{whole_ms:.1f} ({milliseconds(graph.replay):.1f})"


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path, nargs="+")
    paths = parser.parse_args().weights
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}; median ms at batches of {GPU_BATCH_SIZES}")
    for path in paths:
        model = identify(path)
        network, size_hw = (backbones.of if model.role is Role.APPEARANCE else Yolo)(model, path), model.size_hw
        if model.role is Role.DETECTOR:
            sizes = Detector(model, None)
            size_hw = sizes.input_size(COMMON_HW, sizes.scale_for(COMMON_HW, GPU_ZOOM))
        rows = torch.from_numpy(yolo.photographs(size_hw, GPU_BATCH_SIZES[-1]))
        exact = network(rows[:16])
        network.to("cuda", memory_format=torch.channels_last)
        with torch.autocast("cuda", torch.float16, cache_enabled=False):
            errors = (network(rows[:16].cuda()).cpu() - exact).flatten(1).norm(dim=1) / exact.flatten(1).norm(dim=1)
            times = [measure(network, rows[:size]) for size in GPU_BATCH_SIZES]
        off = f"off the CPU's 32 bits by {np.median(errors):.2%}, at worst {errors.max():.2%}"
        print(model.name, size_hw, *times, off, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
