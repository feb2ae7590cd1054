"""Covey's own dialect, which its plugins speak, and which any other agent can be taught."""

from collections.abc import Iterator

from covey.agents.hooks._tools import normalize_call
from covey.agents.hooks.events import Ended, HookNews, InConversation, Started, Subagent
from covey.agents.hooks.requests import (
    ContextRequest,
    GateQuery,
    HookRequest,
    PermissionRequest,
    PreEdit,
    ToolCallNotice,
)
from covey.agents.json_access import Record, text_at


def _deny(why: str) -> Record:
    return {"decision": "deny", "reason": why}


def _requests(payload: Record) -> Iterator[HookRequest]:
    use = normalize_call(text_at(payload, "tool"), payload.get("input"), text_at(payload, "cwd"))
    match payload:
        case {"event": "listening"}:
            yield ContextRequest(lambda text: {"text": text})
        case {"event": "tool"}:
            yield PreEdit(use.paths, _deny)
            yield GateQuery(lambda seconds: {"gate": seconds or 0})
        case {"event": "asking"} if use.questions:
            yield ToolCallNotice(use)
        case {"event": "asking", "dialog": "shown" | "hidden" | "gate"}:
            yield PermissionRequest(use, payload["dialog"], lambda _: {"decision": "allow"}, _deny)


def news(payload: Record) -> Iterator[HookNews]:
    yield from _requests(payload)
    if conversation := text_at(payload, "conversation"):
        yield InConversation(conversation)
    key = text_at(payload, "key")
    match payload:
        case {"event": "started"}:
            yield Started(key, text_at(payload, "prompt"), automatic=payload.get("automatic") is True)
        case {"event": "ended", "how": "answered" | "interrupted" | "failed"}:
            left = payload.get("left_running")
            yield Ended(key, payload["how"], text_at(payload, "text"), left if left in ("helpers", "jobs") else None)
        case {"event": "subagent", "id": str(child)}:
            kind = text_at(payload, "kind") or None
            tool = text_at(payload, "tool") or None
            yield Subagent(child, kind, tool, ended=payload.get("ended") is True)
