"""The hooks of Codex."""

from collections.abc import Iterator
from pathlib import Path

from covey.agents.hooks.claude import common_requests, context_request, permission_request, subagent, tool_call_in
from covey.agents.hooks.events import Ended, HookNews, InConversation, Started
from covey.agents.hooks.requests import ToolCallNotice
from covey.agents.json_access import Record, text_at
from covey.agents.transcripts import conclusions
from covey.agents.transcripts.codex import FORMAT


def is_incomplete(payload: Record) -> bool:
    return payload.get("hook_event_name") in ("Stop", "PermissionRequest")


def completed(payload: Record) -> Record:
    """Return the payload with two things that only the transcript says: a proposed plan, and who reviews requests."""
    path = text_at(payload, "transcript_path")
    transcript = next(FORMAT.opened([Path(path)]), None) if path and "\0" not in path else None
    if transcript is None:
        return payload
    if payload.get("hook_event_name") == "Stop":
        answer = conclusions.with_proposal(
            text_at(payload, "last_assistant_message"), conclusions.last_proposal(transcript.rows())
        )
        return payload | {"last_assistant_message": answer}
    reviewer = conclusions.last_reviewer(transcript.rows())
    return payload | {"reviews_itself": bool(reviewer and reviewer.automatic)}


def news(payload: Record) -> Iterator[HookNews]:
    use = tool_call_in(payload)
    yield from common_requests(payload, use)
    if payload.get("hook_event_name") == "PermissionRequest":
        # This hook comes before the automatic reviewer, which would wait for a card and be overruled by it.
        yield ToolCallNotice(use) if payload.get("reviews_itself") else permission_request(payload, use, "hidden")
    elif payload.get("hook_event_name") == "PreToolUse" and use.questions:
        yield ToolCallNotice(use)
    if payload.get("agent_id"):
        yield subagent(payload)
        return
    if payload.get("hook_event_name") == "PreToolUse":
        # No hook follows a call that fails.
        yield context_request(payload)
    if conversation := text_at(payload, "session_id"):
        yield InConversation(conversation)
    key = text_at(payload, "turn_id")
    match payload.get("hook_event_name"):
        case "UserPromptSubmit":
            yield Started(key, text_at(payload, "prompt"))
        case "Stop":
            yield Ended(key, "answered", text_at(payload, "last_assistant_message"))
