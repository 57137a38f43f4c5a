"""`passerby evaluate`"""

from argparse import Namespace

import pytest

from passerby.cli.evaluate import evaluate
from passerby.errors import PasserbyError
from tests.rig.processes import passerby


def track(id, frames, left=0):
    return "".join(f"{frame},{id},{left},0,40,100,1,-1,-1,-1\n" for frame in frames)


@pytest.fixture
def folders(tmp_path):
    """One person, for 10 frames in each of two cameras."""
    for side in ("labels", "results"):
        (tmp_path / side).mkdir()
        for camera in "ab":
            (tmp_path / side / f"{camera}.txt").write_text(track(7, range(1, 11)))
    return Namespace(labels=tmp_path / "labels", results=tmp_path / "results")


@pytest.mark.parametrize(
    ("second_camera", "idf1", "hota"),
    [
        (track(7, range(10, 0, -1)), 100, 100),
        ("\ufeff" + track(7, range(1, 11)).replace("\n", "\r\n") + "\r\n,,,\r\n", 100, 100),
        (track(8, range(1, 11)), 50, 70.71),
        ("", 66.67, 50),
        (track(7, range(1, 11)) + track(7, range(1, 11), left=200), 80, 66.67),  # as live ids may be
        (track(-1, range(1, 11)), 50, 52.44),
    ],
)
def test_an_id_must_hold_across_cameras(folders, capsys, second_camera, idf1, hota):
    (folders.results / "b.txt").write_bytes(second_camera.encode())
    evaluate(folders)
    words = capsys.readouterr().out.split()
    assert [float(words[words.index(name) + 1]) for name in ("IDF1", "HOTA")] == [idf1, hota]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("frame,id,left,top,width,height\n", "must start frame,id"),
        (track(7, [0.04]), "whole numbers"),
        ("1,1,nan,0,9,9", "NaN"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(folders, text, cause):
    (folders.labels / "a.txt").write_text(text)
    with pytest.raises(PasserbyError, match=f"a.txt.*{cause}"):
        evaluate(folders)


def test_a_camera_with_no_results_gets_one_line(folders):
    (folders.results / "b.txt").unlink()
    done = passerby("evaluate", folders.labels, folders.results)
    assert done.stderr == f"passerby: {folders.results / 'b.txt'}: No such file or directory\n"
