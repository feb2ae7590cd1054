"""The hooks of Claude Code."""

from collections.abc import Iterator
from typing import Literal

from covey.agents.hooks._tools import normalize_call
from covey.agents.hooks.events import Ended, HookNews, InConversation, Started, Subagent
from covey.agents.hooks.requests import ContextRequest, HookRequest, PermissionRequest, PreEdit, ToolCallNotice
from covey.agents.hooks.tool_call import AgentToolCall
from covey.agents.json_access import Record, text_at

# The background tasks that work on the turn's own task. Any other, such as a server or a long call, may never end.
_HELPERS = {"subagent", "workflow", "teammate", "cloud session"}
# A call that fails, as a command does with any exit code but 0, has only the second.
AFTER_TOOL = ("PostToolUse", "PostToolUseFailure")
# How the prompts begin that Claude gives itself.
_OWN_PROMPTS = ("<task-notification>", "Your claude.ai usage limit has reset.")


def started(key: str, prompt: str) -> Started:
    return Started(key, prompt, automatic=prompt.startswith(_OWN_PROMPTS))


def subagent(payload: Record) -> Subagent:
    kind = text_at(payload, "agent_type") or None
    tool = text_at(payload, "tool_name") or None
    return Subagent(text_at(payload, "agent_id"), kind, tool, payload.get("hook_event_name") == "SubagentStop")


def tool_call_in(payload: Record) -> AgentToolCall:
    return normalize_call(text_at(payload, "tool_name"), payload.get("tool_input"), text_at(payload, "cwd"))


def _reply(payload: Record, **fields: object) -> Record:
    return {"hookSpecificOutput": {"hookEventName": payload.get("hook_event_name"), **fields}}


def context_request(payload: Record) -> ContextRequest:
    return ContextRequest(lambda text: _reply(payload, additionalContext=text))


def pre_edit(payload: Record, use: AgentToolCall) -> PreEdit:
    return PreEdit(use.paths, lambda why: _reply(payload, permissionDecision="deny", permissionDecisionReason=why))


def permission_request(payload: Record, use: AgentToolCall, dialog: Literal["shown", "hidden"]) -> PermissionRequest:
    def allow(answers: list[list[str]]) -> Record:
        given = {text_at(one, "question"): ", ".join(words) for one, words in zip(use.questions, answers, strict=True)}
        updated = {"updatedInput": payload["tool_input"] | {"answers": given}} if given else {}
        return _reply(payload, decision={"behavior": "allow", **updated})

    return PermissionRequest(
        use, dialog, allow, lambda why: _reply(payload, decision={"behavior": "deny", "message": why})
    )


def common_requests(payload: Record, use: AgentToolCall) -> Iterator[HookRequest]:
    """Yield the requests of that part of Claude's dialect which other agents speak too."""
    event = payload.get("hook_event_name")
    if event == "PreToolUse" and use.paths:
        yield pre_edit(payload, use)
    if event in AFTER_TOOL:
        yield ToolCallNotice(use, over=True)
    if event in ("UserPromptSubmit", *AFTER_TOOL) and not payload.get("agent_id"):
        yield context_request(payload)


def news(payload: Record) -> Iterator[HookNews]:
    use = tool_call_in(payload)
    yield from common_requests(payload, use)
    if payload.get("hook_event_name") == "PermissionRequest":
        # A yes to a plan also chooses the mode to go on in, which only its dialog offers.
        yield ToolCallNotice(use) if use.tool == "ExitPlanMode" else permission_request(payload, use, "shown")
    if payload.get("agent_id"):
        yield subagent(payload)
        return
    if conversation := text_at(payload, "session_id"):
        yield InConversation(conversation)
    key = text_at(payload, "prompt_id")
    last_words = text_at(payload, "last_assistant_message")
    match payload.get("hook_event_name"):
        case "UserPromptSubmit":
            yield started(key, text_at(payload, "prompt"))
        case "Stop":
            tasks = payload.get("background_tasks")
            kinds = {text_at(task, "type") for task in tasks} if isinstance(tasks, list) else set()
            if kinds & _HELPERS:
                yield Ended(key, "answered", last_words, "helpers")
            else:
                yield Subagent("", ended=True)
                yield Ended(key, "answered", last_words, "jobs" if kinds else None)
        case "StopFailure":
            yield Ended(key, "failed", last_words or text_at(payload, "error"))
