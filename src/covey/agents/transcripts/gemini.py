"""The transcripts of Gemini CLI."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from covey.agents.hooks.events import Started
from covey.agents.json_access import Record, count_at, dig, records_at, text_at, time_at
from covey.agents.transcripts import genai
from covey.agents.transcripts.entries import End, Entry, ModelUsed, Said, Title, Tokens, ToolUse
from covey.agents.transcripts.lines import Header, JsonLinesFormat
from covey.agents.transcripts.source import Env, configured, home, record_in

_OWN_WORDS = ("<session_context>", "<hook_context>")


def _root(env: Env, folder: str) -> Path:
    return (configured(env, "GEMINI_CLI_HOME", folder) or home(env)) / ".gemini"


def _chats(env: Env, folder: str, pattern: str) -> Iterable[Path]:
    root = _root(env, folder)
    project = text_at(record_in(root / "projects.json"), "projects", folder)
    return (root / "tmp" / project / "chats").glob(pattern) if project else ()


def _from_agent(record: Record) -> Iterator[Entry]:
    text = genai.words(record, "content")
    calls = records_at(record, "toolCalls")
    yield Said("agent", text)
    for call in calls:
        yield ToolUse(text_at(call, "id"), text_at(call, "name"), call.get("args"))
        yield from genai.tools(call, "result")
    if context := count_at(record, "tokens", "total"):
        yield Tokens(context)
    yield ModelUsed(text_at(record, "model"))
    if text and not calls:
        yield End("answered")


class Gemini(JsonLinesFormat):
    """Gemini's format: one file for each conversation, in which later records amend earlier ones."""

    meter = "gemini"
    begins = "at launch"
    title_mark = b'"summary"'

    def files(self, env: Env, folder: str) -> Iterable[Path]:
        return _chats(env, folder, "session-*.jsonl")

    def files_of(self, env: Env, folder: str, conversation: str) -> Iterable[Path]:
        pattern = f"session-*{conversation[:8]}*.jsonl"
        return list(_chats(env, folder, pattern)) or _root(env, folder).glob(f"tmp/*/chats/{pattern}")

    def folder_beside(self, path: Path) -> str | None:
        # A subagent's file lies one folder deeper.
        chats = path.parent if path.parent.name == "chats" else path.parents[1]
        projects = dig(record_in(chats.parents[2] / "projects.json"), "projects")
        named = projects.items() if isinstance(projects, dict) else ()
        return next((folder for folder, project in named if project == chats.parent.name), None)

    def header(self, record: Record) -> Header | None:
        conversation = text_at(record, "sessionId")
        listed = record.get("kind") != "subagent"
        return Header(conversation, None, time_at(record, "startTime"), listed) if conversation else None

    def replaces(self, record: Record) -> str:
        # A message is written again whenever a tool call in it moves on.
        return text_at(record, "id")

    def entries(self, record: Record) -> Iterator[Entry]:
        text = genai.words(record, "displayContent") or genai.words(record, "content")
        match record.get("type"):
            case "user" if text and not text.startswith(_OWN_WORDS):
                text = text.partition("<hook_context>")[0]
                yield Started(text_at(record, "id"), text)
                yield Said("user", text)
            case "gemini":
                yield from _from_agent(record)
            case "info" if text == "Request cancelled.":
                yield End("interrupted", "")
            case "error":
                yield End("failed", text)
            case None if title := text_at(record, "$set", "summary"):
                yield Title(title)

    def related_files(self, path: Path, conversation: str) -> Iterable[Path]:
        # A conversation that was resumed can have a second file.
        namesakes = self.opened(path.parent.glob("session-*.jsonl"))
        yield from (file.path for file in namesakes if file.id == conversation and file.path != path)
        yield from (file for file in path.parent.glob("*/*.jsonl") if file.parent.name == conversation)

    def stores(self, env: Env) -> Iterable[Path]:
        return [_root(env, "/") / "tmp"]


FORMAT = Gemini()
