"""Small folders in each data set's official layout, of drawn figures."""

import sys

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from passerby_models.cli import main
from tests.rig.processes import environment


def draw(path, person, take):
    """A top and trousers whose colours are the person's."""
    colours = np.random.default_rng(abs(person)).integers(30, 225, (2, 1, 3))
    noise = np.random.default_rng([abs(person), take]).integers(-25, 25, (64, 32, 3))
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((colours.repeat(32, 0) + noise).astype(np.uint8)).save(path)


@pytest.fixture
def ilids(tmp_path):
    """8 people, whose folders' numbers have gaps, as the real ones do."""
    for camera in (1, 2):
        for person in (1, 2, 3, 5, 6, 9, 10, 12):
            for frame in range(2):
                folder = tmp_path / f"ilids/i-LIDS-VID/sequences/cam{camera}/person{person:03}"
                draw(folder / f"cam{camera}_person{person:03}_{frame:05}.png", person, 10 * camera + frame)
    (folder := tmp_path / "ilids/train-test people splits").mkdir()
    splits = [np.roll(np.arange(1.0, 9), split) for split in range(10)]
    savemat(folder / "train_test_splits_ilidsvid.mat", {"ls_set": np.array(splits)})
    return tmp_path / "ilids"


@pytest.fixture
def mars(tmp_path):
    (info := tmp_path / "mars/info").mkdir(parents=True)
    for part, people in (("train", (1, 3, 5)), ("test", (-1, 0, 2, 4))):
        names, rows = [], []
        for person in people:
            for camera in (1, 2):
                folder = "00-1" if person < 0 else f"{person:04}"
                rows.append([len(names) + 1, len(names) + 3, person, camera])
                for frame in (1, 2, 3):
                    names.append(f"{folder}C{camera}T0001F{frame:03}.jpg")
                    draw(info.parent / f"bbox_{part}" / folder / names[-1], 10 + person, 10 * camera + frame)
        (info / f"{part}_name.txt").write_bytes("\r\n".join(names).encode())
        savemat(info / f"tracks_{part}_info.mat", {f"track_{part}_info": np.array(rows, np.int16)})
    savemat(info / "query_IDX.mat", {"query_IDX": np.array([[5, 8]], np.uint16)})
    return info.parent


@pytest.fixture
def market(tmp_path):
    root = tmp_path / "market/Market-1501-v15.09.15"
    for folder, people, takes in (
        ("bounding_box_train", (1, 3, 5, 7), 3),
        ("query", (2, 4, 6), 1),
        ("bounding_box_test", (-1, 0, 2, 4, 6), 2),
    ):
        for person in people:
            for camera, take in np.ndindex(2, takes):
                name = f"{'-1' if person < 0 else f'{person:04}'}_c{camera + 1}s1_{25 * take:06}_01.jpg"
                draw(root / folder / name, 10 + person, 100 * takes + 10 * camera + take)
        (root / folder / "Thumbs.db").write_bytes(b"not a picture")
    return root.parent


@pytest.fixture
def command(monkeypatch, capsys, networks):
    """`passerby-models`, in this process. It returns what was printed, or the line with which it failed."""
    monkeypatch.setattr("os.environ", environment())

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["passerby-models", *map(str, arguments)])
        try:
            main()
        except SystemExit as stop:
            return stop.code
        return capsys.readouterr().out

    return command
