"""The queue of writes that wait for room on the disk. They record what has already happened, so none may be lost."""

import logging
import sqlite3
from collections.abc import Callable
from typing import ParamSpec

from covey.base.errors import StorageError
from covey.base.retry import RETRY_SECONDS
from covey.base.signals import Throttle
from covey.store.database_file import is_damage

P = ParamSpec("P")
Write = Callable[[], object]
log = logging.getLogger(__name__)


class WriteBehind:
    """Runs writes in the order in which they were added: at once if the disk has room, and otherwise when it has."""

    def __init__(self) -> None:
        self._waiting: dict[Write, None] = {}
        self._is_flushing = False
        self._retry = Throttle(self.flush)

    def add(self, write: Write) -> None:
        """Run a write now or later. It has to take the facts as they are by then. One that waits is not added twice."""
        # What a waiting write adds is part of it, and so goes before the others.
        if (self._waiting and not self._is_flushing) or not self._attempt(write):
            self._waiting[write] = None
            self._retry.ask(RETRY_SECONDS)

    def listener(self, write: Callable[P, object]) -> Callable[P, None]:
        """Wrap a signal's listener that writes, since its failure would reach no request."""

        def listen(*args: P.args, **kwargs: P.kwargs) -> None:
            self.add(lambda: write(*args, **kwargs))

        return listen

    def flush(self) -> None:
        """Run the waiting writes, as far as there is room for them."""
        while self._waiting and not self._is_flushing:
            write = next(iter(self._waiting))
            self._is_flushing = True
            try:
                if not self._attempt(write):
                    self._retry.ask(RETRY_SECONDS)
                    return
            except Exception:
                log.exception("A write that had waited for room failed: %r", write)
            finally:
                self._is_flushing = False
            del self._waiting[write]

    def _attempt(self, write: Write) -> bool:
        """Run a write, and return whether it is done with."""
        try:
            write()
        except StorageError as error:
            if isinstance(error.__cause__, sqlite3.Error) and is_damage(error.__cause__):
                # A damaged table does not heal, and must not hold up the writes to the others.
                log.warning("Something cannot be stored. %s", error)
                return True
            if not self._waiting:
                log.info("Something will be stored once there is room. %s", error)
            return False
        return True
