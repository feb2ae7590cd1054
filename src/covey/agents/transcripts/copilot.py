"""The transcripts of GitHub Copilot CLI."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import psutil

from covey.agents.hooks.events import Started
from covey.agents.json_access import Record, count_at, dig, records_at, text_at, time_at
from covey.agents.transcripts.entries import End, Entry, ModelUsed, Said, Tokens, ToolResult, ToolUse
from covey.agents.transcripts.lines import Header, JsonLinesFormat
from covey.agents.transcripts.source import Env, configured, home, written_by
from covey.base.processes import environment_of


def _sessions(env: Env, folder: str) -> Path:
    return (configured(env, "COPILOT_HOME", folder) or home(env) / ".copilot") / "session-state"


def _from_agent(data: object) -> Iterator[Entry]:
    yield Said("agent", text_at(data, "content"))
    calls = records_at(data, "toolRequests")
    for call in calls:
        yield ToolUse(text_at(call, "toolCallId"), text_at(call, "name"), call.get("arguments"))
    yield ModelUsed(text_at(data, "model"))
    if not calls:
        yield End("answered")


class Copilot(JsonLinesFormat):
    """Copilot's format: a folder for each conversation, with its events in one file."""

    meter = "copilot"
    file_ending = "events.jsonl"
    has_files_by_folder = False

    def files(self, env: Env, folder: str) -> Iterable[Path]:
        return _sessions(env, folder).glob("*/events.jsonl")

    def files_of(self, env: Env, folder: str, conversation: str) -> Iterable[Path]:
        return _sessions(env, folder).glob(f"{conversation}/events.jsonl")

    def held_by(self, process: psutil.Process) -> Iterable[str]:
        locks = _sessions(environment_of(process), process.cwd()).glob(f"*/inuse.{process.pid}.lock")
        return [lock.parent.name for lock in written_by(process, locks)]

    def header(self, record: Record) -> Header | None:
        if record.get("type") != "session.start":
            return None
        data = record.get("data")
        return Header(text_at(data, "sessionId"), text_at(data, "context", "cwd"), time_at(data, "startTime"))

    def entries(self, record: Record) -> Iterator[Entry]:
        data = record.get("data")
        if record.get("agentId") or dig(data, "parentToolCallId"):
            return
        match record.get("type"):
            case "user.message":
                text = text_at(data, "content")
                yield Started(text_at(record, "id"), text)
                yield Said("user", text)
            case "assistant.message":
                yield from _from_agent(data)
            case "tool.execution_complete":
                text = text_at(data, "result", "content") or text_at(data, "error", "message")
                yield ToolResult(text_at(data, "toolCallId"), text, not dig(data, "success"))
            case "session.usage_record":
                yield Tokens(count_at(data, "usage", "inputTokens") + count_at(data, "usage", "outputTokens"))
            case "session.error":
                yield End("failed", text_at(data, "message"))
            case "abort":
                yield End("interrupted", "")

    def stores(self, env: Env) -> Iterable[Path]:
        return [_sessions(env, "/")]


FORMAT = Copilot()
