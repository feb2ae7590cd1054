"""The files that are attached to tasks. Covey keeps a copy of each, and gives each attempt's worktree another."""

import hashlib
import os
import re
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from covey.agents.transcripts.source import stamp_of
from covey.base.errors import FileError, LimitError, NotFoundError
from covey.base.files import read_start, replace_file
from covey.features.uploads.uploads import MAX_UPLOAD
from covey.home import Home
from covey.workspace.names import numbered

MAX_ATTACHMENTS = 10
IN_WORKTREE = ".covey-task"
"""The folder in a worktree that holds its task's files. It has git ignore it."""
_IGNORE_FILE = ".gitignore"
_LIST_BYTES = 64 << 10


def safe_name(path: str) -> str:
    """Return the last part of a path, as a name that means nothing special in a folder or in a prompt."""
    return re.sub(r"[^\w.-]+", "-", os.path.basename(path))[-60:].lstrip(".-") or "file"


def read_files(paths: Collection[str], taken: Collection[str]) -> dict[str, bytes]:
    """Return the contents of some files, each under a name that is not taken. It blocks."""
    if len(paths) + len(taken) > MAX_ATTACHMENTS:
        raise LimitError(f"A task has at most {MAX_ATTACHMENTS} attachments.")
    files: dict[str, bytes] = {}
    for path in paths:
        if not os.path.isfile(path):
            raise NotFoundError(f"There is no file {path} to attach.")
        try:
            data = read_start(path, MAX_UPLOAD + 1)
        except OSError as error:
            raise FileError(f"{path} cannot be read: {error.strerror}.") from None
        if len(data) > MAX_UPLOAD:
            raise LimitError(f"{path} is larger than {MAX_UPLOAD >> 20} MiB, which is the limit for an attachment.")
        stem, suffix = os.path.splitext(safe_name(path))
        used = {name.casefold() for name in (*taken, *files)}
        files[next(name for one in numbered(stem) if (name := one + suffix).casefold() not in used)] = data
    return files


def _mark(name: str, data: bytes) -> bytes:
    """Return the comment by which the folder's ignore file lists a copy."""
    return b"# %s %s" % (hashlib.sha256(data).hexdigest().encode(), os.fsencode(name))


def _listed(place: Path) -> set[bytes]:
    with suppress(FileNotFoundError):
        return set(read_start(place / _IGNORE_FILE, _LIST_BYTES).splitlines())
    return set()


def put_in_worktree(folder: str, files: Mapping[str, bytes]) -> None:
    """Write some files where an agent that works in a folder is told to find them. It blocks."""
    place = Path(folder, IN_WORKTREE)
    try:
        if place.is_symlink():
            raise FileError(f"{place} is a link, so the task's files cannot be put there.")
        place.mkdir(exist_ok=True)
        listed = _listed(place) | {_mark(name, data) for name, data in files.items()}
        for name, data in {**files, _IGNORE_FILE: b"\n".join(sorted({b"*", *listed})) + b"\n"}.items():
            (place / name).unlink(missing_ok=True)
            (place / name).write_bytes(data)
    except OSError as error:
        raise FileError(f"The task's files cannot be put in {place}: {error.strerror}.") from None


def take_from_worktree(folder: str) -> None:
    """Delete the unchanged copies in a worktree, which would otherwise keep it from being removed. It blocks."""
    place = Path(folder, IN_WORKTREE)
    with suppress(OSError):
        listed = set() if place.is_symlink() else _listed(place)
        files = [path for path in place.iterdir() if path.name != _IGNORE_FILE]
        if listed and all(_mark(path.name, read_start(path, MAX_UPLOAD + 1)) in listed for path in files):
            shutil.rmtree(place)


class Attachments:
    """The folder with every task's files. Its methods block."""

    def __init__(self, home: Home) -> None:
        self._folder = Path(home.state, "board", "attachments")

    def path(self, task: int, name: str) -> Path:
        return self._folder / str(task) / name

    def store(self, task: int, files: Mapping[str, bytes]) -> None:
        try:
            (self._folder / str(task)).mkdir(mode=0o700, parents=True, exist_ok=True)
            for name, data in files.items():
                replace_file(self.path(task, name), data)
        except OSError as error:
            raise FileError(f"The attachment cannot be stored: {error.strerror}.") from None

    def read(self, task: int, name: str) -> bytes:
        try:
            return self.path(task, name).read_bytes()
        except OSError as error:
            raise FileError(f"The attachment {name} cannot be read: {error.strerror}.") from None

    def stamps(self, files: list[tuple[int, str]]) -> list[str]:
        """Return a text for each task's file that differs once it has been replaced."""
        return [stamp_of(self.path(task, name)) for task, name in files]

    def delete(self, task: int, names: Collection[str]) -> None:
        for name in names:
            self.path(task, name).unlink(missing_ok=True)

    def delete_all(self, task: int) -> None:
        shutil.rmtree(self._folder / str(task), ignore_errors=True)
