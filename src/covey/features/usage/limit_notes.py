"""The limits that Claude Code tells only to a plugin, which notes each in a file. Everything here blocks."""

from collections.abc import Iterator
from pathlib import Path

from covey.agents import transcripts
from covey.agents.json_access import parsed, text_at, time_at
from covey.agents.metering.meters.claude import limit_name
from covey.agents.metering.reader import MAX_NAME
from covey.base.files import read_start
from covey.base.text import valid
from covey.features.usage.sums import StoredLimit

_NOTES = "agents/*/limit-notes/*.json"
_MAX_NOTE = 16 << 10


def _noted(state: str) -> Iterator[StoredLimit]:
    for path in Path(state).glob(_NOTES):
        try:
            note = parsed(read_start(path, _MAX_NOTE))
            written = path.stat().st_mtime
        except OSError:
            continue
        percent = note.get("percentUsed")
        if not isinstance(percent, int | float) or not 0 <= percent < 1 << 53:
            continue
        env = {name: text_at(note, "env", name) for name in ("HOME", "CLAUDE_CONFIG_DIR")}
        agent = path.parents[1].name
        name = limit_name(text_at(note, "kind"))[:MAX_NAME]
        for store in transcripts.load("claude").stores(env):
            yield StoredLimit(agent, valid(str(store)), name, written, percent, time_at(note, "resetsAt"), None)


def with_noted(recorded: list[StoredLimit], state: str) -> list[StoredLimit]:
    """Add the noted limits to those from transcripts. Of two figures for one limit, the later counts."""
    by_time = sorted([*recorded, *_noted(state)], key=lambda one: one.time)
    latest = {(one.agent, one.store, one.name): one for one in by_time}
    return sorted(latest.values(), key=lambda one: (one.agent, one.store, one.resets or 0))
