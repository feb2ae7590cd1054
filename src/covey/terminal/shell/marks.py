"""The marks by which a shell says what it is doing: `OSC 633 ; covey ; NONCE ; KIND ; FIELDS BEL`.

hello PID DIALECT   The first thing a shell writes. It brings the nonce that every later mark must have.
ready NOTE          The prompt is drawn. bash notes the next history number, and zsh notes `draft`.
more                A continuation prompt is drawn.
start LINE          A command begins. bash does not know its line, which is read off the screen.
end                 The output ends here, ahead of what zsh adds.
done CODE FOLDER    The command has ended, or the line was empty.
count NUMBER CODE   Precedes `start` and `done`: how many `done` marks came before, and the last one's code.
entry NUMBER LINE   bash's last history entry, which may be the command that has just ended.

A newer host reads the marks of a shell that an older one started, so only add to these.
"""

from dataclasses import dataclass
from urllib.parse import unquote

PREFIX = b"633;covey;"
_WITH_NUMBER = ("hello", "done", "count")


@dataclass(frozen=True)
class Mark:
    """One mark, as the module describes them."""

    nonce: str
    kind: str
    number: int = 0
    text: str = ""


def parse(body: bytes) -> Mark | None:
    """Return the mark in an OSC's body. None for another OSC, or for a mark that is malformed."""
    if not body.startswith(PREFIX):
        return None
    nonce, _, rest = body[len(PREFIX) :].decode(errors="replace").partition(";")
    kind, _, text = rest.partition(";")
    number = "0"
    if kind in _WITH_NUMBER:
        number, _, text = text.partition(";")
    if not (nonce and kind and number.isascii() and number.isdecimal() and len(number) < 10):
        return None
    return Mark(nonce, kind, int(number), unquote(text))
