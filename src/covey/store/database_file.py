"""The database as files on disk: opening them, keeping the main one whole, and noticing what others do to them.

SQLite writes to a log beside the main file (`-wal`), and a checkpoint moves the log's pages into it. Each checkpoint
gives the file a new generation number, in the header field that SQLite leaves to applications. That tells this file
from an older copy which has been written over it.

The event loop's connection never syncs. A thread does that, with `sync_log` and `copy_log`. One sync cannot be moved:
before SQLite overwrites a log that is wholly in the main file, it syncs the log's new header, or a power cut could
leave the start of the old log valid. So the log is never overwritten. A reader keeps SQLite from doing that during a
checkpoint, and then the log is truncated.
"""

import os
import sqlite3
import struct
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

from covey.base.errors import StorageError
from covey.base.files import sync_folder

Condition = Literal["intact", "deleted", "replaced"]
"""The files' state: `deleted` if any of them has gone, `replaced` if the main one holds something else or nothing."""
SIDE_FILES = ("-wal", "-shm")
# The schema's version and the application's id, as SQLite's file format places them.
_HEADER = struct.Struct(">40xi24xi")
_BUSY_MILLISECONDS = 5000
MAX_LOG_BYTES = 128 << 20
"""Past this size of the log, writes are refused until a checkpoint has emptied it."""


def is_damage(error: sqlite3.Error) -> bool:
    """Return whether an error comes from what the file holds, rather than from the statement or the disk."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def damage_in(connection: sqlite3.Connection) -> str | None:
    """Return what is wrong with a database's pages, if anything. This reads all of them."""
    try:
        (finding,) = connection.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.Error as error:
        if is_damage(error):
            return str(error)
        raise
    return None if finding == "ok" else str(finding).splitlines()[-1]


def damage_advice(path: str | Path) -> str:
    """Return the advice for a damaged database."""
    return (
        f"Move {Path(path).name}* out of that folder, put a backup in its place if you have one, and run "
        "`covey start`. Running programs are kept; without a backup, the layout, mail, tasks and notes are lost."
    )


def damage_message(path: str, cause: object) -> str:
    """Return the error for a damaged database, with its cause and its remedy."""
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
    """Return what is wrong with the pages of the database at a path, if that can be told."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True)) as connection:
        return damage_in(connection)
    return None


class DatabaseFile:
    """An open database: its connections, its log and its checkpoints."""

    def __init__(self, path: str, scripts: list[str]) -> None:
        """Open or make the database, and apply the migrations among `scripts` that it lacks."""
        self.path = os.path.abspath(path)
        self._scripts = scripts
        # Held by the thread while it uses the descriptors and connections, so that they are not closed under it.
        self._in_use = threading.RLock()
        self._open()

    def _open(self) -> None:
        # Prompts and replies are in here. SQLite gives its side files the same mode.
        # It stays open, since closing any descriptor of a file drops all of the process's locks on it.
        self._descriptor = os.open(self.path, os.O_CREAT | os.O_RDWR, 0o600)
        self._log_descriptor: int | None = None
        self.connection = self._connect()
        self.connection.row_factory = sqlite3.Row
        self._reader = self._connect()
        self._checkpointer = self._connect()
        try:
            self._migrate()
            self.connection.execute("PRAGMA synchronous = OFF")
            self._checkpointer.execute("PRAGMA synchronous = FULL")
            # A connection opens the log at its first read, and by then the name could be another file's.
            for connection in self._reader, self._checkpointer, self.connection:
                connection.execute("PRAGMA user_version").fetchall()
            # SQLite takes no lock on the log, so this descriptor is safe to close.
            self._log_descriptor = os.open(f"{self.path}-wal", os.O_RDWR)
            self.generation = self._pragma("application_id")
            self._own_headers = {self._header_on_disk(), self._header_in_log()}
        except BaseException as error:
            self.close()
            if not isinstance(error, sqlite3.Error):
                raise
            if is_damage(error):
                raise StorageError(damage_message(self.path, error)) from error
            raise StorageError(f"{self.path} cannot be opened: {error}.") from error
        self._changes_at_checkpoint: int | None = None
        self._changes_at_begin: int | None = None
        self._is_copied = False
        self._is_folder_synced = False
        self.log_bytes = 0

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.path, _BUSY_MILLISECONDS / 1000, isolation_level=None, check_same_thread=False)

    def _migrate(self) -> None:
        version = self._pragma("user_version")
        if version > len(self._scripts):
            raise StorageError(f"{self.path} was written by a newer Covey; upgrade this one.")
        self.connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
        self.connection.execute("PRAGMA wal_autocheckpoint = 0")
        if missing := "\n;".join(self._scripts[version:]):
            # One transaction waits for the disk once, and leaves the database as it was if any of them fails.
            self.connection.executescript(f"BEGIN; {missing}\n; PRAGMA user_version = {len(self._scripts)}; COMMIT")
        if version and not self._pragma("application_id"):
            # An earlier Covey left what it deleted in free pages.
            _rebuild(self.connection)

    def _pragma(self, name: str) -> int:
        return int(self.connection.execute(f"PRAGMA {name}").fetchone()[0])

    def _header_on_disk(self) -> tuple[int, ...] | None:
        header = os.pread(self._descriptor, _HEADER.size, 0)
        return _HEADER.unpack(header) if len(header) == _HEADER.size else None

    def _header_in_log(self) -> tuple[int, ...]:
        """Return the header that the main file will have after the next checkpoint."""
        return self._pragma("schema_version"), self._pragma("application_id")

    def condition(self) -> Condition:
        """Return what has been done to the files behind the connection's back."""
        try:
            named = os.stat(self.path)
        except (FileNotFoundError, NotADirectoryError):
            return "deleted"
        if not os.path.samestat(named, os.fstat(self._descriptor)) or self._header_on_disk() not in self._own_headers:
            return "replaced"
        return "intact" if all(os.path.exists(self.path + suffix) for suffix in SIDE_FILES) else "deleted"

    @property
    def is_whole(self) -> bool:
        """Return whether the main file holds everything, since nothing has been written after the last checkpoint."""
        return self._changes_at_checkpoint == self.connection.total_changes

    def measure_log(self) -> None:
        """Bring `log_bytes` up to date."""
        if self._log_descriptor is not None:
            self.log_bytes = os.fstat(self._log_descriptor).st_size

    def sync_log(self) -> None:
        """Bring every commit so far to the disk. This blocks, and raises OSError."""
        with self._in_use:
            if self._log_descriptor is not None:
                getattr(os, "fdatasync", os.fsync)(self._log_descriptor)
            if not self._is_folder_synced:
                # The log may be a new file. Some file systems cannot sync a folder, which SQLite too lets pass.
                with suppress(OSError):
                    sync_folder(os.path.dirname(self.path))
                self._is_folder_synced = True

    def begin_checkpoint(self, waits: bool = False) -> bool:
        """Store the next generation, and keep the log from being overwritten. Returns False if there is no room."""
        try:
            with self._waiting_for_others(waits):
                self.connection.execute(f"PRAGMA application_id = {self.generation + 1}")
            self.generation += 1
            self._own_headers.add(self._header_in_log())
            self._reader.executescript("BEGIN; PRAGMA user_version")
        except sqlite3.Error:
            self._reader.rollback()
            return False
        self._changes_at_begin = self.connection.total_changes
        self._is_copied = False
        return True

    def copy_log(self) -> None:
        """Copy the log into the main file, while the event loop goes on writing. This blocks, and raises."""
        with self._in_use:
            self.sync_log()
            # That has waited for the disk, so the pages follow this last look as closely as they can.
            if self._changes_at_begin is not None and self.condition() == "intact":
                busy, frames, copied = self._checkpointer.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
                self._is_copied = not busy and copied == frames

    def end_checkpoint(self) -> bool:
        """Empty the log if all of it was copied. Returns whether later writes have kept that from being done."""
        self._reader.rollback()
        was_overtaken = self._changes_at_begin != self.connection.total_changes
        self._changes_at_begin = None
        if self._is_copied and not was_overtaken:
            self._truncate_log(waits_for_readers=False)
        return was_overtaken

    def _truncate_log(self, waits_for_readers: bool) -> None:
        """Empty the log. With nothing left to copy, this makes no sync."""
        with suppress(sqlite3.Error), self._waiting_for_others(waits_for_readers):
            # If another program's reader is in the way, this setting stays, since SQLite will then overwrite the log.
            self.connection.execute("PRAGMA synchronous = NORMAL")
            if not self._pragma("wal_checkpoint(TRUNCATE)"):
                self.connection.execute("PRAGMA synchronous = OFF")
                self._own_headers = {self._header_in_log()}
                self._changes_at_checkpoint = self.connection.total_changes
                self.log_bytes = 0

    @contextmanager
    def _waiting_for_others(self, waits: bool) -> Iterator[None]:
        """Say whether the block's statements wait for the locks of other programs, as they otherwise do."""
        self.connection.execute(f"PRAGMA busy_timeout = {_BUSY_MILLISECONDS if waits else 0}")
        try:
            yield
        finally:
            self.connection.execute(f"PRAGMA busy_timeout = {_BUSY_MILLISECONDS}")

    def checkpoint(self, waits_for_readers: bool) -> None:
        """Make the main file a whole copy with nothing deleted in it. This blocks, so it is for a host that is ending.

        Afterwards `is_whole` is still false if the disk is full, another program is reading, or the file is not intact.
        """
        with self._in_use, suppress(OSError):
            self._reader.rollback()
            if self.is_whole or not self.begin_checkpoint(waits_for_readers):
                return
            self._reader.rollback()
            self._changes_at_begin = None
            self.sync_log()
            if self.condition() == "intact":
                self._truncate_log(waits_for_readers)

    def rebuild(self) -> None:
        """Drop the last traces of deleted rows. It takes time in proportion to the file, and a checkpoint must follow.

        SQLite zeroes a row that is deleted, but not a copy of it that stayed behind when it moved to another page.
        """
        with self._in_use:
            _rebuild(self.connection)
        self._is_copied = False
        self._changes_at_begin = None
        self._changes_at_checkpoint = None
        with suppress(sqlite3.Error):
            self._own_headers.add(self._header_in_log())

    def write_again(self) -> bool:
        """Put deleted files back, from the connection that still has them open.

        Returns False if what they held is damaged, or if another file has taken their place meanwhile.
        """
        with self._in_use:
            return self._write_again()

    def _write_again(self) -> bool:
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
        with self._in_use:
            # The last one to close makes a checkpoint, so that has to be one that syncs.
            for connection in self.connection, self._reader, self._checkpointer:
                connection.close()
            if self._log_descriptor is not None:
                os.close(self._log_descriptor)
                self._log_descriptor = None
            os.close(self._descriptor)
