"""MGH, PiT and the shared training loop."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

from passerby.inference.catalogue import IMAGENET
from passerby_models import descent
from passerby_models.appearance import backbones, mgh, pit, supervised
from passerby_models.appearance.datasets.video import read_mars
from passerby_models.export import graph
from tests.rig.processes import passerby
from tests.rig.scenes import ffmpeg


@pytest.mark.parametrize(("frames", "stripes"), [(8, 1), (5, 4), (2, 1), (1, 2)])
def test_hyperedges_are_the_nearest_nodes_within_each_range_of_frames(frames, stripes):
    nodes = torch.randn(frames * stripes, 16, generator=torch.Generator().manual_seed(frames))
    frame_of, cosine = torch.arange(len(nodes)) // stripes, nn.CosineSimilarity(-1)
    for row, (node, message) in enumerate(zip(nodes, mgh.messages(nodes[None], frame_of)[0], strict=True)):
        ranked = [other for other in cosine(nodes, node).argsort(descending=True).tolist() if other != row]
        near = [[other for other in ranked if abs(frame_of[other] - frame_of[row]) <= t][:3] for t in (1, 3, 5)]
        edges = torch.stack([nodes[members].mean(0) for members in near])
        assert message == pytest.approx(cosine(edges, node).softmax(0) @ edges, abs=1e-5)


def test_a_pit_block_is_a_standard_transformer_layer():
    ours = pit.Block(128).eval()
    theirs = nn.TransformerEncoderLayer(128, 2, 512, 0, "gelu", pit.EPSILON, batch_first=True, norm_first=True)
    theirs.self_attn.in_proj_weight.data = torch.cat([ours.query.weight, ours.key.weight, ours.value.weight])
    theirs.self_attn.in_proj_bias.data = torch.cat([ours.query.bias, ours.key.bias, ours.value.bias])
    theirs.self_attn.out_proj, theirs.linear1, theirs.linear2 = ours.mix, ours.up, ours.down
    tokens = torch.randn(2, 7, 128)
    assert torch.allclose(ours(tokens), theirs(tokens), atol=1e-5)
    groups = torch.tensor([[1, 1, 1, 0, 0, 0, 0], [1, 0, 0, 1, 1, 1, 1]], dtype=torch.bool)
    apart = torch.stack([theirs(tokens[:, group])[:, 0] for group in groups], 1)
    assert torch.allclose(ours(tokens, groups), apart, atol=1e-5)


def test_pit_has_the_papers_grid_and_twelve_parts_and_onnx_matches():
    network, images = pit.Pit((256, 128), width=64, depth=2), torch.randn(3, 3, 256, 128)
    assert network.grid == (21, 10)
    assert sum(backbones.BACKBONES["pit"].parts) == 9216
    exported = graph.run(graph.trace(network, images[:1], "images", ["vectors"], {0: "batch"}), images.numpy())[0]
    assert exported.shape == (3, 12 * 64)
    assert exported == pytest.approx(network(images).detach().numpy(), abs=1e-4)


def test_mgh_trains_from_the_hubs_weights_and_serves(command, mars, clips, tmp_path):
    options = ["--epochs", 1, "--frames", 2, "--height", 128, "--out", tmp_path]
    trained = Path(command("train-appearance", "mgh", "mars", mars, *options).strip())
    assert backbones.load(trained)(torch.zeros(1, 3, 128, 64, 3)).shape == (1, 5120)
    video = ffmpeg("-t", 2, "-i", clips["east"], tmp_path / "east.mp4")
    done = passerby("run", video, "--out", tmp_path, models=f"appearance={trained}")
    assert done.returncode == 0, done.stderr
    assert len(set(np.loadtxt(tmp_path / "east.txt", delimiter=",")[:, 1])) >= 2


@pytest.mark.parametrize("name", ["mgh", "pit"])
def test_each_recipe_learns_and_a_stopped_run_resumes_to_the_same_weights(mars, tmp_path, monkeypatch, name):
    def small(*_):
        return nn.Sequential(nn.Conv2d(3, 8, 8, 8), nn.Flatten(), nn.Linear(64, 12))

    recipe, losses = replace(backbones.BACKBONES[name].recipe, epochs=100, frames=2, rate=0.01), []
    monkeypatch.setitem(backbones.BACKBONES, "small", backbones.Backbone(small, (8, 4), recipe, scaling=IMAGENET))
    monkeypatch.setattr(descent, "SAVE_EVERY_S", 0)

    def train(checkpoint, stop_at):
        def report(_, step, steps, loss=None):
            losses.append(loss)
            if step == stop_at and loss:
                raise KeyboardInterrupt

        monkeypatch.setattr(descent.log, "info", report)
        torch.manual_seed(0)
        encoder = backbones.Encoder("small", (32, 16), {})
        supervised.train(encoder, read_mars(mars)[0].train, recipe, 0, tmp_path / checkpoint, torch.device("cpu"))
        return encoder.state_dict()

    whole = train("whole", None)
    assert np.mean(losses[-5:]) < np.mean(losses[:5])
    with pytest.raises(KeyboardInterrupt):
        train("stopped", 7)
    assert all(torch.equal(whole[key], tensor) for key, tensor in train("stopped", None).items())
