"""The compose file's own commands, environment and health checks, run as plain processes. No image is built."""

import json
import os
import re
import subprocess
from contextlib import ExitStack

import httpx2
import pytest
import yaml
from pydantic import SecretStr

from passerby.bus.interface import BusError
from passerby.bus.redis_hub import RedisHubBus
from tests.rig.processes import PATH, Process, eventually, free_port, program
from tests.rig.weights import CACHE, ROOT, STANDARD, WEIGHTS

PASSWORD = "0123456789abcdef"
PLAIN = {name: value for name, value in os.environ.items() if not name.startswith("PASSERBY_")} | {"PATH": PATH}


def compose(*options, **variables):
    command = [program("docker-compose"), "--env-file", os.devnull, "-f", "docker-compose.yml", *options]
    command += ["--profile", "*", "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=PLAIN | variables, capture_output=True, text=True)


class Stack:
    """Volumes become folders, ports become free ones, and every host becomes loopback."""

    def __init__(self, folder, *options, **variables):
        done = compose(*options, REDIS_PASSWORD=PASSWORD, PASSERBY_MODELS=STANDARD, **variables)
        assert done.returncode == 0, done.stderr
        self.services, self.folder = json.loads(done.stdout)["services"], folder
        self.ports = {port: free_port() for port in (6379, 6380, 8000, 8001)}
        (folder / "cache").symlink_to(CACHE)  # the tests' own, so that nothing is exported twice

    def _local(self, name, text):
        places = {"/opt/passerby": ROOT / "deploy", "@redis": "@127.0.0.1", "0.0.0.0": "127.0.0.1", "$$": "$"}
        for volume in self.services[name].get("volumes", []):
            places[volume["target"]] = self.folder / volume["source"]
            (self.folder / volume["source"]).mkdir(exist_ok=True)
        places |= {str(port): local for port, local in self.ports.items()}
        return re.sub("|".join(map(re.escape, places)), lambda found: str(places[found[0]]), text)

    def _environment(self, name):
        own = {key: self._local(name, value) for key, value in self.services[name]["environment"].items()}
        return PLAIN | {"XDG_CACHE_HOME": str(self.folder / "empty")} | own

    def process(self, name, port=None):
        words = [*(self.services[name].get("entrypoint") or []), *(self.services[name].get("command") or [])]
        command = [self._local(name, word) for word in words]
        return Process(self.folder / "logs", command, self._environment(name), self.ports.get(port))

    def healthy(self, name):
        kind, *words = (self._local(name, word) for word in self.services[name]["healthcheck"]["test"])
        command = ["sh", "-c", *words] if kind == "CMD-SHELL" else words
        return subprocess.run(command, env=self._environment(name), capture_output=True).returncode == 0


def test_it_needs_a_password_and_opens_nothing_to_the_network(tmp_path):
    assert "put a password" in compose(REDIS_PASSWORD="").stderr
    services = Stack(tmp_path).services
    published = {name: [port["host_ip"] for port in s["ports"]] for name, s in services.items() if "ports" in s}
    assert published == {"api": ["127.0.0.1"], "demo": ["127.0.0.1"]}
    assert PASSWORD not in json.dumps([[s.get("command"), s.get("entrypoint")] for s in services.values()])
    assert services["worker-gpu"]["environment"] == services["worker"]["environment"] | {"PASSERBY_DEVICE": "cuda"}


def test_the_stack_follows_a_camera_and_its_metrics_are_those_of_the_alerts(tmp_path, networks, clips):
    stack = Stack(tmp_path, WEIGHTS_FOLDER=str(WEIGHTS))
    with stack.process("models") as export:
        assert export.process.wait(600) == 0, export.log
    with ExitStack() as running:
        assert not stack.healthy("redis") and not stack.healthy("api")
        running.enter_context(stack.process("redis", 6379))
        assert not stack.healthy("worker")
        worker = running.enter_context(stack.process("worker"))  # it waits for the server, and takes its models
        running.enter_context(stack.process("api", 8000))
        headers = {"authorization": f"Bearer {(tmp_path / 'data' / 'admin.key').read_text().strip()}"}
        url = f"http://127.0.0.1:{stack.ports[8000]}"
        api = running.enter_context(httpx2.Client(base_url=url, headers=headers, timeout=120, trust_env=False))
        api.post("/v1/cameras", json={"id": "west", "source": str(clips["west"])}).raise_for_status()
        eventually(lambda: api.get("/v1/tracklets").json()["items"], 180, 0.5)
        assert all(eventually(lambda name=name: stack.healthy(name)) for name in ("redis", "api", "worker"))
        assert ", ".join(networks.names.values()) in worker.log

        rules = yaml.safe_load((ROOT / "deploy/alerts.yml").read_text())["groups"][0]["rules"]
        watched = {name for rule in rules for name in re.findall(r"passerby_\w+", rule["expr"])}
        assert watched <= set(re.findall(r"# TYPE (\w+)", api.get("/metrics").text))
        assert worker.stop() == 0
        assert api.get("/readyz").json()["workers"] == {}


@pytest.mark.soak
def test_the_demo_profile_shows_two_cameras(tmp_path, networks, clips):
    stack = Stack(tmp_path)
    with stack.process("demo", 8001) as demo:
        url, key = eventually(lambda: re.search(r"(http://\S+)#key=(\S+)", demo.log)).groups()
        reply = httpx2.get(f"{url}v1/cameras", headers={"authorization": f"Bearer {key}"}, timeout=120, trust_env=False)
        assert demo.stop() == 0
    assert [camera["id"] for camera in reply.json()["items"]] == ["east", "west"]


def test_other_hosts_reach_redis_by_tls_with_the_password(tmp_path):
    (folder := tmp_path / "tls").mkdir()
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=redis -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", "redis.key", "-out", "redis.crt"]
    subprocess.run([program("openssl"), *request.split(), *files], cwd=folder, check=True, capture_output=True)
    stack = Stack(tmp_path, "-f", "deploy/compose.tls.yml", TLS_FOLDER=str(folder))
    assert [port["target"] for port in stack.services["redis"]["ports"]] == [6380]
    place, trust = f"127.0.0.1:{stack.ports[6380]}", f"?ssl_ca_certs={folder / 'redis.crt'}"
    with stack.process("redis", 6380):
        assert RedisHubBus(SecretStr(f"rediss://:{PASSWORD}@{place}{trust}")).health().waiting == 0
        for url, line in (
            (f"rediss://:{PASSWORD}@{place}", "not trusted"),
            (f"rediss://{place}{trust}", "refused the password"),
            (f"redis://:{PASSWORD}@{place}", "cannot be reached"),
        ):
            with pytest.raises(BusError, match=line):
                RedisHubBus(SecretStr(url)).health()
