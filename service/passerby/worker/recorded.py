"""Work through several recordings at once, in as many processes as pay, and give their reports in order of time."""

import heapq
import multiprocessing
import threading
from collections.abc import Iterator, Mapping, Sequence
from multiprocessing.connection import Connection

from passerby.config import Settings
from passerby.errors import PasserbyError
from passerby.inference.catalogue import Role
from passerby.inference.library import Export
from passerby.inference.networks import Networks
from passerby.records import Tracklet
from passerby.video.recording import Recording
from passerby.worker.handover import ahead
from passerby.worker.pipeline import Pipeline
from passerby.worker.shares import networks_of_child, usual_processes

APART = 600  # reports that one camera may run ahead of the slowest
QUIET_S = 2.0  # a camera that has nothing to report still says how far it has got

Report = tuple[float, list[Tracklet]]


def _reports(number: int, recording: Recording, networks: Networks, settings: Settings) -> Iterator[Report]:
    """Each camera is known by its number, since a file may have any name."""
    told_s, pipeline = 0.0, Pipeline(str(number), networks, settings.gait, settings.detections_per_s)
    for update in pipeline.recorded(recording.frames()):
        if update.tracklets or update.time_s - told_s >= QUIET_S:
            told_s = update.time_s
            yield told_s, update.tracklets


def _child(
    jobs: Sequence[tuple[int, Recording, Connection]], exports: Mapping[Role, Export], device: str, settings: Settings
) -> None:
    networks = networks_of_child(exports, device)

    def send(number: int, recording: Recording, pipe: Connection) -> None:
        with pipe:
            pipe.send("ready")
            pipe.recv()
            try:
                for report in _reports(number, recording, networks, settings):
                    pipe.send(report)
                pipe.send(recording)
            except PasserbyError as error:
                pipe.send(error)

    for thread in (threads := [threading.Thread(target=send, args=job) for job in jobs]):
        thread.start()
    for thread in threads:
        thread.join()


def _receive(pipe: Connection) -> object:
    try:
        message = pipe.recv()
    except EOFError:
        raise PasserbyError("a camera process stopped unexpectedly") from None
    if isinstance(message, PasserbyError):
        raise message
    return message


def _received(pipe: Connection, recording: Recording) -> Iterator[Report]:
    with pipe:
        pipe.send("go")
        while isinstance(message := _receive(pipe), tuple):
            yield message
    vars(recording).update(vars(message))  # its frame times, and any fault


def open_reports(recordings: Sequence[Recording], networks: Networks, settings: Settings) -> Iterator[Report]:
    """Return once every process has its models; the work starts with the first report that is asked for."""
    count, spawn = min(settings.processes or usual_processes(), len(recordings)), multiprocessing.get_context("spawn")
    streams, pipes = {n: _reports(n, recordings[n], networks, settings) for n in range(0, len(recordings), count)}, []
    for first in range(1, count):
        ends = {number: spawn.Pipe() for number in range(first, len(recordings), count)}
        jobs = [(number, recordings[number], theirs) for number, (_, theirs) in ends.items()]
        spawn.Process(target=_child, args=(jobs, networks.exports, networks.device, settings), daemon=True).start()
        for number, (ours, theirs) in ends.items():
            theirs.close()
            pipes.append(ours)
            streams[number] = _received(ours, recordings[number])
    for pipe in pipes:
        _receive(pipe)

    def merged() -> Iterator[Report]:
        yield from heapq.merge(
            *[ahead(streams[number], APART) for number in sorted(streams)], key=lambda report: report[0]
        )

    return merged()
