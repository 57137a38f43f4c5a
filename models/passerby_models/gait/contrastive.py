"""Train a network by supervised contrastive loss."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from passerby.inference.gait_input import FRAMES, JOINTS, STRIDE_FRAMES
from passerby_models.descent import descend
from passerby_models.gait.examples import Examples

WALKS_A_PERSON = 4  # in a batch
WINDOW_FRAMES = 2 * STRIDE_FRAMES
PEAK_LEARNING_RATE = 5e-3  # GaitGraph2's
WEIGHT_DECAY = 1e-5  # likewise
TEMPERATURE = 0.1  # suits networks that end in a batch norm; GaitGraph's authors used 0.01 without one
JITTER = 0.005  # of body height: drawn for each value, and again for each joint of a walk


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_people: int
    seed: int


def contrastive_loss(vectors: Tensor, people: Tensor, temperature: float = TEMPERATURE) -> Tensor:
    """Khosla et al.'s loss over unit `vectors`: each walk should pick out the others of its person."""
    itself = torch.eye(len(vectors), dtype=torch.bool, device=vectors.device)
    chances = (vectors @ vectors.T / temperature).masked_fill(itself, -torch.inf).log_softmax(dim=1)
    return -chances[(people[:, None] == people) & ~itself].mean()


def train(network: nn.Module, examples: Examples, schedule: Schedule, checkpoint: Path, device: torch.device) -> None:
    network.to(device).train()
    torch.backends.cuda.matmul.allow_tf32 = True
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY)
    rates = torch.optim.lr_scheduler.OneCycleLR(optimiser, PEAK_LEARNING_RATE, total_steps=schedule.steps)
    run = {"network": type(network).__name__, "data": examples.fingerprint(), **asdict(schedule)}
    rows_of = np.split(np.argsort(examples.people, kind="stable"), np.bincount(examples.people).cumsum()[:-1])

    inputs = torch.from_numpy(examples.inputs).to(device)

    def loss_at(step: int) -> Tensor:
        rng = np.random.default_rng([schedule.seed, step])
        chosen = rng.choice(len(rows_of), min(schedule.batch_people, len(rows_of)), replace=False)
        rows = np.concatenate([np.resize(rng.permutation(rows_of[person]), WALKS_A_PERSON) for person in chosen])
        walks = _augmented(inputs[rows.tolist()], torch.Generator(device).manual_seed(int(rng.integers(2**63))))
        return contrastive_loss(network(walks), torch.arange(len(rows), device=device) // WALKS_A_PERSON)

    descend(network, rates, loss_at, schedule.steps, run, checkpoint)


def _augmented(walks: Tensor, random: torch.Generator) -> Tensor:
    """A random window of each walk, with its joints a little moved."""
    count, device = len(walks), walks.device
    starts = torch.randint(FRAMES, (count, 1, 1), generator=random, device=device)
    frames = (starts + torch.arange(WINDOW_FRAMES, device=device)[:, None]) % FRAMES
    windows = walks.take_along_dim(frames, dim=1).float()
    for length in (WINDOW_FRAMES, 1):
        windows[..., JOINTS] += JITTER * torch.randn(count, length, JOINTS.stop, generator=random, device=device)
    return windows
