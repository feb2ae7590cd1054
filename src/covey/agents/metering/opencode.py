"""The tokens in OpenCode's database."""

import sqlite3
from collections.abc import Iterator

from covey.agents.json_access import Record, count_at, dig, text_at
from covey.agents.metering.marked_lines import record_of
from covey.agents.metering.readings import Request

_MESSAGES = "SELECT id, CAST(data AS BLOB) FROM message WHERE session_id = ?"


def _request(name: str, message: Record) -> Request:
    tokens = message.get("tokens")
    created = count_at(message, "time", "created")
    return Request(
        # A fork copies its messages under new ids.
        key=f"{created} {dig(message, 'path', 'cwd')} {tokens}" if created else name,
        model=text_at(message, "modelID"),
        time=created / 1000 or None,
        input=count_at(tokens, "input"),
        output=count_at(tokens, "output") + count_at(tokens, "reasoning"),
        cache_read=count_at(tokens, "cache", "read"),
        cache_write=count_at(tokens, "cache", "write"),
    )


def requests_of(database: sqlite3.Connection, session: str) -> Iterator[Request]:
    """Yield the requests of one session. A subagent has a session of its own."""
    for name, data in database.execute(_MESSAGES, (session,)):
        message = record_of(data or b"")
        if message.get("role") == "assistant":
            yield _request(name, message)
