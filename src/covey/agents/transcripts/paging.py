"""A conversation as a person reads it, one bounded page at a time, from its end. No I/O."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict

from covey.agents.json_access import text_at
from covey.agents.transcripts.entries import End, Entry, Row, Said, ToolResult, ToolUse
from covey.base.text import valid
from covey.terminal.screen.excerpt import Show

LINE_LENGTH = 160
# What a page's items cost beyond their text, so that a page of short ones is bounded too.
_ITEM_COST = 100
# A page ends after this many rows, even if none of them says anything.
_MOST_ROWS = 20_000
# The argument that says most about a tool call, by the names that agents give it.
_SUMMARY_ARGUMENTS = ("command", "cmd", "pattern", "file_path", "filePath", "path", "url", "query", "description")


class Item(BaseModel):
    """One message, notice or tool call of a conversation."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    at: int
    """The place of the item's row. Several items can share one."""
    kind: Literal["user", "agent", "notice", "problem", "tool"]
    text: str
    """The words, or for a tool call one line about it."""
    tool: str = ""
    input: str = ""
    output: str | None = None
    """The tool's result, or None until it has returned."""
    failed: bool = False


@dataclass(frozen=True)
class PageLimits:
    """The largest sizes of a page and its parts, in characters."""

    page: int
    message: int
    detail: int
    """The size of a tool's input, and of its output."""


@dataclass(frozen=True)
class ItemPage:
    """Some consecutive items of a conversation, oldest first."""

    items: list[Item]
    before: int | None
    """Where the page begins, unless that is the start of the conversation."""


def one_line(text: str, show: Show) -> str:
    """Return the start of a text as one line, as `show` lets the reader see it."""
    text = text.strip()
    line = " ".join(valid(show(text, 0, LINE_LENGTH)).split())
    return f"{line}…" if len(text) > LINE_LENGTH else line


def _cut(text: str, length: int, show: Show) -> str:
    if not length:
        return ""
    rest = f"\n[… {len(text) - length:,} more characters]" if len(text) > length else ""
    return valid(show(text, 0, length)) + rest


def _input_text(value: object) -> str:
    """Return a tool's input as text. Strings keep their line breaks, which JSON would hide."""

    def plain(item: object) -> str:
        return item if isinstance(item, str) else json.dumps(item, ensure_ascii=False)

    if isinstance(value, dict):
        return "\n".join(f"{name}: {plain(item)}" for name, item in value.items())
    return "" if value is None else plain(value)


def _tool_item(at: int, call: ToolUse, result: ToolResult | None, limits: PageLimits, show: Show) -> Item:
    input_text = _input_text(call.input)
    return Item(
        at=at,
        kind="tool",
        text=one_line(next(filter(None, (text_at(call.input, name) for name in _SUMMARY_ARGUMENTS)), input_text), show),
        tool=one_line(call.name, show),
        input=_cut(input_text, limits.detail, show),
        output=_cut(result.text, limits.detail, show) if result else None,
        failed=bool(result and result.failed),
    )


def _item(at: int, entry: Entry, results: dict[str, ToolResult], limits: PageLimits, show: Show) -> Item | None:
    match entry:
        case Said() if text := entry.text.strip():
            return Item(at=at, kind=entry.role, text=_cut(text, limits.message, show))
        case ToolUse():
            return _tool_item(at, entry, results.pop(entry.id, None), limits, show)
        case End("interrupted"):
            return Item(at=at, kind="notice", text="Interrupted.")
        case End("failed"):
            return Item(at=at, kind="problem", text=_cut(entry.text or "The turn failed.", limits.message, show))
    return None


def _is_prose(entry: Entry) -> bool:
    """Whether an entry is the user's or the agent's words. A notice is not, since it may hold a command's output."""
    return isinstance(entry, Said) and entry.role != "notice"


def page(
    rows: Iterable[Row],
    limits: PageLimits,
    show: Show,
    enough: Callable[[int, int], bool] | None = None,
    show_prose: Show | None = None,
) -> ItemPage:
    """Return the newest items that fit.

    `enough` can end the page sooner, given the number of items so far and the place that has been reached.
    `show_prose` takes the place of `show` for what the user and the agent said.
    """
    show_prose = show_prose or show
    items: list[Item] = []
    results: dict[str, ToolResult] = {}
    size = 0
    reached = None
    for count, row in enumerate(rows):
        if reached is not None and row.at != reached:
            full = size >= limits.page or (enough is not None and enough(len(items), reached))
            # A page does not part a result from its call, or a row from the earlier versions that it replaces.
            if (full and row.entries and not results) or size >= 2 * limits.page or count >= _MOST_ROWS:
                return ItemPage(items[::-1], reached)
        for entry in reversed(row.entries):
            if isinstance(entry, ToolResult):
                results[entry.id] = entry
            elif item := _item(row.at, entry, results, limits, show_prose if _is_prose(entry) else show):
                items.append(item)
                size += _ITEM_COST + len(item.text) + len(item.input) + len(item.output or "")
        reached = row.at
    return ItemPage(items[::-1], None)
