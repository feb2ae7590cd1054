"""Key names as people and tmux spell them. The screen turns a `Key` into bytes, since those depend on its modes."""

import re
from dataclasses import dataclass

from covey.base.errors import UsageError


@dataclass(frozen=True)
class Key:
    """One key press. `name` is a character, with A to Z as their lower case plus shift, or a name such as `enter`."""

    name: str
    ctrl: bool = False
    alt: bool = False
    shift: bool = False


_SPELLINGS = {
    "enter": "enter return ret cr",
    "escape": "escape esc",
    "tab": "tab",
    " ": "space spacebar spc",
    "backspace": "backspace bspace bs",
    "delete": "delete del dc",
    "insert": "insert ins ic",
    "home": "home",
    "end": "end",
    "page_up": "pageup pgup ppage",
    "page_down": "pagedown pgdn pgdown npage",
    **{f"arrow_{way}": f"{way} arrow{way} {way}arrow" for way in ("up", "down", "left", "right")},
    **{f"f{number}": f"f{number}" for number in range(1, 13)},
}
_NAMES = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_BACK_TAB = ("btab", "backtab")

_MODIFIER = re.compile(
    r"(?:(?P<ctrl>\^|(?:c|ctl|ctrl|control)[-+])|(?P<alt>(?:m|a|alt|meta|opt|option)[-+])|(?P<shift>(?:s|shift)[-+]))"
    r"(?=.)",
    re.IGNORECASE | re.ASCII,
)


def key_of_character(character: str) -> Key:
    """Return the key that types a printable character."""
    return Key(character.lower(), shift=True) if "A" <= character <= "Z" else Key(character)


def parse_key(name: str) -> Key:
    """Return the key that `name` spells, such as `C-c`, `Ctrl+C`, `Escape` or `y`."""
    held = set()
    start = 0
    while modifier := _MODIFIER.match(name, start):
        held.add(modifier.lastgroup)
        start = modifier.end()
    base = name[start:]
    ctrl = "ctrl" in held
    alt = "alt" in held
    shift = "shift" in held

    if len(base) == 1 and base.isprintable():
        if "A" <= base <= "Z":
            # A capital means shift alone and in tmux's M-B, but not in a shortcut printed as Ctrl+C or Alt+B.
            shift = shift or not (ctrl or name[:start].endswith("+"))
            base = base.lower()
        return Key(base, ctrl, alt, shift)

    spelling = re.sub(r"(?<=\w)[-_ ](?=\w)", "", base).lower()
    if spelling in _BACK_TAB:
        return Key("tab", ctrl, alt, shift=True)
    if spelling in _NAMES:
        return Key(_NAMES[spelling], ctrl, alt, shift)
    raise UsageError(
        f"{name[:40]!r} is not a key: give one character or a name such as Enter, Escape, Down, F5, C-c or Alt+Enter, "
        "and type text with `send`."
    )
