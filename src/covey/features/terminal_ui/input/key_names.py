"""The names of keys in the terminal UI, which are also what its hints show."""

from covey.terminal.screen.keys import Key

_NAMES = {
    " ": "Space",
    "escape": "Esc",
    "page_up": "PgUp",
    "page_down": "PgDn",
    **{f"arrow_{way}": way.capitalize() for way in ("up", "down", "left", "right")},
}


def name_of(key: Key) -> str:
    """Return a name such as `a`, `A`, `Enter`, `Shift+Tab` or `Ctrl+B`. Only a printable key's is one character."""
    is_character = len(key.name) == 1 and key.name != " "
    if is_character and not (key.ctrl or key.alt):
        return key.name.upper() if key.shift else key.name
    held = (name for name, is_held in (("Ctrl", key.ctrl), ("Alt", key.alt), ("Shift", key.shift)) if is_held)
    return "+".join([*held, _NAMES.get(key.name, key.name.capitalize())])
