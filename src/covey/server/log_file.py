"""`host.log`. It is the standard error of both the host and the keeper, so it is emptied in place and never renamed."""

import logging
import os
import shutil
from contextlib import suppress
from typing import TextIO

from covey.home import LOG

LIMIT = 4 << 20
EARLIER = f"{LOG}.1"


class _BoundedHandler(logging.StreamHandler[TextIO]):
    """Writes to the log, and starts it afresh once it is over its limit."""

    def emit(self, record: logging.LogRecord) -> None:
        if os.fstat(2).st_size > LIMIT:
            # With no room for a copy, the old lines go all the same.
            with suppress(OSError):
                shutil.copy(LOG, EARLIER)
            os.ftruncate(2, 0)
        super().emit(record)


def begin() -> None:
    # A line that a full disk refuses cannot be reported there either.
    logging.raiseExceptions = False
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", handlers=[_BoundedHandler()])
    logging.getLogger("covey").setLevel(logging.INFO)
