"""Seeded nonsense in every field of every hook, in each dialect."""

import json
import random
from functools import cache

import pytest
from pydantic import TypeAdapter

from covey.agents import hooks
from covey.agents.catalog.bundled import HOOK_DIALECTS
from covey.agents.hooks.events import InConversation, Started
from covey.agents.hooks.requests import ContextRequest, GateQuery, PermissionRequest, PreEdit, ToolCallNotice
from covey.agents.json_access import parsed

TOOLS = ["Bash", "Edit", "write", "apply_patch", "AskUserQuestion", "ExitPlanMode", "db__drop"]
WORDS = {
    "hook_event_name": [
        *("UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure", "SubagentStop"),
        *("Stop", "StopFailure", "StopCancelled", "BeforeAgent", "BeforeTool", "AfterTool"),
    ],
    "event": ["listening", "tool", "asking", "started", "ended", "subagent"],
    "dialog": ["shown", "hidden", "gate"],
    "how": ["answered", "interrupted", "failed"],
    **dict.fromkeys(["tool_name", "toolName", "tool"], TOOLS),
}
ARGUMENTS = ["tool_input", "toolInput", "input"]
CALL = {"command": "ls", "file_path": "a", "content": "b", "questions": [{"question": "Why?"}]}
FIELDS = [
    *("agent_id", "agent_type", "subagentType", "id", "kind", "ended", "session_id", "sessionId", "conversation"),
    *("prompt_id", "promptId", "turn_id", "timestamp", "key", "prompt", "submitted_prompt", "automatic", "cwd", "text"),
    *("last_assistant_message", "lastAssistantMessage", "background_tasks", "left_running", "toolInputTruncated"),
    *("error", "error_details", "errorDetails"),
]
INNER = [
    *("command", "file_path", "filepath", "content", "old_string", "new_string", "edits", "diff"),
    *("questions", "question", "type", "text"),
]
LEAVES = [None, True, -1, 1e999, "", "word", "a\nb", "\0", "/", "é😀", "half \ud83d", "*** Add File: a"]
adapter = cache(TypeAdapter)


def junk(chance, depth=2):
    shape = chance.randrange(4) if depth else None
    if shape == 0:
        return [junk(chance, depth - 1) for _ in range(chance.randrange(3))]
    return record(chance, INNER, depth - 1) if shape == 1 else chance.choice(LEAVES)


def record(chance, names, depth):
    return {name: junk(chance, depth) for name in chance.sample(names, len(names) // 3)}


def payload(chance):
    """It mostly names a real event and tool, or no dialect would read further."""
    sound = {name: chance.choice(words) for name, words in WORDS.items()}
    sound |= dict.fromkeys(ARGUMENTS, CALL | record(chance, INNER, 2))
    return record(chance, FIELDS, 2) | {name: junk(chance) if chance.random() < 0.1 else sound[name] for name in sound}


@pytest.mark.parametrize("dialect", HOOK_DIALECTS)
def test_any_payload_gives_sound_events_and_replies(dialect):
    chance, reached = random.Random(1), set()
    for _ in range(700):
        for news in hooks.load(dialect).news(parsed(json.dumps(payload(chance)).encode())):
            reached.add(type(news))
            match news:
                case ContextRequest():
                    assert "Mail" in json.dumps(news.add("Mail"))
                case PreEdit():
                    assert all(isinstance(path, str) for path in news.paths)
                    assert "Claimed" in json.dumps(news.refuse("Claimed"))
                case PermissionRequest():
                    assert isinstance(news.use.detail(), str)
                    assert '"allow"' in json.dumps(news.allow([["Yes"]] * len(news.use.questions)))
                    assert '"deny"' in json.dumps(news.deny("No"))
                case ToolCallNotice():
                    assert isinstance(news.use.detail(), str)
                case GateQuery():
                    assert news.tell(None) != news.tell(5)
                case _:
                    adapter(type(news)).validate_json(json.dumps(vars(news)), strict=True)
    assert reached >= {InConversation, Started, ContextRequest, PreEdit, ToolCallNotice}


def test_half_an_emoji_is_replaced_and_nothing_else_is():
    assert parsed(rb'{"\ude00": ["\ud83d\ude00 \uD83D", "\\ud83d"]}') == {"\ufffd": ["😀 \ufffd", r"\ud83d"]}
