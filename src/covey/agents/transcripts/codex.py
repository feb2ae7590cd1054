"""The transcripts of Codex."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import psutil

from covey.agents.hooks.events import Started
from covey.agents.json_access import Record, count_at, dig, parsed, text_at, time_at
from covey.agents.transcripts import codex_cells
from covey.agents.transcripts.entries import (
    COMPACTED,
    End,
    Entry,
    Fate,
    Limit,
    ModelUsed,
    ProposedPlan,
    Reviewer,
    Said,
    Tokens,
    ToolResult,
    ToolUse,
)
from covey.agents.transcripts.lines import Header, JsonLinesFormat
from covey.agents.transcripts.source import Env, configured, home, stamp_of

_FAILURE = re.compile(r"^(Process exited with code|Exit code:) (?!0\b)|^aborted by user", re.M)
_PLAN_TAGS = re.compile(r"^</?proposed_plan>$\n?", re.M)


def _sessions(env: Env, folder: str) -> Path:
    return (configured(env, "CODEX_HOME", folder) or home(env) / ".codex") / "sessions"


@lru_cache(8)
def _titles(index: Path, stamp: str) -> dict[str, str]:
    with suppress(OSError), index.open("rb") as file:
        return {text_at(record, "id"): text_at(record, "thread_name") for record in map(parsed, file)}
    return {}


def _usage_entries(event: object) -> Iterator[Entry]:
    if context := count_at(event, "info", "last_token_usage", "total_tokens"):
        total = dig(event, "info", "total_token_usage")
        window = count_at(event, "info", "model_context_window") or None
        yield Tokens(context, window, count_at(total, "input_tokens"), count_at(total, "output_tokens"))
    periods = (dig(event, "rate_limits", name) for name in ("primary", "secondary"))
    if resets := [count_at(period, "resets_at") for period in periods if count_at(period, "used_percent") >= 100]:
        yield Limit(max(resets) or None)


def _reviewer(settings: object) -> Reviewer:
    return Reviewer(automatic=text_at(settings, "approvals_reviewer") not in ("", "user"))


def _from_event(event: object) -> Iterator[Entry]:
    key = text_at(event, "turn_id")
    match dig(event, "type"):
        case "item_completed" if dig(event, "item", "type") == "UserMessage":
            text = text_at(event, "item", "content")
            yield Started(key, text)
            yield Said("user", text)
        case "item_completed" if dig(event, "item", "type") == "Plan":
            yield ProposedPlan(text_at(event, "item", "text"))
        case "thread_settings_applied":
            yield _reviewer(dig(event, "thread_settings"))
        case "user_message":
            # Conversations from before `item_completed` are still listed.
            yield Said("user", text_at(event, "message"))
        case "task_complete" if dig(event, "error"):
            yield End("failed", text_at(event, "error", "message"), key)
        case "task_complete":
            yield End("answered", text_at(event, "last_agent_message"), key)
        case "turn_aborted":
            yield End("interrupted", "", key)
        case "token_count":
            yield from _usage_entries(event)


def _from_item(item: object) -> Iterator[Entry]:
    call = text_at(item, "call_id")
    match dig(item, "type"):
        case "message" if dig(item, "role") == "assistant":
            yield Said("agent", _PLAN_TAGS.sub("", text_at(item, "content")))
        case "function_call":
            yield ToolUse(call, text_at(item, "name"), parsed(text_at(item, "arguments")))
        case "custom_tool_call":
            yield ToolUse(call, text_at(item, "name"), text_at(item, "input"))
        case "function_call_output" | "custom_tool_call_output":
            text = text_at(item, "output")
            yield ToolResult(call, text, bool(_FAILURE.search(text[:300].partition("\nOutput:")[0])))


class Codex(JsonLinesFormat):
    """Codex's format: one rollout file for each conversation, in folders by date."""

    meter = "codex"
    has_files_by_folder = False
    writes_late = True
    begins = "at first prompt"
    leaves_calls = True
    changes_directory = False
    folder_mark = b'"turn_context"'

    def files(self, env: Env, folder: str) -> Iterable[Path]:
        return _sessions(env, folder).glob("*/*/*/rollout-*.jsonl")

    def files_of(self, env: Env, folder: str, conversation: str) -> Iterable[Path]:
        return _sessions(env, folder).glob(f"*/*/*/rollout-*{conversation}*.jsonl")

    def held_by(self, process: psutil.Process) -> Iterable[str]:
        # The server that the first Codex starts beneath itself holds the conversations of all the later ones too.
        if "app-server-daemon" in process.exe():
            return []
        # Two Codexes in one folder can be told apart only by the files that each holds open.
        paths = [Path(file.path) for file in process.open_files()]
        files = self.opened(path for path in paths if path.match("rollout-*.jsonl"))
        held = [file.id for file in sorted(files, key=lambda file: (not file.header.listed, -file.updated))]
        # After /clear the new conversation has only a lock until its first prompt. Ids sort by age.
        newest = max((path.stem for path in paths if path.match("thread-writer-locks/*.lock")), default="")
        return [newest, *held] if held and newest > max(held) else held

    def fate_of_calls(self, entries: Iterable[Entry]) -> Fate:
        return codex_cells.fate_of_calls(entries)

    def header(self, record: Record) -> Header | None:
        if record.get("type") != "session_meta":
            return None
        meta = record.get("payload")
        subagent = isinstance(dig(meta, "source"), dict)
        owner = text_at(meta, "session_id") if subagent else ""
        return Header(text_at(meta, "id"), text_at(meta, "cwd"), time_at(meta, "timestamp"), not subagent, owner)

    def later_folder(self, record: Record) -> str:
        return text_at(record, "payload", "cwd") if record.get("type") == "turn_context" else ""

    def title_beside(self, path: Path, conversation: str) -> str | None:
        index = path.parents[4] / "session_index.jsonl"
        return _titles(index, stamp_of(index)).get(conversation)

    def entries(self, record: Record) -> Iterator[Entry]:
        match record.get("type"):
            case "event_msg":
                yield from _from_event(record.get("payload"))
            case "response_item":
                yield from _from_item(record.get("payload"))
            case "turn_context":
                yield ModelUsed(text_at(record, "payload", "model"))
                yield _reviewer(record.get("payload"))
            case "compacted":
                yield COMPACTED

    def related_files(self, path: Path, conversation: str) -> Iterable[Path]:
        days = (day for day in path.parents[3].glob("*/*/*") if day >= path.parent)
        files = self.opened(rollout for day in days for rollout in day.glob("rollout-*.jsonl"))
        return (file.path for file in files if file.header.owner == conversation)

    def stores(self, env: Env) -> Iterable[Path]:
        return [_sessions(env, "/"), _sessions(env, "/").with_name("archived_sessions")]


FORMAT = Codex()
