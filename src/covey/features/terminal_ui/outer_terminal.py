"""What is said to the person's own terminal besides the drawing: its modes, title, clipboard and notifications."""

import base64
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from covey.base.signals import background
from covey.base.subprocesses import capture
from covey.base.text import one_line
from covey.terminal.screen.picture import MouseUse

_MOUSE_OFF = "\x1b[?1003l\x1b[?1002l\x1b[?1000l\x1b[?1006l"
# Pastes, the focus and keys that plain terminals cannot tell apart, by the kitty protocol or else by xterm's.
_REPORTS_ON = "\x1b[?2004h\x1b[?1004h\x1b[>5u\x1b[>4;2m"
REPORTS_OFF = f"{_MOUSE_OFF}\x1b[?1004l"
ENTER = f"\x1b[22;0t\x1b[?1049h\x1b[?7l\x1b[?25l{_REPORTS_ON}".encode()
# It begins by ending any sequence that was cut short.
LEAVE = (
    f"\x1b\\\x1b]8;;\x1b\\\x1b[?2026l{REPORTS_OFF}\x1b[?2004l\x1b[<u\x1b[>4m"
    "\x1b[0m\x1b[0 q\x1b[?7h\x1b[?25h\x1b[?1049l\x1b[23;0t"
).encode()
ASK_BACKGROUND = "\x1b]11;?\x1b\\"
BELL = "\a"
TMUX_SECONDS = 5.0
_TRUE_COLOUR = re.compile(r"(?<=[\[;])([345]8);2;(\d+);(\d+);(\d+)(?=[\d;:]*m)")
_STYLE = re.compile(r"\x1b\[[\d;:]*m")


def mouse_modes(use: MouseUse) -> str:
    return _MOUSE_OFF + {"none": "", "buttons": "\x1b[?1002h\x1b[?1006h", "motion": "\x1b[?1003h\x1b[?1006h"}[use]


def title(text: str) -> str:
    return f"\x1b]2;{one_line(text, 200)}\x1b\\"


def _nearest_of_256(colour: re.Match[str]) -> str:
    red, green, blue = (
        0 if value < 48 else max(1, min(5, (value - 35) // 40)) for value in map(int, colour.groups()[1:])
    )
    return f"{colour[1]};5;{16 + 36 * red + 6 * green + blue}"


@lru_cache(maxsize=1024)
def _in_256_colours(style: str) -> str:
    return _TRUE_COLOUR.sub(_nearest_of_256, style)


class OuterTerminal:
    """The terminal that a command runs in, as far as its environment tells."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = dict(env)
        name = env.get("TERM", "")
        self.is_tmux = "TMUX" in env or name.startswith(("tmux", "screen"))
        self._notifies_by_777 = name.startswith(("foot", "rxvt")) or "VTE_VERSION" in env
        is_limited = env.get("TERM_PROGRAM") == "Apple_Terminal" or "STY" in env
        self._lacks_true_colour = is_limited and env.get("COLORTERM") not in ("truecolor", "24bit")

    def encoded(self, drawing: str) -> bytes:
        if self._lacks_true_colour:
            drawing = _STYLE.sub(lambda style: _in_256_colours(style[0]), drawing)
        return drawing.encode(errors="replace")

    def notification(self, heading: str, body: str) -> str:
        heading = one_line(f"Covey: {heading}", 100).replace(";", ",")
        body = one_line(body, 200)
        text = f"777;notify;{heading};{body}" if self._notifies_by_777 else f"9;{heading}{f': {body}' if body else ''}"
        # tmux passes it on only in this wrapping, and only with its option allow-passthrough.
        return f"\x1bPtmux;\x1b\x1b]{text}\a\x1b\\" if "TMUX" in self._env else f"\x1b]{text}\x1b\\"

    def copy(self, text: str) -> str:
        """Return the sequence that writes the clipboard. By default tmux ignores that, so it is also asked directly."""
        data = text.encode(errors="replace")
        if "TMUX" in self._env:
            background(self._copy_through_tmux(data))
        return f"\x1b]52;c;{base64.b64encode(data).decode()}\x1b\\"

    async def _copy_through_tmux(self, data: bytes) -> None:
        with suppress(OSError):
            await capture(["tmux", "load-buffer", "-w", "-"], self._env, TMUX_SECONDS, stdin=data)
