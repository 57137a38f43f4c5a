"""Learn, with no labels, which differences between two vectors say nothing about who it is.

Three kinds are shrunk: those between crops of one tracklet (pose, background), those between the cameras' means,
and those between tracklets that are each other's nearest (angle, distance, light).
"""

from collections.abc import Sequence

import numpy as np
import scipy.linalg
import scipy.sparse

from passerby.identity.centres import Centres
from passerby.identity.fusion import unit
from passerby.identity.odds import KNEE, Tail
from passerby.records import Floats, Ints

MAX_SIZE = 512  # wider vectors are reduced by PCA
RIDGE = 0.3  # added to the covariance, in units of the mean variance within a tracklet
BROAD_RIDGE, BROAD_PEOPLE = 1.5, 300  # and this, where newcomers keep coming: half of it at that many people
RIDGE_VIEWS = 300  # with fewer views than this, the ridge grows
MIN_RIDGE = 1e-7  # for crops that do not differ at all
CAMERA_WEIGHT = 10.0  # an upload has no camera, so whatever tells the cameras apart must count for little
NEIGHBOUR_WEIGHT = 4.0
PRIOR_NEIGHBOURS = 150  # with fewer pairs than this, they are given under half their weight
OF_THE_NEAREST = 0.4  # a neighbour has at least this share of the nearest one's score
NEIGHBOURS = 5  # in the same scene, and as many in others
STRANGERS_AMONG_NEIGHBOURS = 0.2  # pairs are taken down to the score at which this share of them would be strangers
SAMPLING_RIDGE = 0.3  # of one pair's own weight, so that only what several pairs share is shrunk much
CROWD = 10
ROUNDS = 2
BAND = 128  # columns
MAX_ROWS = 3000  # finding neighbours is quadratic


def reduction(vectors: Floats) -> Floats:
    """[D, MAX_SIZE]: the principal directions, filled up with random ones for people who have not come yet."""
    random = np.random.default_rng(0).standard_normal((vectors.shape[1], MAX_SIZE), np.float32)
    principal = vectors.T @ (vectors @ random)
    return np.linalg.qr(principal / (np.abs(principal).max() + 1e-12) + 1e-4 * random)[0]


def project(vectors: Floats, projection: Floats) -> Floats:
    """A square one is triangular, so its zeros are skipped. SciPy's own product for that would hold the GIL."""
    if projection.shape[0] != projection.shape[1]:
        return vectors @ projection
    projected = np.empty(vectors.shape, np.result_type(vectors, projection))
    for end in range(BAND, len(projection) + BAND, BAND):
        np.matmul(vectors[:, :end], projection[:end, end - BAND : end], out=projected[:, end - BAND : end])
    return projected


def fit_projection(
    views: Sequence[Floats], vectors: Floats, scenes: Sequence[str], centres: Centres, apart: Ints, people: int
) -> Floats:
    """[D, K], from each tracklet's views and mean, and the pairs of rows that are known to be two people."""
    centred: Floats = centres.removed_from(vectors, scenes)
    within: Floats = np.concatenate(
        [(own - own.mean(0)) * centres.gains.get(scene, 1) for own, scene in zip(views, scenes, strict=True)],
        dtype=np.float32,
    )
    shifts: Floats = np.array(list(centres.cameras.values())) - centres.site
    basis = None
    if vectors.shape[1] > MAX_SIZE:
        basis = reduction(np.concatenate([centred, within[:: len(within) // MAX_ROWS + 1]]))
        centred, within, shifts = centred @ basis, within @ basis, shifts @ basis
    noise = within.T @ within / len(within)
    share = RIDGE * (1 + RIDGE_VIEWS / len(within)) + BROAD_RIDGE * people**2 / (people**2 + BROAD_PEOPLE**2)
    ridge = share * np.trace(noise) / len(noise) + MIN_RIDGE
    noise += CAMERA_WEIGHT * shifts.T @ shifts / len(shifts) + ridge * np.eye(len(noise), dtype=np.float32)
    whitening, codes = _whitening(noise), np.unique(scenes, return_inverse=True)[1]
    for _ in range(ROUNDS if len(apart) else 0):
        a, b = _neighbours(unit(centred @ whitening), codes, apart)
        gaps = centred[a] - centred[b]
        if len(gaps):  # a wrong pair has the longest gap, and must not have the most say
            lengths = np.linalg.norm(gaps @ whitening, axis=1, keepdims=True) + 1e-9
            gaps *= np.minimum(np.median(lengths) / lengths, 1)
        between = NEIGHBOUR_WEIGHT / 2 * gaps.T @ gaps / (len(gaps) + PRIOR_NEIGHBOURS)
        whitening = _whitening(
            noise
            + between
            + SAMPLING_RIDGE * np.trace(between) / max(len(gaps), 1) * np.eye(len(noise), dtype=np.float32)
        )
    return whitening if basis is None else basis @ whitening


def _whitening(covariance: Floats) -> Floats:
    """Cholesky's differs from the symmetric one by a rotation, which no cosine sees, and is ten times cheaper."""
    factor = scipy.linalg.cholesky(covariance.astype(np.float32), check_finite=False)
    return scipy.linalg.lapack.strtri(factor)[0]


def credible_floor(alike: Floats, tail: Tail, strangers: float) -> float:
    """The lowest score above which at most that share of these pairs would be strangers."""
    rates = np.geomspace(KNEE, 1e-7, 30)
    floors = np.array([tail.threshold(rate) for rate in rates])
    passing = np.sort(alike[alike >= floors[0]])
    credible = rates * alike.size <= strangers * (len(passing) - passing.searchsorted(floors))
    return float(floors[credible].min(initial=np.inf))


def above_neighbours(alike: Floats) -> Floats:
    """Each score less the mean of both sides' best: among people in plain dark clothes, a high one says little."""
    usual = np.partition(alike, -min(CROWD, len(alike)), 1)[:, -CROWD:].mean(1)
    return alike - (usual[:, None] + usual) / 2


def _neighbours(embedded: Floats, scenes: Ints, apart: Ints) -> tuple[Ints, Ints]:
    strangers = np.einsum("nd,nd->n", embedded[apart[:, 0]], embedded[apart[:, 1]])
    tail = Tail.expected(float(strangers.mean()), float(strangers.std()) + 1e-3).updated(strangers)
    count = min(len(embedded), MAX_ROWS)
    alike, apart = embedded[:count] @ embedded[:count].T, apart[(apart < count).all(1)]
    alike[apart[:, 0], apart[:, 1]] = alike[apart[:, 1], apart[:, 0]] = -1
    np.fill_diagonal(alike, -1)
    floor = credible_floor(alike, tail, STRANGERS_AMONG_NEIGHBOURS)
    floor = np.maximum(floor, OF_THE_NEAREST * alike.max(1, keepdims=True))
    near, same_scene, rank = np.zeros(alike.shape, bool), scenes[:count, None] == scenes[:count], min(NEIGHBOURS, count)
    for side in (same_scene, ~same_scene):
        own = np.where(side, alike, -1)
        near |= own >= np.maximum(np.partition(own, -rank, 1)[:, -rank, None], floor)
    a, b = np.nonzero(near)
    a, b = np.compress((a < b) & near[b, a], [a, b], 1)
    # Whoever was seen beside one of a tracklet's neighbours is no neighbour of it.
    beside = scipy.sparse.coo_array((np.ones(len(apart)), apart.T), alike.shape)
    mutual = scipy.sparse.coo_array((np.ones(len(a)), (a, b)), alike.shape)
    doubted = ((mutual + mutual.T) @ (beside + beside.T)).astype(bool).toarray()
    trusted = ~doubted[a, b] & ~doubted[b, a]
    return a[trusted], b[trusted]
