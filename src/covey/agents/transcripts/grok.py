"""The transcripts of Grok, which logs each conversation as the updates of the Agent Client Protocol."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import psutil

from covey.agents.hooks.events import Started
from covey.agents.json_access import Record, count_at, dig, records_at, text_at, time_at
from covey.agents.metering.meters.grok import time_of
from covey.agents.transcripts.entries import End, Entry, ModelUsed, Said, Tokens, ToolResult, ToolUse
from covey.agents.transcripts.lines import Header, JsonLinesFormat
from covey.agents.transcripts.source import Env, configured, home, record_in, records_in
from covey.base.processes import environment_of, in_life_of


def _home(env: Env, folder: str) -> Path:
    return configured(env, "GROK_HOME", folder) or home(env) / ".grok"


def _folder_of(group: Path) -> str:
    """Return the folder that a group of sessions ran in. One whose name would be too long is named in a file."""
    with suppress(OSError):
        return (group / ".cwd").read_text("utf-8", "replace").rstrip("\n")
    return unquote(group.name)


def _summary_of(log: Path) -> Record:
    return record_in(log.with_name("summary.json"))


def _end(update: object) -> End:
    match dig(update, "stop_reason"):
        case "cancelled":
            return End("interrupted", "")
        case "end_turn" | "max_tokens":
            return End("answered")
    return End("failed", text_at(update, "agent_result") or text_at(update, "stop_reason"))


class Grok(JsonLinesFormat):
    """Grok's format: a folder for each conversation, with a log of updates and a summary."""

    meter = "grok"
    file_ending = "updates.jsonl"

    def files(self, env: Env, folder: str) -> Iterable[Path]:
        groups = (group for group in _home(env, folder).glob("sessions/*") if _folder_of(group) == folder)
        logs = (log for group in groups for log in group.glob("*/updates.jsonl"))
        return (log for log in logs if not text_at(_summary_of(log), "session_kind").startswith("subagent"))

    def folder_beside(self, path: Path) -> str | None:
        return _folder_of(path.parents[1])

    def files_of(self, env: Env, folder: str, conversation: str) -> Iterable[Path]:
        return _home(env, folder).glob(f"sessions/*/{conversation}/updates.jsonl")

    def held_by(self, process: psutil.Process) -> Iterable[str]:
        active = records_in(_home(environment_of(process), process.cwd()) / "active_sessions.json")
        own = [(time_at(one, "opened_at") or 0, one) for one in active if one.get("pid") == process.pid]
        names = [text_at(one, "session_id") for opened, one in own if in_life_of(process, opened)]
        # It can have several open, and does not say which is in front.
        return names if len(names) == 1 else []

    def header(self, record: Record) -> Header | None:
        name = text_at(record, "params", "sessionId")
        return Header(name, None, self.time(record)) if name else None

    def time(self, record: Record) -> float | None:
        return time_of(record)

    def title_beside(self, path: Path, conversation: str) -> str | None:
        summary = _summary_of(path)
        return text_at(summary, "generated_title") or text_at(summary, "session_summary")

    def entries(self, record: Record) -> Iterator[Entry]:
        update = dig(record, "params", "update")
        meta = dig(record, "params", "_meta")
        call = text_at(update, "toolCallId")
        text = text_at(update, "content", "text")
        match dig(update, "sessionUpdate"):
            case "user_message_chunk" if text:
                automatic = bool(dig(update, "_meta", "hideFromScrollback"))
                yield Started(text_at(meta, "eventId"), text, automatic)
                if not automatic:
                    yield Said("user", text)
                yield ModelUsed(text_at(update, "_meta", "modelId"))
            case "agent_message_chunk":
                yield Said("agent", text, str(count_at(meta, "streamStartMs") or ""))
                yield Tokens(count_at(meta, "totalTokens"))
            case "tool_call":
                yield Said("agent", "")
                yield ToolUse(call, text_at(update, "title"), dig(update, "rawInput"))
            case "tool_call_update" if dig(update, "status") in ("completed", "failed"):
                pieces = (text_at(piece, "content", "text") for piece in records_at(update, "content"))
                yield ToolResult(call, "\n".join(filter(None, pieces)), dig(update, "status") == "failed")
            case "turn_completed":
                yield _end(update)

    def stores(self, env: Env) -> Iterable[Path]:
        return [_home(env, "/") / "sessions"]


FORMAT = Grok()
