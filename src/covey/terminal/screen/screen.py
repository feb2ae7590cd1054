"""What a pane shows: a terminal without a window, fed with its program's output."""

import zlib
from collections.abc import Callable
from contextlib import closing, suppress

from covey.terminal.ghostty.calls import ScreenError
from covey.terminal.ghostty.engine import DARK, LIGHT, MAX_UNFINISHED_BYTES, Engine, history_bytes
from covey.terminal.screen.input_events import Mouse
from covey.terminal.screen.keys import Key
from covey.terminal.screen.picture import History, Picture
from covey.terminal.screen.replay import replay
from covey.terminal.screen.whole_history import whole_history

__all__ = ["Screen", "ScreenError", "set_theme"]

HISTORY_ROWS = 10_000
# A quiet pane's engine keeps about this much history. A snapshot holds the rest in an eighth of the engine's best.
NEAR_ROWS = 500
# Up to this much output, such as the echo of keys, does not pay for bringing the rest back.
NEAR_BYTES = 64 << 10

_ORIGIN = 6
_AUTOWRAP = 7
_CURSOR_VISIBLE = 25
_FOCUS_REPORTS = 1004
_BRACKETED_PASTE = 2004
_SYNCHRONIZED = 2026

# A page of the engine has room for about 100 styles, and grows only when nine tenths of them are on screen. Short of
# that it copies itself whenever spent styles fill the room, so a full-screen program with 40 to 90 changing styles
# costs up to 15 times as much. Showing many at once, before any program runs, grows the alternate screen for good.
_ROOM_FOR_STYLES = b"\x1b[?47h%b\x1b[m\x1b[2J\x1b[H\x1b[?47l" % b"".join(b"\x1b[38;5;%dm " % ink for ink in range(250))

# The engine tells these apart from Tab, Enter, Escape and C-_ even for programs that never asked it to.
_CONTROL_CODES = {"i": b"\t", "m": b"\r", "[": b"\x1b", "-": b"\x1f"}


def set_theme(light: bool) -> None:
    """Set which colours every screen reports to a program that asks."""
    Engine.theme = LIGHT if light else DARK


class Screen:
    """A pane's screen and history. Listeners run inside `feed`, and see the screen as it is at that point."""

    def __init__(self, cols: int, rows: int) -> None:
        self._adopt(Engine.new(cols, rows))
        self._engine.write(_ROOM_FOR_STYLES)

    @classmethod
    def restore(cls, snapshot: bytes, whole: bytes | None = None) -> "Screen":
        """Make a screen from a snapshot.

        With `whole`, a compressed snapshot of the same moment, the first need only be a `near_snapshot`.
        """
        screen = cls.__new__(cls)
        screen._adopt(Engine.restore(snapshot))
        screen._packed_history = (whole, bytearray()) if whole else None
        return screen

    def _adopt(self, engine: Engine) -> None:
        self.on_reply: Callable[[bytes], None] | None = None
        self.on_osc: Callable[[bytes], None] | None = None
        self.bells = 0
        """How often the program has rung the bell."""
        self.copies = 0
        """How often it has written the clipboard."""
        self.copied = ""
        """The text that it wrote there last."""
        self._feeding = False
        self._use(engine)

    def _use(self, engine: Engine) -> None:
        self._engine = engine
        self._packed_history: tuple[bytes, bytearray] | None = None
        """A snapshot with the whole history, and the output since."""
        engine.on_reply = self._reply
        engine.on_osc = self._osc
        engine.on_bell = self._bell
        engine.on_copy = self._copy
        self._raise_history_limit(engine.size[0])

    def _reply(self, data: bytes) -> None:
        if self.on_reply is not None:
            self.on_reply(data)

    def _osc(self, body: bytes) -> None:
        if self.on_osc is not None:
            self.on_osc(body)

    def _bell(self) -> None:
        self.bells += 1

    def _copy(self, text: bytes) -> None:
        self.copies += 1
        self.copied = text.decode(errors="replace")

    def _raise_history_limit(self, cols: int) -> None:
        # The cap never shrinks: narrowing a pane for a moment must not cost it history.
        self._engine.limit_history(max(self._engine.history_limit, history_bytes(cols, HISTORY_ROWS)))

    def _unpack_history(self) -> bool:
        # A listener must not replace the engine that is calling it.
        if self._packed_history and not self._feeding:
            snapshot, since = self._packed_history
            whole = Engine.restore(zlib.decompress(snapshot))
            whole.write(bytes(since))
            self._engine.close()
            self._use(whole)
            return True
        return False

    def feed(self, data: bytes) -> None:
        if self._packed_history and len(self._packed_history[1]) + len(data) > NEAR_BYTES:
            self._unpack_history()
        if self._packed_history:
            self._packed_history[1].extend(data)
        self._feeding = True
        try:
            self._engine.write(data)
        finally:
            self._feeding = False

    def resize(self, cols: int, rows: int) -> None:
        self._unpack_history()
        engine = self._engine
        # The engine reflows only while autowrap is on. Otherwise it cuts lines, and wide characters, in two.
        autowrap = engine.mode(_AUTOWRAP)
        engine.set_mode(_AUTOWRAP, True)
        try:
            engine.resize(cols, rows)
        finally:
            engine.set_mode(_AUTOWRAP, autowrap)
        self._raise_history_limit(cols)

    @property
    def size(self) -> tuple[int, int]:
        """The screen's columns and rows."""
        return self._engine.size

    @property
    def cursor(self) -> tuple[int, int]:
        """The cursor's column and row, from zero."""
        return self._engine.cursor

    @property
    def cursor_visible(self) -> bool:
        return self._engine.mode(_CURSOR_VISIBLE)

    @property
    def title(self) -> str:
        return self._engine.title

    @property
    def alternate(self) -> bool:
        return self._engine.alternate

    @property
    def bracketed_paste(self) -> bool:
        return self._engine.mode(_BRACKETED_PASTE)

    @property
    def reports_focus(self) -> bool:
        return self._engine.mode(_FOCUS_REPORTS)

    @property
    def kitty_flags(self) -> int:
        return self._engine.kitty_flags

    @property
    def takes_extended_keys(self) -> bool:
        """Whether the program has asked for the kitty keyboard protocol, or for xterm's modifyOtherKeys."""
        return bool(self._engine.kitty_flags or self._engine.extra("keyboard"))

    @property
    def synchronizing(self) -> bool:
        """Whether the program is in the middle of drawing a frame."""
        return self._engine.mode(_SYNCHRONIZED)

    @property
    def unfinished(self) -> int:
        """The length of a sequence or character that is cut short at the end of the input so far."""
        try:
            return len(self._engine.unfinished())
        except ScreenError:
            return MAX_UNFINISHED_BYTES

    def rows(self) -> list[str]:
        """Return one right-trimmed string per visible row."""
        visible = self._engine.visible
        rows = self._engine.text(visible, unwrap=False).split("\n")
        return rows + [""] * (len(visible) - len(rows))

    def text(self) -> str:
        """Return the visible screen with wraps joined, from the start of the line that its first row belongs to."""
        visible = self._engine.visible
        start = self._engine.line_start(visible.start)
        return self._engine.text(range(start, visible.stop), unwrap=True).rstrip("\n")

    def tail(self, lines: int) -> tuple[str, bool]:
        """Return the last lines of history and screen with wraps joined, and whether there are more above."""
        visible = self._engine.visible
        lines = max(lines, 0)
        count = len(visible) + lines + 1
        while True:
            start = max(0, visible.stop - count)
            text = self._engine.text(range(start, visible.stop), unwrap=True).rstrip("\n")
            # The first line may have lost its start, so it counts only as the sign that there is more.
            found = text.rsplit("\n", lines) if text else []
            if len(found) > lines:
                return text[len(found[0]) + 1 :], True
            if start == 0:
                return self.tail(lines) if self._unpack_history() else (text, False)
            count *= 3

    def around_cursor(self) -> tuple[str, str]:
        """Return the cursor's row up to the cursor, and all the text after it on the screen."""
        engine = self._engine
        column, row = engine.cursor
        visible = engine.visible
        row = visible[row]
        left = engine.text(range(row, row + 1), unwrap=False, trim=False, columns=range(column)) if column else ""
        after = engine.text(range(row, visible.stop), unwrap=True, columns=range(column, engine.size[0]))
        # Cells that were skipped rather than written to are left out at the end of a row.
        return left.ljust(column if left.isascii() else 0), after.rstrip()

    def line_above(self) -> str:
        """Return the line that ends in the row above the cursor's."""
        row = self._engine.visible[self._engine.cursor[1]]
        return self._engine.text(range(self._engine.line_start(row - 1), row), unwrap=True) if row else ""

    def styled(self, row: int, start: int) -> str:
        """Return a visible row from column `start` on, with its styles as SGR sequences."""
        if row < 0 or start >= self._engine.size[0]:
            return ""
        line = self._engine.visible[row : row + 1]
        return self._engine.styled(line, max(start, 0), unwrap=False).decode(errors="replace")

    def picture(self) -> Picture:
        return self._engine.picture()

    def history(self) -> History:
        self._unpack_history()
        return whole_history(self._engine)

    def snapshot(self) -> bytes:
        """Return the whole state, for `restore`. The format may change with the engine's version."""
        self._unpack_history()
        with suppress(ScreenError):
            return self._engine.snapshot()
        self._erase_cut_characters()
        return self._engine.snapshot()

    def near_snapshot(self) -> bytes | None:
        """Return the state without the history that `compress` has put away, if it has."""
        return self._engine.snapshot() if self._packed_history else None

    def _erase_cut_characters(self) -> None:
        """Erase what keeps a snapshot from being taken.

        The alternate screen never reflows, so narrowing can leave half a wide character, which no snapshot takes.
        """
        engine = self._engine
        if not engine.between_sequences:
            return
        if not engine.alternate:
            engine.write(b"\x1b[?1047h\x1b[?1047l")  # leaving it this way clears it
            return
        column, row = engine.cursor
        erase = b"".join(
            b"\x1b[%d;%dH\x1b[X" % (y + 1, x + 1) for y in engine.visible for x in engine.cut_characters(y)
        )
        origin = engine.mode(_ORIGIN)
        engine.set_mode(_ORIGIN, False)
        engine.write(erase + b"\x1b[%d;%dH" % (row + 1, column + 1))
        engine.set_mode(_ORIGIN, origin)

    def replay(self, history: int | None = None) -> bytes:
        """Return bytes that rebuild this screen in a reset terminal of its size, with at most `history` rows above."""
        if history != 0:
            self._unpack_history()
        if self.alternate:
            # Only a copy can be taken off the alternate screen to see what lies under it.
            with suppress(ScreenError), closing(Engine.restore(self.snapshot())) as copy:
                return replay(self._engine, history, copy)
        return replay(self._engine, history)

    def compress(self) -> None:
        """Shrink the history of a pane that has gone quiet. Reading it expands it again."""
        engine = self._engine
        if not self._packed_history and not engine.alternate and engine.visible.start > 4 * NEAR_ROWS:
            with suppress(ScreenError):
                self._packed_history = packed = zlib.compress(self.snapshot(), 1), bytearray()
                engine.limit_history(history_bytes(engine.size[0], NEAR_ROWS))
                # A copy lacks the pages that the engine keeps for reuse.
                self._use(Engine.restore(engine.snapshot()))
                self._packed_history = packed
                engine.close()
        self._engine.compress()

    def encode_key(self, key: Key) -> bytes:
        """Return the bytes that the program expects for this key, in the modes it has set."""
        if key.ctrl and not key.shift and key.name in _CONTROL_CODES and not self._engine.kitty_flags:
            return b"\x1b" + _CONTROL_CODES[key.name] if key.alt else _CONTROL_CODES[key.name]
        return self._engine.encode_key(key)

    def encode_mouse(self, mouse: Mouse) -> bytes:
        """Return the bytes that report the mouse, which are none if the program does not want them."""
        return self._engine.encode_mouse(mouse)

    def close(self) -> None:
        self._packed_history = None
        self._engine.close()
