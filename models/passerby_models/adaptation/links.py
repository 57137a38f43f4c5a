"""Who is probably who among unlabelled tracklets, and who is surely not."""

import numpy as np
import scipy.sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from passerby.identity.metric import above_neighbours, credible_floor
from passerby.records import Flags, Floats, Ints
from passerby_models.adaptation.crops import Crops

NEVER = 100.0  # the distance between those seen together, which no group's average can absorb
SURE = 0.01  # where people return often, all near neighbours are right: link down to this share of strangers
DOUBTFUL = 0.5  # pairs so alike that at most this share of them are strangers are not taught as strangers


def link(crops: Crops, vectors: Floats) -> tuple[Ints, Flags]:
    """Each tracklet's group, and [groups, tracklets]: who may be taught as a stranger to each group.

    A stranger must come from a scene in which the group was found. Elsewhere, the likeliest is the person themself.
    """
    calibration, (a, b) = crops.calibration(vectors), crops.apart.T
    embedded = calibration.embed(crops.signatures(vectors), crops.scenes).appearance
    alike = embedded @ embedded.T
    alike[a, b] = alike[b, a] = -1
    np.fill_diagonal(alike, -1)
    leads = np.maximum(above_neighbours(alike), alike - credible_floor(alike, calibration.tail, SURE))
    distances = np.maximum(1 - leads, 0)
    distances[a, b] = distances[b, a] = NEVER
    groups = fcluster(linkage(squareform(distances, checks=False), "average"), 1, "distance") - 1

    members = scipy.sparse.csr_array((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))))
    scenes = np.unique(crops.scenes, return_inverse=True)[1]
    found_in = (members @ np.eye(scenes.max() + 1)[scenes] > 0)[:, scenes]
    doubtful = members @ (alike >= credible_floor(alike, calibration.tail, DOUBTFUL)) > 0
    strangers = found_in & ~doubtful
    strangers[groups[a], b] = strangers[groups[b], a] = True
    strangers[groups, np.arange(len(groups))] = False
    return groups, strangers
