"""The passerby command. Each command imports what it needs when it runs, so that --help is instant."""

import argparse
import gc
import multiprocessing
import os
import sys
import threading
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from types import ModuleType

from tqdm import tqdm

from passerby.cli.shell import add_settings, run_command
from passerby.config import Settings

MODELS = ("models", "weights", "cache", "device")
# Secrets are no flags, since any user of a machine can read its command lines.
SERVER = [name for name in Settings.model_fields if name not in ("api_key", "cameras", "capacity")]


def _load(module: str) -> ModuleType:
    """The libraries leave no garbage, and searching them for it would take a sixth of their loading time."""
    gc.disable()
    loaded = import_module(f"passerby.cli.{module}")
    gc.freeze()
    gc.enable()
    return loaded


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="passerby", description="Re-identify people across cameras, by appearance and gait."
    )
    parser.add_argument("--version", action="version", version=version("passerby"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, module: str, summary: str, *settings: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(run=lambda args: getattr(_load(module), name)(args))
        if settings:
            add_settings(added, *settings)
        return added

    command("demo", "demo", "play a sample clip as two cameras, and open the console on them", *MODELS, "host", "port")

    add = command("serve", "serve", "run the API, the console, the gallery and the cameras", *SERVER).add_argument
    add(
        "sources",
        nargs="*",
        metavar="SOURCE",
        help="an RTSP or HTTP address, a file to loop, or webcam:N; ID=SOURCE names it",
    )

    add = command(
        "run", "run", "identify the people in recorded video", *MODELS, "detections_per_s", "gait", "processes"
    ).add_argument
    add("videos", nargs="+", type=Path, metavar="VIDEO", help="one for each camera, all starting at the same moment")
    add("--out", type=Path, required=True, metavar="DIR")
    add("--annotate", action="store_true", help="also write each video with boxes and ids")

    add = command("evaluate", "evaluate", "score the results of `run` by IDF1 and HOTA, over all cameras").add_argument
    add("labels", type=Path, metavar="LABELS_DIR", help="a MOTChallenge file for each camera, named as its video")
    add("results", type=Path, metavar="RESULTS_DIR", help="the --out of `run`, or the folder live in it")

    command(
        "worker", "worker", "run a share of a server's cameras on this host", "redis", "capacity", "processes", *MODELS
    )

    add = command(
        "enrol", "enrol", "enrol a folder for each person, through a running server", "host", "port"
    ).add_argument
    add("folder", type=Path, help="its subfolders are named after people, and hold their photos and clips")
    add("--url", help="the server's address, if it is not this host's")
    add("--legal-basis", dest="basis", metavar="TEXT", help="recorded for each of them")

    add = command("backup", "care", "copy the gallery to a file, while the server runs", "data").add_argument
    add("file", type=Path)
    add = command("restore", "care", "replace the gallery with a backup; the erased stay erased", "data").add_argument
    add("file", type=Path)
    command("doctor", "doctor", "check the models, the GPU, the cameras, Redis and the disk", "data", "redis", *MODELS)
    return parser


def main() -> None:
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # for BLAS and FAISS: cameras already spread over the cores
    tqdm.set_lock(threading.RLock())  # its own is a named semaphore, which the exit below would leave behind
    status = 0
    try:
        run_command(build_parser())
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else 1
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
    # All is closed by now, but a camera's thread may be inside native code, where Python's own exit would abort.
    sys.stdout.flush()
    for child in multiprocessing.active_children():
        child.kill()
    os._exit(status)
