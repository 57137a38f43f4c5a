"""Run the server, and start it again whenever it dies.

Each start is a fork, made after the imports, the routes and the networks are loaded and before the data folder is
opened. They are most of a start's cost, and hold none of the state that a kill puts at risk.
"""

import os
import signal
import sys

from passerby.api.app import create_app
from passerby.cli import serve
from passerby.config import load_settings
from passerby.hub import models
from passerby.inference.library import Library
from passerby.inference.networks import Networks
from passerby.inference.sessions import Runtime, cores


def main():
    settings = load_settings({}, os.environ)
    runtime = Runtime("cpu", cameras=cores())  # one thread a call, since pools of threads do not survive a fork
    networks, app = Networks(Library(settings.cache, settings.weights).provide(settings.models), runtime), create_app()
    models.Networks, serve.create_app = lambda *_: networks, lambda: app
    while child := os.fork():
        signal.signal(signal.SIGTERM, lambda *_: os.kill(child, signal.SIGKILL) or sys.exit())
        if os.waitpid(child, 0)[1] != signal.SIGKILL:
            sys.exit("the server stopped by itself")
    serve.run_server(settings)


if __name__ == "__main__":
    main()
