"""`passerby run` on real footage, with an accuracy floor, and on input that is wrong."""

import csv
from collections import Counter

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from passerby.tracking.boxes import iou
from passerby.video.recording import Recording
from tests.rig.processes import passerby
from tests.rig.scenes import ffmpeg, who_is_where
from tests.rig.weights import STANDARD


def share_rightly_named(folder):
    """Of the labelled boxes, under the one best pairing of ids with people across both cameras."""
    rows = {camera: np.loadtxt(folder / f"{camera}.txt", delimiter=",") for camera in ("west", "east")}
    pairs = Counter()
    for label in (labels := who_is_where()):
        here = rows[label.camera][rows[label.camera][:, 0] == label.frame + 1]
        overlap = iou(np.array([label.box]), np.hstack([here[:, 2:4], here[:, 2:4] + here[:, 4:6]]))[0]
        pairs.update((label.person, id) for id in here[overlap >= 0.5, 1] if id >= 0)
    people, ids = (sorted(set(side)) for side in zip(*pairs, strict=True))
    table = np.array([[pairs[person, id] for id in ids] for person in people])
    return table[linear_sum_assignment(table, maximize=True)].sum() / len(labels)


@pytest.mark.parametrize(("models", "final", "live"), [(STANDARD, 0.85, 0.8), ("open", 0.7, 0.6)])
def test_people_keep_their_ids_across_the_sample_cameras(tmp_path, library, clips, models, final, live):
    done = passerby("run", *clips.values(), "--out", tmp_path, models=models)
    assert done.returncode == 0, done.stderr
    assert float(done.stdout.splitlines()[-1].split()[0]) > 0
    print(share_rightly_named(tmp_path), share_rightly_named(tmp_path / "live"))
    assert share_rightly_named(tmp_path) >= final
    assert share_rightly_named(tmp_path / "live") >= live
    with (tmp_path / "tracklets.csv").open() as file:
        tracklets = list(csv.DictReader(file))
    assert list(tracklets[0]) == ["camera", "person_id", "start_s", "end_s", "gait"]
    assert len({row["person_id"] for row in tracklets if row["gait"] == "yes"}) >= 7
    assert (tmp_path / "report.html").read_text().count("<section") >= 9


@pytest.fixture(scope="module")
def short(tmp_path_factory, clips):
    return ffmpeg(
        "-t", 4, "-i", clips["east"], "-movflags", "faststart", tmp_path_factory.mktemp("short") / "short.mp4"
    )


def test_odd_names_rotation_and_processes_change_no_result(tmp_path, networks, short):
    sideways = ffmpeg("-i", short, "-vf", "transpose=1", "-crf", 5, tmp_path / "raw.mp4")
    phone = ffmpeg("-i", sideways, "-c", "copy", "-metadata:s:v", "rotate=90", tmp_path / "=<b>Café 1:2.mov")
    results = []
    for processes in (1, 2):
        out = tmp_path / f"out{processes}"
        done = passerby("run", short, phone, "--out", out, "--processes", processes, *["--annotate"] * (processes - 1))
        assert done.returncode == 0, done.stderr
        results.append([(out / f"{video.stem}.txt").read_text() for video in (short, phone)])
    assert results[0] == results[1]
    upright, turned = (np.loadtxt(text.splitlines(), delimiter=",") for text in results[0])
    assert np.median(turned[:, 2:6], 0) == pytest.approx(np.median(upright[:, 2:6], 0), abs=12)
    assert "<b>" not in (out / "report.html").read_text()
    assert "\n'=<b>Café" in (out / "tracklets.csv").read_text()
    assert sum(1 for _ in Recording(out / "short.annotated.mp4").frames()) == 40


def test_a_video_with_nobody_in_it_gives_empty_results(tmp_path, networks):
    video = ffmpeg("-f", "lavfi", "-i", "color=gray:s=101x75:r=1:d=3", "-pix_fmt", "yuv444p", tmp_path / "wall.mkv")
    assert passerby("run", video, "--out", tmp_path).returncode == 0
    assert (tmp_path / "wall.txt").read_text() == ""


def refusal(done):
    lines = [line for line in done.stderr.splitlines() if " INFO " not in line]
    assert (done.returncode, len(lines)) == (1, 1), done.stderr
    return lines[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        (b"", "is empty"),
        (b"not video\n" * 99, "not a video file"),
        (0.005, "cut short"),
        (0.6, "cut short"),
    ],
)
def test_a_bad_file_gets_one_line(tmp_path, networks, short, content, cause):
    video, whole = tmp_path / "bad.mp4", short.read_bytes()
    if content is not None:
        video.write_bytes(whole[: int(content * len(whole))] if isinstance(content, float) else content)
    line = refusal(passerby("run", video, "--out", tmp_path / "out"))
    assert "bad.mp4" in line
    assert cause in line
    assert (tmp_path / "out/bad.txt").exists() == (content == 0.6)


def test_corrupt_weights_an_unknown_setting_and_a_missing_gpu_get_one_line(tmp_path, networks, short):
    (tmp_path / "yolov8n.pt").write_bytes(b"half a download")
    run = ("run", short, "--out", tmp_path / "out")
    assert "yolov8n.pt is corrupt" in refusal(passerby(*run, weights=tmp_path, cache=tmp_path / "cache"))
    assert "PASSERBY_MODLES; did you mean models?" in refusal(passerby(*run, modles="open"))
    assert "no CUDA" in refusal(passerby(*run, device="cuda"))
    assert "same name" in refusal(passerby("run", short, short, "--out", tmp_path))
