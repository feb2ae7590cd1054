"""The hooks of Gemini CLI. The answer in the last is garbled, so how a turn ended is left to its transcript."""

from collections.abc import Iterator

from covey.agents.hooks.claude import context_request, tool_call_in
from covey.agents.hooks.events import HookNews, InConversation, Started
from covey.agents.hooks.requests import PreEdit, ToolCallNotice
from covey.agents.json_access import Record, text_at


def news(payload: Record) -> Iterator[HookNews]:
    if conversation := text_at(payload, "session_id"):
        yield InConversation(conversation)
    match payload.get("hook_event_name"):
        case "BeforeAgent":
            yield Started(text_at(payload, "timestamp"), text_at(payload, "prompt"))
            yield context_request(payload)
        case "BeforeTool":
            use = tool_call_in(payload)
            yield PreEdit(use.paths, lambda why: {"decision": "deny", "reason": why})
            yield ToolCallNotice(use)
        case "AfterTool":
            yield ToolCallNotice(tool_call_in(payload), over=True)
            yield context_request(payload)
