"""Learn, with no labels, which differences between two vectors say nothing about who it is.

Three kinds are shrunk: those between crops of one tracklet (pose, background), those between the cameras' means,
and those between tracklets that are each other's nearest (angle, distance, light).
"""

from collections.abc import Sequence

import numpy as np
import scipy.linalg

from passerby.identity.centres import Centres
from passerby.identity.fusion import unit
from passerby.records import Floats, Ints

MAX_SIZE = 512  # wider vectors are reduced by PCA
RIDGE = 0.3  # added to the covariance, in units of the mean variance within a tracklet
RIDGE_VIEWS = 300  # with fewer views than this, the ridge grows
CAMERA_WEIGHT = 10.0  # an upload has no camera, so whatever tells the cameras apart must count for little
NEIGHBOUR_WEIGHT = 4.0
PRIOR_NEIGHBOURS = 150  # with fewer pairs than this, they are given under half their weight
NEIGHBOURS = 4  # in the same scene, and as many in others
STRANGER_QUANTILE = 0.97  # neighbours must be more alike than this share of those seen together
ROUNDS = 2
MAX_ROWS = 3000  # finding neighbours is quadratic


def reduction(vectors: Floats) -> Floats:
    """[D, MAX_SIZE]: the principal directions, filled up with random ones for people who have not come yet."""
    random = np.random.default_rng(0).standard_normal((vectors.shape[1], MAX_SIZE), np.float32)
    principal = vectors.T @ (vectors @ random)
    return np.linalg.qr(principal / (np.abs(principal).max() + 1e-12) + 1e-4 * random)[0]


def fit_projection(
    views: Sequence[Floats], vectors: Floats, scenes: Sequence[str], centres: Centres, apart: Ints
) -> Floats:
    """[D, K], from each tracklet's views and mean, and the pairs of rows that are known to be two people."""
    centred = centres.removed_from(vectors, scenes)
    within = np.concatenate([own - own.mean(0) for own in views], dtype=np.float32)
    shifts = np.array(list(centres.cameras.values())) - centres.site
    basis = None
    if vectors.shape[1] > MAX_SIZE:
        basis = reduction(np.concatenate([centred, within[:: len(within) // MAX_ROWS + 1]]))
        centred, within, shifts = centred @ basis, within @ basis, shifts @ basis
    noise = within.T @ within / len(within)
    ridge = RIDGE * (1 + RIDGE_VIEWS / len(within)) * np.trace(noise) / len(noise) + 1e-9
    noise += CAMERA_WEIGHT * shifts.T @ shifts / len(shifts) + ridge * np.eye(len(noise), dtype=np.float32)
    whitening, codes = _whitening(noise), np.unique(scenes, return_inverse=True)[1]
    for _ in range(ROUNDS if len(apart) else 0):
        a, b = _neighbours(unit(centred @ whitening), codes, apart)
        gaps = centred[a] - centred[b]
        whitening = _whitening(noise + NEIGHBOUR_WEIGHT / 2 * gaps.T @ gaps / (len(gaps) + PRIOR_NEIGHBOURS))
    return whitening if basis is None else basis @ whitening


def _whitening(covariance: Floats) -> Floats:
    """Cholesky's differs from the symmetric one by a rotation, which no cosine sees, and is ten times cheaper."""
    factor = scipy.linalg.cholesky(covariance.astype(np.float64), check_finite=False)
    return scipy.linalg.lapack.dtrtri(factor)[0].astype(np.float32)


def _neighbours(embedded: Floats, scenes: Ints, apart: Ints) -> tuple[Ints, Ints]:
    floor = np.quantile(np.einsum("nd,nd->n", embedded[apart[:, 0]], embedded[apart[:, 1]]), STRANGER_QUANTILE)
    count = min(len(embedded), MAX_ROWS)
    alike, apart = embedded[:count] @ embedded[:count].T, apart[(apart < count).all(1)]
    alike[apart[:, 0], apart[:, 1]] = alike[apart[:, 1], apart[:, 0]] = -1
    np.fill_diagonal(alike, -1)
    near, same_scene, rank = np.zeros(alike.shape, bool), scenes[:count, None] == scenes[:count], min(NEIGHBOURS, count)
    for side in (same_scene, ~same_scene):
        own = np.where(side, alike, -1)
        near |= own >= np.maximum(np.partition(own, -rank, 1)[:, -rank, None], floor)
    a, b = np.nonzero(np.triu(near & near.T))
    return a, b
