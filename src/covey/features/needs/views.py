"""What callers and pages are shown of the things that need the person."""

import time
from collections.abc import Iterable
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict

from covey.access.approvals.cards import masked_line
from covey.base.ids import ApprovalId, IdKind, PaneId, RoomName, TurnId, WorkspaceId

NeedKind = Literal[
    "card",
    "question",
    "blocked",
    "limit",
    "failed",
    "expired",
    "done",
    "task",
    "landing",
    "pull_request",
    "mail",
    "notice",
]
"""The most urgent comes first. The first three each hold up an agent, and rank together."""
_RANKS = {kind: max(rank, 2) for rank, kind in enumerate(get_args(NeedKind))}
DETAIL_LENGTH = 500


class NeedView(BaseModel):
    """One thing that needs the person."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    id: Annotated[str, IdKind.NEED]
    """A name that stays the same for as long as the need stands."""
    kind: NeedKind
    title: str
    """Who or what it is, in a few words."""
    detail: str
    """Why it needs the person, in one line."""
    since: float
    pane: PaneId | None = None
    approval: ApprovalId | None = None
    """The card that decides it. Several tasks that are ready share one."""
    turn: TurnId | None = None
    task: int | None = None
    room: RoomName | None = None
    """The room of its task, or of the sender of its mail."""
    worktree: str | None = None
    """The name of its worktree."""
    workspace: WorkspaceId | None = None
    machine: str | None = None
    """The linked machine that it is on."""
    can_dismiss: bool = False
    """Whether it only has to be seen, so that `needs` with `dismiss` ends it. A view calls that as it opens the row."""

    def line(self) -> str:
        card = f" (approval {self.approval})" if self.approval else ""
        return f"{self.id}, {_age(time.time() - self.since)} ago: {self.sentence()}{card}"

    def sentence(self) -> str:
        """Return the title and the detail as one text. A card's sentence may begin with the name already."""
        name = self.title.removeprefix(f"{self.machine}:") if self.machine else self.title
        if self.approval and self.detail.startswith(f"{name} "):
            return self.title + self.detail.removeprefix(name)
        return f"{self.title}: {self.detail}"


def _age(seconds: float) -> str:
    for unit, length in ("d", 86400), ("h", 3600), ("min", 60):
        if seconds >= length:
            return f"{int(seconds // length)} {unit}"
    return f"{max(0, int(seconds))} s"


def detail_line(text: str) -> str:
    """Return any text as a need's detail: one line, with no secret and no hidden character."""
    return masked_line(text[: 8 * DETAIL_LENGTH], DETAIL_LENGTH)


def by_urgency(needs: Iterable[NeedView]) -> list[NeedView]:
    """Sort needs by their kinds, and within a rank put the longest wait first."""
    return sorted(needs, key=lambda need: (_RANKS[need.kind], need.since))
