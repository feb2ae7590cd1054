"""Turn a pane's output into what is safe to draw on someone else's terminal.

That terminal stays on its alternate screen, so that detaching brings back what it showed. It gets only sequences that
are known to draw, or to set something that `leave` undoes. A second answer to a query would be typed junk.
"""

import codecs
import re
from contextlib import closing

from covey.terminal.screen.screen import Screen

# These outlast a frame. Modes that send reports unasked are in no list: the host alone answers the program.
_LASTING_MODES = (1, 5, 9, 66, 67, 1000, 1002, 1003, 1004, 1005, 1006, 1015, 1016, 2004)
_MOUSE_MODES = {9, 1000, 1002, 1003}
_DRAWING_MODES = (6, 7, 12, 25, 45, 69, 1048, 2026)
_SCREEN_MODES = (3, 47, 1047, 1049)
# Past this, a sequence that has not ended is an image or junk, and neither is passed on.
MAX_UNFINISHED = 8192

# What may follow an escape character and pass as it is.
_HARMLESS = r"""
    \[ [0-9;:]* [@A-IK-MPSTXZ`abdefgmrsu]           # moving, erasing, styles, margins
  | \[ \?? [012]? [JK]                              # but not 3 J, which erases the person's own history
  | \[ [0-9]* (?: [ "]q | '[}~] )                   # cursor shape, protection, columns
  | \[ (?:4|20) [hl]                                # insert and new-line modes
  | \[ (?: >4 (?:;[0-9])? m | [>=] [0-9;]* u )      # modifyOtherKeys, kitty keyboard
  | [()*+] [0-~] | \#8 | [78=>DEHMNOno\\]           # character sets, saved cursor, keypad, index, end of string
  | \] [0128] ; [^\x00-\x1f]{0,4096} (?:\x07|\x1b\\)  # titles, links
"""
_STRING = r"\] [^\x07\x18\x1a\x1b]* | [P^_X] [^\x18\x1a\x1b]*"
# It takes a broken sequence too, so every escape character that is left begins a whole and harmless one.
_SUSPECT = re.compile(
    rf"\x1b (?!{_HARMLESS}) (?: \[ [0-?]* [ -/]* [@-~]? | (?:{_STRING}) (?:\x07|\x1b\\)? | [ -/]* [0-~]? )", re.VERBOSE
)
_UNFINISHED = re.compile(rf"\x1b (?: \[ [0-?]* [ -/]* | (?:{_STRING}) \x1b? | [ -/]* ) \Z", re.VERBOSE)
# ENQ is a query, and some terminals take an 8-bit control for the start of a sequence.
_CONTROLS = re.compile("[\x05\x80-\x9f]")
_SET_MODES = re.compile(r"\x1b\[(\??)([0-9;]{1,200})([hl])")
# Full and soft reset, restoring saved modes, and popping keyboard flags, whose stack a late viewer lacks.
_RESETS = re.compile(r"\x1b(?:c|\[!p|\[\?[0-9;]*r|\[<[0-9]*u)")

_CLEAR = "\x1b[0m\x1b[H\x1b[2J"
_LASTING_OFF = "".join(f"\x1b[?{mode}l" for mode in _LASTING_MODES)
# The title is saved, and the alternate screen has keyboard flags of its own.
ENTER = b"\x1b[22;0t\x1b[?1049h"


def _defaults(cols: int) -> str:
    """Undo everything that passes, except the lasting modes."""
    keyboard = "\x1b[<99u\x1b[=0u\x1b[>4m\x1b>"
    modes = "\x1b[?6l\x1b[?45l\x1b[?69l\x1b[?7h\x1b[?25h\x1b[4l\x1b[20l\x1b[r"
    pen = '\x1b[0m\x1b[0"q\x1b[0 q\x1b]8;;\x1b\\\x1b(B\x1b)B\x0f'
    tab_stops = "\x1b[3g" + "".join(f"\x1b[{column}G\x1bH" for column in range(9, cols + 1, 8))
    return keyboard + modes + pen + tab_stops


def blank(cols: int) -> str:
    """Return what clears the terminal for drawing that is not the pane's."""
    return _defaults(cols) + _CLEAR


def leave(cols: int) -> bytes:
    """Return what gives the terminal back. It works after half a sequence too."""
    return f"\x1b\\{_defaults(cols)}{_LASTING_OFF}\x1b[?2026l{_CLEAR}\x1b[?1049l\x1b[23;0t".encode()


class AttachScreen:
    """One terminal's view of one pane."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unfinished = ""
        self._lost = False
        self._modes: list[int] = []
        self._shown_modes: list[int] | None = None

    def follow(self, output: bytes) -> bytes | None:
        """Return what to draw for more output, or None if only `paint` can show its effect."""
        self._lost = False
        text = self._sift(output)
        if self._lost:
            return None
        return (self._changed_modes() + text).encode()

    def paint(self, screen: Screen, size: tuple[int, int]) -> bytes:
        """Return the whole screen, cut or padded to `size`. `follow` may go on only if that is the screen's own."""
        text = self._sift_replay(screen)
        if size != screen.size:
            modes = self._modes
            with closing(Screen(*screen.size)) as copy:
                # Resizing the alternate screen moves no text from one row to another.
                copy.feed(ENTER + text.encode())
                copy.resize(*size)
                text = self._sift_replay(copy)
            self._modes = modes
        return f"\x1b[?2026h{blank(size[0])}{self._changed_modes()}{text}\x1b[?2026l".encode()

    def _sift_replay(self, screen: Screen) -> str:
        self._decoder.reset()
        self._unfinished = ""
        self._modes = []
        return self._sift(screen.replay(0))

    def _sift(self, output: bytes) -> str:
        text = self._unfinished + _CONTROLS.sub("", self._decoder.decode(output))
        self._unfinished = ""
        # An unfinished string may hold one escape character, as its last.
        if unfinished := _UNFINISHED.search(text, max(0, text.rfind("\x1b", 0, len(text) - 1))):
            text = text[: unfinished.start()]
            self._unfinished = unfinished[0]
            if len(self._unfinished) > MAX_UNFINISHED:
                self._unfinished = self._unfinished[:MAX_UNFINISHED] + self._unfinished[-1]
        return _SUSPECT.sub(self._replace, text)

    def _replace(self, sequence: re.Match[str]) -> str:
        if found := _SET_MODES.fullmatch(sequence[0]):
            private, numbers, switch = found.groups()
            modes = [int(number) for number in numbers.split(";") if number]
            if private:
                return "".join(self._set_mode(mode, switch) for mode in modes)
            return "".join(f"\x1b[{mode}{switch}" for mode in modes if mode in (4, 20))
        self._lost |= bool(_RESETS.fullmatch(sequence[0]))
        return ""

    def _set_mode(self, mode: int, switch: str) -> str:
        if mode in _SCREEN_MODES:
            self._lost = True
            # In a replay, this is where the primary screen ends and the alternate one begins.
            return "\x1b[=0u" + _CLEAR
        if mode in _LASTING_MODES:
            self._modes = [other for other in self._modes if other != mode]
            if switch == "h":
                self._modes.append(mode)
        return f"\x1b[?{mode}{switch}" if mode in _DRAWING_MODES else ""

    def _changed_modes(self) -> str:
        """Return only the modes that differ. Setting one again would end a drag or report the focus."""
        shown = self._shown_modes
        self._shown_modes = self._modes
        if shown is None:
            return _LASTING_OFF + "".join(f"\x1b[?{mode}h" for mode in self._modes)
        off = [mode for mode in shown if mode not in self._modes]
        # Turning one kind of mouse report off turns them all off.
        again = _MOUSE_MODES if _MOUSE_MODES.intersection(off) else ()
        on = [mode for mode in self._modes if mode not in shown or mode in again]
        return "".join([*(f"\x1b[?{mode}l" for mode in off), *(f"\x1b[?{mode}h" for mode in on)])
