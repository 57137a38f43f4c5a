"""Readers, protocols and tables."""

import re
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from passerby.inference.pose import PoseEstimator
from passerby_models.appearance.datasets.market import read as read_market
from passerby_models.appearance.datasets.market import unlabelled
from passerby_models.appearance.datasets.video import read_ilids, read_mars
from passerby_models.evaluation.retrieval import Retrieval, Side


def who(clips):
    return [(clip.person, clip.camera) for clip in clips]


def test_ilids_has_ten_splits_that_test_on_their_first_half(ilids):
    splits = read_ilids(ilids)
    assert len(splits) == 10
    assert [clip.paths[0].parent.name for clip in splits[1].query] == [f"person{n:03}" for n in (1, 2, 3, 12)]
    for split in splits:
        assert who(split.gallery) == [(person, 2) for person, _ in who(split.query)]
        assert len(split.train) == 8
        assert not {clip.person for clip in split.train} & {clip.person for clip in split.query}


def test_mars_and_market_drop_junk_and_keep_distractors(mars, market):
    (split,) = read_mars(mars)
    assert who(split.query) == [(2, 1), (4, 2)]
    assert who(split.gallery) == [(0, 1), (0, 2), (2, 1), (2, 2), (4, 1), (4, 2)]
    assert [path.name[-5] for path in split.train[3].paths] == ["1", "2", "3"]
    (split,) = read_market(market)
    assert {clip.person for clip in split.gallery} == {0, 2, 4, 6}
    assert [len(tracklet.crops) for tracklet in unlabelled(split)] == [3] * 8
    assert {clip.person for clip in split.among(2).gallery} == {2, 4}


@given(st.integers(0, 2**31))
def test_cmc_and_map_follow_the_same_camera_rule(seed):
    rng = np.random.default_rng(seed)
    query, gallery = (
        Side(np.arange(n) % people, rng.integers(3, size=n), None, None) for n, people in ((9, 9), (60, 7))
    )
    scores, firsts, precisions = rng.normal(size=(9, 60)), [], []
    for own, person, camera in zip(scores, query.people, query.cameras, strict=True):
        counted = (gallery.people != person) | (gallery.cameras != camera)
        if (true := gallery.people[counted] == person).any():
            firsts.append(true[np.argsort(-own[counted])].argmax())
            precisions.append(average_precision_score(true, own[counted]))
    ranking = Retrieval(query, gallery).rank(scores)
    assert ranking.mean_ap == pytest.approx(np.mean(precisions))
    assert ranking.cmc == pytest.approx([np.mean(np.array(firsts) <= rank) for rank in range(20)])


@pytest.mark.parametrize(
    ("kind", "lost", "named"),
    [
        ("ilids", "train-test people splits", "train_test_splits_ilidsvid.mat"),
        ("ilids", "i-LIDS-VID/sequences/cam2/person005", "cam2/person005 holds no .png"),
        ("mars", "info", "info/query_IDX.mat"),
        ("mars", "bbox_test/0004", "0004C1T0001F001.jpg is listed in test_name.txt, and is missing"),
        ("market", "Market-1501-v15.09.15/query", "it lacks query"),
    ],
)
def test_a_wrong_layout_is_told_what_is_missing(request, command, kind, lost, named):
    shutil.rmtree((folder := request.getfixturevalue(kind)) / lost)
    assert named in command("tables", kind, folder)


def test_one_command_gives_tables_6_to_9_and_poses_are_computed_once(command, mars, tmp_path, monkeypatch):
    printed = command("tables", "mars", mars, "--out", tmp_path)
    assert re.findall(r"Table (\d)", printed) == ["6", "7", "8", "9"]
    assert re.search(r"osnet_x1_0 +100.00 +100.00", printed)
    monkeypatch.delattr(PoseEstimator, "__call__")
    assert command("tables", "mars", mars, "--out", tmp_path) == printed


def test_market_is_reported_raw_and_calibrated(command, market):
    assert re.search(r"raw +100.00 +100.00.*\n +site calibration +\d", command("tables", "market", market))


def test_the_authors_vectors_give_tables_1_to_4_in_which_gait_helps(command, tmp_path):
    rng = np.random.default_rng(0)
    for folder, size in (("osnet", 40), ("gait1", 16)):
        (tmp_path / "ilids" / folder).mkdir(parents=True)
        people = rng.normal(size=(30, size))
        for split, camera in np.ndindex(10, 2):
            rows = np.column_stack([people + 1.3 * rng.normal(size=people.shape), np.arange(30), np.full(30, camera)])
            path = tmp_path / "ilids" / folder / f"{('query', 'gallery')[camera]}_split{split}.csv"
            np.savetxt(path, rows, delimiter=",", header="columns", comments="", newline="\r\n", encoding="utf-8-sig")
    printed = command("tables", "gaf-net", tmp_path)
    assert re.findall(r"Table (\d)", printed) == ["1", "2", "3", "4"]
    firsts = [float(line.split()[-4]) for line in printed.splitlines() if line.startswith(("osnet", "  with"))]
    assert all(fused > alone + 3 for alone, fused in zip(firsts[::2], firsts[1::2], strict=True))
    path.unlink()
    assert "gait1/gallery_split9.csv is missing" in command("tables", "gaf-net", tmp_path)
