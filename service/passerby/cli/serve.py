"""passerby serve"""

import argparse
import gc
import os
import re
import socket
import tempfile
from contextlib import closing
from pathlib import Path
from types import FrameType

import uvicorn
from pydantic import ValidationError

from passerby.api.app import attach, create_app
from passerby.cli.shell import settings_from
from passerby.config import Camera, Settings, describe
from passerby.errors import PasserbyError
from passerby.gallery.access import Role
from passerby.gallery.database import Database
from passerby.hub import heap
from passerby.hub.models import open_networks
from passerby.hub.service import Service
from passerby.video.decode import Kind, kind_of
from passerby.video.recording import Recording

KEY_FILE = "admin.key"


def cameras_of(sources: list[str]) -> list[Camera]:
    """A file is named after itself, and anything else after its place in the line."""
    cameras: list[Camera] = []
    for number, given in enumerate(sources, 1):
        named = None if os.path.isfile(given) else re.match(r"([\w.-]+)=(.+)", given)  # noqa: PTH113
        id, source = named.groups() if named else (f"camera{number}", given)
        if kind_of(source) is Kind.FILE:
            path = Recording(Path(source)).path.resolve()
            stem = re.sub(r"[^A-Za-z0-9_.-]+", "-", path.stem).strip("_.-")[:64]
            id, source = stem if stem and not named and stem not in (c.id for c in cameras) else id, str(path)
        cameras.append(Camera(id=id, source=source))
    return cameras


def serve(args: argparse.Namespace) -> None:
    settings = settings_from(args)
    try:
        settings = Settings(**{**dict(settings), "cameras": [*settings.cameras, *cameras_of(args.sources)]})
    except ValidationError as error:
        raise PasserbyError(f"camera {describe(error.errors())}") from None
    run_server(settings)


def _listen(settings: Settings) -> socket.socket:
    """Bound now, so that a port in use is found before the models load; it takes connections once all is ready."""
    listener = socket.socket(
        socket.AF_INET6 if ":" in settings.host else socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP
    )
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((settings.host, settings.port))
    except OSError as error:
        listener.close()
        raise PasserbyError(f"cannot listen on {settings.host} port {settings.port}: {error.strerror}") from None
    return listener


def _first_key(service: Service) -> None:
    """It goes to a file, since whatever is printed may end in a log."""
    if not service.access.has_admin():
        with (path := service.settings.data / KEY_FILE).open("w") as file:
            print(service.access.create("first admin", Role.ADMIN)[1], file=file)
        print(f"The admin key is in {path}. Move it somewhere safe: only its hash is needed here.", flush=True)


def run_server(settings: Settings, fragment: str = "") -> None:
    os.umask(0o077)
    heap.share_among_threads()
    with closing(Database(settings.data)) as database, _listen(settings) as listener:
        networks = open_networks(database, settings)
        gc.disable()  # a large gallery loads as a million objects, and none is garbage
        service = Service(settings, database, networks)
        gc.enable()
        tempfile.tempdir = str(settings.data / "uploads")  # large uploads are spooled, and are biometric data too
        _first_key(service)

        class Server(uvicorn.Server):
            def handle_exit(self, sig: int, frame: FrameType | None) -> None:
                service.stopped.set()  # ends the event streams
                self.should_exit = True

        config = uvicorn.Config(
            attach(create_app(), service),
            log_config=None,
            access_log=False,
            lifespan="off",
            server_header=False,
            timeout_graceful_shutdown=3,
            ws="none",
        )
        service.start()
        listener.listen()
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        print(f"Passerby is at http://{host}:{listener.getsockname()[1]}/{fragment}", flush=True)
        try:
            Server(config).run([listener])
        finally:
            service.stop()
