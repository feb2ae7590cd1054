"""The hooks of Grok."""

from collections.abc import Iterator
from functools import partial

from covey.agents.hooks._grok_dialog import showing
from covey.agents.hooks._tools import normalize_call
from covey.agents.hooks.claude import context_request
from covey.agents.hooks.events import Ended, HookNews, InConversation, Started
from covey.agents.hooks.requests import HookRequest, PreEdit, ToolCallNotice
from covey.agents.hooks.tool_call import AgentToolCall
from covey.agents.json_access import Record, text_at


def _requests(payload: Record) -> Iterator[HookRequest]:
    # No hook can answer Grok's dialog: in 1.0.41 a hook's "allow" only means that it does not deny.
    use = normalize_call(text_at(payload, "toolName"), payload.get("toolInput"), text_at(payload, "cwd"))
    paths = use.paths
    if payload.get("toolInputTruncated"):
        use = AgentToolCall(use.tool)
    match payload.get("hook_event_name"):
        case "PreToolUse":
            yield PreEdit(paths, lambda why: {"decision": "deny", "reason": why})
            yield ToolCallNotice(use, showing=partial(showing, payload, use))
        case "PostToolUse":
            yield ToolCallNotice(use, over=True)
            if not payload.get("subagentType"):
                yield context_request(payload)
        case "PostToolUseFailure":
            yield ToolCallNotice(use, over=True)


def news(payload: Record) -> Iterator[HookNews]:
    yield from _requests(payload)
    if payload.get("subagentType"):
        return
    if conversation := text_at(payload, "sessionId"):
        yield InConversation(conversation)
    key = text_at(payload, "promptId")
    match payload.get("hook_event_name"):
        case "UserPromptSubmit":
            yield Started(key, text_at(payload, "prompt"))
        case "Stop":
            yield Ended(key, "answered", text_at(payload, "lastAssistantMessage"))
        case "StopFailure":
            yield Ended(key, "failed", text_at(payload, "errorDetails") or text_at(payload, "error"))
        case "StopCancelled":
            yield Ended(key, "interrupted")
