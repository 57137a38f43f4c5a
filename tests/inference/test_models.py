"""Downloads against a loopback server, and the exports against real pictures."""

import hashlib
import os
import pickle
import shutil
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import onnxruntime
import pytest
import torch

from passerby.cli.fallback import exports_at_hand
from passerby.config import Settings
from passerby.errors import PasserbyError, UnavailableError
from passerby.gallery.database import Database
from passerby.hub.models import open_networks
from passerby.inference import download
from passerby.inference.catalogue import Role, named
from passerby.inference.download import Published, Web
from passerby.inference.library import Library
from passerby.inference.networks import Networks
from passerby.inference.sessions import CPU, CUDA, Runtime
from passerby.tracking.boxes import iou
from passerby_models.appearance import osnet
from passerby_models.appearance.checkpoint import read_tensors
from tests.rig.scenes import picture, who_is_where
from tests.rig.weights import STANDARD, WEIGHTS


def test_a_download_passes_over_silent_missing_and_wrong_sources(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "SILENCE_S", 0.5)
    (tmp_path / "right").write_bytes(b"weights")
    (tmp_path / "wrong").write_bytes(b"a login page")
    web = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    with web, socket.create_server(("127.0.0.1", 0)) as silent:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        sources = [Web(f"http://127.0.0.1:{silent.getsockname()[1]}/")]
        sources += [Web(f"http://127.0.0.1:{web.server_port}/{name}") for name in ("missing", "wrong", "right")]
        file = partial(Published, "model.pt", hashlib.sha256(b"weights").hexdigest())
        with pytest.raises(UnavailableError, match=r"unreachable.*HTTP 404.*wrong SHA-256"):
            file(sources[:3]).fetch(tmp_path / "cache")
        assert not list((tmp_path / "cache").iterdir())
        monkeypatch.setattr(download, "SILENCE_S", 30)
        assert file(sources[1:]).fetch(tmp_path / "cache").read_bytes() == b"weights"
        web.shutdown()
    assert file(()).fetch(tmp_path / "cache").name == "model.pt"


def test_a_folder_of_exports_serves_and_a_damaged_one_is_named(library, tmp_path):
    for export in library.provide(STANDARD).values():
        for path in export.files:
            shutil.copy(path, tmp_path)
    found = Library(tmp_path / "no cache", tmp_path).provide("standard")
    assert found[Role.APPEARANCE].model.name == "osnet_x1_0_msmt17"
    found[Role.DETECTOR].cpu_path.write_bytes(b"damaged")
    with pytest.raises(PasserbyError, match=r"int8.* is corrupt"):
        Library(tmp_path / "no cache", tmp_path).provide("standard")


def test_without_the_standard_set_run_takes_the_open_one_and_serve_stops(library, tmp_path, monkeypatch, capsys):
    for export in library.provide("open").values():
        shutil.copy(export.path, tmp_path)

    def unreachable(file, _):
        raise UnavailableError(f"cannot get {file.filename}")

    monkeypatch.setattr(Published, "fetch", unreachable)
    settings = Settings(cache=tmp_path / "cache", weights=tmp_path)
    assert exports_at_hand(settings)[Role.DETECTOR].model.name == "ssd_mobilenetv2"
    assert "open ones are used" in capsys.readouterr().err
    with pytest.raises(UnavailableError, match=r"PASSERBY_WEIGHTS.*PASSERBY_MODELS=open"):
        open_networks(Database(tmp_path / "data"), settings)


def test_an_unknown_model_is_refused_with_those_that_exist():
    with pytest.raises(PasserbyError, match="there are yolov8n"):
        named(Role.DETECTOR, "yolov99")


def test_osnet_loads_a_wrapped_and_prefixed_checkpoint(library, tmp_path):
    plain = WEIGHTS / "osnet_x1_0_msmt17.pt"
    prefixed = {f"module.{name}": tensor for name, tensor in read_tensors(plain).items()}
    torch.save({"state_dict": prefixed, "epoch": 60}, tmp_path / "wrapped.pth")
    crop = torch.rand(1, 3, 256, 128)
    assert torch.equal(osnet.load(plain).eval()(crop), osnet.load(tmp_path / "wrapped.pth").eval()(crop))


@pytest.mark.parametrize("form", ["zip", "legacy", "bare"])
def test_a_checkpoint_cannot_run_code(tmp_path, form):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    path = tmp_path / "osnet.pth"
    if form == "bare":
        path.write_bytes(pickle.dumps(MakesFolder()))
    else:
        torch.save({"conv1.conv.weight": MakesFolder()}, path, _use_new_zipfile_serialization=form == "zip")
    with pytest.raises(PasserbyError, match="plain tensors") as refused:
        osnet.load(path)
    assert "mkdir is not part of a tensor" in str(refused.value.__cause__)
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(("width", "ain"), [(0.5, False), (0.75, True)])
def test_osnet_takes_its_width_and_kind_from_the_checkpoint(tmp_path, width, ain):
    network, crop = osnet.OSNet(width, ain).eval(), torch.rand(1, 3, 256, 128)
    torch.save(network.state_dict(), tmp_path / "osnet.pth")
    assert torch.equal(osnet.load(tmp_path / "osnet.pth")(crop), network(crop))


@pytest.mark.parametrize("copy", ["cpu_path", "gpu_path", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_the_fast_copies_agree_with_the_exact_ones_on_real_people(library, clips, copy):
    def networks_from(which):
        exports = {role: type(e)(e.model, *[getattr(e, which)] * 3) for role, e in library.provide(STANDARD).items()}
        return Networks(exports, Runtime("cpu"))

    exact = networks_from("path")
    fast = Networks(library.provide(STANDARD), Runtime("cuda")) if copy == "cuda" else networks_from(copy)
    pixels = np.asarray(picture(clips["east"], 430))
    boxes = np.array([label.box for label in who_is_where("east") if label.frame == 430], float)
    assert iou(boxes, fast.detector(pixels).boxes_xyxy).max(1).min() > 0.75
    joints, fast_joints = (n.pose([n.pose.crop(pixels, box) for box in boxes]) for n in (exact, fast))
    assert np.median(np.abs(joints - fast_joints)[..., :2]) < 1
    looks, fast_looks = (
        n.appearance([pixels[int(b[1]) : int(b[3]), int(b[0]) : int(b[2])] for b in boxes]) for n in (exact, fast)
    )
    assert (looks * fast_looks).sum(1).min() > 0.995


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_cuda_that_is_listed_but_does_not_load_is_refused_or_leaves_the_cpus_own_graphs(networks, monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
    with pytest.raises(PasserbyError, match="did not become active"):
        Networks(networks.exports, Runtime("cuda"))
    fallen = Networks(networks.exports, Runtime("auto"))
    crops = list(np.random.default_rng(0).integers(0, 256, (2, 256, 128, 3), np.uint8))
    assert fallen.device == "cpu"
    np.testing.assert_allclose(fallen.appearance(crops), networks.appearance(crops), atol=1e-6)
