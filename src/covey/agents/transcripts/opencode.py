"""The transcripts of OpenCode, which keeps every conversation in one SQLite database."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from covey.agents.hooks.events import Started
from covey.agents.json_access import Record, count_at, dig, parsed, text_at
from covey.agents.metering.opencode import requests_of
from covey.agents.metering.readings import Request
from covey.agents.read_only import connect
from covey.agents.transcripts.database import select, stamp
from covey.agents.transcripts.entries import COMPACTED, End, Entry, ModelUsed, Row, Said, Tokens, ToolResult, ToolUse
from covey.agents.transcripts.source import Env, Format, Metered, Summary, Transcript, data_home

_COUNTED = (("input",), ("output",), ("reasoning",), ("cache", "read"), ("cache", "write"))
_SESSIONS = """
    SELECT id, title, time_created, time_updated, (
        SELECT substr(CAST(data AS BLOB), 1, 1 << 20) FROM part WHERE message_id = (
            SELECT id FROM message WHERE session_id = session.id ORDER BY time_created, id LIMIT 1
        ) ORDER BY id LIMIT 1
    ) FROM session WHERE """
_MESSAGES = """
    SELECT id, time_created, CAST(data AS BLOB) FROM message
    WHERE session_id = ? AND time_created < ? ORDER BY time_created DESC, id DESC"""
_PARTS = "SELECT CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id"
_WITH_SUBAGENTS = """
    WITH RECURSIVE family(id) AS (
        SELECT ? UNION SELECT session.id FROM session JOIN family ON session.parent_id = family.id
    ) SELECT id FROM family"""
# A session's own time does not move with each of its messages.
_ALL_SESSIONS = """
    SELECT id, directory, time_created, (SELECT count(*) FROM message WHERE session_id = session.id), (
        SELECT length(data) FROM message WHERE session_id = session.id ORDER BY time_created DESC, id DESC LIMIT 1
    ), time_updated FROM session"""
_MESSAGE_BYTES = 1000
_UNTITLED = "New session - "


def _database(env: Env, folder: str) -> Path:
    return data_home(env, folder) / "opencode" / (env.get("OPENCODE_DB") or "opencode.db")


def _words(parts: list[Record]) -> str:
    return "\n".join(text_at(one, "text") for one in parts if one.get("type") == "text" and not one.get("synthetic"))


def _from_agent(message: Record, parts: list[Record]) -> Iterator[Entry]:
    yield Said("agent", _words(parts))
    rejected = False
    tools = [part for part in parts if part.get("type") == "tool"]
    for part in tools:
        call = text_at(part, "callID")
        state = part.get("state")
        yield ToolUse(call, text_at(part, "tool"), dig(state, "input"))
        if dig(state, "status") in ("completed", "error"):
            error = text_at(state, "error")
            rejected |= error.startswith("The user rejected permission")
            yield ToolResult(call, error or text_at(state, "output"), bool(error))
    yield Tokens(sum(count_at(message, "tokens", *name) for name in _COUNTED))
    yield ModelUsed(text_at(message, "modelID"))
    if rejected or dig(message, "error", "name") == "MessageAbortedError":
        yield End("interrupted", "")
    elif error := text_at(message, "error", "data", "message") or text_at(message, "error", "name"):
        yield End("failed", error)
    elif message.get("finish") not in (None, "tool-calls", "unknown") and not tools:
        yield End("answered")


def entries(key: str, message: Record, parts: list[Record]) -> Iterator[Entry]:
    if message.get("role") == "user" and (text := _words(parts)):
        yield Started(key, text)
        yield Said("user", text)
    elif message.get("role") == "assistant":
        yield from [COMPACTED] if message.get("summary") else _from_agent(message, parts)


class OpenCodeSession(Transcript):
    """One conversation in OpenCode's database."""

    def __init__(self, path: Path, row: Any) -> None:
        self._path = path
        self.id, self._title, self._created, updated, self._first = row
        self.updated = updated / 1000

    def rows(self, before: int | None = None) -> Iterator[Row]:
        with suppress(sqlite3.Error), connect(self._path) as database:
            for key, created, data in database.execute(_MESSAGES, (self.id, 1 << 62 if before is None else before)):
                parts = [parsed(part) for (part,) in database.execute(_PARTS, (key,))]
                yield Row(created, created / 1000, list(entries(key, parsed(data), parts)))

    def requests(self) -> Iterator[Request]:
        with suppress(sqlite3.Error), connect(self._path) as database:
            for (session,) in database.execute(_WITH_SUBAGENTS, (self.id,)).fetchall():
                yield from requests_of(database, session)

    def stamp(self) -> str:
        return stamp(self._path)

    def begun(self) -> float | None:
        return float(self._created / 1000)

    def summary(self) -> Summary:
        prompt = "" if self._first is None else text_at(parsed(self._first), "text") or self._title
        return Summary(prompt if self._title.startswith(_UNTITLED) else self._title, prompt)


def _sessions(path: Path, condition: str, *values: str) -> list[OpenCodeSession]:
    return [OpenCodeSession(path, row) for row in select(path, _SESSIONS + condition, *values)]


class OpenCode(Format):
    """OpenCode's format: one database for all folders."""

    meter = "opencode"
    begins = "at first prompt"

    def in_folder(self, env: Env, folder: str) -> list[OpenCodeSession]:
        return _sessions(_database(env, folder), "directory = ? AND parent_id IS NULL", folder)

    def find(self, env: Env, folder: str, conversation: str) -> Transcript | None:
        return next(iter(_sessions(_database(env, folder), "id = ?", conversation)), None)

    def stores(self, env: Env) -> list[Path]:
        return [_database(env, "/")]

    def metered(self, store: Path) -> Iterator[Metered]:
        if not store.is_file():
            return
        for session, folder, created, count, *more in select(store, _ALL_SESSIONS):
            begun = (created or 0) / 1000
            yield Metered(
                str(store), session, f"{count} {more}", count * _MESSAGE_BYTES, begun, (folder, begun or None)
            )


FORMAT = OpenCode()
