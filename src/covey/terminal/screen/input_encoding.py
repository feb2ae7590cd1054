"""Turn what a person does into the bytes that a screen's program has asked for."""

import re
from dataclasses import replace

from covey.terminal.screen.input_events import Focus, InputEvent, Mouse, Paste, Typed
from covey.terminal.screen.keys import Key, key_of_character
from covey.terminal.screen.screen import Screen

_REPORT_ALL_KEYS = 8
_EXTENDED_KEY = re.compile(rb"\x1b\[(?:27;\d+;\d+~|[\d;]+u)")


def encode_input(screen: Screen, event: InputEvent) -> bytes:
    match event:
        case Typed(text) if screen.kitty_flags & _REPORT_ALL_KEYS:
            return b"".join(screen.encode_key(key_of_character(character)) for character in text)
        case Typed(text):
            return text.encode(errors="replace")
        case Key():
            return _encode_key(screen, event)
        case Paste(pasted):
            # An escape character could end the bracketed paste, and the rest would run as if typed.
            data = re.sub(r"\r?\n", "\r", pasted).replace("\x1b", "␛").encode(errors="replace")
            return b"\x1b[200~%b\x1b[201~" % data if screen.bracketed_paste else data
        case Mouse():
            return screen.encode_mouse(event)
        case Focus(focused):
            return (b"\x1b[I" if focused else b"\x1b[O") if screen.reports_focus else b""


def _encode_key(screen: Screen, key: Key) -> bytes:
    """Encode a key. A program that has asked for no extended keys would show one as junk, so it gets a plainer key."""
    data = screen.encode_key(key)
    if not _EXTENDED_KEY.fullmatch(data) or screen.takes_extended_keys:
        return data
    if key.name == "enter" and key.shift:
        # Agents take this for a new line, as they do in the page.
        return b"\x1b\r"
    if key.shift:
        return _encode_key(screen, replace(key, shift=False))
    if key.ctrl:
        return _encode_key(screen, replace(key, ctrl=False))
    return b"\x1b" + screen.encode_key(replace(key, alt=False))
