"""What the card says for an agent's own dialog."""

import os
from dataclasses import replace

from covey.access.approvals.cards import IN_PANE, Card, Choice, Option, Question, masked_line
from covey.access.identity.callers import in_pane
from covey.agents.hooks.tool_call import AgentToolCall
from covey.agents.json_access import Record, records_at, text_at
from covey.base.text import valid
from covey.workspace.pane import Pane

# Every page is sent each card whole, whenever anything changes.
MAX_DETAIL = 20_000
MAX_QUESTIONS = MAX_OPTIONS = 16
_SUMMARY_LENGTH = 80
_WHAT_IT_WANTS = {
    "permission": "asks for permission",
    "question": "has a question",
    "trust": "asks for your trust",
    "auth": "asks you to sign in",
}


def _short(text: str, length: int = _SUMMARY_LENGTH) -> str:
    return masked_line(text[:MAX_DETAIL], length)


def sentence(pane: Pane, use: AgentToolCall) -> str:
    if len(use.questions) == 1:
        return f"{pane.handle} asks: {_short(text_at(use.questions[0], 'question'), 500)}"
    if use.questions:
        return f"{pane.handle} has {len(use.questions)} questions."
    inside = os.path.join(pane.record.cwd, "")
    subject = use.command or ", ".join(path.removeprefix(inside) for path in use.paths)
    wants = f"{pane.handle} wants to use {_short(use.tool)}"
    return f"{wants}: {_short(subject)}" if subject else f"{wants}."


def _question(record: Record) -> Question:
    options = {text_at(one, "label"): text_at(one, "description") for one in records_at(record, "options")}
    shown = tuple(Option(label[:500], words[:500]) for label, words in options.items())[:MAX_OPTIONS]
    return Question(text_at(record, "question")[:2000], shown, multiple=record.get("multiSelect") is True)


def bare_card(pane: Pane, reason: str | None) -> Card:
    """Return the card for a dialog of which no hook has told."""
    words = _WHAT_IT_WANTS.get(reason or "permission", "waits at a dialog")
    return Card(in_pane(pane), reason or "", f"{pane.handle} {words}.", "", None, pane, "permission", (IN_PANE,))


def card_for(pane: Pane, use: AgentToolCall, detail: str, choices: tuple[Choice, ...]) -> Card:
    """Return the card for a call. What cannot be shown whole cannot be allowed from it."""
    warning = None
    if len(detail) > MAX_DETAIL or len(use.questions) > MAX_QUESTIONS:
        warning = "This is too long to show whole, so it can be allowed only in the pane."
        choices = tuple(choice for choice in choices if choice.decision in ("denied", "handed back"))
    return replace(
        bare_card(pane, None),
        tool=valid(use.tool[:200]),
        sentence=sentence(pane, use),
        detail=detail[:MAX_DETAIL],
        diff=use.is_diff,
        warning=warning,
        choices=choices,
        questions=tuple(map(_question, use.questions[:MAX_QUESTIONS])),
        single=object(),
    )
