"""What the person has typed into panes whose agents are not ready for it yet. It outlasts the host."""

import re

from covey.base.errors import LimitError
from covey.store.database import Database
from covey.workspace.panes import Panes

MAX_HELD = 256 << 10
_FACT = "held keys"
_PASTE = rb"\x1b\[200~(?P<pasted>.*?)(?:\x1b\[201~|\Z)"
_KEY = rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|O[A-Z]|[\r -\x7f])?|[\x00-\x1f\x7f]"
_STROKE = re.compile(rb"%b|(?P<key>%b)|(?P<text>[^\x00-\x1f\x7f]+)" % (_PASTE, _KEY), re.DOTALL)
# Also with Shift or Alt, in each of the ways that terminals have.
_ENTER = re.compile(rb"\x1b?\r|\n|\x1b\[(?:13(?:;\d+)?u|27;\d+;13~)")
_BACKSPACE = (b"\x7f", b"\x1b[127u")


def first_stroke(keys: bytes) -> tuple[bytes, bool]:
    """Return the paste, key or run of text that some keys begin with, and whether it is a run of text."""
    found = _STROKE.match(keys)
    return (found[0], found["text"] is not None) if found else (b"", False)


def as_text(keys: bytes) -> str:
    """Return the text that some keys would have written."""
    text = ""
    for stroke in _STROKE.finditer(keys):
        if _ENTER.fullmatch(stroke[0]):
            text += "\n"
        elif stroke["key"] in _BACKSPACE:
            text = text[:-1]
        else:
            text += (stroke["pasted"] or stroke["text"] or b"").decode(errors="replace").replace("\r", "\n")
    return text


class HeldKeys:
    """The keys that wait for each pane, by its id."""

    def __init__(self, database: Database, panes: Panes) -> None:
        self._database = database
        stored: dict[str, str] = database.fact(_FACT) or {}
        self._keys = {int(pane): keys.encode("latin-1") for pane, keys in stored.items()}
        panes.forgotten.connect(lambda pane, _: self.drop(pane))

    def of(self, pane: int) -> bytes:
        return self._keys.get(pane, b"")

    def add(self, pane: int, keys: bytes) -> None:
        if len(self.of(pane)) + len(keys) > MAX_HELD:
            raise LimitError(f"No more than {MAX_HELD >> 10} KiB can wait for an agent to wake, so that was not typed.")
        self._keys[pane] = self.of(pane) + keys
        self._database.write_behind.add(self._store)

    def drop(self, pane: int, count: int = MAX_HELD) -> None:
        """Forget the first bytes of a pane's keys, or all."""
        if keys := self._keys.pop(pane, None):
            if keys[count:]:
                self._keys[pane] = keys[count:]
            self._database.write_behind.add(self._store)

    def _store(self) -> None:
        self._database.set_fact(_FACT, {str(pane): keys.decode("latin-1") for pane, keys in self._keys.items()})
