"""A pane's backlog: the output that the keeper reads while no host is connected, held in shared memory."""

import contextlib
import mmap
import os
import re
import struct
import time

from covey import system

LIMIT = 16 << 20
# What is left of a full backlog when room has to be made in it.
KEPT = LIMIT // 4
READ_SIZE = 65536
DROPPED_NOTICE = b"\r\n[Covey: output was dropped here, while no host was running]\r\n"

# The length of the output that follows, and when the last of it was read.
_HEADER = struct.Struct(">Qd")
# A shell's marks, as `terminal/shell/marks.py` describes them.
# The command log needs every one to give the right exit codes.
_MARKS = rb"(?:\x1b\]633;covey;[^\a\x1b]*\a)+"
_LONGEST_MARK = 64 << 10
_MARKS_KEPT = 10_000


class MissedOutput:
    """The output that a host finds waiting for it. No dataclass, since the keeper does not import that module."""

    def __init__(self, output: bytes = b"", written: float = 0.0, may_lack_marks: bool = False) -> None:
        self.output = output
        self.written = written
        """When the last of it was written."""
        self.may_lack_marks = may_lack_marks
        """Whether the output's beginning may have been dropped, together with the shell's marks there."""


class Backlog:
    """The keeper's side of a backlog. The memory is mapped only while it holds output."""

    def __init__(self) -> None:
        self.fd = _new_memory()
        self._memory: mmap.mmap | None = None
        self._length = 0

    @property
    def full(self) -> bool:
        return self._length >= LIMIT

    def read_from(self, terminal: int) -> int:
        """Add one read of a terminal, making room first if need be, and return its length."""
        if self._memory is None:
            self._memory = mmap.mmap(self.fd, system.size_of(self.fd))
        if self.full:
            rest = shortened(self._memory[_HEADER.size : _HEADER.size + self._length])
            self._memory[_HEADER.size : _HEADER.size + len(rest)] = rest
            self._set_length(len(rest))
        start = _HEADER.size + self._length
        count = os.readv(terminal, [memoryview(self._memory)[start : start + READ_SIZE]])
        if count:
            self._set_length(self._length + count)
        return count

    def _set_length(self, length: int) -> None:
        self._length = length
        if self._memory is not None:
            _HEADER.pack_into(self._memory, 0, length, time.time())

    def clear(self) -> None:
        """Forget the output, which a host now has in a journal."""
        if self._memory is None:
            return
        self._set_length(0)
        self._memory.close()
        self._memory = None
        # macOS cannot shrink shared memory, so the only way to give it back is to replace it.
        with contextlib.suppress(OSError):
            fresh = _new_memory()
            os.close(self.fd)
            self.fd = fresh

    def close(self) -> None:
        if self._memory is not None:
            self._memory.close()
        os.close(self.fd)


def _new_memory() -> int:
    return system.shared_memory(_HEADER.size + LIMIT + READ_SIZE)


def shortened(output: bytes) -> bytes:
    """Return the end of some output.

    Before it come the shell's marks from the rest, with a notice for each dropped part.
    """
    cut = len(output) - KEPT
    # Cutting before an escape character, if one is near, leaves no mark in two halves.
    escape = output.rfind(b"\x1b", max(0, cut - _LONGEST_MARK), cut)
    if escape >= 0:
        cut = escape
    marks = re.compile(_MARKS).findall(output, 0, cut)[-_MARKS_KEPT:]
    return DROPPED_NOTICE.join([b"", *marks, output[cut:]])[-2 * KEPT :]


def take(fd: int, keeper_version: int) -> MissedOutput:
    """Read a backlog that the keeper has lent to this host, and close its descriptor."""
    try:
        if keeper_version == 1:
            # That keeper's backlog is a plain file, and it says nothing when it drops the beginning.
            status = os.fstat(fd)
            return MissedOutput(os.pread(fd, status.st_size, 0), status.st_mtime, may_lack_marks=status.st_size > KEPT)
        with mmap.mmap(fd, system.size_of(fd)) as memory:
            length, written = _HEADER.unpack_from(memory)
            return MissedOutput(memory[_HEADER.size : _HEADER.size + length], written)
    finally:
        os.close(fd)
