"""Labelled walks, prepared exactly as the service prepares them, in one array."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from passerby.errors import PasserbyError
from passerby.inference.gait_input import network_input
from passerby.inference.skeleton import prepare
from passerby.records import Flags, Floats, Ints, NoGait
from passerby_models.gait.datasets.labelled import LabelledWalk


@dataclass(frozen=True, eq=False)
class Examples:
    inputs: NDArray[np.float16]  # [N, FRAMES, COLUMNS]; half precision is far finer than any pose model
    people: Ints  # [N], numbered from 0 in the order met
    recordings: Ints  # [N], numbered across all people

    def where(self, rows: Flags) -> "Examples":
        return Examples(self.inputs[rows], np.unique(self.people[rows], return_inverse=True)[1], self.recordings[rows])

    def fingerprint(self) -> str:
        return hashlib.sha256(self.inputs.tobytes() + self.people.tobytes()).hexdigest()[:16]


def gather(walks: Iterable[LabelledWalk]) -> tuple[Examples, Counter[NoGait]]:
    """The walks that have gait, and a count of why the others have none."""
    inputs, rows = [], []
    people: dict[str, int] = {}
    recordings: dict[tuple[str, str], int] = {}
    refused: Counter[NoGait] = Counter()
    for labelled in tqdm(walks, desc="preparing", unit=" walks", disable=None):
        prepared = prepare(labelled.walk)
        if isinstance(prepared, NoGait):
            refused[prepared] += 1
            continue
        inputs.append(network_input(prepared).astype(np.float16))
        recording = recordings.setdefault((labelled.person, labelled.recording), len(recordings))
        rows.append((people.setdefault(labelled.person, len(people)), recording))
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
