"""What the reader of each format provides. Everything here blocks."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

import psutil

from covey.agents.json_access import Record, parsed, parsed_list
from covey.agents.transcripts.entries import Entry, Fate, Row
from covey.base.processes import in_life_of

if TYPE_CHECKING:
    from covey.agents.metering.readings import Request

Env = Mapping[str, str]
Origin = tuple[str | None, float | None]
"""The folder in which a conversation began and the moment, as far as its record says."""


class Metered(NamedTuple):
    """A file that can have tokens, or one session of a database."""

    path: str
    session: str
    stamp: str
    """A text that differs after every write."""
    size: int
    written: float
    origin: Origin = (None, None)
    """A session's origin. A file has to be opened for that, which `origin_of` does."""


@dataclass(frozen=True)
class Summary:
    """What a list of conversations shows of one."""

    title: str
    prompt: str
    """The first prompt. A conversation without any is not worth listing."""


class Transcript(ABC):
    """One conversation, as its agent keeps it."""

    id: str
    """The id that resumes the conversation."""
    updated: float

    @abstractmethod
    def rows(self, before: int | None = None) -> Iterator[Row]:
        """Yield the rows, newest first. The cost does not grow with what lies before the last row taken."""

    @abstractmethod
    def stamp(self) -> str:
        """Return a text that differs after every write."""

    @abstractmethod
    def begun(self) -> float | None: ...

    @abstractmethod
    def summary(self) -> Summary: ...

    def folder(self) -> str | None:
        """Return the folder that the agent works in, if the record says."""
        return None

    def requests(self) -> Iterable["Request"]:
        """Return the requests of the agent and its subagents. Several can have one key."""
        return ()


class Format(ABC):
    """The way in which one agent keeps its conversations."""

    meter: ClassVar[str] = ""
    """The module in `agents/metering/` that finds the tokens in its records, if they have any."""
    begins: ClassVar[Literal["at launch", "at first prompt"] | None] = None
    """When a conversation appears, for an agent whose process may not show which one it is in."""
    changes_directory: ClassVar[bool] = True
    """Whether the agent's process is in the folder that it works in. Otherwise only its transcript names that."""
    writes_late: ClassVar[bool] = False
    """Whether the agent reports the end of a turn before it has written that turn down."""
    leaves_calls: ClassVar[bool] = False
    """Whether the model can go on with a turn, and end it, while a call is open. `fate_of_calls` says if it did."""

    @abstractmethod
    def in_folder(self, env: Env, folder: str) -> Iterable[Transcript]:
        """Return the conversations that people began in a folder, given by its real path."""

    def in_folders(self, env: Env, folders: Sequence[str]) -> Iterator[tuple[str, Transcript]]:
        """Yield the conversations of several folders, each with its folder."""
        return ((folder, transcript) for folder in folders for transcript in self.in_folder(env, folder))

    @abstractmethod
    def find(self, env: Env, folder: str, conversation: str) -> Transcript | None:
        """Return a conversation by its id, which holds nothing that means something in a path or a pattern."""

    def stores(self, env: Env) -> Iterable[Path]:
        """Return the folders or databases that hold all of the agent's conversations."""
        return ()

    def metered(self, store: Path) -> Iterable[Metered]:
        """Return all in a store that can have tokens, with the records of subagents."""
        return ()

    def origin_of(self, path: Path) -> Origin:
        """Return where and when the conversation in one of a store's files began."""
        return None, None

    def held_by(self, process: psutil.Process) -> Iterable[str]:
        """Return the conversations that a process is known to be in, its own first."""
        return ()

    def fate_of_calls(self, entries: Iterable[Entry]) -> Fate:
        """Return what has become of the calls to Covey among these entries, which come oldest first."""
        return "collected"


def home(env: Env) -> Path:
    return Path(env.get("HOME") or Path.home())


def configured(env: Env, variable: str, folder: str) -> Path | None:
    """Return the path in a variable, as an agent that runs in the folder would take it."""
    value = env.get(variable)
    if value and value.split(os.sep)[0] == "~":
        return home(env) / value[2:]
    return Path(folder, value) if value else None


def data_home(env: Env, folder: str) -> Path:
    return configured(env, "XDG_DATA_HOME", folder) or home(env) / ".local" / "share"


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes() if path.is_file() else b""
    except OSError:
        return b""


def record_in(path: Path) -> Record:
    """Read a small JSON file. One that is missing or half written is empty."""
    return parsed(_content(path))


def records_in(path: Path) -> list[Record]:
    return parsed_list(_content(path))


def written_by(process: psutil.Process, paths: Iterable[Path]) -> list[Path]:
    """Return the files that were written during a process's life, newest first."""
    written = {path: path.stat().st_mtime for path in sorted(paths)}
    return sorted((path for path in written if in_life_of(process, written[path])), key=lambda path: -written[path])


def stamp_of(path: Path) -> str:
    try:
        return stamp_in(path.stat())
    except OSError:
        return ""


def stamp_in(status: os.stat_result) -> str:
    return f"{status.st_size}.{status.st_mtime_ns}"
