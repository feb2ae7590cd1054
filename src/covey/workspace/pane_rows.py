"""A pane's record as a row of the database."""

import json
from dataclasses import asdict

from pydantic import TypeAdapter

from covey.store.database import Database
from covey.workspace.pane import PaneRecord

_RECORD = TypeAdapter(PaneRecord)


def record_columns(record: PaneRecord) -> dict[str, object]:
    """Return the columns that hold a record, apart from the pane's id."""
    return asdict(record) | {"args": json.dumps(record.args)}


def stored_records(database: Database) -> dict[int, PaneRecord]:
    """Return every stored record, by its pane's id and in order of that."""
    records = {}
    for row in database.load("panes", args=json.loads):
        number = row.pop("id")
        records[number] = _RECORD.validate_python(row)
    return records
