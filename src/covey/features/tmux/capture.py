"""What a tmux pane shows at one moment, and how to draw that on a screen."""

import re
from dataclasses import dataclass

from covey.features.tmux.protocol import TmuxCommand, unescaped
from covey.terminal.screen.screen import HISTORY_ROWS, Screen

# tmux's formats, and the private modes that they report. A version that lacks one leaves it empty.
_MODES = {
    "keypad_cursor_flag": 1,
    "wrap_flag": 7,
    "cursor_flag": 25,
    "keypad_flag": 66,
    "mouse_standard_flag": 1000,
    "mouse_button_flag": 1002,
    "mouse_all_flag": 1003,
    "mouse_sgr_flag": 1006,
    "bracket_paste_flag": 2004,
}
_NUMBERS = """pane_width pane_height cursor_x cursor_y alternate_on alternate_saved_x alternate_saved_y history_size
    scroll_region_upper scroll_region_lower origin_flag insert_flag"""
_FACTS = (*_NUMBERS.split(), *_MODES)
_STYLE = re.compile(rb"\x1b\[[\d;:]*m|[\x0e\x0f]")
_NOT_TEXT = re.compile(_STYLE.pattern + rb"|\x1b\].*?\x1b\\")
# A capture shifts out for line drawing.
_RESET = b"\x18\x1bc\x1b[3J\x1b)0"
_PLAIN = b"\x1b[0m\x0f"


def commands(pane: str) -> list[TmuxCommand]:
    """Return the commands whose replies `PaneCapture.of` takes."""
    capture = ("capture-pane", "-p", "-t", pane)
    return [
        ("display-message", "-p", "-t", pane, "".join(f"#{{{name}}}," for name in _FACTS) + "#{pane_title}"),
        (*capture, "-e", "-J", "-S", f"-{HISTORY_ROWS}", "-E", "-1"),
        (*capture, "-e", "-J", "-S", f"-{HISTORY_ROWS}"),
        (*capture, "-e", "-J", "-a", "-q"),
        (*capture, "-e", "-J"),
        (*capture, "-e", "-N"),
        (*capture, "-P", "-C"),
    ]


@dataclass(frozen=True)
class PaneCapture:
    """A pane's screen, history, cursor and modes, as tmux reports them."""

    facts: dict[str, int]
    title: bytes
    primary: list[bytes]
    """The history and the primary screen, with wraps joined."""
    visible: list[bytes]
    rows: list[bytes]
    """The same as `visible`, row by row."""
    unfinished: bytes
    """A sequence that tmux has had only the start of."""

    @classmethod
    def of(cls, replies: list[list[bytes]]) -> "PaneCapture":
        report, history, everything, covered, visible, rows, unfinished = replies
        *values, title = b"".join(report).split(b",", len(_FACTS))
        facts = {name: int(value) for name, value in zip(_FACTS, values, strict=True) if value}
        if facts["alternate_on"]:
            everything = history + covered if facts["history_size"] else covered
        return cls(facts, title, everything, visible, rows, unescaped(b"".join(unfinished)))

    @property
    def size(self) -> tuple[int, int]:
        return self.facts["pane_width"], self.facts["pane_height"]

    def draw(self, screen: Screen) -> None:
        facts = self.facts
        # Before 3.7 tmux does not say whether the program takes pastes, so what was known of that stays.
        modes = {2004: int(screen.bracketed_paste)} | {_MODES[name]: facts[name] for name in _MODES if name in facts}
        screen.feed(_RESET + b"\r\n".join(self.primary) + _PLAIN)
        if facts["alternate_on"]:
            saved = _move(facts.get("alternate_saved_x", 0), facts.get("alternate_saved_y", 0))
            screen.feed(saved + b"\x1b[?1049h\x1b[H" + b"\r\n".join(self.visible) + _PLAIN)
        self._redraw_misplaced_rows(screen)
        top = facts["scroll_region_upper"]
        origin = facts["origin_flag"]
        x = facts["cursor_x"]
        y = facts["cursor_y"]
        cursor = _move(x, y - top if origin else y)
        last_cell = "".join(screen.rows()[y : y + 1])[x - 1 :]
        if x >= self.size[0] and last_cell.isascii():
            # Only writing the last cell leaves the cursor about to wrap.
            cursor += last_cell.encode()
        # Turning one mouse mode off turns them all off, so the modes that are off come first.
        ordered = sorted(modes, key=modes.__getitem__)
        screen.feed(
            b"\x1b[%d;%dr%b" % (top + 1, facts["scroll_region_lower"] + 1, b"\x1b[?6h" if origin else b"")
            + cursor
            + b"".join(b"\x1b[?%d%b" % (mode, b"h" if modes[mode] else b"l") for mode in ordered)
            + (b"\x1b[4h" if facts["insert_flag"] else b"")
            + b"\x1b)B\x1b]2;%b\x07" % re.sub(rb"[\x00-\x1f]", b"", self.title)
            + self.unfinished
        )

    def _redraw_misplaced_rows(self, screen: Screen) -> None:
        """Redraw the rows that differ from tmux's. Joined lines keep the wraps that redaction needs, but can shift."""
        style = b""
        for y, (row, shown) in enumerate(zip(self.rows, screen.rows(), strict=False)):
            if _NOT_TEXT.sub(b"", row).decode(errors="replace").split() != shown.split():
                screen.feed(_move(0, y) + b"\x1b[2K\x1b[?7l" + style + row + _PLAIN + b"\x1b[?7h")
            # A capture gives each style once, for all the rows that it lasts.
            style = (style + b"".join(_STYLE.findall(row))).rpartition(b"\x1b[0m")[2]


def _move(x: int, y: int) -> bytes:
    return b"\x1b[%d;%dH" % (min(y, 9999) + 1, min(x, 9999) + 1)
