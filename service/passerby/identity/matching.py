"""Decide whether a signature is someone enrolled: `match`, `ambiguous` or `unknown`, at a stated false-match rate."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from passerby.identity.calibration import Calibration, evidence
from passerby.identity.fusion import Embedded
from passerby.identity.odds import PRIOR_PAIRS, Tail
from passerby.identity.piece import CLOTHES_S
from passerby.identity.rules import Rule, principal_directions
from passerby.records import Floats, Ints, NoGait, Signature

AMBIGUOUS_RATE = 3  # times the false-match rate: a score this much more common is worth an operator's look
FEW = 5  # among fewer people than this, the threshold is no lower
MIN_LEAD = 1.0  # in log odds over a second person who also passes
GAIT_AGREES_RATE = 0.01  # the share of strangers' walks that pass for agreeing


class Decision(StrEnum):
    MATCH = "match"
    AMBIGUOUS = "ambiguous"
    UNKNOWN = "unknown"


@dataclass(frozen=True, eq=False)
class Subject:
    """A signature with where and when it was taken."""

    signature: Signature
    scene: str
    time_s: float


@dataclass(frozen=True)
class Candidate:
    key: int  # the person, or the row of a sighting
    view: int  # which of the key's views scored best
    score: float
    appearance: float
    gait: float | None
    decision: Decision
    reason: str | None  # why a score that passes is no match


@dataclass(frozen=True)
class Judgement:
    candidates: list[Candidate]  # best first
    threshold: float

    @property
    def decision(self) -> Decision:
        found = {candidate.decision for candidate in self.candidates}
        return next((decision for decision in Decision if decision in found), Decision.UNKNOWN)


@dataclass(frozen=True, eq=False)
class Views:
    """Rows to search among. Rows with one key are views of one person, and stand together."""

    keys: Ints
    embedded: Embedded
    times_s: Floats

    @classmethod
    def joined(cls, parts: Sequence[Views]) -> Views:
        arrays = [(p.keys, p.embedded.appearance, p.embedded.gait, p.embedded.quality, p.times_s) for p in parts]
        keys, looks, gaits, quality, times_s = map(np.concatenate, zip(*arrays, strict=True))
        return cls(keys, Embedded(looks, gaits, quality), times_s)

    @cached_property
    def stored(self) -> Floats:
        return self.embedded.stored()

    @cached_property
    def firsts(self) -> Ints:
        """The first row of each key."""
        return np.flatnonzero(np.diff(self.keys, prepend=-1))


class Judge:
    def __init__(self, calibration: Calibration) -> None:
        self.calibration = calibration
        self._tails: dict[Rule, Tail | None] = {}

    def views(self, keys: Sequence[int], subjects: Sequence[Subject]) -> Views:
        scenes = [subject.scene for subject in subjects]
        embedded = self.calibration.embed([subject.signature for subject in subjects], scenes)
        return Views(np.array(keys, int), embedded, np.array([s.time_s for s in subjects]))

    def views_of_person(self, person_id: int, examples: Sequence[Subject]) -> Views:
        """Each example, and the latest day's examples together."""
        each = self.views([person_id] * len(examples), examples)
        latest = each.times_s >= each.times_s.max() - CLOTHES_S
        if latest.sum() < 2:
            return each
        pooled = self.calibration.pool(each.stored[latest].sum(0, keepdims=True))
        return Views.joined([each, Views(each.keys[:1], pooled, each.times_s[latest].mean(keepdims=True))])

    def pooled(self, subjects: Sequence[Subject]) -> Subject:
        """One subject for the latest day's looks of one person, with their best walk."""
        latest_s = max(subject.time_s for subject in subjects)
        latest = [subject for subject in subjects if subject.time_s >= latest_s - CLOTHES_S]
        best = subjects[int(self.calibration.raw_gait([subject.signature for subject in subjects])[1].argmax())]
        centres, looks = self.calibration.appearance, np.array([subject.signature.appearance for subject in latest])
        weights = [evidence(subject.signature) + 1e-3 for subject in latest]
        look = np.average(centres.removed_from(looks, [subject.scene for subject in latest]), 0, weights)
        return Subject(replace(best.signature, appearance=centres.restored(look, best.scene)), best.scene, latest_s)

    def judge(
        self,
        subjects: Sequence[Subject],
        views: Views,
        rule: Rule,
        rate: float,
        limit: int,
        population: int | None = None,
        excluded: Sequence[Iterable[int]] = (),
    ) -> list[Judgement]:
        """`rate` is how often a stranger may match anyone.

        With a `population`, the views are the nearest of that many sightings, and any number may match.
        """
        probes = self.views([0] * len(subjects), subjects)
        tail = self._tail(rule, all(subject.signature.gait is NoGait.STILL_PICTURE for subject in subjects))
        rate = rate / max(population or len(views.firsts), FEW)
        bar, low_bar = ((tail or self.calibration.tail).threshold(times * rate) for times in (1, AMBIGUOUS_RATE))
        if not len(views.keys):
            return [Judgement([], bar) for _ in subjects]
        scores = np.nan_to_num(self._scores(rule, probes.embedded, views), nan=-np.inf)
        for row, keys in enumerate(excluded):
            scores[row, np.isin(views.keys, list(keys))] = -np.inf
        ends, judgements = [*views.firsts[1:].tolist(), len(views.keys)], []
        for row, best in enumerate(np.maximum.reduceat(scores, views.firsts, 1)):
            order = [index for index in np.argsort(-best, kind="stable")[: limit + 1].tolist() if best[index] > -np.inf]
            candidates = []
            for index in order[:limit]:
                own = slice(views.firsts[index], ends[index])
                reason = None
                if best[index] >= bar:
                    rival = max((best[other] for other in order if other != index and not population), default=-1)
                    reason = self._doubt(tail, best[index], rival, bar) or self._staleness(
                        probes, row, views, own.start + np.flatnonzero(scores[row, own] >= bar)
                    )
                passed = Decision.AMBIGUOUS if reason or best[index] < bar else Decision.MATCH
                decision = passed if best[index] >= low_bar else Decision.UNKNOWN
                view = int(scores[row, own].argmax())
                parts = _parts(probes.embedded, row, views.embedded, own.start + view)
                candidates.append(
                    Candidate(int(views.keys[own.start]), view, float(best[index]), *parts, decision, reason)
                )
            judgements.append(Judgement(candidates, bar))
        return judgements

    @staticmethod
    def _doubt(tail: Tail | None, score: float, rival: float, bar: float) -> str | None:
        if not tail:
            return "rule_not_calibrated"
        if rival >= bar and np.subtract(*tail.surprise(np.array([score, rival]))) < MIN_LEAD:
            return "looks_like_another"
        return None

    def _staleness(self, probes: Views, row: int, views: Views, passing: Ints) -> str | None:
        """Clothes are good for a day: after that, only gait can vouch for a look."""
        if (abs(views.times_s[passing] - probes.times_s[row]) <= CLOTHES_S).any():
            return None
        tail, gaits = self.calibration.gait_tail, views.embedded.gait[passing] @ probes.embedded.gait[row]
        if tail and gaits.max() >= tail.threshold(GAIT_AGREES_RATE / len(passing)):
            return None
        return "appearance_too_old"

    def _scores(self, rule: Rule, probes: Embedded, views: Views) -> Floats:
        if rule.name == "calibrated":
            return self.calibration.fusion.probe(probes) @ views.stored.T
        return rule.scores(probes, views.embedded, self.calibration.fusion, self._pca)

    @cached_property
    def _pca(self) -> Floats:
        seen = self.calibration.strangers or (self.calibration.embed([], []),)
        return principal_directions(np.concatenate([side.appearance for side in seen]))

    def _tail(self, rule: Rule, photo: bool) -> Tail | None:
        """None until the site has shown enough strangers under that rule."""
        calibration = self.calibration
        usual = calibration.photo_tail if photo else calibration.tail
        if rule.name in ("calibrated", "appearance") or not calibration.strangers:
            return usual if rule.name in ("calibrated", "appearance") else None
        if rule not in self._tails:
            scores = rule.scores(*calibration.strangers, calibration.fusion, self._pca).diagonal()
            scores = scores[np.isfinite(scores)]
            prior = calibration.gait_tail if rule.name == "gait" else calibration.tail
            enough = prior and len(scores) >= PRIOR_PAIRS
            self._tails = {
                **dict(list(self._tails.items())[-8:]),
                rule: prior.updated(scores) if prior and enough else None,
            }
        return self._tails[rule]


def _parts(probes: Embedded, row: int, views: Embedded, column: int) -> tuple[float, float | None]:
    gait = float(probes.gait[row] @ views.gait[column]) if probes.quality[row] and views.quality[column] else None
    return float(probes.appearance[row] @ views.appearance[column]), gait


class Roster:
    """Everyone enrolled, under one calibration. It is searched exactly, and never changed in place."""

    def __init__(
        self, judge: Judge, examples: Mapping[int, Sequence[Subject]], known: Mapping[int, Views] = {}
    ) -> None:
        self.judge, self.examples = judge, {person: own for person, own in examples.items() if own}
        self._by_person = {p: known.get(p) or judge.views_of_person(p, own) for p, own in self.examples.items()}
        self.views = Views.joined([judge.views([], []), *self._by_person.values()])

    def with_examples(self, changed: Mapping[int, Sequence[Subject]]) -> Roster:
        known = {person: views for person, views in self._by_person.items() if person not in changed}
        return Roster(self.judge, {**self.examples, **changed}, known)
