"""The transcripts of Crush, which keeps a project's conversations in one SQLite database."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from covey.agents.hooks.events import Started
from covey.agents.json_access import Record, dig, parsed, parsed_list, records_at, text_at
from covey.agents.read_only import connect
from covey.agents.transcripts.database import select, stamp
from covey.agents.transcripts.entries import COMPACTED, End, Entry, ModelUsed, Row, Said, Tokens, ToolResult, ToolUse
from covey.agents.transcripts.source import Env, Format, Summary, Transcript, configured, data_home, record_in

_SESSIONS = """
    SELECT id, title, created_at, updated_at, prompt_tokens + completion_tokens, (
        SELECT substr(CAST(parts AS BLOB), 1, 1 << 20) FROM messages
        WHERE session_id = sessions.id ORDER BY rowid LIMIT 1
    ) FROM sessions WHERE """
_MESSAGES = """
    SELECT rowid, created_at, role, model, is_summary_message, CAST(parts AS BLOB) FROM messages
    WHERE session_id = ? AND rowid < ? ORDER BY rowid DESC"""
# Its times are cut to whole seconds, and a prompt must not seem older than the moment at which it was typed.
_ROUNDING = 0.999


def _database(env: Env, folder: str) -> Path:
    """Return a folder's database. Settings can move it and folders may share one, so Crush lists where each is."""
    data = configured(env, "CRUSH_GLOBAL_DATA", folder) or data_home(env, folder) / "crush"
    listed = record_in(data / "projects.json")
    data_folders = (text_at(one, "data_dir") for one in records_at(listed, "projects") if one.get("path") == folder)
    return Path(folder, next(data_folders, ".crush"), "crush.db")


def _of_kind(parts: list[Record], kind: str) -> list[Record]:
    return [part["data"] for part in parts if part.get("type") == kind and isinstance(part.get("data"), dict)]


def _words(parts: list[Record]) -> str:
    return "\n".join(text_at(part, "text") for part in _of_kind(parts, "text"))


def _from_agent(parts: list[Record]) -> Iterator[Entry]:
    yield Said("agent", _words(parts))
    calls = _of_kind(parts, "tool_call")
    for call in calls:
        yield ToolUse(text_at(call, "id"), text_at(call, "name"), parsed(text_at(call, "input")))
    for finish in _of_kind(parts, "finish"):
        match finish.get("reason"):
            case "canceled" | "permission_denied":
                yield End("interrupted", "")
            case "error":
                yield End("failed", ": ".join(filter(None, (text_at(finish, key) for key in ("message", "details")))))
            case "end_turn" | "max_tokens" if not calls:
                yield End("answered")


def _entries(key: str, role: str, parts: list[Record]) -> Iterator[Entry]:
    if role == "user" and (text := _words(parts)):
        yield from (Started(key, text), Said("user", text))
    elif role == "assistant":
        yield from _from_agent(parts)
    elif role == "tool":
        for result in _of_kind(parts, "tool_result"):
            yield ToolResult(text_at(result, "tool_call_id"), text_at(result, "content"), bool(dig(result, "is_error")))


class CrushSession(Transcript):
    """One conversation in Crush's database."""

    def __init__(self, path: Path, row: Any) -> None:
        self._path = path
        self.id, self._title, self._created, updated, self._tokens, self._first = row
        self.updated = updated + _ROUNDING

    def rows(self, before: int | None = None) -> Iterator[Row]:
        # It keeps only the last request's count.
        counted: list[Entry] = [Tokens(self._tokens)] if before is None else []
        with suppress(sqlite3.Error), connect(self._path) as database:
            messages = database.execute(_MESSAGES, (self.id, 1 << 62 if before is None else before))
            for at, created, role, model, compacts, data in messages:
                entries: list[Entry] = [COMPACTED] if compacts else [*_entries(str(at), role, parsed_list(data))]
                yield Row(at, created + _ROUNDING, [*counted, ModelUsed(model or ""), *entries])
                counted = []

    def stamp(self) -> str:
        return stamp(self._path)

    def begun(self) -> float | None:
        return float(self._created)

    def summary(self) -> Summary:
        return Summary(self._title, "" if self._first is None else _words(parsed_list(self._first)) or self._title)


def _sessions(path: Path, condition: str, *values: str) -> list[CrushSession]:
    return [CrushSession(path, row) for row in select(path, _SESSIONS + condition, *values)]


class Crush(Format):
    """Crush's format: a database for each project."""

    begins = "at first prompt"

    def in_folder(self, env: Env, folder: str) -> list[CrushSession]:
        return _sessions(_database(env, folder), "parent_session_id IS NULL")

    def find(self, env: Env, folder: str, conversation: str) -> Transcript | None:
        return next(iter(_sessions(_database(env, folder), "id = ?", conversation)), None)


FORMAT = Crush()
