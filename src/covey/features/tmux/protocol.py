"""tmux's control mode: the lines that it writes, and how to spell commands for it. No I/O."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

TmuxCommand = Sequence[str | bytes]

_BEGIN = re.compile(rb"%begin (\d+ \d+ (\d+))")
_OUTPUT = re.compile(rb"%output (%\d+) |%extended-output (%\d+) [^:]*: ")
_STRAY_BACKSLASH = re.compile(rb"\\(?![0-3][0-7]{2})")
# Inside double quotes tmux still expands `$`, `~` and backslashes, and a line break would end the command.
_SPELLED = [chr(byte) if re.fullmatch(rb"[\w %@#{}:./=-]", bytes([byte])) else f"\\{byte:03o}" for byte in range(256)]


@dataclass(frozen=True)
class Output:
    """Bytes that a pane's program wrote."""

    pane: str
    data: bytes


@dataclass(frozen=True)
class TmuxReply:
    """The lines with which tmux answers one command."""

    lines: list[bytes]
    failed: bool
    asked: bool
    """Whether it answers a command that this client wrote, and not its command line or a hook."""


@dataclass(frozen=True)
class Notification:
    """A change that tmux announces."""

    name: str
    subject: str
    """The first word after the name, which is usually an id."""


ControlEvent = Output | TmuxReply | Notification


class ControlParser:
    """Turns a control client's output, in pieces of any size, into events."""

    def __init__(self) -> None:
        self._partial = bytearray()
        self._block: list[bytes] | None = None
        self._ends: tuple[bytes, ...] = ()
        self._asked = False

    def feed(self, data: bytes) -> list[ControlEvent]:
        *lines, rest = data.split(b"\n")
        if lines:
            lines[0] = bytes(self._partial) + lines[0]
            self._partial.clear()
        self._partial += rest
        return [event for line in lines if (event := self._take(line))]

    def _take(self, line: bytes) -> ControlEvent | None:
        if self._block is not None:
            # A captured screen can hold anything, so only the line with this block's own numbers ends it.
            if line not in self._ends:
                self._block.append(line)
                return None
            lines, self._block = self._block, None
            return TmuxReply(lines, line.startswith(b"%error"), self._asked)
        if output := _OUTPUT.match(line):
            return Output((output[1] or output[2]).decode(), unescaped(line[output.end() :]))
        if begin := _BEGIN.fullmatch(line):
            self._block = []
            self._ends = (b"%end " + begin[1], b"%error " + begin[1])
            self._asked = begin[2] != b"0"
        elif line.startswith(b"%"):
            name, _, rest = line[1:].decode(errors="replace").partition(" ")
            return Notification(name, rest.partition(" ")[0])
        return None


def unescaped(text: bytes) -> bytes:
    """Decode the three octal digits that tmux writes for a control character or a backslash."""
    return _STRAY_BACKSLASH.sub(rb"\\134", text).decode("unicode_escape").encode("latin-1")


def command_line(commands: Sequence[TmuxCommand]) -> bytes:
    """Return commands as one line. tmux runs them with no pane's output in between, and stops at the first failure."""
    return (" ; ".join(" ".join(map(_quoted, command)) for command in commands) + "\n").encode()


def _quoted(word: str | bytes) -> str:
    data = word.encode(errors="surrogateescape") if isinstance(word, str) else word
    if b"\0" in data:
        raise ValueError("tmux would cut a word short at a NUL.")
    return '"' + data.decode("latin-1").translate(_SPELLED) + '"'


def literal(text: str) -> str:
    """Escape an argument that tmux expands as a format, where `#(…)` would run a command. `#[` needs no escape."""
    return re.sub(r"#+(\[?)", lambda found: found[0] if found[1] else found[0] * 2, text)
