"""Opening an agent's SQLite database without changing it."""

import sqlite3
from contextlib import closing
from pathlib import Path


def connect(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=1, check_same_thread=False))
