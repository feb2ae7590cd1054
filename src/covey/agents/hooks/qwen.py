"""The hooks of Qwen Code."""

from collections.abc import Iterator

from covey.agents.hooks.claude import context_request, permission_request, pre_edit, subagent, tool_call_in
from covey.agents.hooks.events import Ended, HookNews, InConversation, Started
from covey.agents.hooks.requests import HookRequest, PreEdit, ToolCallNotice
from covey.agents.json_access import Record, records_at, text_at
from covey.agents.transcripts.qwen import own_words

# The turn that it starts when a subagent reports has no hook for its start, and the next turn gets the same id.
_KEY = ""


def _prompt(payload: Record) -> str:
    """Return the prompt. For a long paste, what Qwen reports as submitted is only the label in its box."""
    submitted = text_at(payload, "submitted_prompt")
    return submitted if submitted and "[Pasted Content " not in submitted else text_at(payload, "prompt")


def _requests(payload: Record) -> Iterator[HookRequest]:
    use = tool_call_in(payload)
    match payload.get("hook_event_name"):
        # It takes no yes from a hook for these.
        case "PermissionRequest" if use.questions or use.tool == "exit_plan_mode":
            yield ToolCallNotice(use)
        case "PermissionRequest":
            # This comes before PreToolUse, and the person should not be asked about an edit that is then held back.
            request = permission_request(payload, use, "hidden")
            yield PreEdit(use.paths, request.deny)
            yield request
        case "PreToolUse":
            yield ToolCallNotice(use, over=True)
            yield pre_edit(payload, use)
        case "UserPromptSubmit" if not payload.get("agent_id"):
            yield context_request(payload)


def news(payload: Record) -> Iterator[HookNews]:
    yield from _requests(payload)
    if text_at(payload, "agent_id"):
        yield subagent(payload)
        return
    if conversation := text_at(payload, "session_id"):
        yield InConversation(conversation)
    last_words = own_words(text_at(payload, "last_assistant_message"))
    match payload.get("hook_event_name"):
        # It fires again after each tool, with no prompt.
        case "UserPromptSubmit" if prompt := _prompt(payload):
            yield Started(_KEY, prompt)
        case "Stop":
            helped = any(task.get("status") == "running" for task in records_at(payload, "background_tasks"))
            yield Ended(_KEY, "answered", last_words, "helpers" if helped else None)
        case "StopFailure":
            yield Ended(_KEY, "failed", text_at(payload, "error_details") or last_words)
