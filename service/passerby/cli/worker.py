"""passerby worker"""

import argparse
import signal
import threading
from contextlib import closing

from passerby.bus.redis_worker import RedisWorkerBus
from passerby.cli.shell import settings_from
from passerby.errors import PasserbyError
from passerby.inference.library import Library
from passerby.inference.networks import Networks
from passerby.inference.sessions import Runtime, cores
from passerby.worker.live import run_worker

GPU_CAPACITY = 32  # in cores


def worker(args: argparse.Namespace) -> None:
    settings = settings_from(args)
    if not settings.redis:
        raise PasserbyError("a worker needs the server's Redis: give --redis URL, or set PASSERBY_REDIS")
    exports = Library(settings.cache, settings.weights).provide(settings.models or "standard")
    networks, stopped = Networks(exports, Runtime(settings.device, cores())), threading.Event()
    capacity = settings.capacity or (GPU_CAPACITY if networks.device == "cuda" else cores())
    signal.signal(signal.SIGTERM, lambda *_: stopped.set())
    with closing(RedisWorkerBus(settings.redis, networks.encoders.id, capacity)) as bus:
        run_worker(networks, bus, stopped)
