"""OptiGait's experiment: LightGBM beside Random Forest and CatBoost, on walks that none of them has seen."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import optuna
from catboost import CatBoostClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score

from passerby.errors import PasserbyError
from passerby.identity.optigait import (
    PAPER_PARAMETERS,
    TREES,
    Example,
    OptiGait,
    Table,
    grow_trees,
    tabulate,
    vote_shares,
)
from passerby.identity.optigait_features import corrected, pose_features
from passerby.records import Floats
from passerby_models.gait.datasets.walk_file import WalkFile

Chances = Callable[[Floats], Floats]  # [poses, 7] to [poses, people]

TEST_EVERY = 4  # the paper holds out a quarter
STRANGER_EVERY = 5  # for the test of `unknown`, every fifth person is not enrolled
CATBOOST_TREES, CATBOOST_RATE = 3 * TREES, 0.2  # its trees are shallower, so it needs more of them


def split_by_walk(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Hold out every fourth walk of each person. Poses of one walk are near copies, so no walk is in both parts."""
    seen: Counter[str] = Counter()
    train: list[Example] = []
    test: list[Example] = []
    for example in examples:
        seen[example.person_id] += 1
        (train if seen[example.person_id] % TEST_EVERY else test).append(example)
    if not test:
        raise PasserbyError(f"too few walks to hold any out: nobody has {TEST_EVERY}")
    return train, test


def score(chances: Chances, table: Table, test: Sequence[Example]) -> tuple[float, float, float]:
    """Accuracy and macro F1 over poses, then accuracy over walks after voting."""
    truths, guesses, right = [], [], 0
    for example in test:
        features = corrected(pose_features(example.walk), table.factors.get(example.camera, 1.0))
        if len(features) and example.person_id in table.people:
            person, found = table.people.index(example.person_id), chances(features)
            truths += [person] * len(found)
            guesses += found.argmax(axis=1).tolist()
            right += vote_shares(found).argmax() == person
    if not truths:
        raise PasserbyError("no held-out walk shows a person who was trained on")
    return float(np.mean(np.equal(truths, guesses))), f1_score(truths, guesses, average="macro"), right / len(test)


def search(examples: Sequence[Example], trials: int, seed: int = 0) -> dict[str, float]:
    """The best of `trials` sets of LightGBM parameters, by Optuna's TPE. The first trial is the paper's."""
    train, validation = split_by_walk(examples)
    table = tabulate(train)

    def accuracy(trial: optuna.Trial) -> float:
        parameters = {
            "num_leaves": trial.suggest_int("num_leaves", 4, 128, log=True),
            "learning_rate": trial.suggest_float("learning_rate", 0.01, 0.2, log=True),
            "colsample_bytree": trial.suggest_float("colsample_bytree", 0.5, 1),
            "subsample": trial.suggest_float("subsample", 0.5, 1),
            "subsample_freq": trial.suggest_int("subsample_freq", 1, 10),
            "min_child_samples": trial.suggest_int("min_child_samples", 5, 100),
        }
        return score(_lightgbm(table, seed, parameters), table, validation)[0]

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    study.enqueue_trial(dict(PAPER_PARAMETERS))
    study.optimize(accuracy, n_trials=trials)
    return study.best_params


def _lightgbm(table: Table, seed: int, parameters: dict[str, float] | None = None) -> Chances:
    trees = grow_trees(table, parameters or PAPER_PARAMETERS, seed)
    return lambda features: np.asarray(trees.predict(features, num_threads=1))


def _forest(table: Table, seed: int) -> Chances:
    return RandomForestClassifier(TREES, random_state=seed).fit(np.vstack(table.walks), table.labels).predict_proba


def _catboost(table: Table, seed: int) -> Chances:
    trees = CatBoostClassifier(
        CATBOOST_TREES, CATBOOST_RATE, random_seed=seed, thread_count=1, verbose=False, allow_writing_files=False
    )
    return trees.fit(np.vstack(table.walks), table.labels).predict_proba


def _open_set(train: Sequence[Example], test: Sequence[Example], seed: int) -> Iterator[str]:
    strangers = list(dict.fromkeys(example.person_id for example in train))[STRANGER_EVERY - 1 :: STRANGER_EVERY]
    classifier = OptiGait.train([example for example in train if example.person_id not in strangers], seed=seed)
    groups = {
        "enrolled people": [example for example in test if example.person_id not in strangers],
        "strangers": [example for example in [*train, *test] if example.person_id in strangers],
    }
    for name, examples in groups.items():
        if answers := [classifier.identify(example.walk, example.camera).person_id for example in examples]:
            right = np.mean([answer == example.person_id for answer, example in zip(answers, examples, strict=True)])
            unknown = answers.count(None) / len(answers)
            wrong = 1 - right - unknown
            yield f"{len(answers)} walks of {name}: {right:.1%} right, {unknown:.1%} unknown, {wrong:.1%} wrong"


def report(file: WalkFile, trials: int, seed: int) -> Iterator[str]:
    cameras = file.column("condition") if "condition" in file.arrays else np.zeros(len(file.walks))
    rows = zip(file.column("subject"), cameras, file.walks, strict=True)
    train, test = split_by_walk([Example(str(person), str(camera), walk) for person, camera, walk in rows])
    table = tabulate(train)
    yield f"{len(table.people)} people; {len(train)} walks to train on, {len(test)} to test"
    yield "camera factors: " + ", ".join(f"{camera}: {factor:.2f}" for camera, factor in table.factors.items())
    classifiers: dict[str, Callable[[Table, int], Chances]] = {
        "LightGBM": _lightgbm,
        "Random Forest": _forest,
        "CatBoost": _catboost,
    }
    if trials:
        found = search(train, trials, seed)
        yield "search: " + ", ".join(f"{name}={value:.4g}" for name, value in found.items())
        classifiers["LightGBM, searched"] = partial(_lightgbm, parameters=found)
    yield f"{'':20}{'poses':>8}{'F1':>8}{'walks':>8}{'training s':>12}"
    for name, grow in classifiers.items():
        started_s = time.process_time()
        chances = grow(table, seed)
        spent_s = time.process_time() - started_s
        yield (
            f"{name:20}" + "".join(f"{100 * share:8.1f}" for share in score(chances, table, test)) + f"{spent_s:12.1f}"
        )
    yield from _open_set(train, test, seed)
