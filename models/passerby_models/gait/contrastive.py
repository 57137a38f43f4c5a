"""Train a network by supervised contrastive loss: seeded, and resumable to the same weights."""

import logging
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from passerby.errors import PasserbyError
from passerby.inference.gait_input import FRAMES, JOINTS, STRIDE_FRAMES
from passerby.inference.joints import COCO_JOINTS
from passerby_models.gait.examples import Examples

log = logging.getLogger("passerby.train")

WALKS_A_PERSON = 4  # in a batch
WINDOW_FRAMES = 2 * STRIDE_FRAMES
PEAK_LEARNING_RATE = 5e-3  # GaitGraph2's
WEIGHT_DECAY = 1e-5  # likewise
TEMPERATURE = 0.1  # suits networks that end in a batch norm; GaitGraph's authors used 0.01 without one
JITTER = 0.005  # of body height: drawn for each value, and again for each joint of a walk
SAVE_EVERY_S = 30.0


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
    """Carry on from `checkpoint` if it exists. The network ends on the CPU, ready to evaluate."""
    network.to(device).train()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY)
    rates = torch.optim.lr_scheduler.OneCycleLR(optimiser, PEAK_LEARNING_RATE, total_steps=schedule.steps)
    run = {"network": type(network).__name__, "data": examples.fingerprint(), **asdict(schedule)}
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        if changed := [name for name in run if saved["run"][name] != run[name]]:
            raise PasserbyError(f"{checkpoint} is from a run with other {' and '.join(changed)}: choose another --out")
        for name, part in (("network", network), ("optimiser", optimiser), ("rates", rates)):
            part.load_state_dict(saved[name])
        log.info("resuming at step %d of %d", rates.last_epoch, schedule.steps)

    rows_of = np.split(np.argsort(examples.people, kind="stable"), np.bincount(examples.people).cumsum()[:-1])
    saved_at, losses = time.monotonic(), []
    steps = range(rates.last_epoch, schedule.steps)
    for step in tqdm(steps, "training", schedule.steps, initial=steps.start, unit=" steps", disable=None):
        rng = np.random.default_rng([schedule.seed, step])  # a step's batch depends on nothing before it
        chosen = rng.choice(len(rows_of), min(schedule.batch_people, len(rows_of)), replace=False)
        rows = np.concatenate([np.resize(rng.permutation(rows_of[person]), WALKS_A_PERSON) for person in chosen])
        vectors = network(_augmented(examples, rows, rng).to(device))
        loss = contrastive_loss(vectors, torch.from_numpy(examples.people[rows]).to(device))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        rates.step()
        losses.append(loss.item())
        if step + 1 == schedule.steps or time.monotonic() - saved_at >= SAVE_EVERY_S:
            draft = checkpoint.with_suffix(".draft")
            states = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "rates": rates.state_dict()}
            torch.save({"run": run, **states}, draft)
            draft.replace(checkpoint)
            log.info("step %d of %d, loss %.3f", step + 1, schedule.steps, np.mean(losses))
            saved_at, losses = time.monotonic(), []
    network.cpu().eval()


def _augmented(examples: Examples, rows: np.ndarray, rng: np.random.Generator) -> Tensor:
    """A random window of each walk, with its joints a little moved."""
    frames = (rng.integers(FRAMES, size=(len(rows), 1)) + np.arange(WINDOW_FRAMES)) % FRAMES
    walks = examples.inputs[rows[:, None], frames].astype(np.float32)
    noise = sum(rng.normal(0, JITTER, (len(rows), count, COCO_JOINTS, 3)) for count in (WINDOW_FRAMES, 1))
    walks[..., JOINTS] += np.reshape(noise, (len(rows), WINDOW_FRAMES, -1))
    return torch.from_numpy(walks)
