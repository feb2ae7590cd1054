"""Raw output as the plain text that it leaves on a terminal."""

import re
from contextlib import closing

from covey.terminal.ghostty.engine import Engine, history_bytes

# The history is emptied after this much input, since every row costs a kilobyte however short it is.
RENDER_CHUNK_BYTES = 8192
_COLOUR = re.compile(rb"\x1b\[[\d;:]*m")


def render(data: bytes, cols: int, rows: int) -> str:
    """Return the plain text that raw output leaves on a blank terminal with endless history, wraps joined."""
    # Most output is only lines, perhaps coloured, and needs no terminal.
    text = _COLOUR.sub(b"", data).decode(errors="surrogateescape")
    text = text.replace("\r\n", "\n") if text.replace("\r\n", "").isprintable() else _emulate(data, cols, rows)
    if " \n" in text:
        text = "\n".join(line.rstrip(" ") for line in text.split("\n"))
    return text.rstrip("\n ")


def _emulate(data: bytes, cols: int, rows: int) -> str:
    with closing(Engine.new(cols, rows)) as engine:
        engine.limit_history(history_bytes(cols, 8 * RENDER_CHUNK_BYTES))
        parts: list[str] = []
        position = 0
        while position < len(data):
            start = position
            position += RENDER_CHUNK_BYTES
            engine.write(data[start:position])
            while position < len(data) and not engine.between_sequences:
                position += engine.finish_sequence(data[position : position + RENDER_CHUNK_BYTES])
            if data.find(b"\x1b[3J", start, position) >= 0 or data.find(b"\x1bc", start, position) >= 0:
                parts.clear()
            if position < len(data):
                parts.append(_drain_history(engine))
        if engine.alternate:
            parts.clear()
        parts.append(engine.text(range(engine.visible.stop), unwrap=True, trim=False))
    return "".join(parts)


def _drain_history(engine: Engine) -> str:
    history = range(engine.visible.start)
    if not history:
        return ""
    text = engine.text(history, unwrap=True, trim=False)
    if not engine.wraps(history[-1]):
        text += "\n" * (engine.empty_rows(history) + bool(text))
    elif engine.wraps_early(history[-1]):
        # The engine has added the wide character that did not fit, which the next part starts with.
        text = text.removesuffix(engine.cells(history.stop)[0].text)
    engine.write(b"\x1b[3J")
    return text
