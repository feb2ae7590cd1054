"""What can be concluded from a conversation's rows: its turns, its last answer and its usage. No I/O.

Each function is given the rows newest first, and reads back only as far as it needs.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from covey.agents.hooks.events import Ended, Event, Started
from covey.agents.transcripts.entries import (
    TOO_LONG,
    End,
    Entry,
    Limit,
    ModelUsed,
    ProposedPlan,
    Reviewer,
    Row,
    Said,
    Tokens,
    ToolResult,
)
from covey.base.errors import LimitError
from covey.base.text import valid

# Rows are not written in strict order of their times, so reading back goes a little past the moment asked for.
_DISORDER = 5.0
_USAGE_ROWS = 300
_NAME_LENGTH = 100
# An agent cuts the middle out of a long result, so only the start of a text is looked for.
_QUOTED_LENGTH = 80
_NOT_WORDS = re.compile(r"\\+[nrt]|\W")


@dataclass(frozen=True)
class Usage:
    """How many tokens a conversation has used, and whether its account has run out."""

    context: int | None = None
    """The tokens in the model's context at its last response."""
    window: int | None = None
    input: int | None = None
    output: int | None = None
    """The conversation's totals of input and output tokens, where the agent keeps them."""
    model: str | None = None
    limited: bool = False
    """Whether the last turn ended on a usage limit."""
    resets: float | None = None


def with_proposal(words: str, proposal: str) -> str:
    """Return an answer made of the agent's last words and the plan that it proposed with them."""
    return "\n\n".join(filter(None, [words.strip(), proposal.strip()])) if proposal else words


def events(entries: Iterable[Entry]) -> Iterator[Event]:
    """Yield the starts and ends of turns. Unlike the other functions, this takes its entries oldest first."""
    key = message = ""
    counted = False
    words: list[str] = []
    # A model may give its answer along with a tool call, and have nothing to add after the result.
    last_words = ""
    proposal = ""
    is_open = True
    for entry in entries:
        match entry:
            case Started():
                key = entry.key
                counted = False
                last_words = proposal = ""
                is_open = True
                yield entry
            case Said("agent"):
                words = words if entry.message and entry.message == message else []
                message = entry.message
                if entry.text.strip():
                    words.append(entry.text)
                    last_words = "\n".join(words)
            case ProposedPlan():
                proposal = entry.text
            case Tokens() | ToolResult():
                counted = isinstance(entry, Tokens)
            case End(if_open=True) if not is_open:
                continue
            case End(if_counted=True) if not counted:
                yield Ended(key, "interrupted")
            case End():
                is_open = False
                text = "\n".join(words) if entry.text is None else entry.text
                if entry.how == "answered":
                    text = with_proposal(text, proposal)
                    text = text if text.strip() else last_words
                yield Ended(key if entry.key is None else entry.key, entry.how, text, entry.left_running)


def in_order(rows: list[Row]) -> Iterator[Entry]:
    return (entry for row in reversed(rows) for entry in row.entries)


def events_since(rows: Iterable[Row], moment: float) -> list[Event]:
    # Times are cut to whole milliseconds.
    moment -= 0.001
    recent = []
    for row in rows:
        if row.time is not None and row.time < moment - _DISORDER:
            break
        if row.time is not None and row.time >= moment:
            recent.append(row)
    return list(events(in_order(recent)))


def turns_since(rows: Iterable[Row], moment: float) -> list[Row]:
    """Return the rows of the turn that was running at a moment, and of all later ones."""
    recent = []
    for row in rows:
        recent.append(row)
        if row.time is not None and row.time < moment and any(isinstance(entry, Started) for entry in row.entries):
            break
    return recent


def is_quoted_in_result(rows: Iterable[Row], moment: float, text: str) -> bool:
    """Whether a tool's result since a moment holds the start of a text, however that has been escaped or wrapped."""
    start = _NOT_WORDS.sub("", text)[:_QUOTED_LENGTH]
    entries = (entry for row in rows if row.time is not None and row.time >= moment for entry in row.entries)
    results = (entry.text for entry in entries if isinstance(entry, ToolResult))
    return bool(start) and any(start in _NOT_WORDS.sub("", result) for result in results)


def _rows_by_prompt_or_result(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Yield the rows from each prompt or tool result to the next. An answer nearly always lies within the last."""
    stretch = []
    for row in rows:
        if row.entries:
            stretch.append(row)
        if any(isinstance(entry, Started | ToolResult) or entry is TOO_LONG for entry in row.entries):
            yield stretch
            stretch = []
    yield stretch


def last_answer(rows: Iterable[Row]) -> str | None:
    held: list[Row] = []
    for stretch in _rows_by_prompt_or_result(rows):
        held += stretch
        answers = [event for event in events(in_order(held)) if isinstance(event, Ended) and event.how == "answered"]
        if text := next((answer.text for answer in reversed(answers) if answer.text), None):
            return text
        # An earlier answer must not pass for the last.
        if TOO_LONG in in_order(stretch):
            raise LimitError(f"The last answer cannot be told. {TOO_LONG.text}")
        # The words of a turn that ended with none may lie before its last tool call.
        if not answers or any(isinstance(entry, Started) for entry in in_order(stretch)):
            held = []
    return None


def last_proposal(rows: Iterable[Row]) -> str:
    """Return the plan that the agent has proposed since its last prompt or tool call, if there is one."""
    entries = in_order(next(_rows_by_prompt_or_result(rows)))
    return next((entry.text for entry in reversed(list(entries)) if isinstance(entry, ProposedPlan)), "")


def last_reviewer(rows: Iterable[Row]) -> Reviewer | None:
    return next((entry for row in rows for entry in reversed(row.entries) if isinstance(entry, Reviewer)), None)


def usage(rows: Iterable[Row]) -> Usage | None:
    found = Usage()
    limit: Limit | None = None
    end: End | None = None
    in_last_turn = True
    for entry in (entry for row in islice(rows, _USAGE_ROWS) for entry in reversed(row.entries)):
        match entry:
            case Tokens() if entry.context and found.context is None:
                found = replace(found, **vars(entry))
            case ModelUsed() if entry.name and found.model is None:
                found = replace(found, model=valid(entry.name[:_NAME_LENGTH]))
            case End() if in_last_turn:
                end = end or entry
            case Limit() if in_last_turn:
                limit = limit or entry
            case Started() | ToolResult() | Said("agent"):
                in_last_turn = False
        if found.context and found.model and not in_last_turn:
            break
    if end and end.how == "failed" and (limit or end.limited):
        found = replace(found, limited=True, resets=limit.resets if limit else None)
    return None if found == Usage() else found
