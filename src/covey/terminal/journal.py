"""What the next host needs to rebuild a screen: a checkpoint, then all output since, in anonymous memory."""

import json
import os
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass

from covey import system
from covey.terminal.screen import Screen, ScreenError
from covey.terminal.status import Report

# A record is a kind, a length and a payload. A newer host reads an older one's journal, so only add kinds.
_HEADER = struct.Struct(">BI")
FACTS, SNAPSHOT, REPLAY, OUTPUT, RESIZE, LOG, RECENT, CLOCK, EVENT, NEAR = range(10)
SIZE, TIME = struct.Struct(">HH"), struct.Struct(">d")
# The plain replay is needed only when the engine's snapshot format has changed, and is slower to make.
REPLAY_HISTORY = 1000


@dataclass
class Journal:
    fd: int
    replay: bytes
    hurried: bool = False
    size: int = 0
    """Of what follows the checkpoint."""
    has_near: bool = False

    @classmethod
    def begin(
        cls,
        screen: Screen,
        offset: int,
        reports: dict[str, Report],
        more: dict[int, bytes],
        hurry: "Journal | None" = None,
    ) -> "Journal":
        """`hurry` is the last journal, in a flood. Compressing and a new replay would stall every pane for 20 ms."""
        replay = hurry.replay if hurry else zlib.compress(screen.replay(REPLAY_HISTORY), 1)
        journal = cls(system.anonymous_file(), replay, hurried=hurry is not None)
        facts = {"size": screen.size, "offset": offset, "reports": [astuple(report) for report in reports.values()]}
        journal.add(FACTS, json.dumps(facts | {"hurried": journal.hurried}).encode())
        with suppress(ScreenError):
            journal.add(SNAPSHOT, zlib.compress(screen.snapshot(), 0 if hurry else 1))
        journal.add(REPLAY, replay)
        for kind, payload in more.items():
            journal.add(kind, payload)
        journal.size = 0
        return journal

    @classmethod
    def resume(cls, fd: int, found: list[tuple[int, bytes]]) -> "Journal":
        """Go on with an earlier host's, after its whole records. A new checkpoint would take 30 ms a pane."""
        opening, end = dict(found), sum(_HEADER.size + len(payload) for _, payload in found)
        if os.fstat(fd).st_size > end:
            os.ftruncate(fd, end)
        os.lseek(fd, end, os.SEEK_SET)
        size = sum(len(payload) for kind, payload in found if kind in (OUTPUT, RESIZE, CLOCK, EVENT))
        return cls(fd, opening[REPLAY], json.loads(opening[FACTS]).get("hurried", True), size, NEAR in opening)

    def add_near(self, screen: Screen) -> None:
        """Spare the next host unpacking a quiet pane's history. That needs the screen as it was at the checkpoint."""
        with suppress(ScreenError):
            if not (self.size or self.has_near) and (near := screen.near_snapshot()):
                self.add(NEAR, zlib.compress(near, 1))
                self.size, self.has_near = 0, True

    def add(self, kind: int, payload: bytes) -> None:
        self.size += os.write(self.fd, _HEADER.pack(kind, len(payload)) + payload)

    def date(self, active: float) -> None:
        """The next host learns from the journal's own time when the program last wrote."""
        os.utime(self.fd, (active, active))

    def close(self) -> None:
        os.close(self.fd)


def contents(fd: int) -> bytes:
    return os.pread(fd, os.fstat(fd).st_size, 0)


def records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Whole records only: a host that was killed may have left half of the last."""
    at = 0
    while at + _HEADER.size <= len(data):
        kind, size = _HEADER.unpack_from(data, at)
        at += _HEADER.size + size
        if at <= len(data):
            yield kind, data[at - size : at]


def checkpoint(found: dict[int, bytes]) -> tuple[Screen, int, dict[str, Report]]:
    """The screen, output offset and status reports that a journal's opening records hold."""
    facts = json.loads(found[FACTS])
    try:
        if NEAR in found:
            screen = Screen.restore(zlib.decompress(found[NEAR]), found[SNAPSHOT])
        else:
            screen = Screen.restore(zlib.decompress(found[SNAPSHOT]))
    except (KeyError, ScreenError):
        screen = Screen(*facts["size"])
        screen.feed(zlib.decompress(found[REPLAY]))
    reports = (Report(*fields) for fields in facts["reports"])
    return screen, facts["offset"], {report.id: report for report in reports}
