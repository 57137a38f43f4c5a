"""passerby worker"""

import argparse
import logging
import signal
import threading
from contextlib import closing

from pydantic import SecretStr

from passerby.bus.interface import BusError
from passerby.bus.redis_keys import RefusedError
from passerby.bus.redis_worker import RedisWorkerBus, servers_models
from passerby.cli.shell import settings_from
from passerby.errors import PasserbyError
from passerby.inference.library import Library
from passerby.inference.networks import Networks
from passerby.inference.sessions import Runtime, cores
from passerby.worker.shares import run_shares

GPU_CAPACITY = 32  # in cores
RETRY_S = 0.5

log = logging.getLogger(__name__)


def _wait_for_server(url: SecretStr, stopped: threading.Event) -> dict[str, str]:
    """Return the server's models. Until it has spoken there is no camera to run, so nothing is lost by waiting."""
    said = None
    while not stopped.is_set():
        try:
            if (models := servers_models(url)) is not None:
                return models
            reason = "no server has used this Redis yet"
        except RefusedError:
            raise
        except BusError as error:
            reason = str(error)
        if reason != said:
            log.warning("%s; waiting", said := reason)
        stopped.wait(RETRY_S)
    return {}


def worker(args: argparse.Namespace) -> None:
    settings, stopped = settings_from(args), threading.Event()
    if not settings.redis:
        raise PasserbyError("a worker needs the server's Redis: give --redis URL, or set PASSERBY_REDIS")
    signal.signal(signal.SIGTERM, lambda *_: stopped.set())
    library, theirs = Library(settings.cache, settings.weights), _wait_for_server(settings.redis, stopped)
    if stopped.is_set():
        return
    choice = settings.models or ",".join(f"{role}={name}" for role, name in theirs.items())
    networks = Networks(library.provide(choice, list(theirs.values())), Runtime(settings.device, cores()))
    capacity = settings.capacity or (GPU_CAPACITY if networks.device == "cuda" else cores())
    with closing(RedisWorkerBus(settings.redis, networks.encoders.id, capacity)) as bus:
        run_shares(networks, bus, stopped, settings.processes)
