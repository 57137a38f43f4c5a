"""How the shipped gait encoder holds up on KTH under other pose rates, lengths, directions and pose models."""

import argparse
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from passerby.identity.fusion import unit
from passerby.identity.rules import Rule
from passerby.inference.gait import GAIT_MODEL, GaitEncoder
from passerby.inference.joints import HIPS, MIRRORED
from passerby.inference.sessions import Runtime
from passerby.inference.skeleton_repair import resample
from passerby.records import Floats, Walk
from passerby_models.evaluation.protocol import Protocol
from passerby_models.evaluation.site import Site, appearance_of
from passerby_models.gait.datasets.walk_file import read_walk_file
from passerby_models.gait.encoders import embed

FPS = 25.0
RULES = (Rule("gait"), Rule("calibrated"))


def at_rate(walk: Walk, rate_hz: float) -> Walk:
    """Slower rates keep real poses and their times; a faster one has to interpolate."""
    if rate_hz > FPS:
        return Walk(*(resample(walk.times_s, values, rate_hz) for values in (walk.times_s, walk.joints)))
    rows = np.unique(np.floor((walk.times_s - walk.times_s[0]) * rate_hz + 1e-6), return_index=True)[1]
    return Walk(walk.times_s[rows], walk.joints[rows])


def middle(walk: Walk, duration_s: float) -> Walk:
    start = np.searchsorted(walk.times_s, (walk.times_s[0] + walk.times_s[-1] - duration_s) / 2)
    rows = slice(start, np.searchsorted(walk.times_s, walk.times_s[start] + duration_s + 1e-6))
    return Walk(walk.times_s[rows], walk.joints[rows])


def print_row(name: str, site: Site, protocol: Protocol, scores: Sequence[Floats]) -> None:
    each = ([ranking.cmc[0] for ranking in protocol.rankings(one)] for one in scores)
    cells = "".join(f"{100 * np.mean(own):8.1f} ({' '.join(f'{100 * one:4.1f}' for one in own)})" for own in each)
    print(f"{name:28}{100 * np.mean(site.embedded.quality > 0):6.1f}{cells}", flush=True)


def accuracy(variants: Mapping[str, Sequence[Walk]], appearance: Floats, protocol: Protocol) -> None:
    for name, walks in variants.items():
        site = Site.calibrated(appearance, embed(walks), protocol.cameras)
        print_row(name, site, protocol, [site.scores(rule, protocol.gallery) for rule in RULES])


def harder_protocols(walks: Sequence[Walk], appearance: Floats, protocol: Protocol) -> None:
    gaits = embed(walks)
    site = Site.calibrated(appearance, gaits, protocol.cameras)
    scores = np.array([site.scores(rule, protocol.gallery) for rule in RULES])
    rightwards = np.array([walk.joints[-1, HIPS[0], 0] > walk.joints[0, HIPS[0], 0] for walk in walks])
    alike = rightwards[:, None] == rightwards[protocol.gallery]
    for name, allowed in (("gallery going the same way", alike), ("gallery going the other way", ~alike)):
        print_row(name, site, protocol, list(np.where(allowed, scores, np.nan)))

    for subject in np.unique(protocol.subjects):
        own = protocol.subjects == subject
        without = Site.calibrated(appearance, gaits, protocol.cameras, ~own)
        scores[:, own] = [without.scores(rule, protocol.gallery)[own] for rule in RULES]
    print_row("calibrated without the probe", site, protocol, list(scores))


def sameness(walks: Sequence[Walk], variants: Mapping[str, Sequence[Walk]], subjects: np.ndarray) -> None:
    """Each changed walk is searched for among all the walks as they were, itself included."""
    before = embed(walks).vectors
    known = np.isfinite(before[:, 0])
    for name, changed in variants.items():
        after = embed(changed).vectors
        both = known & np.isfinite(after[:, 0])
        cells = []
        for centre in (lambda vectors: vectors, lambda vectors: vectors - vectors.mean(axis=0)):
            nearest = (unit(centre(after[both])) @ unit(centre(before[known])).T).argmax(axis=1)
            cells.append(f"{100 * np.mean(subjects[known][nearest] == subjects[both]):9.1f}")
        print(f"{name:28}{100 * both.mean():6.1f}{''.join(cells)}", flush=True)


def cost_ms(walks: Sequence[Walk]) -> Floats:
    """CPU time of all threads, so that a busy machine does not count."""
    encoder, spent_s = GaitEncoder(Runtime("cpu", cameras=1024).open(GAIT_MODEL, 1)), []
    for walk in walks:
        started_s = time.process_time()
        encoder.encode(walk)
        spent_s.append(time.process_time() - started_s)
    return 1e3 * np.array(spent_s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("walks", type=Path, help="KTH's walks.npz")
    parser.add_argument("--other-poses", type=Path, metavar="NPZ", help="from gait_poses.py")
    args = parser.parse_args()
    file = read_walk_file(args.walks, FPS)
    walks, appearance, protocol = file.walks, appearance_of(file), Protocol.of(file)
    other = {"other pose model": read_walk_file(args.other_poses, FPS).walks} if args.other_poses else {}

    def rates(*rates_hz: float) -> dict[str, list[Walk]]:
        return {f"{rate_hz:.3g} Hz": [at_rate(walk, rate_hz) for walk in walks] for rate_hz in rates_hz}

    served = [at_rate(walk, 12.5) for walk in walks]
    lengths = {f"12.5 Hz, at most {s} s": [middle(walk, s) for walk in served] for s in (1.2, 1.6, 2.0, 3.0)}
    print("% with gait; rank-1 of gait alone and of the default fusion: mean (diagonal, other clothes, indoors)")
    accuracy(rates(FPS, FPS / 2, 10, FPS / 3, FPS / 4) | lengths | other, appearance, protocol)
    harder_protocols(walks, appearance, protocol)

    print("\n% with gait; % of those whose nearest original walk is their person's: raw, and each side's mean removed")
    mirrored = [Walk(walk.times_s, walk.joints[:, MIRRORED] * (-1, 1, 1)) for walk in walks]
    sameness(walks, rates(10, 15, 30) | {"mirrored": mirrored} | other, protocol.subjects)
    spent_ms = cost_ms(walks)
    print(f"\nms a walk on one thread: median {np.median(spent_ms):.2f}, slowest {spent_ms.max():.2f}")


if __name__ == "__main__":
    main()
