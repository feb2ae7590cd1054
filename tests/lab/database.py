"""Covey's database for a test of something else, without the cost of every migration."""

import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

from covey.store.database import Database, migrations


@cache
def _empty_file() -> bytes:
    """Return the file that a host leaves when it stops without having stored anything."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "empty.db")
        with closing(Database(str(path), migrations())) as database:
            database.file.checkpoint(waits_for_readers=False)
        return path.read_bytes()


def open_database(path: Path) -> Database:
    """Open the database at a path. If there is none, it begins as a copy of an empty one."""
    if not path.exists():
        path.touch(0o600)
        path.write_bytes(_empty_file())
    return Database(str(path), migrations())
