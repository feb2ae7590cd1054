"""Put the host's question to the person, for a command that shows a change before making it."""

import os

from covey.client import write


def agreed(question: bytes) -> bool:
    """Ask a question, and return whether the answer is yes. A script has said what it wants by running the command."""
    if not os.isatty(0):
        return True
    write(2, question + b" [y/N] ")
    return os.read(0, 1024).strip().lower() in (b"y", b"yes")
