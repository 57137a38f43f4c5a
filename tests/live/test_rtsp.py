"""The main job, on real footage through a real RTSP server."""

from tests.rig.processes import Rtsp, Server, eventually


def test_wrong_password(tmp_path, networks, clips):
    with Rtsp(tmp_path) as rtsp, rtsp.feed("west", clips["west"]), Server(tmp_path) as server:
        eventually(lambda: rtsp.is_fed("west"))
        server.api.post("/v1/cameras", json=rtsp.camera("west")).raise_for_status()
        print(eventually(lambda: server.items("/v1/tracklets")), rtsp.log)
