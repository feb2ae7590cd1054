"""Group syncs, checkpoints beside writes, and the queue of writes that wait for room."""

import asyncio
import errno
import os
import sqlite3
from contextlib import closing
from functools import partial

import pytest

from covey.base.errors import StorageError
from covey.store import database as database_module
from covey.store.checkpoints import CHECKPOINT_BYTES, Checkpoints
from covey.store.database import Database, migrations
from tests.lab.clock import advance, settled


@pytest.fixture
def database(tmp_path):
    with closing(Database(str(tmp_path / "covey.db"), migrations())) as database:
        yield database


@pytest.fixture
def syncs(database, monkeypatch):
    """A list that gets an item at each sync of the log."""
    made, sync = [], database.file.sync_log
    monkeypatch.setattr(database.file, "sync_log", lambda: made.append(sync()))
    return made


def log_header(database):
    with open(f"{database.file.path}-wal", "rb") as log:
        return log.read(32)


def fill_disk(database, is_full):
    database.execute(f"PRAGMA query_only = {int(is_full)}")


async def test_one_sync_serves_all_who_wait_and_none_is_made_for_nothing(database, syncs):
    async def write(number):
        database.set_fact(f"fact {number}", number)
        await database.synced()

    await asyncio.gather(*map(write, range(50)))
    with database.batch():
        database.set_fact("in a batch", 1)
    await database.synced()
    assert len(syncs) == 1


async def test_a_write_during_a_sync_gets_a_sync_of_its_own(database, syncs):
    first = asyncio.create_task(database.synced())
    for _ in range(2):
        await asyncio.sleep(0)
    with database.transaction():
        database.set_fact("port", 1)
    await database.synced()
    await first
    assert len(syncs) == 2


async def test_after_a_failed_sync_only_a_checkpoint_counts(database, monkeypatch):
    def fail():
        raise OSError(errno.EIO, os.strerror(errno.EIO))

    database.set_fact("port", 1)
    with monkeypatch.context() as patched, pytest.raises(StorageError, match="Input/output error"):
        patched.setattr(database.file, "sync_log", fail)
        await database.synced()
    await database.synced()
    assert database.file.is_whole


async def test_a_write_just_after_the_copy_does_not_overwrite_the_log(database):
    database.set_fact("port", 1)
    header = log_header(database)
    assert database.file.begin_checkpoint()
    database.file.copy_log()
    database.set_fact("port", 2)
    assert database.file.end_checkpoint()
    database.set_fact("port", 3)
    assert (log_header(database), database.file.is_whole) == (header, False)
    await database.disk.checkpoint()
    assert (log_header(database), database.fact("port")) == (b"", 3)


async def test_the_log_stays_small_under_writers_that_never_pause(database):
    Checkpoints(database)
    sizes = []

    async def write(name):
        for number in range(40):
            database.set_fact(name, str(number) * 100_000)
            sizes.append(database.file.log_bytes)
            await database.synced()

    await asyncio.gather(*map(write, "abcd"))
    await settled()
    assert CHECKPOINT_BYTES < max(sizes) < 2 * CHECKPOINT_BYTES
    assert database.execute("PRAGMA integrity_check")[0][0] == "ok"


async def test_a_log_that_cannot_be_emptied_refuses_writes_at_its_limit(database, monkeypatch):
    monkeypatch.setattr(database_module, "MAX_LOG_BYTES", 1 << 20)
    Checkpoints(database)
    with closing(sqlite3.connect(database.file.path, isolation_level=None)) as reader:
        reader.executescript("BEGIN; SELECT * FROM facts")
        database.set_fact("large", "x" * (1 << 20))
        await advance(10)
        with pytest.raises(StorageError, match="another program keeps reading"):
            database.set_fact("port", 1)
        assert database.fact("port") is None
    await advance(10)
    database.set_fact("port", 1)


async def test_waiting_writes_keep_their_order_and_one_that_repeats_waits_once(database):
    stored = []

    def store(number):
        database.set_fact("last", number)
        stored.append(number)

    first = partial(store, 1)
    fill_disk(database, True)
    for write in first, partial(store, 2), first:
        database.write_behind.add(write)
    await advance(10)
    fill_disk(database, False)
    database.write_behind.listener(store)(3)
    assert stored == []
    await settled()
    assert stored == [1, 2, 3]
    database.write_behind.add(first)
    assert stored == [1, 2, 3, 1]


async def test_an_acknowledgement_covers_the_waiting_writes_that_have_room(database):
    fill_disk(database, True)
    database.write_behind.add(partial(database.set_fact, "port", 1))
    fill_disk(database, False)
    await database.synced()
    assert database.fact("port") == 1


async def test_a_write_to_a_damaged_table_holds_up_no_other(database):
    def store_in_damaged_table():
        cause = sqlite3.DatabaseError("database disk image is malformed")
        cause.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
        raise StorageError("It is damaged.") from cause

    database.write_behind.add(store_in_damaged_table)
    database.write_behind.add(partial(database.set_fact, "port", 1))
    assert database.fact("port") == 1


async def test_what_a_waiting_write_adds_keeps_its_place_when_the_disk_fills_again(database):
    stored = []

    def store(name):
        database.set_fact(name, "x" * 10_000)
        stored.append(name)

    def store_and_add_more():
        store("first")
        fill_disk(database, True)
        database.write_behind.add(partial(store, "added"))

    fill_disk(database, True)
    database.write_behind.add(store_and_add_more)
    database.write_behind.add(partial(store, "last"))
    for expected in ["first"], ["first", "added", "last"]:
        fill_disk(database, False)
        database.write_behind.flush()
        assert stored == expected
