"""What each real agent wrote for the same three turns: one answered after a tool call, one interrupted, one failed.

Long strings and most bookkeeping rows are taken out.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from covey.agents.transcripts.lines import dashed

FOLDER = Path(__file__).parents[1] / "agents/transcripts"
IDS = {
    "claude": "227ecf4a-5181-49aa-a0a9-fdb41630d980",
    "codex": "01a2d3db-34ed-7600-8c3e-8b3f92ae5153",
    "gemini": "a8b0ff0e-5a0e-4c35-a550-658b6db4520a",
    "opencode": "ses_d2c23a388ffeJeyTVI7Qm0vF6N",
    "pi": "01a2d3dd-6a46-77c9-8b2f-2d2b6c3e34b2",
    "qwen": "08ce5e06-d97b-41e7-b964-2e6edfda133c",
}


def path_of(name, home, folder, conversation):
    slug = dashed(str(folder))
    relative = {
        "claude": f".claude/projects/{slug}/{conversation}.jsonl",
        "codex": f".codex/sessions/2027/01/02/rollout-2027-01-02T00-44-48-{conversation}.jsonl",
        "gemini": f".gemini/tmp/project/chats/session-2027-01-02T00-45-{conversation[:8]}.jsonl",
        "opencode": ".local/share/opencode/opencode.db",
        "pi": f".pi/agent/sessions/-{str(folder).replace('/', '-')}--/2027-01-02T00-47-12-973Z_{conversation}.jsonl",
        "qwen": f".qwen/projects/{slug}/chats/{conversation}.jsonl",
    }
    (path := home / relative[name]).parent.mkdir(parents=True, exist_ok=True)
    return path


def install(name, home, folder):
    """Put an agent's sample where the agent would have, had it run in the folder."""
    text = next(FOLDER.glob(f"{name}.*")).read_text().replace("/project", str(folder))
    path = path_of(name, home, folder, IDS[name])
    if name == "opencode":
        with closing(sqlite3.connect(path)) as database:
            database.executescript(f"PRAGMA synchronous = OFF; {text}")
        return path
    if name == "gemini":
        (home / ".gemini/projects.json").write_text(json.dumps({"projects": {str(folder): "project"}}))
    if name == "codex":
        (home / ".codex/session_index.jsonl").write_text(json.dumps({"id": IDS[name], "thread_name": "Test task"}))
    path.write_text(text)
    return path


def write_turns(home, folder, conversation, turns):
    """A conversation of Claude Code's, from pairs of prompt and answer."""
    rows = (
        {"type": role, "cwd": str(folder), "message": {"content": text, "stop_reason": "end_turn"}}
        for turn in turns
        for role, text in zip(("user", "assistant"), turn, strict=True)
    )
    path = path_of("claude", home, folder, conversation)
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path
