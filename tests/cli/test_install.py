"""The package as users get it: from a wheel and from a git URL, away from the checkout."""

import shutil
import site
import subprocess
import sys

import httpx2
import pytest

from tests.rig.processes import KEY, Process, environment, free_port
from tests.rig.scenes import ffmpeg
from tests.rig.weights import ROOT


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_run_and_serve_work_when_installed(tmp_path, networks, clips, source):
    """Its dependencies are borrowed from this environment, whose own copy of Passerby is not."""

    def call(*command, **options):
        return subprocess.run(
            list(map(str, command)), check=True, cwd=tmp_path, capture_output=True, text=True, **options
        )

    project = tmp_path / "project"
    for name in ("service", "models"):
        shutil.copytree(ROOT / name, project / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, project)
    if source == "wheel":
        call(sys.executable, "-m", "pip", "wheel", "--no-deps", project)
        address = next(tmp_path.glob("*.whl")).as_uri()
    else:
        for command in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "all"],
        ):
            call("git", "-C", project, *command)
        address = f"git+file://localhost{project}"
    call(sys.executable, "-m", "venv", "--without-pip", "venv")
    call(
        sys.executable,
        "-m",
        "pip",
        "--python",
        "venv/bin/python",
        "install",
        "--no-deps",
        f"passerby[cpu,models] @ {address}",
    )
    (next(tmp_path.glob("venv/lib/*/site-packages")) / "borrowed.pth").write_text(site.getsitepackages()[0])
    shutil.rmtree(project)
    assert str(tmp_path) in call("venv/bin/python", "-c", "import passerby; print(passerby.__file__)").stdout

    command, port = tmp_path / "venv/bin/passerby", free_port()
    call(command, "run", ffmpeg("-t", 3, "-i", clips["east"], tmp_path / "east.mp4"), "--out", "out", env=environment())
    assert "Person" in (tmp_path / "out/report.html").read_text()
    with Process(tmp_path, [str(command), "serve"], environment(data=tmp_path / "data", port=port), port) as server:
        key = (tmp_path / "data/admin.key").read_text().strip()
        with httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
            assert "/console/" in client.get("/").text
            statuses = [
                client.get("/v1/people", headers={"authorization": f"Bearer {k}"}).status_code for k in (key, KEY)
            ]
        assert statuses == [200, 401]
        assert key not in server.log
        assert not (tmp_path / "data/admin.key").stat().st_mode & 0o077
