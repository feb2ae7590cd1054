"""Conversations that are kept as one JSON Lines file each."""

import os
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from stat import S_ISREG
from typing import BinaryIO, ClassVar

from covey.agents.json_access import MAX_LINE, Record, parsed, time_at
from covey.agents.metering import meters
from covey.agents.metering.marked_lines import MarkedLines
from covey.agents.metering.readings import Request
from covey.agents.transcripts.entries import TOO_LONG, Entry, Row, Said, Title
from covey.agents.transcripts.source import Env, Format, Metered, Origin, Summary, Transcript, stamp_in, stamp_of

_CHUNK = 1 << 16
# How far from each end a file's header, first prompt and title are looked for.
_HEAD_LINES = 200
_TAIL_BYTES = 1 << 17
_PROMPT_LENGTH = 10_000
_REMEMBERED = 8192


def _backwards(file: BinaryIO, end: int) -> Iterator[tuple[int, bytes | None]]:
    """Yield each line before an offset, last first, with its own offset. A line that is too long is None.

    Not by mmap, which would kill the host if the agent shortened the file meanwhile.
    """
    pieces: list[bytes] = []
    size = 0
    while end > 0:
        start = max(0, end - _CHUNK)
        chunk = os.pread(file.fileno(), end - start, start)
        stop = len(chunk)
        while True:
            cut = chunk.rfind(b"\n", 0, stop)
            size += stop - cut - 1
            if size <= MAX_LINE:
                pieces.append(chunk[cut + 1 : stop])
            if cut < 0 and start > 0:
                break
            if size:
                yield start + cut + 1, b"".join(reversed(pieces)) if size <= MAX_LINE else None
            pieces = []
            size = 0
            stop = cut
            if cut < 0:
                break
        end = start


def head(path: Path) -> Iterator[Record]:
    with suppress(OSError), path.open("rb") as file:
        yield from map(parsed, islice(iter(lambda: file.readline(MAX_LINE), b""), _HEAD_LINES))


def newest_first(paths: Iterable[Path], mark: bytes) -> Iterator[Record]:
    """Yield each file's records from its end. Only a line that has the mark is parsed."""
    for path in paths:
        with suppress(OSError), path.open("rb") as file:
            for _, line in _backwards(file, file.seek(0, os.SEEK_END)):
                if line and mark in line:
                    yield parsed(line)


def dashed(folder: str) -> str:
    """Return a folder's name as JavaScript makes it, with a dash for each UTF-16 unit that is no letter or digit."""
    return re.sub(r"[^a-zA-Z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", folder)


@dataclass(frozen=True)
class Header:
    """What a file says of itself."""

    id: str | None
    """The conversation's id, or None if the file is named after it."""
    folder: str | None
    begun: float | None
    listed: bool = True
    """Whether the conversation is listed, as a subagent's is not."""
    owner: str = ""
    """The id of the conversation that a subagent works for, if its file says."""


class JsonLinesFormat(Format):
    """A format that keeps each conversation in one JSON Lines file."""

    title_mark: ClassVar[bytes | None] = None
    """The bytes that a line must have to hold a title."""
    folder_mark: ClassVar[bytes | None] = None
    """The bytes that a line must have to name a folder that takes the place of the header's."""
    has_files_by_folder: ClassVar[bool] = True
    """Whether `files` depends on the folder. If not, one pass over them serves any number of folders."""
    file_ending: ClassVar[str] = ".jsonl"
    """How the names end of the files in its stores that can have tokens."""

    @abstractmethod
    def entries(self, record: Record) -> Iterator[Entry]: ...

    @abstractmethod
    def files(self, env: Env, folder: str) -> Iterable[Path]:
        """Return files among which are all the folder's conversations."""

    @abstractmethod
    def files_of(self, env: Env, folder: str, conversation: str) -> Iterable[Path]:
        """Return files among which is this conversation's."""

    @abstractmethod
    def header(self, record: Record) -> Header | None:
        """Return the file's header, or None if this record does not say."""

    def related_files(self, path: Path, conversation: str) -> Iterable[Path]:
        """Return the other files that hold requests of the conversation in this one, such as its subagents'."""
        return ()

    def time(self, record: Record) -> float | None:
        return time_at(record, "timestamp")

    def replaces(self, record: Record) -> str:
        """Return the record's id, if it takes the place of earlier ones with the same."""
        return ""

    def title_beside(self, path: Path, conversation: str) -> str | None:
        """Return the title, for an agent that keeps titles in another file."""
        return None

    def later_folder(self, record: Record) -> str:
        """Return the folder that the agent works in from this record on, if the record says."""
        return ""

    def folder_beside(self, path: Path) -> str | None:
        """Return the folder, for an agent that keeps it in another file."""
        return None

    def in_folder(self, env: Env, folder: str) -> Iterator[Transcript]:
        for file in self.opened(self.files(env, folder)):
            if file.header.listed and file.header.folder in (None, folder):
                yield file

    def in_folders(self, env: Env, folders: Sequence[str]) -> Iterator[tuple[str, Transcript]]:
        if self.has_files_by_folder:
            yield from super().in_folders(env, folders)
            return
        wanted = set(folders)
        for file in self.opened(self.files(env, folders[0])):
            if file.header.listed and (folder := file.header.folder or folders[0]) in wanted:
                yield folder, file

    def find(self, env: Env, folder: str, conversation: str) -> Transcript | None:
        files = self.opened(self.files_of(env, folder, conversation))
        return max((file for file in files if file.id == conversation), key=lambda file: file.updated, default=None)

    def metered(self, store: Path) -> Iterator[Metered]:
        # Each report does this for every file, which `Path.glob` would make three times slower.
        folders = [str(store)]
        while folders:
            with suppress(OSError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    with suppress(OSError):
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
                        elif entry.name.endswith(self.file_ending) and entry.is_file():
                            status = entry.stat()
                            yield Metered(entry.path, "", stamp_in(status), status.st_size, status.st_mtime)

    def origin_of(self, path: Path) -> Origin:
        header = next(filter(None, map(self.header, head(path))), None) or Header(None, None, None)
        with suppress(IndexError):
            return header.folder or self.folder_beside(path), header.begun
        return None, header.begun

    def opened(self, paths: Iterable[Path]) -> Iterator["JsonLinesTranscript"]:
        for path in paths:
            with suppress(OSError, LookupError):
                yield JsonLinesTranscript(self, path)


@lru_cache(_REMEMBERED)
def _header(format: JsonLinesFormat, path: Path, inode: int) -> Header:
    """Return a file's header. While it has none, raise, so that nothing is cached."""
    for record in head(path):
        if header := format.header(record):
            return header
    raise LookupError(path)


@lru_cache(_REMEMBERED)
def _summary(format: JsonLinesFormat, path: Path, stamp: str) -> Summary:
    prompt = ""
    titles = []
    for entry in (entry for record in head(path) for entry in format.entries(record)):
        if isinstance(entry, Title):
            titles.append(entry)
        elif isinstance(entry, Said) and entry.role == "user":
            prompt = entry.text[:_PROMPT_LENGTH]
            break
    if format.title_mark:
        with suppress(OSError), path.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
            records = (parsed(line) for line in file.read(_TAIL_BYTES).split(b"\n") if format.title_mark in line)
            titles += [entry for record in records for entry in format.entries(record) if isinstance(entry, Title)]
    best = max((title for title in reversed(titles) if title.text), key=lambda title: title.chosen, default=None)
    return Summary(best.text[:_PROMPT_LENGTH] if best else prompt, prompt)


class JsonLinesTranscript(Transcript):
    """One conversation's JSON Lines file."""

    def __init__(self, format: JsonLinesFormat, path: Path) -> None:
        self._format = format
        self.path = path
        status = path.stat()
        if not S_ISREG(status.st_mode):
            raise LookupError(path)
        self.header = _header(format, path, status.st_ino)
        self.id = self.header.id or path.stem
        self.updated = status.st_mtime

    def rows(self, before: int | None = None) -> Iterator[Row]:
        replaced: set[str] = set()
        with suppress(OSError), self.path.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            for at, line in _backwards(file, size if before is None else min(before, size)):
                if line is None:
                    yield Row(at, None, [TOO_LONG])
                    continue
                record = parsed(line)
                name = self._format.replaces(record)
                if name in replaced:
                    yield Row(at, None, [])
                else:
                    if name:
                        replaced.add(name)
                    yield Row(at, self._format.time(record), list(self._format.entries(record)))

    def requests(self) -> Iterator[Request]:
        related = self._format.related_files(self.path, self.id)
        meter = meters.load(self._format.meter)
        # Opening a pipe would block for ever.
        for path in self.path, *filter(os.path.isfile, related):
            with suppress(OSError), path.open("rb") as file:
                readings = meter.read(MarkedLines(file.fileno(), meter.MARKS), {})
                yield from (one for one in readings if isinstance(one, Request))

    def stamp(self) -> str:
        return stamp_of(self.path)

    def folder(self) -> str | None:
        if mark := self._format.folder_mark:
            for record in newest_first([self.path], mark):
                if folder := self._format.later_folder(record):
                    return folder
        return self.header.folder or self._format.folder_beside(self.path)

    def begun(self) -> float | None:
        return self.header.begun

    def summary(self) -> Summary:
        summary = _summary(self._format, self.path, self.stamp())
        return Summary(self._format.title_beside(self.path, self.id) or summary.title, summary.prompt)
