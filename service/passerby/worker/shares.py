"""Spread a host's live cameras over processes, since one Python process keeps only about two cores busy."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import Any

from passerby.bus.interface import Plan, WorkerSide
from passerby.inference.catalogue import Role
from passerby.inference.library import Export
from passerby.inference.networks import Networks
from passerby.inference.sessions import Runtime, cores
from passerby.records import CameraStatus, Tracklet, View
from passerby.worker.live import HEARTBEAT_S, run_worker

CAMERAS_A_PROCESS = {"cpu": 4, "cuda": 12}  # before another is started; on a GPU, those of one process batch together
STOP_S = 4.0

log = logging.getLogger(__name__)


def usual_processes() -> int:
    return max(cores() // 2, min(cores(), 2))


def networks_of_child(exports: Mapping[Role, Export], device: str) -> Networks:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # its parent says when to stop
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    networks = Networks(exports, Runtime(device, cores()))
    logging.getLogger("passerby").setLevel(logging.INFO)
    return networks


class _Share:
    """Some of the cameras. To whoever runs them, this is the bus."""

    def __init__(self, bus: WorkerSide) -> None:
        self.cameras: set[str] = set()
        self.plan, self.statuses = Plan(), dict[str, CameraStatus]()
        self.publish, self.show = bus.publish, bus.show
        self.runner: threading.Thread | None = None

    def heartbeat(self, statuses: Mapping[str, CameraStatus]) -> Plan:
        self.statuses = dict(statuses)
        return self.plan


class _Parent:
    """A child's end of the pipe to its share."""

    def __init__(self, pipe: Connection, stopped: threading.Event) -> None:
        self._pipe, self._stopped, self._lock = pipe, stopped, threading.Lock()

    def _call(self, *call: object) -> Any:
        try:
            with self._lock:
                self._pipe.send(call)
                return self._pipe.recv()
        except EOFError, OSError:
            os._exit(1)  # the parent was killed

    def heartbeat(self, statuses: Mapping[str, CameraStatus]) -> Plan:
        if plan := self._call("heartbeat", statuses):
            return plan
        self._stopped.set()
        return Plan()

    def publish(self, tracklets: Sequence[Tracklet]) -> None:
        self._call("publish", tracklets)

    def show(self, camera: str, view: View) -> None:
        self._call("show", camera, view)


def _child(pipe: Connection, exports: Mapping[Role, Export], device: str) -> None:
    stopped = threading.Event()
    run_worker(networks_of_child(exports, device), _Parent(pipe, stopped), stopped)


def _run_in_child(networks: Networks, share: _Share, stopped: threading.Event) -> None:
    spawn = multiprocessing.get_context("spawn")
    ours, theirs = spawn.Pipe()
    child = spawn.Process(target=_child, args=(theirs, networks.exports, networks.device), daemon=True)
    child.start()
    theirs.close()
    with ours, suppress(EOFError, OSError):
        while True:
            method, *arguments = ours.recv()
            answer = getattr(share, method)(*arguments)
            ours.send(None if stopped.is_set() else answer)
    child.join()
    if not stopped.is_set():
        log.error("a camera process stopped with status %s, and is started again", child.exitcode)
        share.statuses = {}
        stopped.wait(1)


def run_shares(networks: Networks, bus: WorkerSide, stopped: threading.Event, processes: int | None = None) -> None:
    """The first share runs in this process. A number of `processes` that is given is used from the second camera on."""
    shares, ending = [_Share(bus)], threading.Event()
    full = 1 if processes else CAMERAS_A_PROCESS[networks.device]
    try:
        while not stopped.is_set():
            statuses = {id: status for share in shares for id, status in share.statuses.items()}
            plan = bus.heartbeat(statuses)
            wanted = {camera.id for camera in plan.cameras}
            for share in shares:
                share.cameras &= wanted | share.statuses.keys()
            for id in sorted(wanted.difference(*(share.cameras for share in shares))):
                if min(len(share.cameras) for share in shares) >= full and len(shares) < (
                    processes or usual_processes()
                ):
                    shares.append(_Share(bus))
                min(shares, key=lambda share: len(share.cameras)).cameras.add(id)
            for share in shares:
                share.plan = replace(plan, cameras=[camera for camera in plan.cameras if camera.id in share.cameras])
                if not (share.runner and share.runner.is_alive()):
                    run = run_worker if share is shares[0] else _run_in_child
                    share.runner = threading.Thread(
                        target=run, args=(networks, share, ending), name="share", daemon=True
                    )
                    share.runner.start()
            stopped.wait(HEARTBEAT_S)
    finally:
        ending.set()
        for runner in filter(None, (share.runner for share in shares)):
            runner.join(STOP_S)
