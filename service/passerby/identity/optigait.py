"""OptiGait-LGBM: boosted trees name the enrolled person in each pose, and the poses of a walk vote."""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import lightgbm
import numpy as np

from passerby.errors import PasserbyError
from passerby.identity.optigait_features import camera_factors, corrected, pose_features
from passerby.records import Floats, Ints, Walk

# The paper's table III. It gives no number of trees, so that is LightGBM's default.
PAPER_PARAMETERS: Mapping[str, float] = {
    "num_leaves": 87,
    "learning_rate": 0.0883,
    "colsample_bytree": 0.8652,
    "subsample": 0.8389,
    "subsample_freq": 10,
    "min_child_samples": 18,
}
TREES = 100
MIN_POSES = 8  # about a stride at the lowest rate that gives gait
# Trees must name somebody, so a walk is `unknown` unless it passes all three of these.
MIN_SHARE = 0.4  # of the votes
MIN_LEAD = 0.2  # over the runner-up
MAX_STRANGENESS = 2.5  # how far its body is from that person's, in spreads between one person's walks
BODY = slice(0, 3)  # height, hand and leg: the features that hold through a stride
MIN_SPREAD = (0.02, 0.04, 0.025)  # of their logs; about what KTH's side views show, and all that one walk each can use
FORMAT = 1


@dataclass(frozen=True, eq=False)
class Example:
    person_id: str
    camera: str
    walk: Walk


@dataclass(frozen=True)
class Verdict:
    person_id: str | None  # None is `unknown`
    votes: tuple[tuple[str, float], ...]  # each person with their share of the poses, largest first; () if too few


@dataclass(frozen=True, eq=False)
class Table:
    """Training poses, corrected for their cameras."""

    people: list[str]
    factors: dict[str, float]
    walks: list[Floats]  # each [poses, 7]
    walkers: Ints  # for each walk, an index into `people`

    @property
    def labels(self) -> Ints:
        return np.repeat(self.walkers, [len(walk) for walk in self.walks])


def tabulate(examples: Iterable[Example]) -> Table:
    measured = ((example.person_id, example.camera, pose_features(example.walk)) for example in examples)
    usable = [(person, camera, features) for person, camera, features in measured if len(features) >= MIN_POSES]
    people = sorted({person for person, _, _ in usable})
    if len(people) < 2:
        raise PasserbyError(f"OptiGait needs walks of at least 2 enrolled people, and has those of {len(people)}")
    factors = camera_factors(usable)
    walks = [corrected(features, factors[camera]) for _, camera, features in usable]
    return Table(people, factors, walks, np.searchsorted(people, [person for person, _, _ in usable]))


def grow_trees(table: Table, parameters: Mapping[str, float] = PAPER_PARAMETERS, seed: int = 0) -> lightgbm.Booster:
    fixed = {"objective": "multiclass", "num_class": len(table.people), "num_threads": 1, "verbosity": -1}
    data = lightgbm.Dataset(np.vstack(table.walks), table.labels)
    return lightgbm.train({**parameters, **fixed, "seed": seed, "deterministic": True}, data, TREES)


def vote_shares(chances: Floats) -> Floats:
    """[people] from [poses, people]: each pose votes once, for its likeliest person."""
    return np.bincount(chances.argmax(axis=1), minlength=chances.shape[1]) / len(chances)


def _body(features: Floats) -> Floats:
    return np.log(np.median(features[:, BODY], axis=0).clip(1e-3))


@dataclass(frozen=True, eq=False)
class OptiGait:
    """A trained classifier. It holds its people's measurements, so train it anew when one of them is erased."""

    people: Sequence[str]
    factors: Mapping[str, float]
    bodies: Floats  # [people, 3]
    spread: Floats  # [3]
    trees: lightgbm.Booster

    @classmethod
    def train(
        cls, examples: Iterable[Example], parameters: Mapping[str, float] = PAPER_PARAMETERS, seed: int = 0
    ) -> Self:
        table = tabulate(examples)
        seen = np.array([_body(walk) for walk in table.walks])
        bodies = np.array([seen[table.walkers == person].mean(axis=0) for person in range(len(table.people))])
        variance = ((seen - bodies[table.walkers]) ** 2).sum(axis=0) / max(len(seen) - len(bodies), 1)
        spread = np.maximum(np.sqrt(variance), MIN_SPREAD)
        return cls(table.people, table.factors, bodies, spread, grow_trees(table, parameters, seed))

    def identify(self, walk: Walk, camera: str | None) -> Verdict:
        """Lengths in pixels mean nothing without a camera's factor, so an untrained camera gets votes but no name."""
        features = corrected(pose_features(walk), self.factors.get(camera or "", 1.0))
        if len(features) < MIN_POSES:
            return Verdict(None, ())
        shares = vote_shares(np.asarray(self.trees.predict(features, num_threads=1)))
        order = np.argsort(-shares, kind="stable")
        best, second = shares[order[:2]]
        strangeness = np.sqrt(np.mean(((_body(features) - self.bodies[order[0]]) / self.spread) ** 2))
        sure = best >= MIN_SHARE and best - second >= MIN_LEAD and strangeness <= MAX_STRANGENESS
        votes = tuple((self.people[person], float(shares[person])) for person in order if shares[person] > 0)
        return Verdict(votes[0][0] if sure and (camera or "") in self.factors else None, votes)

    def to_bytes(self) -> bytes:
        """Compressed JSON, with the trees in LightGBM's own text format."""
        fields = {
            "format": FORMAT,
            "people": list(self.people),
            "factors": dict(self.factors),
            "bodies": self.bodies.tolist(),
            "spread": self.spread.tolist(),
            "trees": self.trees.model_to_string(),
        }
        return zlib.compress(json.dumps(fields).encode(), level=1)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            fields: dict[str, Any] = json.loads(zlib.decompress(data))
            if fields["format"] != FORMAT:
                raise PasserbyError("the stored OptiGait classifier is from another version: train it again")
            trees = lightgbm.Booster(model_str=fields["trees"])
            return cls(
                fields["people"], fields["factors"], np.array(fields["bodies"]), np.array(fields["spread"]), trees
            )
        except (zlib.error, ValueError, KeyError, TypeError, lightgbm.basic.LightGBMError) as error:
            raise PasserbyError("the stored OptiGait classifier is damaged: train it again") from error
