"""The site labels itself: crops of one tracklet are one person, and tracklets seen together are two.

From that alone come each camera's mean, a whitening of what varies within a person, and the impostor scores
that set every threshold. Each is trusted only as far as the number of different people seen allows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from passerby.identity.centres import MIN_PEOPLE, Centres, fit_centres
from passerby.identity.fusion import Embedded, Fusion, unit
from passerby.identity.gait_calibration import GaitCalibration, Walks
from passerby.identity.metric import MAX_SIZE, fit_projection, project, reduction
from passerby.identity.odds import PRIOR_PAIRS, Tail
from passerby.identity.space_time import pairs_seen_together
from passerby.records import Encoders, Flags, Floats, Gait, Ints, Signature, Tracklet

KEPT_PAIRS = 1000
MAX_WALKS = 1200  # gait is calibrated on all their pairs
MAX_PAIRS = 10_000
CHECKED_RATE = 0.01
MANY_PEOPLE = 16  # one person does not come apart into so many
MIN_CROPS = 3  # a tracklet with fewer clean crops teaches nothing
RAW_SPREAD = 0.24  # of impostor distances, over their mean: 0.2 to 0.3 for every encoder that was measured
GAIT_SPREAD = 0.35  # of impostor gait cosines, on the wide side
CENTRED_SPREAD = 0.2  # of impostor cosines once centred; the widest that was measured


@dataclass(frozen=True, eq=False)
class Calibration:
    """Frozen and numbered. An upload has no camera, and gets the site's mean; a photo also gets a tail of its own."""

    number: int
    encoders: Encoders
    appearance: Centres
    projection: Floats | None  # [D, K]
    gait: GaitCalibration
    tail: Tail
    photo_tail: Tail
    people: int = 0  # known to be different from someone
    strangers: tuple[Embedded, Embedded] | None = None  # pairs of them, row by row: other rules' tails come from these
    gait_tail: Tail | None = None

    @classmethod
    def prior(cls, encoders: Encoders, number: int = 0) -> Calibration:
        distance = encoders.stranger_distance
        tail = Tail.expected(1 - distance, RAW_SPREAD * distance)
        size = encoders.appearance_size
        projection = reduction(np.zeros((1, size), np.float32)) if size > MAX_SIZE else None
        zero = Centres(np.zeros(size, np.float32))
        return cls(number, encoders, zero, projection, GaitCalibration.prior(encoders.gait_size), tail, tail)

    @property
    def fusion(self) -> Fusion:
        return self.gait.fusion

    @property
    def stored_size(self) -> int:
        return min(self.encoders.appearance_size, MAX_SIZE) + self.encoders.gait_size + 1

    def raw_gait(self, signatures: Sequence[Signature]) -> tuple[Floats, Floats]:
        """[N, G] vectors and [N] qualities, both zero where gait is missing."""
        gait = np.zeros((len(signatures), self.encoders.gait_size), np.float32)
        quality = np.zeros(len(signatures), np.float32)
        for row, signature in enumerate(signatures):
            if isinstance(signature.gait, Gait):
                gait[row], quality[row] = signature.gait.vector, signature.gait.quality
        return gait, quality

    def embed(self, signatures: Sequence[Signature], cameras: Sequence[str | None]) -> Embedded:
        looks = np.array([signature.appearance for signature in signatures], np.float32)
        return self.embed_raw(looks.reshape(-1, self.encoders.appearance_size), *self.raw_gait(signatures), cameras)

    def embed_raw(self, appearance: Floats, gait: Floats, quality: Floats, cameras: Sequence[str | None]) -> Embedded:
        return Embedded(
            self.looks(appearance, cameras), self.gait.embed(gait, cameras) * (quality > 0)[:, None], quality
        )

    def looks(self, appearance: Floats, cameras: Sequence[str | None]) -> Floats:
        centred = self.appearance.removed_from(appearance, cameras)
        return unit(centred if self.projection is None else project(centred, self.projection))

    def pool(self, sums: Floats) -> Embedded:
        return Embedded.pooled(sums, self.encoders.gait_size)


def calibrate(encoders: Encoders, number: int, sample: Sequence[tuple[Tracklet, int]]) -> Calibration:
    """Fit on tracklets, each with the person it is now linked to. A negative one is not linked at all."""
    sample = [(tracklet, person) for tracklet, person in sample if tracklet.signature.clean_crops >= MIN_CROPS]
    tracklets = [tracklet for tracklet, _ in sample]
    signatures, cameras = [t.signature for t in tracklets], [t.scene for t in tracklets]
    persons, pairs = np.array([person for _, person in sample], int), pairs_seen_together(tracklets)
    # One person in ten pieces looks like ten people, so only those seen with someone else are counted.
    distinct = np.isin(persons, persons[pairs.ravel()])
    if len(pairs) < PRIOR_PAIRS and len(set(persons[persons > 0].tolist())) >= MANY_PEOPLE:
        distinct, pairs = persons > 0, np.concatenate([pairs, _pairs_in_turn(persons, cameras)])
    fitted = replace(Calibration.prior(encoders, number), people=len(set(persons[distinct])))
    if fitted.people >= MIN_PEOPLE:
        vectors = np.array([signature.appearance for signature in signatures], np.float32)
        weights = np.array([evidence(signature) for signature in signatures])
        views = [signature.views for signature in signatures]
        centres = fit_centres(vectors, weights, cameras, persons, distinct).with_gains(views, cameras, persons)
        projection = fit_projection(views, vectors, cameras, centres, pairs, fitted.people)
        tail = Tail.expected(0, CENTRED_SPREAD)
        fitted = replace(fitted, appearance=centres, projection=projection, tail=tail, photo_tail=tail)
        fitted = _with_gait(fitted, signatures, cameras, persons, distinct)
    if not len(pairs):
        return fitted

    pairs = pairs[:: len(pairs) // MAX_PAIRS + 1]
    # A photo is one view from no known camera, held against a whole tracklet.
    glances = [replace(s, appearance=s.views[len(s.views) // 2]) for s in signatures]
    seen = fitted.embed(signatures, cameras)
    first, second, photos = (
        seen[pairs[:, 0]],
        seen[pairs[:, 1]],
        fitted.embed(glances, [None] * len(cameras))[pairs[:, 0]],
    )
    tail, photo_tail = (fitted.tail.updated(_cosines(side.appearance, second.appearance)) for side in (first, photos))
    gait = replace(fitted.gait, fusion=_held_to(tail, fitted.fusion, first, second))
    kept = np.arange(0, len(pairs), len(pairs) // KEPT_PAIRS + 1)
    strangers = (first[kept], second[kept]) if fitted.people >= MIN_PEOPLE else None
    return replace(fitted, gait=gait, tail=tail, photo_tail=photo_tail, strangers=strangers)


def _cosines(a: Floats, b: Floats) -> Floats:
    return np.einsum("nd,nd->n", a, b)


def _held_to(tail: Tail, fusion: Fusion, first: Embedded, second: Embedded) -> Fusion:
    """Thresholds come from appearance alone, so that missing gait costs nothing. Gait must then not lift these
    strangers over them any more often: if it does, it has to agree more before it speaks for a match."""
    looks, gaits = _cosines(first.appearance, second.appearance), _cosines(first.gait, second.gait)
    limit = np.maximum(tail.threshold(CHECKED_RATE), np.quantile(looks, 1 - CHECKED_RATE))
    weights = fusion.gait_weight * first.quality * second.quality
    for neutral in np.linspace(fusion.gait_neutral, 1, 40).tolist():
        if np.quantile(looks + weights * (gaits - neutral), 1 - CHECKED_RATE) <= limit:
            break
    return replace(fusion, gait_neutral=neutral)


def _pairs_in_turn(persons: Ints, cameras: Sequence[str]) -> Ints:
    """For a quiet site, where people come alone: those whom the linker holds apart, among neighbours in one camera.

    Some are one person after all, which errs towards a high threshold.
    """
    a, b = np.array([(row, row + step) for step in (1, 2, 3) for row in range(len(persons) - step)]).T
    apart = (
        (persons[a] != persons[b])
        & (np.minimum(persons[a], persons[b]) > 0)
        & (np.take(cameras, a) == np.take(cameras, b))
    )
    return np.column_stack([a, b])[apart]


def evidence(signature: Signature) -> float:
    """From 0 to 1: how much a signature says of a person's look. Neighbouring crops mostly repeat each other."""
    return signature.clean_crops / (signature.clean_crops + MIN_CROPS)


def _with_gait(
    fitted: Calibration, signatures: Sequence[Signature], cameras: Sequence[str], persons: Ints, distinct: Flags
) -> Calibration:
    (gait, quality), looks = fitted.raw_gait(signatures), fitted.embed(signatures, cameras).appearance
    rows = np.flatnonzero(quality)
    rows = rows[:: len(rows) // MAX_WALKS + 1]
    walks = Walks(
        gait[rows], quality[rows], looks[rows], [cameras[row] for row in rows.tolist()], persons[rows], distinct[rows]
    )
    calibrated = fitted.gait.fitted(walks)
    if not calibrated.fusion.gait_weight:
        return fitted
    latest, persons = calibrated.embed(walks.gait, walks.cameras)[-KEPT_PAIRS:], walks.persons[-KEPT_PAIRS:]
    impostors = (latest @ latest.T)[persons[:, None] < persons]
    return replace(fitted, gait=calibrated, gait_tail=Tail.expected(0, GAIT_SPREAD).updated(impostors))
