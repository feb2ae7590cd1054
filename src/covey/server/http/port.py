"""The loopback port, which is chosen once and kept, because running agents and signed-in pages hold it."""

import logging
import os
import random
import socket

from covey.base.errors import BusyError
from covey.store.database import Database

# Below the range that outgoing connections take their ports from, one of which could be in the way at the next start.
PORTS = range(20000, 32000)
log = logging.getLogger(__name__)


def listen(database: Database, configured: int | None) -> socket.socket:
    kept: int | None = database.fact("port")
    problem = None
    for port in [configured] if configured else filter(None, [kept, *random.sample(PORTS, 50)]):
        try:
            sock = socket.create_server(("127.0.0.1", port), backlog=512)
        except OSError as error:
            problem = f"Covey cannot listen on port {port}: {os.strerror(error.errno or 0)}"
            log.warning(problem)
            continue
        if port != kept:
            database.set_fact("port", port)
        return sock
    raise BusyError(f"{problem}; set another `port` in config.toml.")
