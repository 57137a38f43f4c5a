"""`passerby-models train`, `evaluate`, `embed` and `optigait`, as a user types them."""

import numpy as np
import pytest
from PIL import Image

from passerby.identity.rules import RULE_NAMES
from passerby_models.cli import main
from passerby_models.gait.datasets.walk_file import read_walk_file


@pytest.fixture
def run(walk_arrays, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line, **changes):
        """A change to None leaves that array out of walks.npz."""
        np.savez("walks.npz", **{name: array for name, array in (walk_arrays | changes).items() if array is not None})
        monkeypatch.setattr("sys.argv", ["passerby-models", *line.split()])
        main()
        return capsys.readouterr().out

    return run


def test_embed_needs_only_keypoints_and_offsets_and_gives_the_served_vectors(run, encoder, tmp_path):
    bare = dict.fromkeys(("frame", "subject", "condition", "appearance"))
    assert run("embed walks.npz --fps 25 --out out/v.npy", **bare) == "24 of 25 walks have gait; 1 too_short\n"
    vectors, walks = np.load("out/v.npy"), read_walk_file(tmp_path / "walks.npz", 25).walks
    np.testing.assert_allclose(vectors[:-1], [encoder.encode(walk).vector for walk in walks[:-1]], atol=1e-5)
    assert np.isnan(vectors[-1]).all()


def test_evaluate_prints_every_rule_and_plots(run):
    lines = run("evaluate walks.npz --plots plots").splitlines()
    rank_one = {line.split()[0]: float(line.split()[1]) for line in lines if line.startswith(RULE_NAMES)}
    assert tuple(rank_one) == RULE_NAMES
    assert rank_one["calibrated"] == rank_one["average_conditional"] == 100
    assert rank_one["average"] == pytest.approx(100 * 12 / 13, abs=0.1)  # the walk with no gait is a miss
    for name in ("cmc", "gait_weight"):
        with Image.open(f"plots/{name}.png") as picture:
            assert np.asarray(picture).std() > 10


def test_a_trained_encoder_is_repeatable_and_can_be_compared_and_joined(run, tmp_path):
    for folder in ("a", "b"):
        printed = run(f"train --data simulator:30 --data walks:walks.npz --hold-out 0.1 --out {folder}")
        assert "rank-1 among 4 held-out people" in printed and "bone lengths" in printed
    assert (tmp_path / "a/gait.onnx").read_bytes() == (tmp_path / "b/gait.onnx").read_bytes()
    printed = run("evaluate walks.npz --encoder a --encoder a bones --rules gait --people 1 3")
    assert "6 in condition 2" in printed and "\na: 24 of 25" in printed and "\na + bones: 24 of 25" in printed


def test_optigait_compares_its_classifiers_on_whole_walks(run, walk_arrays):
    first = {name: walk_arrays[name][:16] for name in ("subject", "condition")} | {
        "offsets": walk_arrays["offsets"][:17]
    }
    lines = run("optigait walks.npz --trials 2", subject=first.pop("subject") % 2, **first).splitlines()
    assert lines[0] == "2 people; 12 walks to train on, 4 to test"
    rows = {line[:20].strip(): line[20:].split() for line in lines[4:8]}
    assert list(rows) == ["LightGBM", "Random Forest", "CatBoost", "LightGBM, searched"]
    assert all(float(row[0]) > 55 for row in rows.values())


@pytest.mark.parametrize(
    ("line", "changes", "cause"),
    [
        ("embed none.npz --fps 25 --out v.npy", {}, "none.npz: No such file"),
        ("embed walks.npz --fps 25 --out walks.npz", {}, "would overwrite"),
        ("embed walks.npz --fps 25 --out v.npy", {"offsets": None}, "no array `offsets`"),
        ("embed walks.npz --fps 25 --out v.npy", {"offsets": np.array([9, 3])}, "must rise"),
        ("embed walks.npz --fps 25 --out v.npy", {"keypoints": np.zeros((9, 5))}, "17 or 21"),
        ("embed walks.npz --fps 25 --out v.npy --encoder nothing", {}, "no gait encoder"),
        ("embed walks.npz --fps 25 --out v.npy --encoder walks.npz", {}, "GaitGraph checkpoint"),
        ("evaluate walks.npz", {"subject": None}, "needs an array `subject`"),
        ("evaluate walks.npz", {"appearance": np.full((25, 4), np.nan)}, "finite vector"),
        ("evaluate walks.npz --gallery 9", {}, "nothing to rank"),
        ("evaluate walks.npz --gait-weight 2", {}, "from 0 to 1"),
        ("train --out run --data movies:here", {}, "KIND is one of"),
        ("train --out run --data kgbd:.", {}, "found no walks"),
        ("train --out run --data simulator:1", {}, "at least 2 people"),
        ("train --out run --data gallery:.", {}, "holds no gallery"),
    ],
)
def test_bad_input_gets_one_line(run, line, changes, cause):
    with pytest.raises(SystemExit) as stop:
        run(line, **changes)
    assert stop.value.code.startswith("passerby-models: ") and "\n" not in stop.value.code
    assert cause in stop.value.code
