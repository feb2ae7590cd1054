"""Read the bytes from a terminal as keys, pastes, the mouse, and answers to the UI's own questions."""

import codecs
import re
from dataclasses import dataclass, replace

from covey.terminal.screen.input_events import Focus, InputEvent, Mouse, MouseButton, Paste, Typed
from covey.terminal.screen.keys import Key, key_of_character

# The bytes of one key come closer together than this, also over SSH. Escape alone is delayed by as much.
ESCAPE_SECONDS = 0.02
# What has clearly begun as a sequence is no key, and so it can be waited for on a slow link.
SEQUENCE_SECONDS = 2.0
# A paste whose end has not come after such a silence never had one.
PASTE_SECONDS = 60.0
MAX_PASTE = 4 << 20
_PASTE_END = "\x1b[201~"
_TOKEN = re.compile(
    r"""(?P<text> [^\x00-\x1f\x7f]+ )
      | \x1b\[M (?P<old_mouse> [^\x1b]{3} )
      | \x1b\[\[ (?P<console_key> [A-E] )
      | (?P<alt> \x1b (?=\x1b[\[O]) )? \x1b (?: \[ (?P<numbers> [0-?]{0,64} ) [ -/]{0,2} (?P<final> [@-~] )
                                              | O (?P<held> \d? ) (?P<letter> [A-DFHMP-S] ) )
      | \x1b\] (?P<report> \d+ ; [^\x07\x1b]{0,512} ) (?: \x07 | \x1b\\ )
      | \x1b (?P<with_alt> [^\x1b] )
      | (?P<control> [\x00-\x1f\x7f] )""",
    re.VERBOSE,
)
_UNFINISHED = re.compile(
    r"""\x1b{1,2} (?: \[ [0-?]{0,64} | \[\[ | \[M [^\x1b]{0,2} | O \d?
                   | \] (?: \d [^\x07\x1b]{0,512} \x1b? )? )? \Z""",
    re.VERBOSE,
)
_BACKGROUND = re.compile(r"11;rgba?:([0-9a-f]{2})[0-9a-f]*/([0-9a-f]{2})[0-9a-f]*/([0-9a-f]{2})", re.IGNORECASE)

_CONTROLS = {"\r": "enter", "\t": "tab", "\x1b": "escape", "\x7f": "backspace"}
_BY_LETTER = {
    "A": "arrow_up",
    "B": "arrow_down",
    "C": "arrow_right",
    "D": "arrow_left",
    "H": "home",
    "F": "end",
    "M": "enter",
    **dict(zip("PQRS", ("f1", "f2", "f3", "f4"), strict=True)),
}
_BY_NUMBER = {
    **dict(enumerate(("home", "insert", "delete", "end", "page_up", "page_down", "home", "end"), 1)),
    **{code: f"f{number}" for number, code in enumerate((11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24), 1)},
}
_KEYPAD_NAMES = "arrow_left arrow_right arrow_up arrow_down page_up page_down home end insert delete"
_KITTY_KEYPAD = dict(enumerate([*"0123456789./*-+", "enter", *"=,", *_KEYPAD_NAMES.split()], 57399))
_BUTTONS: dict[int, MouseButton] = {
    0: "left",
    1: "middle",
    2: "right",
    64: "wheel_up",
    65: "wheel_down",
    66: "wheel_left",
    67: "wheel_right",
}
_SUPER_HYPER_META = 8 | 16 | 32


@dataclass(frozen=True)
class StatusAnswer:
    """The terminal has drawn all that came before a question about its status."""


@dataclass(frozen=True)
class Background:
    """The terminal's answer about its background colour."""

    is_light: bool


@dataclass(frozen=True)
class RefusedPaste:
    """A paste that was over the limit."""


TerminalEvent = InputEvent | StatusAnswer | Background | RefusedPaste


class InputParser:
    """Turns bytes into events, however they are split. After `patience` seconds with no more, call `flush`."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held = ""
        self._paste: list[str] | None = None
        self._paste_length = 0

    @property
    def patience(self) -> float | None:
        if self._paste is not None:
            return PASTE_SECONDS
        if not self._held:
            return None
        return ESCAPE_SECONDS if len(self._held) <= 2 else SEQUENCE_SECONDS

    def feed(self, data: bytes) -> list[TerminalEvent]:
        return self._parse(self._held + self._decoder.decode(data), is_all=False)

    def flush(self) -> list[TerminalEvent]:
        """Take what has been held back for what it is by itself, such as the Escape key."""
        if self._paste is not None:
            return self._parse(self._held + _PASTE_END, is_all=True)
        return self._parse(self._held if len(self._held) <= 2 else "", is_all=True)

    def _parse(self, text: str, is_all: bool) -> list[TerminalEvent]:
        self._held = ""
        events: list[TerminalEvent] = []
        position = 0
        while position < len(text):
            if self._paste is not None:
                position = self._read_paste(self._paste, text, position, events)
            elif not is_all and _UNFINISHED.match(text, position):
                self._held = text[position:]
                break
            elif token := _TOKEN.match(text, position):
                position = token.end()
                if token[0] == "\x1b[200~":
                    self._paste = []
                    self._paste_length = 0
                elif event := _event(token):
                    events.append(event)
        return events

    def _read_paste(self, pieces: list[str], text: str, start: int, events: list[TerminalEvent]) -> int:
        end = text.find(_PASTE_END, start)
        # The last few characters may be the beginning of the end.
        stop = end if end >= 0 else max(start, len(text) - len(_PASTE_END) + 1)
        self._paste_length += stop - start
        if self._paste_length <= MAX_PASTE:
            pieces.append(text[start:stop])
        if end < 0:
            self._held = text[stop:]
            return len(text)
        events.append(Paste("".join(pieces)) if self._paste_length <= MAX_PASTE else RefusedPaste())
        self._paste = None
        return end + len(_PASTE_END)


def _event(token: re.Match[str]) -> TerminalEvent | None:
    if token["text"]:
        return Typed(token["text"])
    if token["control"]:
        return _legacy_key(token["control"])
    if token["with_alt"]:
        return replace(_legacy_key(token["with_alt"]), alt=True)
    if token["console_key"]:
        return Key(f"f{ord(token['console_key']) - 64}")
    if token["old_mouse"]:
        code, x, y = (ord(character) - 32 for character in token["old_mouse"])
        return _mouse(code & ~3, x, y, is_release=True) if code & 0b1100011 == 3 else _mouse(code, x, y, False)
    if token["report"]:
        colour = _BACKGROUND.match(token["report"])
        return Background(sum(int(part, 16) for part in colour.groups()) > 3 * 127) if colour else None
    event: TerminalEvent | None
    if token["letter"]:
        event = _key(_BY_LETTER.get(token["letter"]), int(token["held"] or 1))
    else:
        event = _control_sequence(token["numbers"], token["final"])
    return replace(event, alt=True) if token["alt"] and isinstance(event, Key) else event


def _legacy_key(character: str) -> Key:
    if character in _CONTROLS:
        return Key(_CONTROLS[character])
    if character == "\0":
        return Key(" ", ctrl=True)
    return Key(chr(ord(character) + 64).lower(), ctrl=True) if character < " " else key_of_character(character)


def _control_sequence(parameters: str, final: str) -> TerminalEvent | None:
    is_mouse = parameters.startswith("<")
    try:
        fields = [[int(part or 0) for part in field.split(":")] for field in parameters.removeprefix("<").split(";")]
    except ValueError:
        return None
    first, second, third, *_ = [field[0] for field in fields] + [0, 0]
    if is_mouse:
        return _mouse(first, second, third, final == "m") if final in "Mm" else None
    match final:
        case "I" | "O":
            return Focus(final == "I")
        case "n":
            return StatusAnswer()
        case "Z":
            return Key("tab", shift=True)
        case "u":
            return _coded_key(fields[0], second)
        case "~" if first == 27:
            return _coded_key([third], second)
        case "~":
            return _key(_BY_NUMBER.get(first), second)
    return _key(_BY_LETTER.get(final), second)


def _key(name: str | None, modifiers: int) -> Key | Typed | None:
    held = max(0, modifiers - 1)
    if name is None or held & _SUPER_HYPER_META:
        return None
    key = Key(name, ctrl=bool(held & 4), alt=bool(held & 2), shift=bool(held & 1))
    if len(name) == 1 and not (key.ctrl or key.alt):
        return Typed(name.upper() if key.shift and name.isascii() else name)
    return key


def _coded_key(codes: list[int], modifiers: int) -> Key | Typed | None:
    """Return a key from its code point, and those of its shifted form and of its place on a US keyboard."""
    code, shifted, place, *_ = [*codes, 0, 0]
    held = max(0, modifiers - 1)
    if code in _KITTY_KEYPAD:
        return _key(_KITTY_KEYPAD[code], modifiers)
    if code > 127 and place and held & 4:
        # Ctrl+B is the same key in a Cyrillic layout.
        code = place
    elif shifted and held & 1:
        code = shifted
    if not 0 < code < 0x110000:
        return None
    character = "\x7f" if code == 8 else chr(code)
    if character in _CONTROLS:
        return _key(_CONTROLS[character], modifiers)
    if not character.isprintable():
        return None
    if "A" <= character <= "Z":
        return _key(character.lower(), (held | 1) + 1)
    is_symbol = character != " " and not character.islower()
    return _key(character, (held & ~1 if is_symbol else held) + 1)


def _mouse(code: int, x: int, y: int, is_release: bool) -> Mouse | None:
    button = _BUTTONS.get(code & ~(4 | 8 | 16 | 32))
    held = {"shift": bool(code & 4), "alt": bool(code & 8), "ctrl": bool(code & 16)}
    if code & 32:
        return Mouse("motion", button, x - 1, y - 1, **held)
    return Mouse("release" if is_release else "press", button, x - 1, y - 1, **held) if button else None
