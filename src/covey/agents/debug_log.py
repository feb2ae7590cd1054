"""The debug log: why each pane's state, each turn and each dialog was judged as it was.

No line may hold any of a prompt, an answer, a command or the screen. Callers ask `is_on` before they describe anything.
"""

import logging

_log = logging.getLogger(__name__)


def switch(on: bool) -> None:
    _log.setLevel(logging.DEBUG if on else logging.NOTSET)


def is_on() -> bool:
    return _log.isEnabledFor(logging.DEBUG)


def transition(pane: int, subject: str, before: str, after: str, cause: str, evidence: str) -> None:
    _log.debug("Pane %d %s: %s -> %s, on %s (%s)", pane, subject, before, after, cause, evidence)
