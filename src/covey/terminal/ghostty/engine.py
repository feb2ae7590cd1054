"""One of the library's terminals: changing it, and reading its state and contents."""

import weakref
from collections.abc import Callable
from typing import Any, Literal

from covey import __version__
from covey.terminal.ghostty.calls import ScreenError, bytes_of, check, ffi, lib, new, sizeof, take
from covey.terminal.ghostty.cells import SPACER_HEAD, SPACER_TAIL, Cell, Rgb, read_row, rgb_of, width_kind
from covey.terminal.ghostty.encoder import encode_key, encode_mouse
from covey.terminal.ghostty.row_renderer import RowRenderer
from covey.terminal.screen.input_events import Mouse
from covey.terminal.screen.keys import Key
from covey.terminal.screen.picture import MouseUse, Picture

Extra = Literal[
    "scrolling_region", "tabstops", "keyboard", "style", "hyperlink", "protection", "kitty_keyboard", "charsets"
]

# The text and the background, as in the page's terminal.
DARK: tuple[Rgb, Rgb] = (0xE5, 0xE5, 0xE5), (0x0F, 0x11, 0x15)
LIGHT: tuple[Rgb, Rgb] = (0x1D, 0x20, 0x29), (0xFF, 0xFF, 0xFF)
MAX_OSC_BYTES = 64 * 1024
MAX_CLIPBOARD_BYTES = 1 << 20
# A snapshot taken in the middle of a sequence has to carry the part seen so far.
MAX_UNFINISHED_BYTES = 1024 * 1024
# How far a wrapped line is followed upwards. It has to cover a secret that has half scrolled away.
WRAP_REACH_ROWS = 100
# Only size reports use this: no font is known here.
CELL_PIXELS = (8, 16)
_ALL_MOUSE_MOTION = 1003


def _no_extra() -> Any:
    """Formatter options that ask for no state beside the cells."""
    screen = {"size": sizeof("GhosttyFormatterScreenExtra*")}
    name = "GhosttyFormatterTerminalExtra*"
    return new(name, {"size": sizeof(name), "screen": screen})


_NO_EXTRA = _no_extra()


class Engine:
    """One terminal. Rows count from the oldest row of history, and a range of them leaves out its `stop`."""

    theme = DARK
    """The colours that a program is told if it asks. There is one person, so every terminal has the same."""

    def __init__(self, handle: Any) -> None:
        # These run inside `write`. They may read the terminal, but not change or close it.
        self.on_reply: Callable[[bytes], None] | None = None
        self.on_osc: Callable[[bytes], None] | None = None
        self.on_bell: Callable[[], None] | None = None
        self.on_copy: Callable[[bytes], None] | None = None
        self._renderer: RowRenderer | None = None
        self._failure: BaseException | None = None
        self._handle = handle
        self._free = weakref.finalize(self, lib.ghostty_terminal_free, handle)
        self._userdata = ffi.new_handle(self)
        self._set("USERDATA", self._userdata)
        for option, value in _OPTIONS:
            check(lib.ghostty_terminal_set(handle, option, value), "set an option")
        self._take_theme()

    def _take_theme(self) -> None:
        # Colour queries go unanswered unless these are set.
        self._theme = text, background = Engine.theme
        for name, colour in ("FOREGROUND", text), ("BACKGROUND", background), ("CURSOR", text):
            self._set(f"COLOR_{name}", new("GhosttyColorRgb*", colour))

    @classmethod
    def new(cls, cols: int, rows: int) -> "Engine":
        _check_size(cols, rows)
        handle = new("GhosttyTerminal*")
        check(lib.ghostty_terminal_new(ffi.NULL, handle, cols, rows), "make a terminal")
        return cls(handle[0])

    @classmethod
    def restore(cls, snapshot: bytes) -> "Engine":
        decoder = new("GhosttySnapshotDecoder*")
        handle = new("GhosttyTerminal*")
        check(lib.ghostty_snapshot_decoder_new_buf(ffi.NULL, decoder, snapshot, len(snapshot)), "read a snapshot")
        try:
            for option, value in _DECODER_OPTIONS:
                check(lib.ghostty_snapshot_decoder_set(decoder[0], option, value), "set an option")
            check(lib.ghostty_snapshot_decoder_decode(decoder[0], handle), "read a snapshot")
        finally:
            lib.ghostty_snapshot_decoder_free(decoder[0])
        return cls(handle[0])

    def close(self) -> None:
        # The library checks for a null terminal, so a late call fails cleanly.
        self._handle = ffi.NULL
        self._userdata = self._renderer = self.on_reply = self.on_osc = self.on_bell = self.on_copy = None
        self._free()

    # Changing it

    def write(self, data: bytes) -> None:
        if self._theme is not Engine.theme:
            self._take_theme()
        _write(self._handle, data, len(data))
        if self._failure is not None:
            self._raise_failure()

    def finish_sequence(self, data: bytes) -> int:
        """Write only as much of `data` as ends the sequence in progress, and return how much that was."""
        used = new("size_t*")
        result = lib.ghostty_terminal_vt_write_until_ground(self._handle, data, len(data), used)
        self._raise_failure()
        return len(data) if result else int(used[0])

    def resize(self, cols: int, rows: int) -> None:
        _check_size(cols, rows)
        check(lib.ghostty_terminal_resize(self._handle, cols, rows, *CELL_PIXELS), "resize")
        self._raise_failure()

    def set_mode(self, number: int, value: bool) -> None:
        """Flip a DEC mode's bit, with none of the effects that its sequence has."""
        self._set("MODE", new("GhosttyTerminalModeConfig*", (number, value)))

    def limit_history(self, size: int) -> None:
        self._set("SCROLLBACK_MAX_BYTES", new("size_t*", size))

    def compress(self) -> None:
        self._renderer = None
        outcome = new("GhosttyTerminalCompressionResult*")
        check(
            lib.ghostty_terminal_compress(self._handle, lib.GHOSTTY_TERMINAL_COMPRESSION_MODE_FULL, outcome), "compress"
        )

    # Its state

    @property
    def size(self) -> tuple[int, int]:
        return self._number("COLS"), self._number("ROWS")

    @property
    def cursor(self) -> tuple[int, int]:
        return self._number("CURSOR_X"), self._number("CURSOR_Y")

    @property
    def visible(self) -> range:
        total = self._number("TOTAL_ROWS")
        return range(total - self._number("ROWS"), total)

    @property
    def history_limit(self) -> int:
        return self._number("SCROLLBACK_MAX_BYTES")

    @property
    def pending_wrap(self) -> bool:
        return bool(self._number("CURSOR_PENDING_WRAP"))

    @property
    def alternate(self) -> bool:
        return bool(self._number("ACTIVE_SCREEN"))

    @property
    def kitty_flags(self) -> int:
        return self._number("KITTY_KEYBOARD_FLAGS")

    @property
    def between_sequences(self) -> bool:
        return bool(self._number("VT_GROUND"))

    @property
    def title(self) -> str:
        return bytes_of(self._get("TITLE", "GhosttyString*")).decode(errors="replace")

    def mode(self, number: int, *, ansi: bool = False) -> bool:
        return bool(self._get("MODE", "GhosttyTerminalModeConfig*", (number | ansi << 15,)).value)

    def cursor_style(self) -> int:
        # Only the renderer that draws the rows may hear which of them have changed.
        renderer = self._renderer or RowRenderer()
        renderer.update(self._handle)
        return renderer.cursor_style

    def changed_palette(self) -> dict[int, Rgb]:
        now, default = (self._get(name, "GhosttyColorRgb[256]") for name in ("COLOR_PALETTE", "COLOR_PALETTE_DEFAULT"))
        if ffi.buffer(now) == ffi.buffer(default):
            return {}
        return {index: rgb_of(now[index]) for index in range(256) if rgb_of(now[index]) != rgb_of(default[index])}

    def changed_colors(self) -> dict[int, Rgb]:
        """Return the text, background and cursor colours that a program has set, by the number of their OSC."""
        changed = {}
        for code, name in enumerate(("COLOR_FOREGROUND", "COLOR_BACKGROUND", "COLOR_CURSOR"), start=10):
            now, default = (rgb_of(self._get(name + end, "GhosttyColorRgb*")) for end in ("", "_DEFAULT"))
            if now != default:
                changed[code] = now
        return changed

    def unfinished(self) -> bytes:
        """Return the start of a sequence or character that the input has not ended yet."""
        if self.between_sequences:
            return b""
        return take("keep so long a sequence", lib.ghostty_terminal_continuation_alloc, self._handle, ffi.NULL)

    def snapshot(self) -> bytes:
        return take("take a snapshot", lib.ghostty_snapshot_encode_alloc, self._handle, ffi.NULL)

    def extra(self, name: Extra) -> bytes:
        """Return the sequences that the library's formatter writes for one piece of state."""
        extra = _no_extra()
        setattr(extra if hasattr(extra, name) else extra.screen, name, True)
        # It cannot be told to leave out the cells, so it gets a single one, which is cut off again.
        corner = self.visible[:1], self._number("COLS") - 1, lib.GHOSTTY_FORMATTER_FORMAT_VT
        cell = self._format(*corner)
        both = self._format(*corner, extra=extra)
        return both.removesuffix(cell) if name == "tabstops" else both.removeprefix(cell)

    # Its contents

    def text(self, rows: range, *, unwrap: bool, trim: bool = True, columns: range | None = None) -> str:
        """Return plain text from the first row's first column to the last's last, without empty rows at the end."""
        first, last = (columns[0], columns[-1]) if columns else (0, None)
        plain = self._format(rows, first, lib.GHOSTTY_FORMATTER_FORMAT_PLAIN, unwrap, trim, last_column=last)
        return plain.decode(errors="replace")

    def styled(self, rows: range, column: int = 0, *, unwrap: bool) -> bytes:
        """Return text with SGR sequences. Empty rows at the end are left out."""
        return self._format(rows, column, lib.GHOSTTY_FORMATTER_FORMAT_VT, unwrap)

    def empty_rows(self, rows: range) -> int:
        """Return how many rows at the end of `rows` hold no text, and so are missing from `text` and `styled`."""
        count = 8
        while True:
            last = rows[-count:]
            if text := self.text(last, unwrap=False, trim=False):
                return len(last) - text.count("\n") - 1
            if last == rows:
                return len(rows)
            count *= 8

    def wraps(self, row: int) -> bool:
        """Whether the row's line goes on in the next row."""
        raw = new("GhosttyRow*")
        wraps = new("bool*")
        lib.ghostty_grid_ref_row(self._ref(0, row), raw)
        lib.ghostty_row_get(raw[0], lib.GHOSTTY_ROW_DATA_WRAP, wraps)
        return bool(wraps[0])

    def wraps_early(self, row: int) -> bool:
        """Whether the row's last column is empty because a wide character did not fit there."""
        return width_kind(self._ref(self._number("COLS") - 1, row)) == SPACER_HEAD

    def cut_characters(self, row: int) -> list[int]:
        """Return the columns of wide characters that have lost their second half."""
        cols = self._number("COLS")
        return [
            cell.column
            for cell in self.cells(row)
            if cell.width == 2
            and (cell.column + 1 == cols or width_kind(self._ref(cell.column + 1, row)) != SPACER_TAIL)
        ]

    def line_start(self, row: int) -> int:
        """Return the row where this row's line starts, looking at most `WRAP_REACH_ROWS` up."""
        limit = max(0, row - WRAP_REACH_ROWS)
        while row > limit and self.wraps(row - 1):
            row -= 1
        return row

    def cells(self, row: int) -> list[Cell]:
        return read_row(self._ref(0, row), self._number("COLS"))

    def picture(self) -> Picture:
        renderer = self._renderer = self._renderer or RowRenderer()
        renderer.update(self._handle)
        cols, height = self.size
        rows = renderer.rows(height, lambda row: self.cells(self.visible[row]))
        mouse: MouseUse = "none"
        if self._number("MOUSE_TRACKING"):
            mouse = "motion" if self.mode(_ALL_MOUSE_MOTION) else "buttons"
        return Picture(cols, rows, renderer.cursor, renderer.cursor_style, mouse, self.alternate)

    def encode_mouse(self, mouse: Mouse) -> bytes:
        return encode_mouse(self._handle, mouse, self.size, CELL_PIXELS)

    def encode_key(self, key: Key) -> bytes:
        return encode_key(self._handle, key)

    def _raise_failure(self) -> None:
        failure = self._failure
        self._failure = None
        if failure is not None:
            raise failure

    def _deliver(self, listener: Callable[[bytes], None], data: bytes) -> None:
        # An exception cannot cross the C frames. The first one waits until the write is over.
        try:
            listener(data)
        except BaseException as error:
            self._failure = self._failure or error

    def _set(self, name: str, value: Any) -> None:
        check(lib.ghostty_terminal_set(self._handle, _option(name), value), "set an option")

    def _get(self, name: str, ctype: str, initial: object = None) -> Any:
        out = new(ctype, initial)
        check(lib.ghostty_terminal_get(self._handle, _DATA[name], out), "read its state")
        return out

    def _number(self, name: str) -> int:
        # Every wheel is little-endian, so one zeroed word can receive an integer of any width.
        number: int = self._get(name, "uint64_t*")[0]
        return number

    def _ref(self, column: int, row: int) -> Any:
        point = new("GhosttyPointS*", (lib.GHOSTTY_POINT_TAG_SCREEN, (column, row)))
        ref = new("GhosttyGridRef*", (_REF_SIZE,))
        check(_grid_ref(self._handle, point[0], ref), "find a cell")
        return ref

    def _format(
        self,
        rows: range,
        column: int,
        emit: int,
        unwrap: bool = False,
        trim: bool = False,
        extra: Any = _NO_EXTRA,
        last_column: int | None = None,
    ) -> bytes:
        if not rows:
            return b""
        last_column = self._number("COLS") - 1 if last_column is None else last_column
        first = self._ref(column, rows[0])
        last = self._ref(last_column, rows[-1])
        selection = new("GhosttySelection*", (_SELECTION_SIZE, first[0], last[0]))
        options = new("GhosttyFormatterTerminalOptions*", (_FORMAT_SIZE, emit, unwrap, trim, extra[0], selection))
        formatter = new("GhosttyFormatter*")
        check(lib.ghostty_formatter_terminal_new(ffi.NULL, formatter, self._handle, options[0]), "read its state")
        try:
            return take("read its state", lib.ghostty_formatter_format_alloc, formatter[0], ffi.NULL)
        finally:
            lib.ghostty_formatter_free(formatter[0])


def history_bytes(cols: int, rows: int) -> int:
    # A cell takes 8 bytes, and the tables of styles and links beside the cells add about a ninth.
    return (cols + 1) * rows * 9


def _check_size(cols: int, rows: int) -> None:
    if not (0 < cols <= 0xFFFF and 0 < rows <= 0xFFFF):
        raise ScreenError(f"A terminal cannot have {cols} columns and {rows} rows.")


def _option(name: str) -> int:
    return int(getattr(lib, f"GHOSTTY_TERMINAL_OPT_{name}"))


def _on_reply(_terminal: Any, userdata: Any, data: Any, length: int) -> None:
    engine = ffi.from_handle(userdata)
    if engine.on_reply is not None:
        engine._deliver(engine.on_reply, bytes(ffi.buffer(data, length)))


def _on_unknown(_terminal: Any, userdata: Any, sequence: Any) -> None:
    engine = ffi.from_handle(userdata)
    if engine.on_osc is not None and sequence.tag == lib.GHOSTTY_TERMINAL_UNKNOWN_SEQUENCE_OSC:
        osc = sequence.value.osc
        if not osc.truncated:
            engine._deliver(engine.on_osc, bytes_of(osc.content))


def _on_bell(_terminal: Any, userdata: Any) -> None:
    if listener := ffi.from_handle(userdata).on_bell:
        listener()


def _on_clipboard_write(_terminal: Any, userdata: Any, write: Any) -> None:
    engine = ffi.from_handle(userdata)
    for index in range(write.contents_len if engine.on_copy else 0):
        content = write.contents[index]
        if bytes_of(content.mime).startswith(b"text/plain") and 0 < content.data.len <= MAX_CLIPBOARD_BYTES:
            engine._deliver(engine.on_copy, bytes_of(content.data))


def _on_version(_terminal: Any, _userdata: Any) -> Any:
    return _VERSION, len(_VERSION)


def _on_size(_terminal: Any, userdata: Any, size: Any) -> bool:
    size.columns, size.rows = ffi.from_handle(userdata).size
    size.cell_width, size.cell_height = CELL_PIXELS
    return True


def _on_color_scheme(_terminal: Any, _userdata: Any, scheme: Any) -> bool:
    scheme[0] = lib.GHOSTTY_COLOR_SCHEME_LIGHT if Engine.theme is LIGHT else lib.GHOSTTY_COLOR_SCHEME_DARK
    return True


_write = lib.ghostty_terminal_vt_write
# cffi cannot pass a union by value, so the declarations have a struct with the layout of a point.
_grid_ref = ffi.cast(
    "GhosttyResult(*)(GhosttyTerminal, GhosttyPointS, GhosttyGridRef*)", ffi.addressof(lib, "ghostty_terminal_grid_ref")
)

_VERSION = new("uint8_t[]", list(f"covey {__version__}".encode()))
_REF_SIZE = sizeof("GhosttyGridRef*")
_SELECTION_SIZE = sizeof("GhosttySelection*")
_FORMAT_SIZE = sizeof("GhosttyFormatterTerminalOptions*")
_DATA = {
    name.removeprefix("GHOSTTY_TERMINAL_DATA_"): value
    for name, value in ffi.typeof("GhosttyTerminalData").relements.items()
}

_OPTIONS = [
    (_option(name), value)
    for name, value in {
        "WRITE_PTY": ffi.callback("GhosttyTerminalWritePtyFn", _on_reply),
        "UNKNOWN_SEQUENCE": ffi.callback("GhosttyTerminalUnknownSequenceFn", _on_unknown),
        "BELL": ffi.callback("GhosttyTerminalBellFn", _on_bell),
        "CLIPBOARD_WRITE": ffi.callback("GhosttyTerminalClipboardWriteFn", _on_clipboard_write),
        "CLIPBOARD_WRITE_MAX_BYTES": new("size_t*", MAX_CLIPBOARD_BYTES),
        "XTVERSION": ffi.callback("GhosttyTerminalXtversionFn", _on_version),
        "SIZE": ffi.callback("GhosttyTerminalSizeFn", _on_size),
        "COLOR_SCHEME": ffi.callback("GhosttyTerminalColorSchemeFn", _on_color_scheme),
        "UNKNOWN_MAX_BYTES": new("size_t*", MAX_OSC_BYTES),
        "CONTINUATION_MAX_BYTES": new("size_t*", MAX_UNFINISHED_BYTES),
        # A cap on lines makes scrolling 6 to 13 times slower than one on bytes.
        "SCROLLBACK_MAX_LINES": ffi.NULL,
        # Output could use a title report to type into the shell.
        "TITLE_REPORT": new("bool*", False),
        # The page can show neither images nor custom glyphs, and an image may name a file to read.
        "KITTY_IMAGE_STORAGE_LIMIT": new("uint64_t*", 0),
        "GLYPH_PROTOCOL": new("bool*", False),
    }.items()
]
_DECODER_OPTIONS = [
    (lib.GHOSTTY_SNAPSHOT_DECODER_OPT_MAX_CONTINUATION_BYTES, new("size_t*", MAX_UNFINISHED_BYTES)),
    (lib.GHOSTTY_SNAPSHOT_DECODER_OPT_RETAIN_CONTINUATION, new("bool*", True)),
]
