"""Labelled walks, prepared exactly as the service prepares them, in one array."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from tqdm import tqdm

from passerby.errors import PasserbyError
from passerby.inference.gait_input import network_input
from passerby.inference.skeleton import prepare
from passerby.records import Flags, Floats, Ints, NoGait
from passerby_models.gait.datasets.labelled import Share


@dataclass(frozen=True, eq=False)
class Examples:
    inputs: NDArray[np.float16]  # [N, FRAMES, COLUMNS]; half precision is far finer than any pose model
    people: Ints  # [N], numbered from 0 in the order met
    recordings: Ints  # [N], numbered across all people

    def where(self, rows: Flags) -> Examples:
        return Examples(self.inputs[rows], np.unique(self.people[rows], return_inverse=True)[1], self.recordings[rows])

    def fingerprint(self) -> str:
        return hashlib.sha256(self.inputs.tobytes() + self.people.tobytes()).hexdigest()[:16]


def _prepared(share: Share, alone: bool) -> list[tuple[str, str, NDArray[np.float16] | NoGait]]:
    rows = []
    for labelled in tqdm(share(), "preparing", unit=" walks", disable=None if alone else True):
        walk = prepare(labelled.walk)
        given = walk if isinstance(walk, NoGait) else network_input(walk).astype(np.float16)
        rows.append((labelled.person, labelled.recording, given))
    return rows


def gather(sources: Sequence[Sequence[Share]]) -> tuple[Examples, Counter[NoGait]]:
    """The walks that have gait, and a count of why the others have none. No person is in two sources."""
    shares = [(number, share) for number, source in enumerate(sources) for share in source]
    alone = len(shares) <= 1
    parts = Parallel(1 if alone else -1, return_as="generator")(delayed(_prepared)(share, alone) for _, share in shares)
    inputs, rows = [], []
    people: dict[tuple[int, str], int] = {}
    recordings: dict[tuple[int, str], int] = {}
    refused: Counter[NoGait] = Counter()
    for (source, _), part in zip(shares, tqdm(parts, "preparing", len(shares), disable=alone or None), strict=True):
        for name, recording, given in part:
            if isinstance(given, NoGait):
                refused[given] += 1
                continue
            inputs.append(given)
            person = people.setdefault((source, name), len(people))
            rows.append((person, recordings.setdefault((person, recording), len(recordings))))
    if not inputs:
        reasons = ", ".join(f"{count} {reason}" for reason, count in refused.most_common())
        raise PasserbyError(f"no walk has gait ({reasons})" if refused else "found no walks: check the path and layout")
    return Examples(np.array(inputs), *np.array(rows).T), refused


def group_means(values: Floats, groups: Ints) -> Floats:
    """[G, D]: the mean of `values` [N, D] in each of `groups`, which are numbered from 0 with none missing."""
    sums = np.zeros((groups.max() + 1, values.shape[1]))
    np.add.at(sums, groups, values)
    return sums / np.bincount(groups)[:, None]


def rank_one(vectors: Floats, examples: Examples) -> float:
    """The share of recordings whose nearest other recording, by cosine of centred means, shows the same person."""
    _, first, groups = np.unique(examples.recordings, return_index=True, return_inverse=True)
    means, people = group_means(vectors, groups), examples.people[first]
    probes = np.flatnonzero(np.bincount(people)[people] > 1)
    if len(probes) == 0:
        raise PasserbyError("no held-out person has two recordings to match")
    means -= means.mean(axis=0)
    means /= np.linalg.norm(means, axis=1, keepdims=True) + 1e-9
    others = np.arange(len(means))
    nearest = [np.argmax(np.where(others == probe, -2, means @ means[probe])) for probe in probes]
    return float(np.mean(people[nearest] == people[probes]))
