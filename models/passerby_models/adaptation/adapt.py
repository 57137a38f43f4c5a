"""Hold some tracklets back, tune on the rest, and keep the result only if it is better."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import torch

from passerby.errors import PasserbyError
from passerby.records import Tracklet
from passerby_models.adaptation.crops import Crops
from passerby_models.adaptation.trial import MIN_PAIRS, Errors, is_better
from passerby_models.adaptation.tuning import tune
from passerby_models.appearance.backbones import PROGRESS, TRAINED, Encoder

MIN_TRACKLETS = 100
HELD_BACK = 0.1  # the latest, so that those who were seen together stay together
MIN_HELD_BACK, MAX_CONFIRMED = 40, 600


def adapt(
    encoder: Encoder,
    tracklets: Sequence[Tracklet],
    confirmed: Mapping[str, int],
    epochs: int,
    seed: int,
    folder: Path,
    device: torch.device,
) -> Iterator[str]:
    """`tracklets` are in order of time; `confirmed` gives the person of some. Yield the lines of a report."""
    free = [tracklet for tracklet in tracklets if tracklet.id not in confirmed]
    if len(free) < MIN_TRACKLETS:
        raise PasserbyError(f"adapting needs {MIN_TRACKLETS} tracklets with clean crops, and there are {len(free)}")
    kept = len(free) - max(round(HELD_BACK * len(free)), MIN_HELD_BACK)
    vouched = [tracklet for tracklet in tracklets if tracklet.id in confirmed][-MAX_CONFIRMED:]
    taught, held = Crops(free[:kept]), Crops([*free[kept:], *vouched])
    if min(len(taught.apart), len(held.apart)) < MIN_PAIRS:
        raise PasserbyError("too few people were seen together, early or late, to learn how strangers differ here")
    yield f"training on {kept} tracklets; holding back {len(free) - kept}, and {len(vouched)} that were confirmed"

    vectors = taught.vectors(encoder, device)
    old = Errors.of(held, held.vectors(encoder, device), taught.calibration(vectors), confirmed)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    tune(encoder, taught, vectors, epochs, seed, folder / PROGRESS, device)
    calibration = taught.calibration(taught.vectors(encoder, device))
    new = Errors.of(held, held.vectors(encoder, device), calibration, confirmed)
    (folder / PROGRESS).unlink()  # it holds a vector of every crop

    yield "strangers who outscore a true pair, before and after:"
    for name, before, after in (
        ("held-back tracklets", old.tracklets, new.tracklets),
        ("confirmed matches", old.confirmed, new.confirmed),
    ):
        yield f"  {name}: " + (f"{before.mean():.2%}, {after.mean():.2%}" if len(before) else "none")
    if not is_better(new, old):
        yield "it is not clearly better, so it was not kept: go on with the encoder that you have"
        return
    yield f"it is better. To use it, add appearance={encoder.cpu().save(folder / TRAINED).resolve()} to PASSERBY_MODELS"
