"""What the next host needs to rebuild a pane: a checkpoint, then all that happened since, in shared memory.

The keeper holds the memory, so it outlives the host. A host may be killed at any instruction, and so:

- The terminal is read straight into the zeroed memory after the last record. The bytes are safe as soon as the kernel
  has given them up, and the next host finds their end at the last byte that is not zero.
- A record counts only once its first byte says what kind it is, and that one byte is written last.
"""

import errno
import json
import mmap
import os
import struct
import time
import zlib
from contextlib import suppress
from dataclasses import astuple, dataclass

from covey import system
from covey.terminal.screen.program_status import StatusReport
from covey.terminal.screen.screen import Screen, ScreenError

# A newer host reads an older one's journal, so only add kinds.
FACTS, SNAPSHOT, REPLAY, OUTPUT, RESIZE, LOG, RECENT, CLOCK, EVENT, NEAR, OWED, ANSWERED = range(12)
SIZE = struct.Struct(">HH")
TIME = struct.Struct(">d")
# The plain replay is needed only when the engine's snapshot format has changed, and is slower to make.
REPLAY_HISTORY = 1000
# A checkpoint costs as much as a few MB of output, so a flood gets one rarely.
LIMIT = 32 << 20
# About the most that a kernel hands over in one read. It also bounds the search for the end of the last one.
READ_LIMIT = 16 << 10

JournalRecord = tuple[int, bytes]

_MAGIC = b"covey journal 2\n"
# A record is a state, the payload's length, the time and the payload. The state is its kind plus one, or one of these.
_EMPTY = 0
_BEING_WRITTEN = 255
_DETAILS = struct.Struct(">Id")
_HEADER_SIZE = 1 + _DETAILS.size
# Past the limit there is room for the records that come before the next read, such as a long command.
_SPARE = 4 << 20
_SMALLEST_READ = 4096
_PREPARED_IN_A_FLOOD = 128 << 10
# Covey 0.1 wrote a plain file, whose records are a kind, a length and a payload.
_PLAIN_HEADER = struct.Struct(">BI")


class Journal:
    """A journal that this host writes. Only the few pages around its end are mapped in at any time."""

    def __init__(self, memory: mmap.mmap, end: int, replay: bytes, hurried: bool) -> None:
        self.replay = replay
        self.hurried = hurried
        self.size = 0
        """The length of what follows the checkpoint."""
        self.has_near = False
        self._memory = memory
        self._view = memoryview(memory)
        self._end = end
        self._full_at = len(memory) - _SPARE
        self._prepared = 0
        """The pages up to here are in memory."""
        self._released = 0

    @classmethod
    def begin(
        cls,
        screen: Screen,
        offset: int,
        reports: dict[str, StatusReport],
        more: dict[int, bytes],
        active: float,
        hurry: "Journal | None" = None,
    ) -> tuple["Journal", int]:
        """Return a new journal that holds a checkpoint, and a descriptor for it which the caller closes.

        `hurry` is the last journal, in a flood. Compressing and a new replay would stall every pane for 20 ms.
        """
        opening = opening_records(screen, offset, reports, active, hurry) | more
        fd = system.shared_memory(sum(map(len, opening.values())) + LIMIT + _SPARE)
        try:
            memory = mmap.mmap(fd, system.size_of(fd))
        except OSError:
            os.close(fd)
            raise
        memory[: len(_MAGIC)] = _MAGIC
        journal = cls(memory, len(_MAGIC), opening[REPLAY], hurried=hurry is not None)
        for kind, payload in opening.items():
            journal.add(kind, payload)
        journal.size = 0
        journal._release_written_pages()
        return journal, fd

    @classmethod
    def resume(cls, fd: int, found: "JournalContents") -> "Journal | None":
        """Go on with an earlier host's journal, if it ends cleanly. A new checkpoint would take 30 ms a pane."""
        if found.end is None:
            return None
        opening = dict(found.records)
        memory = mmap.mmap(fd, system.size_of(fd))
        journal = cls(memory, found.end, opening[REPLAY], json.loads(opening[FACTS])["hurried"])
        since = (payload for kind, payload in found.records if kind in (OUTPUT, RESIZE, CLOCK, EVENT, ANSWERED))
        journal.size = sum(_HEADER_SIZE + len(payload) for payload in since)
        journal.has_near = NEAR in opening
        return journal

    @property
    def full(self) -> bool:
        """Whether the journal must be replaced before the next read."""
        return self._end > self._full_at

    def read_from(self, terminal: int) -> bytes:
        """Read a terminal once, into a new record, and return the output. It raises what `os.read` would."""
        start = self._end + _HEADER_SIZE
        if start + _SMALLEST_READ > self._prepared:
            self._prepare_pages(start)
        count = os.readv(terminal, [self._view[start : min(start + READ_LIMIT, self._prepared)]])
        if count:
            self._finish_record(OUTPUT, count)
        return self._memory[start : start + count]

    def add(self, kind: int, payload: bytes = b"") -> None:
        start = self._end + _HEADER_SIZE
        if start + len(payload) + _HEADER_SIZE + 2 * _PREPARED_IN_A_FLOOD > len(self._memory):
            raise OSError(errno.ENOSPC, "The pane's journal is full")
        # Otherwise half a payload would be taken for output.
        self._memory[self._end] = _BEING_WRITTEN
        self._memory[start : start + len(payload)] = payload
        self._finish_record(kind, len(payload))

    def add_near_snapshot(self, screen: Screen) -> None:
        """Add a snapshot without the far history, for the next host to start from, unless the screen has changed."""
        with suppress(ScreenError):
            if not (self.size or self.has_near) and (near := screen.near_snapshot()):
                self.add(NEAR, zlib.compress(near, 1))
                self.size = 0
                self.has_near = True
                self._release_written_pages()

    def _finish_record(self, kind: int, length: int) -> None:
        _DETAILS.pack_into(self._memory, self._end + 1, length, time.time())
        self._memory[self._end] = kind + 1
        self._end += _HEADER_SIZE + length
        self.size += _HEADER_SIZE + length

    def _prepare_pages(self, start: int) -> None:
        """Touch the pages that the next reads will fill. A read that is killed in a page fault drops its bytes."""
        self._release_written_pages()
        stop = _page_of(start + _SMALLEST_READ + min(self.size // 8, _PREPARED_IN_A_FLOOD)) + mmap.PAGESIZE
        self._memory[start] = 0
        pages = range(_page_of(start) + mmap.PAGESIZE, stop, mmap.PAGESIZE)
        self._view[pages.start : pages.stop : pages.step] = bytes(len(pages))
        self._prepared = stop

    def _release_written_pages(self) -> None:
        """Take finished pages out of this process. The shared memory keeps what they hold."""
        stop = _page_of(self._end)
        if stop > self._released:
            self._memory.madvise(mmap.MADV_DONTNEED, self._released, stop - self._released)
            self._released = stop

    def close(self) -> None:
        self._view.release()
        self._memory.close()


def opening_records(
    screen: Screen, offset: int, reports: dict[str, StatusReport], active: float, hurry: Journal | None = None
) -> dict[int, bytes]:
    """Return the records of a checkpoint, which `checkpoint` reads."""
    replay = hurry.replay if hurry else zlib.compress(screen.replay(REPLAY_HISTORY), 1)
    facts = {
        "size": screen.size,
        "offset": offset,
        "reports": [astuple(report) for report in reports.values()],
        "hurried": hurry is not None,
        "active": active,
    }
    opening = {FACTS: json.dumps(facts).encode(), REPLAY: replay}
    with suppress(ScreenError):
        opening[SNAPSHOT] = zlib.compress(screen.snapshot(), 0 if hurry else 1)
    return opening


def pack(records: dict[int, bytes]) -> bytes:
    """Return the records of a checkpoint as one value, for the disk."""
    return b"".join(_PLAIN_HEADER.pack(kind, len(payload)) + payload for kind, payload in records.items())


def unpack(packed: bytes) -> "JournalContents":
    records = _plain_records(packed)
    return JournalContents(records, json.loads(dict(records)[FACTS])["active"] if records else time.time())


def _page_of(position: int) -> int:
    return position - position % mmap.PAGESIZE


@dataclass(frozen=True)
class JournalContents:
    """What an earlier host left in a journal."""

    records: list[JournalRecord]
    active: float
    """When the program last wrote anything."""
    end: int | None = None
    """Where the next record goes. None if this journal cannot be continued."""


def read(fd: int) -> JournalContents:
    """Return the whole records of a journal, and the output of a read that its host did not live to record."""
    with mmap.mmap(fd, system.size_of(fd)) as memory:
        if memory[: len(_MAGIC)] == _MAGIC:
            return _read_shared(memory)
        # The host that wrote a plain file has also answered every query in it.
        return JournalContents([*_plain_records(memory), (ANSWERED, b"")], os.fstat(fd).st_mtime)


def _read_shared(memory: mmap.mmap) -> JournalContents:
    records: list[JournalRecord] = []
    position = len(_MAGIC)
    active = 0.0
    while (state := memory[position]) not in (_EMPTY, _BEING_WRITTEN):
        length, written = _DETAILS.unpack_from(memory, position + 1)
        position += _HEADER_SIZE + length
        kind = state - 1
        payload = memory[position - length : position]
        records.append((kind, payload))
        if kind == FACTS:
            active = json.loads(payload)["active"]
        elif kind == OUTPUT:
            active = written
    if state == _BEING_WRITTEN:
        return JournalContents(records, active)
    # NUL bytes at the very end of that read cannot be told from unused memory. A terminal ignores them anyway.
    start = position + _HEADER_SIZE
    if last_read := memory[start : start + READ_LIMIT].rstrip(b"\0"):
        return JournalContents([*records, (OUTPUT, last_read)], time.time())
    return JournalContents(records, active, position)


def _plain_records(memory: mmap.mmap | bytes) -> list[JournalRecord]:
    records = []
    position = 0
    while position + _PLAIN_HEADER.size <= len(memory):
        kind, length = _PLAIN_HEADER.unpack_from(memory, position)
        position += _PLAIN_HEADER.size + length
        if position <= len(memory):
            records.append((kind, memory[position - length : position]))
    return records


def checkpoint(found: dict[int, bytes]) -> tuple[Screen, int, dict[str, StatusReport]]:
    """Return the screen, output offset and status reports that a journal's opening records hold."""
    facts = json.loads(found[FACTS])
    try:
        if NEAR in found:
            screen = Screen.restore(zlib.decompress(found[NEAR]), found[SNAPSHOT])
        else:
            screen = Screen.restore(zlib.decompress(found[SNAPSHOT]))
    except (KeyError, ScreenError):
        screen = Screen(*facts["size"])
        screen.feed(zlib.decompress(found[REPLAY]))
    reports = (StatusReport(*fields) for fields in facts["reports"])
    return screen, facts["offset"], {report.id: report for report in reports}
