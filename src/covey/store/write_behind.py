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
        self._added: dict[Write, None] | None = None
        """While a waiting write runs, the writes that it has added and that have found no room."""
        self._retry = Throttle(self.flush)

    def add(self, write: Write) -> None:
        """Run a write now or later. It has to take the facts as they are by then. One that waits is not added twice."""
        # What a waiting write adds is part of it, and so goes before the others.
        queue = self._waiting if self._added is None else self._added
        if queue or not self._attempt(write):
            queue[write] = None
            self._retry.ask(RETRY_SECONDS)

    def listener(self, write: Callable[P, object]) -> Callable[P, None]:
        """Wrap a signal's listener that writes, since its failure would reach no request."""

        def listen(*args: P.args, **kwargs: P.kwargs) -> None:
            self.add(lambda: write(*args, **kwargs))

        return listen

    def flush(self) -> None:
        """Run the waiting writes, as far as there is room for them."""
        while self._waiting and self._added is None:
            write = next(iter(self._waiting))
            added = self._added = {}
            try:
                if not self._attempt(write):
                    self._waiting = added | self._waiting
                    self._retry.ask(RETRY_SECONDS)
                    return
            except Exception:
                log.exception("A write that had waited for room failed: %r", write)
            finally:
                self._added = None
            del self._waiting[write]
            if added:
                self._waiting = added | self._waiting
                return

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
