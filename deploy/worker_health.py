"""A worker container's health check: it passes while Redis has lately heard from a worker of this host name."""

import os
import socket
import sys

from passerby.bus.redis_hub import RedisHubBus
from passerby.config import load_settings
from passerby.errors import PasserbyError


def main() -> None:
    try:
        if not (url := load_settings({}, os.environ).redis):
            raise PasserbyError("PASSERBY_REDIS is not set")
        workers = RedisHubBus(url).health().workers
    except PasserbyError as error:
        sys.exit(str(error))
    states = [state for name, state in workers.items() if name.startswith(f"{socket.gethostname()}-")]
    if "working" not in states:
        sys.exit("; ".join(states) or "no worker has joined from this host")


if __name__ == "__main__":
    main()
