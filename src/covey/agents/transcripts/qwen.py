"""The transcripts of Qwen Code."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import psutil

from covey.agents.hooks.events import Started
from covey.agents.json_access import Record, count_at, dig, parsed, text_at, time_at
from covey.agents.transcripts import genai
from covey.agents.transcripts.entries import COMPACTED, End, Entry, ModelUsed, Said, Title, Tokens
from covey.agents.transcripts.lines import Header, JsonLinesFormat, dashed
from covey.agents.transcripts.source import Env, configured, home, written_by
from covey.base.processes import environment_of

# The id of a request that belongs to a turn, as opposed to one for a title.
_OF_A_TURN = "########"


def own_words(answer: str) -> str:
    """Return an answer without the label that Qwen Code puts in place of an empty one."""
    return "" if answer == "(empty content)" else answer


def _projects(env: Env, folder: str) -> Path:
    root = configured(env, "QWEN_RUNTIME_DIR", folder) or configured(env, "QWEN_HOME", folder) or home(env) / ".qwen"
    return root / "projects"


def _from_system(record: Record) -> Iterator[Entry]:
    event = dig(record, "systemPayload", "uiEvent")
    of_a_turn = _OF_A_TURN in text_at(event, "prompt_id") and not dig(event, "subagent_name")
    match record.get("subtype"), dig(event, "event.name"):
        case "custom_title", _:
            yield Title(text_at(record, "systemPayload", "customTitle"))
        case "chat_compression", _:
            yield COMPACTED
        case _, "qwen-code.api_response" if of_a_turn:
            yield Tokens(count_at(event, "total_token_count"))
        case _, "qwen-code.api_error" if of_a_turn:
            yield End("failed", text_at(event, "error_message") or text_at(event, "error"))


class Qwen(JsonLinesFormat):
    """Qwen Code's format: one file for each conversation, in a folder named after the project's."""

    meter = "qwen"
    writes_late = True
    begins = "at first prompt"
    title_mark = b'"custom_title"'

    def files(self, env: Env, folder: str) -> Iterable[Path]:
        return _projects(env, folder).glob(f"{dashed(folder)}/chats/*.jsonl")

    def files_of(self, env: Env, folder: str, conversation: str) -> Iterable[Path]:
        return _projects(env, folder).glob(f"*/chats/{conversation}.jsonl")

    def held_by(self, process: psutil.Process) -> Iterable[str]:
        folder = process.cwd()
        paths = _projects(environment_of(process), folder).glob(f"{dashed(folder)}/chats/*.runtime.json")
        runs = (parsed(path.read_bytes()) for path in written_by(process, paths))
        return [text_at(run, "session_id") for run in runs if run.get("pid") == process.pid]

    def header(self, record: Record) -> Header | None:
        folder = text_at(record, "cwd")
        return Header(None, folder, time_at(record, "timestamp")) if folder else None

    def entries(self, record: Record) -> Iterator[Entry]:
        text = genai.words(record, "message", "parts")
        tools = list(genai.tools(record, "message", "parts"))
        match record.get("type"):
            case "user" if text:
                typed = record.get("provenance") in (None, "real_user")
                text = text_at(record, "systemPayload", "displayText") or text
                yield Started(text_at(record, "uuid"), text, automatic=not typed)
                yield Said("user" if typed else "notice", text)
            case "assistant":
                yield from (Said("agent", own_words(text)), *tools, ModelUsed(text_at(record, "model")))
                if not tools:
                    yield End("answered", if_counted=True)
            case "tool_result":
                yield from tools
                if dig(record, "toolCallResult", "status") == "cancelled":
                    yield End("interrupted", "")
            case "system":
                yield from _from_system(record)

    def stores(self, env: Env) -> Iterable[Path]:
        return [_projects(env, "/")]


FORMAT = Qwen()
