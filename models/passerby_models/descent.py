"""The one training loop: seeded, with progress, and resumable to the same weights."""

import logging
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import LRScheduler
from tqdm import tqdm

from passerby.errors import PasserbyError

SAVE_EVERY_S = 30.0

log = logging.getLogger("passerby.train")


def choose_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise PasserbyError("device is cuda, but PyTorch finds no GPU: use --device cpu")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def descend(
    network: nn.Module,
    rates: LRScheduler,
    loss_at: Callable[[int], Tensor],
    steps: int,
    run: Mapping[str, object],
    checkpoint: Path,
    max_gradient: float | None = None,
) -> None:
    """Carry on from `checkpoint`, if it is from the same `run`. A step's loss must depend only on its number and on
    the network's state. The network ends on the CPU, ready to evaluate."""
    optimiser = rates.optimizer
    parts = {"network": network, "optimiser": optimiser, "rates": rates}
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        if changed := [name for name in run if saved["run"].get(name) != run[name]]:
            raise PasserbyError(f"{checkpoint} is from a run with other {' and '.join(changed)}: choose another --out")
        for name, part in parts.items():
            part.load_state_dict(saved[name])  # type: ignore[attr-defined]
        log.info("resuming at step %d of %d", rates.last_epoch, steps)

    saved_at, losses, left = time.monotonic(), [], range(rates.last_epoch, steps)
    for step in tqdm(left, "training", steps, initial=left.start, unit=" steps", disable=None):
        loss = loss_at(step)
        optimiser.zero_grad()
        loss.backward()
        if max_gradient:
            nn.utils.clip_grad_norm_(network.parameters(), max_gradient)
        optimiser.step()
        rates.step()
        losses.append(loss.item())
        if step + 1 == steps or time.monotonic() - saved_at >= SAVE_EVERY_S:
            draft = checkpoint.with_suffix(".draft")
            torch.save({"run": dict(run)} | {name: part.state_dict() for name, part in parts.items()}, draft)  # type: ignore[attr-defined]
            draft.replace(checkpoint)
            log.info("step %d of %d, loss %.3f", step + 1, steps, np.mean(losses))
            saved_at, losses = time.monotonic(), []
    network.cpu().eval()
