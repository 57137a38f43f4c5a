"""Real programs on loopback, each started and stopped by the test that needs it."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx2

from tests.rig.weights import CACHE, ROOT, STANDARD, WEIGHTS

KEY = "key-of-the-tests"
PATH = os.pathsep.join(
    [str(Path(sys.executable).parent), str(ROOT / ".cache/tools/bin"), os.environ["PATH"], "/usr/sbin"]
)


def eventually(check, timeout_s=60, every_s=0.1):
    """Return `check()` once it is true. The limit is generous: it catches a hang, and times nothing."""
    deadline_s = time.monotonic() + timeout_s
    while not (found := check()):
        assert time.monotonic() < deadline_s, f"still {found!r} after {timeout_s} s"
        time.sleep(every_s)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def program(name):
    found = shutil.which(name, path=PATH)
    assert found, f"{name} is not installed: run `make tools`"
    return found


def environment(**settings):
    """This process's, with the tests' models and the given settings as its only PASSERBY_ variables."""
    settings = {"cache": CACHE, "weights": WEIGHTS, "models": STANDARD, **settings}
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PASSERBY_")}
    return kept | {f"PASSERBY_{name.upper()}": str(value) for name, value in settings.items() if value is not None}


def passerby(*arguments, **settings):
    """Run a command to its end."""
    command = [program("passerby"), *map(str, arguments)]
    return subprocess.run(command, env=environment(**settings), capture_output=True, text=True, timeout=600)


class Process:
    """A context manager. After `kill`, `start` runs the same command again."""

    def __init__(self, folder, command, env=None, port=None):
        Path(folder).mkdir(parents=True, exist_ok=True)
        self.folder, self.port, self._env = Path(folder), port, env
        self._command = [program(command[0]), *map(str, command[1:])]
        self._log = self.folder / f"{Path(command[0]).name}-{time.monotonic_ns()}.log"

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    def start(self):
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                self._command, cwd=self.folder, env=self._env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        if self.port:
            eventually(lambda: self.process.poll() is not None or listening(self.port), 300, 0.02)
            assert self.process.poll() is None, self.log
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def __enter__(self):
        return self.start()

    def __exit__(self, kind, *_):
        self.kill()
        if kind:
            print(self.log[-4000:])


class Server(Process):
    """`passerby serve`, with `api` as a client that holds the admin key."""

    def __init__(self, folder, *sources, **settings):
        port, self.data = free_port(), Path(folder) / "data"
        env = environment(**{"data": self.data, "api_key": KEY, "port": port, **settings})
        super().__init__(folder, ["passerby", "serve", *sources], env, port)
        self.url = f"http://127.0.0.1:{port}"
        self.api = httpx2.Client(
            base_url=self.url, headers={"authorization": f"Bearer {KEY}"}, timeout=120, trust_env=False
        )

    def items(self, path, **params):
        return self.api.get(path, params=params).raise_for_status().json()["items"]


class Rtsp(Process):
    """mediamtx, which wants a password of its readers."""

    USER, PASSWORD = "viewer", "p@ss#w0rd"

    def __init__(self, folder):
        port = free_port()
        super().__init__(folder, ["mediamtx", "mediamtx.yml"], port=port)
        others = "".join(f"{name}: no\n" for name in ("rtmp", "hls", "webrtc", "srt"))
        (self.folder / "mediamtx.yml").write_text(
            f"rtspAddress: 127.0.0.1:{port}\nrtspTransports: [tcp]\n{others}paths:\n  all_others:\n"
            "authInternalUsers:\n- {user: any, permissions: [{action: publish}]}\n"
            f"- {{user: {self.USER}, pass: '{self.PASSWORD}', permissions: [{{action: read}}]}}\n"
        )

    def address(self, name):
        return f"rtsp://127.0.0.1:{self.port}/{name}"

    def camera(self, name):
        """For POST /v1/cameras."""
        return {"id": name, "source": self.address(name), "username": self.USER, "password": self.PASSWORD}

    def feed(self, name, video):
        """ffmpeg, playing an H.264 file again and again."""
        output = ["-c", "copy", "-rtsp_transport", "tcp", "-f", "rtsp", self.address(name)]
        return Process(self.folder, ["ffmpeg", "-v", "error", "-re", "-stream_loop", "-1", "-i", video, *output])

    def is_fed(self, name):
        return re.search(rf"(publishing to path '{name}'|\[path {name}\] stream is)", self.log)


class Redis(Process):
    PASSWORD = "redis-s3cret"

    def __init__(self, folder):
        port = free_port()
        options = [
            "--bind",
            "127.0.0.1",
            "--port",
            port,
            "--requirepass",
            self.PASSWORD,
            "--appendonly",
            "yes",
            "--save",
            "",
        ]
        super().__init__(folder, ["redis-server", *options], port=port)
        self.url = f"redis://:{self.PASSWORD}@127.0.0.1:{port}"
