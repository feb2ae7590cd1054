"""What callers see of the queue, by any transport."""

import textwrap

from pydantic import BaseModel

from covey.access.approvals.cards import Card, CardKind, Decision, Question, spelled_out
from covey.access.approvals.queue import Approval
from covey.base.ids import ApprovalId, PaneId


class ChoiceView(BaseModel):
    """One way to decide a card."""

    id: str
    label: str
    verdict: Decision
    lasting: bool
    """Whether the choice decides later requests too."""


class OptionView(BaseModel):
    """One answer that a question offers."""

    label: str
    description: str


class QuestionView(BaseModel):
    """One question on a card."""

    text: str
    options: list[OptionView]
    multiple: bool
    free: bool


class ApprovalView(BaseModel):
    """A pending card. In every text, control and invisible characters are spelled out."""

    id: ApprovalId
    kind: CardKind
    tool: str
    pane: PaneId | None
    """The pane that the request would act on."""
    program: str | None
    """What ran in that pane when the card was raised."""
    caller: str
    caller_pane: PaneId | None
    sentence: str
    detail: str
    """The full text, keys or command."""
    diff: bool
    warning: str | None
    heavy: bool
    holds: bool
    """Whether the agent keeps its own dialog back meanwhile."""
    questions: list[QuestionView]
    choices: list[ChoiceView]
    with_all: list[str]
    """The choices that `approve --all` and `deny --all` would make for this card."""
    expires: float | None

    def lines(self) -> list[str]:
        """Return all that the card says, apart from its choices. Some of the lines may hold several."""
        lines = [self.sentence]
        if self.warning:
            lines.append(f"Careful: {self.warning}")
        lines.append(textwrap.indent(self.detail, "| ", lambda _: True))
        for question in self.questions:
            if question.text not in self.sentence:
                lines.append(question.text)
            for option in question.options:
                lines.append(f"- {option.label} ({option.description})" if option.description else f"- {option.label}")
        return list(filter(None, lines))


def with_all(card: Card) -> list[str]:
    """Return the choices that can be made for all cards at once. What must be read or answered is left out."""
    offered = {choice.id for choice in card.choices} if card.kind != "settings" else set()
    return sorted(offered & ({"deny"} if card.warning else {"allow", "deny"}))


def _question_view(question: Question) -> QuestionView:
    options = [
        OptionView(label=spelled_out(option.label), description=spelled_out(option.description))
        for option in question.options
    ]
    return QuestionView(
        text=spelled_out(question.text), options=options, multiple=question.multiple, free=question.free
    )


def approval_view(approval: Approval) -> ApprovalView:
    card = approval.card
    return ApprovalView(
        id=approval.id,
        kind=card.kind,
        tool=spelled_out(card.tool),
        pane=card.target.id if card.target else None,
        program=card.program and spelled_out(card.program),
        caller=card.caller.name,
        caller_pane=card.caller.pane.id if card.caller.pane else None,
        sentence=spelled_out(card.sentence),
        detail=card.shown_detail,
        diff=card.diff,
        warning=card.warning and spelled_out(card.warning),
        heavy=card.heavy,
        holds=card.holds,
        questions=list(map(_question_view, card.questions)),
        choices=[
            ChoiceView(id=one.id, label=spelled_out(one.label), verdict=one.decision, lasting=one.covers is not None)
            for one in card.choices
        ],
        with_all=with_all(card),
        expires=approval.expires,
    )
