"""The transcripts of Claude Code."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import psutil

from covey.agents.hooks.claude import started
from covey.agents.json_access import Record, count_at, dig, parsed, records_at, text_at, time_at
from covey.agents.transcripts.entries import (
    COMPACTED,
    End,
    Entry,
    Limit,
    ModelUsed,
    Said,
    Title,
    Tokens,
    ToolResult,
    ToolUse,
)
from covey.agents.transcripts.lines import Header, JsonLinesFormat, dashed
from covey.agents.transcripts.source import Env, configured, home
from covey.base.processes import environment_of

# A longer folder name is cut here, and a hash is added.
_NAME_LENGTH = 200
_COUNTED = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
_OWN_WORDS = ("<command-", "<local-command-", "<bash-", "<task-notification>")
_SHOWN_PARTS = re.compile(r"<(command-name|command-args|local-command-std\w+|bash-\w+|summary)>([^<]*)")
_PASTE_TAGS = re.compile(r"<pasted_content[^<>]*>\n?|\n?</pasted_content[^<>]*>")
_COLOURS = re.compile(r"\x1b\[[\d;]*m")


def _root(env: Env, folder: str) -> Path:
    return configured(env, "CLAUDE_CONFIG_DIR", folder) or home(env) / ".claude"


def _typed(text: str) -> Said:
    """Return a user record's text as an entry. Commands and their output are recorded so too, in tags."""
    if text.startswith(_OWN_WORDS):
        return Said("notice", _COLOURS.sub("", " ".join(part for _, part in _SHOWN_PARTS.findall(text))))
    return Said("user", _PASTE_TAGS.sub("", text))


def _from_user(record: Record) -> Iterator[Entry]:
    for block in records_at(record, "message", "content"):
        if block.get("type") == "tool_result":
            yield ToolResult(text_at(block, "tool_use_id"), text_at(block, "content"), bool(block.get("is_error")))
    text = text_at(record, "message", "content")
    if text.startswith("[Request interrupted by user"):
        yield End("interrupted", "")
    elif text:
        yield started(text_at(record, "promptId") or text_at(record, "uuid"), text)
        yield _typed(text)


def _from_agent(record: Record) -> Iterator[Entry]:
    message = record.get("message")
    # A message is written one block to a row.
    yield Said("agent", text_at(message, "content"), text_at(message, "id"))
    for block in records_at(message, "content"):
        if block.get("type") == "tool_use":
            yield ToolUse(text_at(block, "id"), text_at(block, "name"), block.get("input"))
    if context := sum(count_at(message, "usage", name) for name in _COUNTED):
        yield Tokens(context)
        yield ModelUsed(text_at(message, "model"))
    if dig(message, "stop_reason") not in (None, "tool_use", "pause_turn"):
        yield End("answered")


class Claude(JsonLinesFormat):
    """Claude Code's format: one file for each conversation, in a folder named after the project's."""

    meter = "claude"
    writes_late = True
    title_mark = b'-title"'

    def files(self, env: Env, folder: str) -> Iterable[Path]:
        name = dashed(folder)
        pattern = name if len(name) <= _NAME_LENGTH else f"{name[:_NAME_LENGTH]}*"
        return _root(env, folder).glob(f"projects/{pattern}/*.jsonl")

    def files_of(self, env: Env, folder: str, conversation: str) -> Iterable[Path]:
        return _root(env, folder).glob(f"projects/*/{conversation}.jsonl")

    def held_by(self, process: psutil.Process) -> Iterable[str]:
        session = _root(environment_of(process), process.cwd()) / "sessions" / f"{process.pid}.json"
        return [text_at(parsed(session.read_bytes()), "sessionId")]

    def header(self, record: Record) -> Header | None:
        folder = text_at(record, "cwd")
        return Header(None, folder, time_at(record, "timestamp"), not record.get("isSidechain")) if folder else None

    def entries(self, record: Record) -> Iterator[Entry]:
        kind = record.get("type")
        if record.get("isSidechain") or record.get("isMeta"):
            return
        if record.get("isCompactSummary"):
            yield COMPACTED
        elif kind == "user":
            yield from _from_user(record)
        elif record.get("pendingBackgroundAgentCount"):
            yield End("answered", left_running="helpers")
        elif record.get("isApiErrorMessage"):
            # A rate limit with no reset is the one for each minute.
            if record.get("error") == "rate_limit" and (resets := count_at(record, "quotaLimits", "resetsAt")):
                yield Limit(resets)
            yield End("failed", text_at(record, "message", "content"))
        elif kind == "assistant":
            yield from _from_agent(record)
        elif dig(record, "attachment", "type") == "queued_command":
            yield _typed(text_at(record, "attachment", "prompt"))
        elif record.get("subtype") == "stop_hook_summary":
            # An empty last message is not recorded, which leaves this as the only sign of the end.
            yield End("answered", if_open=True)
        elif record.get("subtype") == "local_command":
            yield Said("notice", _typed(text_at(record, "content")).text)
        elif kind == "ai-title":
            yield Title(text_at(record, "aiTitle"))
        elif kind == "custom-title":
            yield Title(text_at(record, "customTitle"), chosen=True)

    def related_files(self, path: Path, conversation: str) -> Iterable[Path]:
        return path.with_suffix("").glob("subagents/**/*.jsonl")

    def stores(self, env: Env) -> Iterable[Path]:
        return [_root(env, "/") / "projects"]


FORMAT = Claude()
