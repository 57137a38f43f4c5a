"""The last step of an encoder, fitted in closed form: centre, weigh and scale a network's outputs."""

import numpy as np
import scipy.linalg
import torch
from torch import Tensor, nn

from passerby.errors import PasserbyError
from passerby.records import Floats, Ints
from passerby_models.gait.examples import group_means

LIMIT = 4.0  # standard deviations; one wild statistic must not own the vector
DIMENSIONS = 128
RELIABILITY_POWER = 0.25  # chosen on KTH people 1-12; theory gives 0.5 where training and use share a distribution
MIN_SPREAD = 1e-4  # an output that varies less is constant but for rounding


class Projection(nn.Module):
    """On the training walks, its outputs have zero mean and a mean squared length of 1."""

    mean: Tensor
    limit: Tensor
    matrix: Tensor

    def __init__(self, values: Floats, matrix: Floats) -> None:
        super().__init__()
        mean, limit = values.mean(axis=0), LIMIT * values.std(axis=0)
        size = np.sqrt((np.clip(values - mean, -limit, limit) @ matrix).var(axis=0).sum())
        for name, array in (("mean", mean), ("limit", limit), ("matrix", matrix / max(size, 1e-9))):
            self.register_buffer(name, torch.from_numpy(array).float())

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean).clamp(-self.limit, self.limit) @ self.matrix


def discriminant(values: Floats, people: Ints, doubts: Floats) -> Floats:
    """Shrunken linear discriminants, [D, DIMENSIONS]: the directions in which people differ more than their walks do.

    Each is scaled to unit noise, then down by how unreliable it is. `doubts` is added to each value's share of
    variance within a person, so that the map does not rest on fine differences that only the training data has.
    """
    spread = values.std(axis=0)
    scale = np.where(spread > MIN_SPREAD, 1 / np.maximum(spread, MIN_SPREAD), 0)
    scores = np.clip((values - values.mean(axis=0)) * scale, -LIMIT, LIMIT)
    means = group_means(scores, people)
    if len(scores) == len(means):
        raise PasserbyError("training needs people with more than one walk")
    residuals = scores - means[people]
    within = residuals.T @ residuals / (len(scores) - len(means))
    ratios, directions = scipy.linalg.eigh(np.cov(scores.T) - within, within + np.diag(doubts))
    ratios, directions = np.maximum(ratios[::-1][:DIMENSIONS], 0), directions[:, ::-1][:, :DIMENSIONS]
    directions = directions * np.sign(directions.sum(axis=0))  # solvers differ in the sign that they give
    return scale[:, None] * directions * (ratios / (1 + ratios)) ** RELIABILITY_POWER
