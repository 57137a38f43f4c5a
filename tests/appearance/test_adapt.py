"""Learning a site with no labels."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from passerby.gallery.export import stored_crops
from passerby.records import Tracklet
from passerby.video.photo import to_jpeg
from passerby_models.adaptation import tuning
from passerby_models.adaptation.adapt import adapt
from passerby_models.adaptation.crops import Crops
from passerby_models.adaptation.links import link
from passerby_models.adaptation.trial import Errors, is_better
from passerby_models.appearance import backbones

CPU = torch.device("cpu")


def passers(people, visits):
    """In threes, under two cameras. Who they are shows faintly, in stripes; the light changes from crop to crop."""
    rng, tracklets, truth = np.random.default_rng(0), [], []
    looks = rng.normal(0, 16, (people, 8, 1, 3)).repeat(4, 1)
    for visit in range(visits):
        for place, person in enumerate(rng.choice(people, 3, replace=False)):
            light = [rng.normal(128, 25, 3) + rng.normal(0, 8, (32, 16, 3)) for _ in range(4)]
            crops = tuple(to_jpeg((looks[person] + each).clip(0, 255).astype(np.uint8)) for each in light)
            boxes = np.tile([0.0, 0, 40, 100], (2, 1)) + 300 * place
            tracklets.append(
                Tracklet(f"{visit}-{place}", "ab"[visit % 2], 10.0 * visit + np.r_[0, 3], boxes, None, crops)
            )
            truth.append(person)
    return tracklets, np.array(truth), looks.reshape(people, -1)


@pytest.mark.parametrize("people", [6, 80])
def test_links_are_right_and_nobody_is_taught_as_their_own_stranger_on_a_small_site_or_a_large(people):
    (tracklets, truth, _), rng = passers(people, 120), np.random.default_rng(1)
    crops = Crops(tracklets)
    vectors = rng.normal(size=(people, 64))[truth[crops.owners]] + rng.normal(size=(len(crops.owners), 64))
    groups, strangers = link(crops, vectors.astype(np.float32))
    same, linked = truth[:, None] == truth, groups[:, None] == groups
    assert same[linked].mean() > 0.95
    assert groups.max() < len(groups) / 2
    assert strangers[groups][same].mean() < 0.02
    assert strangers[groups][~same].mean() > 0.5


@pytest.fixture
def encoder(monkeypatch):
    def build(*_):
        return nn.Sequential(nn.Conv2d(3, 8, 4, 4), nn.ReLU(), nn.Flatten(), nn.Linear(256, 24), nn.Tanh())

    monkeypatch.setitem(
        backbones.BACKBONES, "osnet", replace(backbones.BACKBONES["osnet"], build=build, parts=(24,), early=0)
    )
    torch.manual_seed(0)
    return backbones.Encoder("osnet", (32, 16), {})


@pytest.mark.parametrize("rate", [tuning.PEAK_RATE, 30.0])
def test_the_new_encoder_is_offered_only_if_it_is_better(tmp_path, encoder, monkeypatch, rate):
    works = rate == tuning.PEAK_RATE
    monkeypatch.setattr(tuning, "PEAK_RATE", rate)
    tracklets, truth, _ = passers(60, 120)
    confirmed = {tracklet.id: int(person) + 1 for tracklet, person in zip(tracklets, truth, strict=True) if person < 5}
    report = list(adapt(encoder, tracklets, confirmed, 6, 0, tmp_path, CPU))
    assert "confirmed matches: none" not in "".join(report)
    assert [path.name for path in tmp_path.iterdir()] == ["encoder.pt"] * works, report
    assert ("PASSERBY_MODELS" in report[-1]) == works


def test_an_encoder_that_loses_what_operators_confirmed_is_not_better():
    old = Errors(np.linspace(0.1, 0.2, 50), np.full(4, 0.1))
    assert is_better(Errors(old.tracklets / 2, old.confirmed), old)
    assert not is_better(Errors(old.tracklets / 2, old.confirmed * 2), old)
    assert not is_better(old, old)


def test_it_reads_a_running_site_and_says_when_there_is_too_little(site, command, tmp_path):
    person_id = site.enrol("Someone", tracklet := site.see(100))
    tracklets, confirmed, _ = stored_crops(site.settings.data, 10)
    assert (len(tracklets), tracklets[-1].id, confirmed) == (10, tracklet.id, {tracklet.id: person_id})
    assert "needs 100 tracklets" in command("adapt", "--data", site.settings.data, "--out", tmp_path)
