"""The database as files on disk: opening them, keeping the main one whole, and noticing what others do to them.

SQLite writes to a log beside the main file (`-wal`), and a checkpoint moves the log's pages into it. Each checkpoint
gives the file a new generation number, in the header field that SQLite leaves to applications. That tells this file
from an older copy which has been written over it.
"""

import os
import sqlite3
import struct
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal

from covey.base.errors import CoveyError, StorageError

Condition = Literal["intact", "deleted", "replaced"]
"""With `deleted`, the file or one of its side files has gone. With `replaced`, it holds something else, or nothing."""
SIDE_FILES = ("-wal", "-shm")
# The schema's version and the application's id, as SQLite's file format places them.
_HEADER = struct.Struct(">40xi24xi")
_BUSY_MILLISECONDS = 5000


def is_damage(error: sqlite3.Error) -> bool:
    """Whether an error comes from what the file holds, rather than from the statement or the disk."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def damage_in(connection: sqlite3.Connection) -> str | None:
    """What is wrong with a database's pages, if anything. It reads all of them."""
    try:
        (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.Error as error:
        if is_damage(error):
            return str(error)
        raise
    return None if verdict == "ok" else str(verdict).splitlines()[-1]


def damage_advice(path: str | Path) -> str:
    """What to do about a damaged database."""
    return (
        f"Move {Path(path).name}* out of that folder, put a backup in its place if you have one, and run "
        "`covey start`. Running programs are kept; without a backup, the layout, mail, tasks and notes are lost."
    )


def damage_message(path: str, cause: object) -> str:
    """The error for a damaged database, with its cause and its remedy."""
    return f"{path} is damaged: {cause}. {damage_advice(path)}"


def _rebuild(connection: sqlite3.Connection) -> None:
    """Write every page anew, with only the rows that exist. Without room for that, the database stays as it is."""
    with suppress(sqlite3.Error):
        connection.execute("VACUUM")


def checkpoint_unused(path: str) -> None:
    """Make the main file of a database whole, if it can be opened. No host may be running."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{Path(path).as_uri()}?mode=rw", uri=True)) as connection:
        _rebuild(connection)
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def damage_at(path: str) -> str | None:
    """What is wrong with the pages of the database at a path, if that can be told."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True)) as connection:
        return damage_in(connection)
    return None


class DatabaseFile:
    def __init__(self, path: str, scripts: list[str]) -> None:
        """Open or make the database, and apply the migrations among `scripts` that it lacks."""
        self.path = os.path.abspath(path)
        self._scripts = scripts
        self._open()

    def _open(self) -> None:
        # Prompts and replies are in here. SQLite gives its side files the same mode.
        # It stays open, since closing any descriptor of a file drops all of the process's locks on it.
        self._descriptor = os.open(self.path, os.O_CREAT | os.O_RDWR, 0o600)
        self.connection = sqlite3.connect(self.path, _BUSY_MILLISECONDS / 1000, isolation_level=None)
        self.connection.row_factory = sqlite3.Row
        try:
            self._migrate()
            self.generation = self._pragma("application_id")
            self._own_headers = {self._header_on_disk(), self._header_in_log()}
        except BaseException as error:
            self.close()
            if not isinstance(error, sqlite3.Error):
                raise
            if is_damage(error):
                raise CoveyError(damage_message(self.path, error)) from error
            raise CoveyError(f"{self.path} cannot be opened: {error}.") from error
        self._changes_at_checkpoint: int | None = None

    def _migrate(self) -> None:
        version = self._pragma("user_version")
        if version > len(self._scripts):
            raise CoveyError(f"{self.path} was written by a newer Covey; upgrade this one.")
        self.connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
        for number, script in enumerate(self._scripts[version:], version + 1):
            self.connection.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT")
        if version and not self._pragma("application_id"):
            # An earlier Covey left what it deleted in free pages.
            _rebuild(self.connection)

    def _pragma(self, name: str) -> int:
        return int(self.connection.execute(f"PRAGMA {name}").fetchone()[0])

    def _header_on_disk(self) -> tuple[int, ...] | None:
        header = os.pread(self._descriptor, _HEADER.size, 0)
        return _HEADER.unpack(header) if len(header) == _HEADER.size else None

    def _header_in_log(self) -> tuple[int, ...]:
        """The header that the main file will have after the next checkpoint."""
        return self._pragma("schema_version"), self._pragma("application_id")

    def condition(self) -> Condition:
        """What has been done to the files behind the connection's back."""
        try:
            named = os.stat(self.path)
        except (FileNotFoundError, NotADirectoryError):
            return "deleted"
        if not os.path.samestat(named, os.fstat(self._descriptor)) or self._header_on_disk() not in self._own_headers:
            return "replaced"
        return "intact" if all(os.path.exists(self.path + suffix) for suffix in SIDE_FILES) else "deleted"

    @property
    def is_whole(self) -> bool:
        """Whether the main file holds everything, since nothing has been written after the last checkpoint."""
        return self._changes_at_checkpoint == self.connection.total_changes

    def checkpoint(self, waits_for_readers: bool) -> None:
        """Move the log into the main file and empty it, so that the file is a whole copy with nothing deleted in it.

        Afterwards `is_whole` is still false if the disk is full, another program is reading, or the file is not intact.
        """
        if self.is_whole:
            return
        with suppress(sqlite3.Error):
            try:
                if not waits_for_readers:
                    self.connection.execute("PRAGMA busy_timeout = 0")
                self.connection.execute(f"PRAGMA application_id = {self.generation + 1}")
                self.generation += 1
                self._own_headers.add(header := self._header_in_log())
                # That write has waited for the disk, so the pages follow this last look as closely as they can.
                if self.condition() == "intact" and not self._pragma("wal_checkpoint(TRUNCATE)"):
                    self._own_headers = {header}
                    self._changes_at_checkpoint = self.connection.total_changes
            finally:
                self.connection.execute(f"PRAGMA busy_timeout = {_BUSY_MILLISECONDS}")

    def rebuild(self) -> None:
        """Drop the last traces of deleted rows. It takes time in proportion to the file, and a checkpoint must follow.

        SQLite zeroes a row that is deleted, but not a copy of it that stayed behind when it moved to another page.
        """
        _rebuild(self.connection)
        self._changes_at_checkpoint = None
        with suppress(sqlite3.Error):
            self._own_headers.add(self._header_in_log())

    def write_again(self) -> bool:
        """Put deleted files back, from the connection that still has them open.

        It returns False if what they held is damaged, or if another file has taken their place meanwhile.
        """
        draft = Path(f"{self.path}.draft")
        try:
            draft.parent.mkdir(0o700, parents=True, exist_ok=True)
            draft.unlink(missing_ok=True)
            draft.touch(0o600)
            with closing(sqlite3.connect(draft)) as copy:
                self.connection.backup(copy)
                if damage_in(copy) or self.condition() == "replaced":
                    return False
            self.close()
            self._remove_side_files(*SIDE_FILES)
            draft.replace(self.path)
        except (OSError, sqlite3.Error) as error:
            if isinstance(error, sqlite3.Error) and is_damage(error):
                return False
            raise StorageError(f"{self.path} was deleted, and cannot be written again: {error}.") from error
        finally:
            draft.unlink(missing_ok=True)
        self._open()
        return True

    def abandon(self) -> None:
        """Leave the path to whatever is there now. The process must then exit without closing the connection.

        Closing would write the log into a file that it does not belong to, and so would the next host if it found one.
        A log that this connection has not written to may have come with that file, and stays.
        """
        if self.is_whole:
            self._remove_side_files("-shm")
        else:
            self._remove_side_files(*SIDE_FILES)

    def _remove_side_files(self, *suffixes: str) -> None:
        for suffix in suffixes:
            Path(self.path + suffix).unlink(missing_ok=True)

    def close(self) -> None:
        self.connection.close()
        os.close(self._descriptor)
