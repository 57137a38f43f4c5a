"""What is computed for which frame, on real footage."""

import itertools
import threading
from collections import Counter

import av
import numpy as np
import pytest

from passerby.inference.detector import Detector
from passerby.video.frame import Frame
from passerby.video.recording import Recording
from passerby.worker.handover import ahead
from passerby.worker.pipeline import LIVE_AHEAD, Pipeline
from passerby.worker.scene import Scene
from passerby.worker.steps import steps
from tests.rig.scenes import picture


def frame_of(image, time_s):
    return Frame(time_s, av.VideoFrame.from_image(image.convert("RGB")).reformat(format="yuv420p"))


def ended(networks, frames, gait=True, region=None):
    updates = Pipeline("a", networks, gait, 5, region).recorded(frames)
    return [tracklet for update in updates for tracklet in update.tracklets if tracklet.ended]


@pytest.fixture
def walkers(clips):
    """Three seconds in which people walk across."""
    return list(itertools.islice(Recording(clips["east"]).frames(), 425, 455))


@pytest.mark.parametrize("rate_hz", [10, 12.5, 15, 25, 29.97, 60])
def test_every_camera_rate_gives_about_five_detections_and_ten_poses_a_second(rate_hz):
    chosen = list(steps((Frame(number / rate_hz, None) for number in range(round(20 * rate_hz))), 5))
    assert 4 <= len(chosen) / 20 <= 5.6
    assert 8 <= sum(1 + len(step.between) for step in chosen) / 20 <= 11.2


def test_a_tracklet_without_gait_says_why(networks, walkers):
    def states(frames, **how):
        return Counter(tracklet.signature.gait_state for tracklet in ended(networks, frames, **how))

    assert states(walkers)["yes"]
    assert set(states(walkers[:9], gait=False)) == {"switched_off"}
    assert states(walkers[:9])["too_short"]
    assert states(walkers[::3])["low_frame_rate"]
    standing = states([Frame(number / 10, walkers[8].picture) for number in range(30)])
    assert standing["not_walking"]
    assert not standing["yes"]


def test_someone_who_keeps_walking_past_is_not_posed_each_time(networks, clips):
    walkers = list(itertools.islice(Recording(clips["east"]).frames(), 700, 730))
    passes = [[*(Frame(10 * turn + n / 10, f.picture) for n, f in enumerate(walkers)), None] for turn in range(3)]
    tracklets = ended(networks, itertools.chain(*passes))
    first, _, last = ({t.signature.gait_state for t in tracklets if t.start_s // 10 == turn} for turn in range(3))
    assert "yes" in first and "already_known" in last - first


def test_people_outside_the_region_are_ignored(networks, walkers):
    def feet(**how):
        return np.concatenate([t.boxes_xyxy[:, 3] for t in ended(networks, walkers[:12], gait=False, **how)])

    assert feet().min() < 0.55 * 576 <= feet(region=[(0, 0.55), (1, 0.55), (1, 1), (0, 1)]).min()


def test_a_still_scene_is_searched_once_and_its_people_are_kept(networks, walkers, monkeypatch):
    calls, detect = [], Detector.__call__
    monkeypatch.setattr(Detector, "__call__", lambda *arguments: calls.append(1) or detect(*arguments))
    tracklets = ended(networks, [Frame(number / 10, walkers[8].picture) for number in range(40)])
    assert len(calls) == 1
    assert min(tracklet.end_s for tracklet in tracklets) > 3.5


def test_a_live_camera_that_falls_behind_sheds_and_counts(networks, walkers):
    pipeline, decoded = Pipeline("a", networks, True, 5), threading.Event()

    def frames():
        yield from walkers
        decoded.set()

    updates = pipeline.live(frames())
    next(updates)
    assert decoded.wait(60)  # though nothing more was taken
    taken = 1 + sum(bool(update.frame) for update in updates)
    assert (taken <= 1 + LIVE_AHEAD, taken + pipeline.load.shed) == (True, 16)


def test_a_stage_passes_on_its_error_after_its_items():
    def failing():
        yield from range(5)
        raise ValueError("broken")

    taken = []
    with pytest.raises(ValueError, match="broken"):
        taken.extend(ahead(failing(), 2))
    assert taken == list(range(5))


def test_infrared_and_a_moved_camera_are_noticed_and_passers_by_are_not(clips):
    scene = Scene((576, 352))
    for frame in itertools.islice(Recording(clips["east"]).frames(), 0, None, 20):
        scene.change(frame)
    assert (scene.infrared, scene.moved_s) == (False, 0)
    scene.change(frame_of(picture(clips["east"], 50).convert("L"), 90))
    assert (scene.infrared, scene.moved_s) == (True, 0)
    for frame in itertools.islice(Recording(clips["west"], start_s=100).frames(), 0, 300, 20):
        scene.change(frame)
    assert (scene.infrared, scene.moved_s) == (False, 100)
