"""Find Ctrl-\\ among a terminal's keys, however the pane's program has asked for keys to be encoded."""

import re

NAME = "Ctrl-\\"
_PASTE_START = b"\x1b[200~"
_PASTE_END = b"\x1b[201~"
_NOTABLE = re.compile(rb"\x1c|\x1b\[[0-9;:]{1,40}[u~]")
_UNFINISHED = re.compile(rb"\x1b(?:\[[0-9;:]{0,40})?\Z")
# The key, its shifted form and its place on a US keyboard; modifiers; pressed or repeated; text.
_KITTY = re.compile(rb"\x1b\[(?P<key>\d+)(?::\d*(?::(?P<place>\d+))?)?;(?P<held>\d+)(?::[12])?(?:;[\d:]*)?u")
_MODIFY_OTHER_KEYS = re.compile(rb"\x1b\[27;(?P<held>\d+);(?P<key>\d+)~")
# Terminals have always sent Ctrl-4 as the same byte, which serves keyboards that have no key for a backslash.
_KEYS = {b"92", b"52"}
_CTRL = 4
_LOCKS = 64 | 128


def _is_detach(key: bytes) -> bool:
    if found := _KITTY.fullmatch(key) or _MODIFY_OTHER_KEYS.fullmatch(key):
        names = {found["key"], found.groupdict().get("place")}
        return bool(names & _KEYS) and (int(found["held"]) - 1) & ~_LOCKS == _CTRL
    return key == b"\x1c"


def count_presses(data: bytes) -> int:
    """Return how often the detach key is pressed in some input, or 0 if that has anything else."""
    keys = _NOTABLE.findall(data)
    return len(keys) if b"".join(keys) == data and all(map(_is_detach, keys)) else 0


class DetachKey:
    """A filter on the person's keys, which notices the detach key even if it arrives in pieces."""

    def __init__(self) -> None:
        self.pressed = False
        self.held = b""
        """What may be the start of the key. If nothing follows soon, it was not: `release` it."""
        self._pasting = False

    def sift(self, data: bytes) -> bytes:
        """Return the keys that are for the pane: all of them, up to the detach key."""
        data = self.release() + data
        for key in _NOTABLE.finditer(data):
            if key[0] in (_PASTE_START, _PASTE_END):
                self._pasting = key[0] == _PASTE_START
            elif not self._pasting and _is_detach(key[0]):
                self.pressed = True
                return data[: key.start()]
        if unfinished := _UNFINISHED.search(data):
            data = data[: unfinished.start()]
            self.held = unfinished[0]
        return data

    def release(self) -> bytes:
        held = self.held
        self.held = b""
        return held
