"""The ranking metrics on a worked example, and the accuracy floors on real walks."""

import numpy as np
import pytest

from passerby.identity.rules import Rule
from passerby_models.evaluation.protocol import Protocol
from passerby_models.evaluation.ranking import rank
from passerby_models.evaluation.report import calibrated_sites
from passerby_models.gait.datasets.walk_file import read_walk_file


def test_cmc_and_map_of_a_worked_example():
    ranking = rank(np.array([[4.0, 3, 2, 1], [1, 2, 3, 4]]), np.array([[1, 0, 1, 0], [0, 1, 0, 0]], bool))
    assert ranking.cmc[[0, 1, 2, 19]].tolist() == [0.5, 0.5, 1, 1]
    assert ranking.mean_ap == pytest.approx(((1 + 2 / 3) / 2 + 1 / 3) / 2)


def test_a_tie_is_no_hit_and_a_missing_score_is_never_found():
    same = np.array([[True, False]])
    assert rank(np.array([[1.0, 1.0]]), same).cmc[:2].tolist() == [0, 1]
    assert not rank(np.array([[np.nan, np.nan]]), same).cmc.any()
    assert rank(np.array([[-1, np.nan]]), same).cmc.all()


def test_the_accuracy_floors_on_kth(shared):
    file = read_walk_file(shared / "data/kth/walks.npz", 25)
    protocol = Protocol.of(file)
    site = calibrated_sites(file, protocol, [["shipped"]])["shipped"]

    def rank_one(site, rule):
        return np.array([100 * each.cmc[0] for each in protocol.rankings(site.scores(Rule(rule), protocol.gallery))])

    assert rank_one(site, "appearance") == pytest.approx([91.3, 22.9, 66.0], abs=0.1)  # the independent baseline
    assert rank_one(site.with_gait(site.centred_gait), "gait").mean() >= 42
    assert rank_one(site, "gait").mean() >= 48
    assert (rank_one(site, "calibrated") >= [90, 50, 70]).all()
