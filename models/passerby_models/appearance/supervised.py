"""Train any backbone on labelled clips, by its recipe."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize, softplus

from passerby.errors import PasserbyError
from passerby.records import Pixels
from passerby_models.appearance.backbones import Encoder, Recipe
from passerby_models.appearance.batches import augmented, in_half_precision, on
from passerby_models.appearance.datasets.layout import DISTRACTOR, Clip, read_picture
from passerby_models.descent import descend

LABEL_SMOOTHING = 0.1
ERASE = 0.5
DROP_EPOCHS = 100
VIT_MAX_GRADIENT = 1.0  # as its authors fine-tune it
IMPRINTED_CLIPS, IMPRINTED_TOGETHER, LOGITS_A_COSINE = 3, 32, 16


def triplet_loss(vectors: Tensor, people: Tensor, margin: float) -> Tensor:
    """Each clip's farthest match against its nearest stranger (Hermans et al., 2017)."""
    distances, same = torch.cdist(vectors, vectors), people[:, None] == people
    gaps = distances.masked_fill(~same, 0).amax(1) - distances.masked_fill(same, torch.inf).amin(1)
    return ((gaps + margin).relu() if margin else softplus(gaps)).mean()


def _frames(clip: Clip, count: int, rng: np.random.Generator) -> list[Pixels]:
    """One at random from each of `count` equal stretches."""
    places = (np.arange(count) + rng.random(count)) * len(clip.paths) / count
    return [read_picture(clip.paths[int(place)]) for place in places]


@torch.no_grad()
def _imprint(
    heads: nn.ModuleList,
    encoder: Encoder,
    owned: Sequence[Sequence[Clip]],
    frames: int,
    rng: np.random.Generator,
    device: torch.device,
) -> None:
    """Start each person's classifier at their mean vector. From random ones, the first epochs teach the backbone
    only what the triplet loss asks, which is to collapse."""
    rounds = []
    for _ in range(IMPRINTED_CLIPS):
        chosen, found = [own[int(rng.integers(len(own)))] for own in owned], []
        for some in np.array_split(np.arange(len(chosen)), math.ceil(len(chosen) / IMPRINTED_TOGETHER)):
            batch = on(device, [augmented(_frames(chosen[row], frames, rng), encoder.size_hw, rng, 0) for row in some])
            with in_half_precision(device):
                found.append(encoder.features(batch).float())
        rounds.append(encoder.neck(torch.cat(found)))
    for weight, means in zip(
        heads.parameters(), torch.stack(rounds).mean(0).split(list(encoder.backbone.parts), 1), strict=True
    ):
        weight[:] = normalize(means) * LOGITS_A_COSINE / means.shape[1] ** 0.5


def train(
    encoder: Encoder, clips: Sequence[Clip], recipe: Recipe, seed: int, checkpoint: Path, device: torch.device
) -> None:
    by_person = defaultdict(list)
    for clip in clips:
        if clip.person != DISTRACTOR:
            by_person[clip.person].append(clip)
    if len(owned := list(by_person.values())) < 2:
        raise PasserbyError("training needs the clips of at least 2 people")
    parts, steps = list(encoder.backbone.parts), math.ceil(recipe.epochs * len(clips) / (recipe.people * recipe.clips))
    heads = nn.ModuleList(nn.Linear(size, len(owned), bias=False) for size in parts)
    network = nn.ModuleList([encoder, heads]).to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    if not checkpoint.exists():
        _imprint(heads, encoder, owned, recipe.frames, np.random.default_rng(seed), device)
    learned, rate, decay = [p for p in network.parameters() if p.requires_grad], recipe.rate, recipe.weight_decay
    if recipe.sgd:
        sgd = torch.optim.SGD(learned, rate, momentum=0.9, weight_decay=decay)
        rates: torch.optim.lr_scheduler.LRScheduler = torch.optim.lr_scheduler.CosineAnnealingLR(sgd, steps)
    else:
        adam = torch.optim.Adam(learned, rate, weight_decay=decay, fused=True)
        rates = torch.optim.lr_scheduler.StepLR(adam, math.ceil(DROP_EPOCHS * steps / recipe.epochs))

    def loss_at(step: int) -> Tensor:
        rng = np.random.default_rng([seed, step])
        people = rng.choice(len(owned), min(recipe.people, len(owned)), replace=False)
        chosen = [owned[p][row] for p in people for row in np.resize(rng.permutation(len(owned[p])), recipe.clips)]
        batch = on(device, [augmented(_frames(c, recipe.frames, rng), encoder.size_hw, rng, ERASE) for c in chosen])
        with in_half_precision(device), torch.set_grad_enabled(step >= recipe.frozen * steps):
            features = encoder.features(batch).float()
        labels, losses = torch.from_numpy(people.repeat(recipe.clips)).to(device), []
        for head, plain, normed in zip(
            heads, features.split(parts, 1), encoder.neck(features).split(parts, 1), strict=True
        ):
            losses.append(cross_entropy(head(normed), labels, label_smoothing=LABEL_SMOOTHING))
            if recipe.margin is not None:
                losses.append(triplet_loss(normalize(plain), labels, recipe.margin))
        return torch.stack(losses).sum() / len(parts)

    data = hashlib.sha256(repr([(clip.person, clip.paths[0].name) for clip in clips]).encode()).hexdigest()
    run = {"backbone": encoder.name, "size": encoder.size_hw, "data": data, "seed": seed, **asdict(recipe)}
    descend(network, rates, loss_at, steps, run, checkpoint, VIT_MAX_GRADIENT if recipe.sgd else None)
