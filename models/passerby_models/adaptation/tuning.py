"""Teach each crop to pick out its own group's tracklets from strangers', and link afresh at every epoch."""

import hashlib
import math
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, softplus

from passerby.records import Floats, Ints
from passerby.video.photo import from_jpeg
from passerby_models.adaptation.crops import Crops
from passerby_models.adaptation.links import link
from passerby_models.appearance.backbones import Encoder
from passerby_models.appearance.batches import augmented, in_half_precision, on
from passerby_models.descent import descend

BATCH, RUN = 48, 4  # crops; they come in runs of one group
TEMPERATURE = 0.07
ERASE = 0.2
WARM_UP = 0.1
PEAK_RATE, LARGE_PEAK_RATE = 3e-3, 1e-4  # OSNet is small, and bears far more than the others
WEIGHT_DECAY = 0.01


class _Student(nn.Module):
    """The encoder, each crop's latest vector and the epoch's links: all that a resumed run needs."""

    def __init__(self, encoder: Encoder, vectors: Floats, tracklets: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.memory = nn.Buffer(normalize(torch.from_numpy(vectors)))
        self.groups = nn.Buffer(torch.zeros(tracklets, dtype=torch.long))
        self.strangers = nn.Buffer(torch.zeros(tracklets, tracklets, dtype=torch.bool))  # by group, then by tracklet


def _order(groups: Ints, rng: np.random.Generator) -> Ints:
    """Every crop once, in shuffled runs that are mostly of one group."""
    rows = np.lexsort((rng.random(len(groups)), rng.permutation(groups.max() + 1)[groups]))
    runs = np.resize(rows, (math.ceil(len(rows) / BATCH) * BATCH // RUN, RUN))
    return rng.permutation(runs).reshape(-1, BATCH)


def _pick_out(scores: Tensor, own: Tensor, strangers: Tensor) -> Tensor:
    """Cross-entropy of each of a row's own columns against all its strangers."""
    rivals = (scores / TEMPERATURE).masked_fill(~strangers, -1e4).logsumexp(1, keepdim=True)
    return ((softplus(rivals - scores / TEMPERATURE) * own).sum(1) / own.sum(1).clamp(min=1)).mean()


def tune(
    encoder: Encoder, crops: Crops, vectors: Floats, epochs: int, seed: int, checkpoint: Path, device: torch.device
) -> None:
    """`vectors` are those of the encoder as it starts."""
    owners, an_epoch = torch.from_numpy(crops.owners).to(device), math.ceil(len(crops.jpegs) / BATCH)
    spread = vectors.std(0) + 0.1 * vectors.std()  # as the neck will leave them
    student = _Student(encoder, (vectors - vectors.mean(0)) / spread, len(crops.tracklets)).to(device).train()
    for layer in list(encoder.body.children())[: encoder.backbone.early]:  # in OSNet, half a step for few weights
        layer.requires_grad_(False)
    optimiser = torch.optim.AdamW(
        [p for p in encoder.parameters() if p.requires_grad], weight_decay=WEIGHT_DECAY, fused=True
    )
    peak = PEAK_RATE if encoder.name == "osnet" else LARGE_PEAK_RATE
    rates = torch.optim.lr_scheduler.OneCycleLR(optimiser, peak, epochs * an_epoch + 1, pct_start=WARM_UP)

    def loss_at(step: int) -> Tensor:
        epoch, number = divmod(step, an_epoch)
        if not number:
            groups, strangers = map(torch.from_numpy, link(crops, student.memory.cpu().numpy()))
            student.groups[:], student.strangers[: len(strangers)] = groups, strangers
        rows = _order(student.groups.cpu().numpy()[crops.owners], np.random.default_rng([seed, epoch]))[number]
        rng = np.random.default_rng([seed, epoch, number])
        batch = on(device, [augmented([from_jpeg(crops.jpegs[row])], encoder.size_hw, rng, ERASE) for row in rows])
        with in_half_precision(device):
            features = encoder.features(batch).float()
        seen, tracklets = normalize(encoder.neck(features)), owners[rows]
        means = normalize(seen.new_zeros(len(student.groups), seen.shape[1]).index_add_(0, owners, student.memory))
        own, others = student.groups[tracklets, None] == student.groups, student.strangers[student.groups[tracklets]]
        in_batch = own[:, tracklets] & (tracklets.new_tensor(rows[:, None] != rows) > 0)
        student.memory[rows] = seen.detach()
        return _pick_out(seen @ means.T, own, others) + _pick_out(seen @ seen.T, in_batch, others[:, tracklets])

    data = hashlib.sha256(b"".join(crops.jpegs)).hexdigest()
    descend(student, rates, loss_at, epochs * an_epoch, {"data": data, "epochs": epochs, "seed": seed}, checkpoint)
