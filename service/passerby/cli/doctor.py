"""passerby doctor"""

import argparse
import os
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import numpy as np
from sqlalchemy import select

from passerby.bus.redis_hub import RedisHubBus
from passerby.bus.redis_keys import Connection
from passerby.cli.shell import settings_from
from passerby.config import Camera, Settings
from passerby.errors import PasserbyError
from passerby.gallery import schema
from passerby.gallery.database import FILE, Database
from passerby.hub.models import pinned_choice
from passerby.inference.library import Library
from passerby.inference.networks import Networks
from passerby.inference.sessions import Runtime
from passerby.video.decode import open_video, pictures

MIN_FREE_GB = 1.0
MAX_SKEW_S = 1.0


def _disk(settings: Settings) -> str:
    place = next(folder for folder in (settings.data, *settings.data.resolve().parents) if folder.exists())
    free_gb = shutil.disk_usage(place).free / 1e9
    if not os.access(place, os.W_OK):
        raise PasserbyError(f"{place} cannot be written")
    if free_gb < MIN_FREE_GB:
        raise PasserbyError(f"only {free_gb:.2f} GB is free for {settings.data}")
    return f"{free_gb:.0f} GB free for {settings.data}; its budget is {settings.disk_budget_gb:g} GB"


def _gallery(settings: Settings, stored: dict[str, Camera], pins: list[str | None]) -> str:
    if not (settings.data / FILE).exists():
        return "none yet"
    with closing(Database(settings.data, writer=False)) as database, database.reading() as db:
        if (finding := db.exec_driver_sql("PRAGMA quick_check").scalar()) != "ok":
            raise PasserbyError(f"damaged ({finding}): restore a backup")
        stored.update((row.id, Camera(**row.settings)) for row in db.execute(select(schema.cameras)))
        pins.append(pinned_choice(database))
        return f"whole, {database.used_bytes() / 1e6:.1f} MB"


def _models(settings: Settings, pins: list[str | None]) -> str:
    exports = Library(settings.cache, settings.weights).provide(settings.models or (pins and pins[0]) or "standard")
    networks = Networks(exports, Runtime(settings.device))
    networks.detector(np.zeros((288, 384, 3), np.uint8))
    unused = "; this machine has an NVIDIA driver: install the `gpu` extra" * bool(shutil.which("nvidia-smi"))
    return f"{', '.join(networks.names.values())}, on {'the GPU' if networks.device == 'cuda' else 'the CPU' + unused}"


def _redis(settings: Settings) -> str:
    if not settings.redis:
        return "not used"
    skew_s, health = Connection(settings.redis).clock()[1], RedisHubBus(settings.redis).health()
    if abs(skew_s) > MAX_SKEW_S:
        raise PasserbyError(f"this host's clock is {skew_s:+.1f} s from Redis's: run NTP on both")
    workers = "; ".join(f"{name} is {state}" for name, state in health.workers.items()) or "no worker has joined"
    return f"{health.waiting} reports waiting, {health.dead_letters} dead letters; {workers}"


def _camera(camera: Camera) -> str:
    with open_video(camera.address) as (container, stream):
        for _, packet in zip(range(500), container.demux(stream), strict=False):
            for picture in pictures(packet):
                return f"{picture.width}x{picture.height} {stream.codec_context.name} from {camera.shown_source}"
    raise PasserbyError("it sends nothing that can be decoded")


def _outcome(check: Callable[[], str]) -> tuple[bool, str]:
    try:
        return True, check()
    except (PasserbyError, OSError) as error:
        return False, str(error)


def doctor(args: argparse.Namespace) -> None:
    settings, stored, pins = settings_from(args), dict[str, Camera](), list[str | None]()
    outcomes = {
        "disk": _outcome(partial(_disk, settings)),
        "gallery": _outcome(partial(_gallery, settings, stored, pins)),
    }
    checks = {"models": partial(_models, settings, pins), "redis": partial(_redis, settings)}
    cameras = stored | {camera.id: camera for camera in settings.cameras}
    checks |= {f"camera {id}": partial(_camera, camera) for id, camera in cameras.items() if not camera.paused}
    with ThreadPoolExecutor(16) as pool:
        outcomes |= zip(checks, pool.map(_outcome, checks.values()), strict=True)
    for name, (passed, finding) in outcomes.items():
        print(f"{'ok  ' if passed else 'FAIL'}  {name}: {finding}")
    if failed := [name for name, (passed, _) in outcomes.items() if not passed]:
        raise PasserbyError(f"not in order: {', '.join(failed)}")
