"""Transcripts whose tokens and costs a test chooses."""

import json
import time
from datetime import UTC, datetime
from itertools import count

from tests.lab.transcript_samples import path_of

OPUS = "claude-opus-4-5"
TOKENS_PER_DOLLAR = 200_000
_NUMBERS = count()


def stamp(ago=0):
    return datetime.fromtimestamp(time.time() - ago, UTC).isoformat()


def append(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(f"{json.dumps(record)}\n" for record in records)
    return path


def request(dollars, model=OPUS, ago=0, key=None):
    """A row of Claude Code's. It costs this much with the usual model."""
    usage = {"input_tokens": round(dollars * TOKENS_PER_DOLLAR)}
    message = {"id": key or f"message-{next(_NUMBERS)}", "model": model, "usage": usage}
    return {"type": "assistant", "timestamp": stamp(ago), "message": message}


def converse(covey, *rows, folder=None):
    """Write a new conversation of Claude Code's, and return its file."""
    folder = folder or covey.folder
    prompt = {"type": "user", "cwd": str(folder), "timestamp": stamp(), "message": {"content": "Do it"}}
    return append(path_of("claude", covey.user_home, folder, f"talk-{next(_NUMBERS)}"), prompt, *rows)


def codex_limits(covey, **windows):
    """Write what Codex records of a plan's limits. Each window is its minutes, its percentage and the seconds left."""
    limits = {
        slot: {"window_minutes": minutes, "used_percent": percent, "resets_at": int(time.time()) + left}
        for slot, (minutes, percent, left) in windows.items()
    }
    payload = {"type": "token_count", "info": None, "rate_limits": limits | {"plan_type": "plus"}}
    row = {"type": "event_msg", "timestamp": stamp(), "payload": payload}
    append(path_of("codex", covey.user_home, covey.folder, "limits"), row)
