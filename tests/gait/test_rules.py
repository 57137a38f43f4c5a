"""Each fusion rule against its formula in the paper, written pair by pair on distances."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from passerby.errors import PasserbyError
from passerby.identity.fusion import Embedded, Fusion, unit
from passerby.identity.rules import PCA_SIZE, RULE_NAMES, Rule, principal_directions

LOOKS, GAITS = 12, 5
FUSION = Fusion(0.7, 0.2)
PCA = np.linalg.qr(np.random.default_rng(0).normal(size=(LOOKS, 4)))[0]


def side(rng, qualities):
    quality = np.array(qualities)
    gait = unit(rng.normal(size=(len(quality), GAITS))) * (quality > 0)[:, None]
    return Embedded(unit(rng.normal(size=(len(quality), LOOKS))), gait, quality)


def distance(x, y):
    return ((x / np.linalg.norm(x) - y / np.linalg.norm(y)) ** 2).sum()


def paper_distance(name, one, other, weight, limit):
    """Each of `one` and `other` is an appearance vector and a gait vector or None."""
    (a, g), (b, h) = one, other
    available = g is not None and h is not None
    if name == "appearance":
        return distance(a, b)
    if not available and not name.endswith("_conditional"):
        return np.nan
    if name == "gait":
        return distance(g, h)
    if "concat" in name:
        if name.startswith("pca"):
            a, b = (x @ PCA / np.linalg.norm(x @ PCA) for x in (a, b))
        return distance(
            *(
                np.r_[x, np.zeros(GAITS)] if y is None else np.r_[(1 - weight) * x, weight * y]
                for x, y in ((a, g), (b, h))
            )
        )
    if available and (name.startswith("average") or distance(g, h) < limit):
        return weight * distance(g, h) + (1 - weight) * distance(a, b)
    return distance(a, b)


def signatures(embedded):
    rows = zip(embedded.appearance, embedded.gait, embedded.quality, strict=True)
    return [(looks, gait if quality else None) for looks, gait, quality in rows]


qualities = st.lists(st.floats(0.05, 1), min_size=1, max_size=3).map(lambda some: [0.0, *some])


@pytest.mark.parametrize("name", RULE_NAMES[1:])
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2**31), qualities, qualities, st.floats(0, 1), st.floats(-1, 1))
def test_a_rule_is_its_formula(name, seed, left, right, weight, threshold):
    rng = np.random.default_rng(seed)
    a, b = side(rng, left), side(rng, right)
    scores = Rule(name, weight, threshold).scores(a, b, FUSION, PCA)
    wanted = [[paper_distance(name, x, y, weight, 2 - 2 * threshold) for y in signatures(b)] for x in signatures(a)]
    np.testing.assert_allclose(2 - 2 * scores, wanted, atol=1e-5)
    assert np.nanmax(np.abs(scores)) <= 1


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2**31), qualities, qualities)
def test_the_default_adds_gait_by_its_quality_on_both_sides(seed, left, right):
    rng = np.random.default_rng(seed)
    a, b = side(rng, left), side(rng, right)
    evidence = np.outer(left, right) * FUSION.gait_weight * (a.gait @ b.gait.T - FUSION.gait_neutral)
    scores = Rule("calibrated").scores(a, b, FUSION, PCA)
    np.testing.assert_allclose(scores, a.appearance @ b.appearance.T + evidence, atol=1e-5)


@pytest.mark.parametrize("name", RULE_NAMES)
def test_an_empty_gallery_gives_no_scores(name):
    rng = np.random.default_rng(0)
    assert Rule(name).scores(side(rng, [1, 0]), side(rng, []), FUSION, PCA).shape == (2, 0)


@pytest.mark.parametrize("rows", [0, 1, 5, 300])
@pytest.mark.parametrize("size", [16, 200])
def test_principal_directions_are_orthonormal_and_keep_a_few_rows_whole(rows, size):
    looks = unit(np.random.default_rng(1).normal(size=(rows, size)))
    pca = principal_directions(looks)
    np.testing.assert_allclose(pca.T @ pca, np.eye(min(size, PCA_SIZE)), atol=1e-5)
    if rows < PCA_SIZE:
        np.testing.assert_allclose(np.linalg.norm(looks @ pca, axis=1), 1, atol=1e-5)


def test_the_first_principal_direction_is_the_widest():
    looks = np.random.default_rng(2).normal(size=(400, 150))
    looks[:, 7] *= 10
    assert abs(principal_directions(looks)[7, 0]) > 0.99


@pytest.mark.parametrize("fields", [("sum",), ("average", 1.5), ("average", np.nan), ("threshold", 0.5, 2.0)])
def test_a_bad_rule_is_refused(fields):
    with pytest.raises(PasserbyError):
        Rule(*fields)
