"""Offer the terminal UI to a person who ran plain `covey` where no browser can open."""

import os

from covey.client import write

_QUESTION = b"There is no desktop here. Open Covey in this terminal, as `covey ui` does? [Y/n] "


def wants_terminal_ui() -> bool:
    """Ask, and return whether the answer is yes. A pipe or a job in the background is not asked."""
    try:
        if not os.isatty(1) or os.tcgetpgrp(0) != os.getpgrp() or os.environ.get("TERM", "dumb") == "dumb":
            return False
    except OSError:
        return False
    write(1, _QUESTION)
    answer = os.read(0, 1024)
    return bool(answer) and answer.strip().lower() in (b"", b"y", b"yes")
