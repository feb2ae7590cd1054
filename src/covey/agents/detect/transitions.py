"""A record of why a pane and its turns were judged as they were, for `explain` and the debug log."""

import logging
import time

KEPT = 24
log = logging.getLogger(__name__)


class TransitionLog:
    """A pane's latest changes of state. No line holds any of a prompt, an answer or the screen."""

    def __init__(self, pane: int) -> None:
        self.latest: dict[str, float] = {}
        """Each line with its time, oldest first. One that recurs is kept once, so that a loop pushes nothing out."""
        self._pane = pane

    def add(self, subject: str, before: str, after: str, cause: str, evidence: str) -> None:
        line = f"{subject}: {before} -> {after}, on {cause} ({evidence})"
        log.debug("Pane %d %s", self._pane, line)
        self.latest.pop(line, None)
        self.latest[line] = time.time()
        if len(self.latest) > KEPT:
            del self.latest[next(iter(self.latest))]
