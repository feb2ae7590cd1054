"""The transcripts of pi."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from covey.agents.hooks.events import Started
from covey.agents.json_access import Record, count_at, dig, records_at, text_at, time_at
from covey.agents.transcripts.entries import COMPACTED, End, Entry, ModelUsed, Said, Title, Tokens, ToolResult, ToolUse
from covey.agents.transcripts.lines import Header, JsonLinesFormat
from covey.agents.transcripts.source import Env, configured, home


def _shared(env: Env, folder: str) -> Path | None:
    return configured(env, "PI_CODING_AGENT_SESSION_DIR", folder)


def _own(env: Env, folder: str) -> Path:
    return (configured(env, "PI_CODING_AGENT_DIR", folder) or home(env) / ".pi" / "agent") / "sessions"


def _sessions(env: Env, folder: str, pattern: str) -> Iterable[Path]:
    name = re.sub(r"[/\\:]", "-", folder.removeprefix("/"))
    return (_shared(env, folder) or _own(env, folder) / f"--{name}--").glob(pattern)


def _from_agent(message: object) -> Iterator[Entry]:
    yield Said("agent", text_at(message, "content"))
    for block in records_at(message, "content"):
        if block.get("type") == "toolCall":
            yield ToolUse(text_at(block, "id"), text_at(block, "name"), block.get("arguments"))
    yield Tokens(count_at(message, "usage", "totalTokens"))
    yield ModelUsed(text_at(message, "model"))
    match dig(message, "stopReason"):
        case "stop" | "length":
            yield End("answered")
        case "aborted":
            yield End("interrupted", "")
        case "error":
            yield End("failed", text_at(message, "errorMessage"))


class Pi(JsonLinesFormat):
    """pi's format: one file for each conversation, in a folder named after the project's."""

    meter = "pi"
    begins = "at launch"
    title_mark = b'"session_info"'

    def files(self, env: Env, folder: str) -> Iterable[Path]:
        return _sessions(env, folder, "*.jsonl")

    def files_of(self, env: Env, folder: str, conversation: str) -> Iterable[Path]:
        return _sessions(env, folder, f"*_{conversation}.jsonl")

    def header(self, record: Record) -> Header | None:
        if record.get("type") != "session":
            return None
        return Header(text_at(record, "id"), text_at(record, "cwd"), time_at(record, "timestamp"))

    def entries(self, record: Record) -> Iterator[Entry]:
        message = record.get("message")
        match record.get("type"), dig(message, "role"):
            case "message", "user":
                text = text_at(message, "content")
                yield Started(text_at(record, "id"), text)
                yield Said("user", text)
            case "message", "assistant":
                yield from _from_agent(message)
            case "message", "toolResult":
                failed = bool(dig(message, "isError"))
                yield ToolResult(text_at(message, "toolCallId"), text_at(message, "content"), failed)
            case "model_change", _:
                yield ModelUsed(text_at(record, "modelId"))
            case "compaction", _:
                yield COMPACTED
            case "session_info", _:
                yield Title(text_at(record, "name"), chosen=True)

    def stores(self, env: Env) -> Iterable[Path]:
        return [_shared(env, "/") or _own(env, "/")]


FORMAT = Pi()
