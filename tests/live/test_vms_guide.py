"""The guide's commands, as written."""

import os
import re
import shutil
import subprocess

from tests.rig.processes import KEY, Server, free_port
from tests.rig.scenes import crop_of, ffmpeg
from tests.rig.weights import ROOT


def test_every_command_in_the_vms_guide_works(tmp_path, networks, clips):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/vms.md").read_text(), re.DOTALL)
    crop_of(clips, "east", "red-jacket").save(tmp_path / "photo.jpg")
    ffmpeg("-t", 2, "-i", clips["east"], tmp_path / "export.mp4")
    nobody = f"127.0.0.1:{free_port()}"
    with Server(tmp_path) as server:
        variables = {"URL": server.url, "ADMIN_KEY": KEY, "HOOK": f"http://{nobody}/", "no_proxy": "127.0.0.1"}
        variables |= {"CAMERA": f"rtsp://{nobody}/a", "CAMERA_USER": "u", "CAMERA_PASSWORD": "p"}
        command = [shutil.which("bash"), "-euxo", "pipefail", "-c", "".join(blocks)]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-1500:]
        actions = {entry["action"] for entry in server.items("/v1/audit")}
    assert {"add_key", "add_camera", "enrol", "search", "add_webhook", "amend", "export", "import", "erase"} <= actions
