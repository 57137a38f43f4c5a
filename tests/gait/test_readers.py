"""Each reader, on a simulated walk written in that data set's layout."""

from dataclasses import replace

import numpy as np
import pytest

from passerby.errors import PasserbyError
from passerby.hub.ingest import ingest
from passerby.inference.joints import ANKLES, HIPS
from passerby.records import Gait
from passerby_models.gait.datasets import public, sources
from passerby_models.gait.datasets.labelled import pieces, pinned
from passerby_models.gait.datasets.sources import read_source
from passerby_models.gait.examples import gather


def walks_in(source, seed=0):
    return [walk for share in read_source(source, None, seed) for walk in share()]


def rows_of(walk):
    return [
        (round(time_s * 25), ",".join(map(str, pose.ravel())))
        for time_s, pose in zip(walk.times_s, walk.joints, strict=True)
    ]


def test_casia_b_rows_are_put_in_order(tmp_path, walk_of):
    walk, path = walk_of(0), tmp_path / "poses.csv"
    lines = [f"./007-nm-01-090/{frame:06}.jpg,{pose}" for frame, pose in reversed(rows_of(walk))]
    path.write_text("\n".join(["image_name,nose_x", *lines]))
    [read] = walks_in(f"casia-b:{path}")
    assert (read.person, read.recording) == ("007", "007-nm-01-090")
    np.testing.assert_allclose(read.walk.times_s, walk.times_s)
    np.testing.assert_allclose(read.walk.joints, walk.joints, rtol=1e-5)

    path.write_text("\n".join(["image_name", lines[0], lines[1].rpartition(",")[0]]))
    with pytest.raises(PasserbyError, match="line 3: a pose must be 51 numbers"):
        walks_in(f"casia-b:{path}")


@pytest.mark.parametrize(
    ("kind", "layout"),
    [("gait3d", "0042/camid0_videoid2/seq0/human_crop_f{}.txt"), ("grew", "0042/4XPn5Z28/{:05}_2d_pose.txt")],
)
def test_poses_in_their_own_crops_still_give_gait(tmp_path, walk_of, encoder, kind, layout):
    walk = walk_of(0)
    for frame, pose in rows_of(walk):
        (path := tmp_path / layout.format(frame)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"64,128,{pose}\n")
    [read] = walks_in(f"{kind}:{tmp_path}")
    assert read.person == "0042"
    np.testing.assert_allclose(read.walk.joints, pinned(walk.joints), atol=1e-3)
    assert isinstance(encoder.encode(read.walk), Gait)


def test_kgbd_is_projected_and_cut_at_its_turn(tmp_path, walk_of, encoder):
    xy = pinned(walk_of(0, rate_hz=30).joints)[..., :2] / (100, -100)
    there = np.zeros((len(xy), public.KINECT_JOINTS, 3))
    there[:, public.KINECT_ROWS, :2] = xy
    there[:, public.KINECT_FEET, :2] = xy[:, ANKLES] + (0.1, 0)
    (tmp_path / "Person003").mkdir()
    poses = np.concatenate([there, there * (-1, 1, 1)]).reshape(-1, 3)
    np.savetxt(tmp_path / "Person003/1.txt", poses, "Joint;%f;%f;%f")
    read = walks_in(f"kgbd:{tmp_path}")
    assert [(each.person, each.recording) for each in read] == [("Person003", "1")] * 2
    for each in read:
        assert (each.walk.joints[:, ANKLES, 1] > each.walk.joints[:, HIPS, 1]).all()
        assert isinstance(encoder.encode(each.walk), Gait)


def test_a_running_site_gives_its_walks_by_person(new_site, walk_of):
    site = new_site()
    tracklets = [
        replace(site.crowd.tracklet(n, "a", site.now_s + 10 * n, gait=True), walk=walk_of(n)) for n in range(2)
    ]
    ingest(site.hub, tracklets)
    people = [str(site.enrol("Ada", tracklets[0])), str(site.person_of(tracklets[1]))]
    read = walks_in(f"gallery:{site.settings.data}")
    assert [each.person for each in read] == people
    for each, tracklet in zip(read, tracklets, strict=True):
        np.testing.assert_allclose(each.walk.joints, tracklet.walk.joints, rtol=1e-3)


def test_a_long_walk_is_cut_into_overlapping_pieces(walk_of):
    spans = [each.walk.times_s[[0, -1]] for each in pieces("p", "r", walk_of(0, duration_s=6))]
    np.testing.assert_allclose(spans, [[0, 3], [1.5, 4.5], [3, 6]], atol=0.1)


def test_the_simulator_follows_its_seed():
    first, again, other = (walks_in("simulator:1", seed)[0].walk.joints for seed in (3, 3, 4))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_many_processes_prepare_the_same_examples_as_one(monkeypatch):
    whole = gather([read_source("simulator:5", None, 0)])[0]
    monkeypatch.setattr(sources, "PEOPLE_A_SHARE", 2)
    assert gather([read_source("simulator:5", None, 0)])[0].fingerprint() == whole.fingerprint()
