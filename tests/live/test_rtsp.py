"""The main job, on real footage through a real RTSP server."""

import base64
import io

import numpy as np
import psutil
from PIL import Image

from tests.rig.processes import Rtsp, Server, eventually
from tests.rig.scenes import crop_of, ffmpeg, saved


def in_red_jacket(server, tracklet):
    """Only one of them has a top that is red from side to side."""
    crop = Image.open(io.BytesIO(server.api.get(tracklet["thumbnail"]).content))
    red, green, blue = np.asarray(crop.resize((16, 32)), float)[8:14, 4:12].reshape(-1, 3).T
    return ((red > 100) & (red > 1.8 * green) & (red > 1.8 * blue)).mean() > 0.55


def test_someone_enrolled_from_one_camera_is_named_on_the_other_and_survives_a_kill(tmp_path, networks, clips):
    parts = {
        name: ffmpeg("-ss", 40, "-t", 20, "-i", clip, "-c", "copy", tmp_path / clip.name)
        for name, clip in clips.items()
    }
    with (
        Rtsp(tmp_path) as rtsp,
        rtsp.feed("west", parts["west"]),
        rtsp.feed("east", parts["east"]),
        Server(tmp_path) as server,
    ):

        def seen(camera, **more):
            return server.items("/v1/tracklets", camera=camera, min_clean_crops=5, **more)

        for name in parts:
            server.api.post("/v1/cameras", json=rtsp.camera(name)).raise_for_status()
        chosen = eventually(lambda: [t for t in seen("east") if t["ended"] and in_red_jacket(server, t)], 180, 0.5)[0]
        enrolled = server.api.post("/v1/enroll", data={"name": "Red jacket", "tracklet_id": chosen["id"]})
        person = enrolled.raise_for_status().json()["person_id"]

        named = eventually(lambda: seen("west", person_id=person), 180, 0.5)
        assert all(tracklet["name"] == "Red jacket" and in_red_jacket(server, tracklet) for tracklet in named)
        strangers = eventually(lambda: [t for t in seen("west") if t["ended"] and not in_red_jacket(server, t)])
        for stranger in strangers:
            assert server.api.post("/v1/query", data={"tracklet_id": stranger["id"]}).json()["decision"] == "unknown"
        view = server.api.get("/v1/cameras/west/view").json()
        assert (
            Image.open(io.BytesIO(base64.b64decode(view["jpeg"]))).size == (view["width"], view["height"]) == (352, 576)
        )

        server.kill()
        server.start()
        assert [found["name"] for found in server.items("/v1/people", enrolled=True)] == ["Red jacket"]
        photo = saved(crop_of(clips, "west", "red-jacket", 2))
        assert server.api.post("/v1/query", files={"file": photo}).json()["matches"][0]["person_id"] == person
        eventually(lambda: [camera["state"] for camera in server.items("/v1/cameras")] == ["live", "live"])
        assert rtsp.PASSWORD not in server.log


def test_a_wrong_password_gets_one_line_and_disturbs_no_other_camera(tmp_path, networks, clips):
    with Rtsp(tmp_path) as rtsp, rtsp.feed("west", clips["west"]):
        eventually(lambda: rtsp.is_fed("west"))
        right, wrong = (
            rtsp.address("west").replace("//", f"//{rtsp.USER}:{word}@") for word in (rtsp.PASSWORD, "wr0ng")
        )
        with Server(tmp_path, f"right={right}", f"wrong={wrong}", processes=2) as server:
            eventually(lambda: [camera["state"] for camera in server.items("/v1/cameras")] == ["live", "down"])
            assert server.items("/v1/cameras")[1]["last_error"] == "the camera refused the username or password"
            assert eventually(lambda: server.items("/v1/events", type="camera.down"))[0]["camera"] == "wrong"
            assert server.stop() == 0
        assert server.log.count("refused the username or password") == 1
        assert not any(text in server.log for text in ("wr0ng", "w0rd", "Traceback"))


def test_cameras_in_a_second_process_report_and_stop_with_the_server(tmp_path, networks, clips):
    with Server(tmp_path, *clips.values(), processes=2) as server:
        eventually(lambda: all(server.items("/v1/tracklets", camera=name) for name in clips))
        eventually(lambda: all(server.api.get(f"/v1/cameras/{n}/snapshot").content[:2] == b"\xff\xd8" for n in clips))
        server.api.patch("/v1/cameras/west", json={"paused": True}).raise_for_status()
        eventually(lambda: all(tracklet["ended"] for tracklet in server.items("/v1/tracklets", camera="west")))
        children = psutil.Process(server.process.pid).children()
    assert children
    eventually(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))
