"""Helpers: the agents that an agent starts. How many there may be, and what each is told."""

from collections.abc import Sequence

from covey.access.identity.callers import Caller
from covey.access.policy.policy import Risk
from covey.api.tool import Call
from covey.base.errors import LimitError
from covey.workspace.pane import AnyPane, PaneRecord
from covey.workspace.panes import Panes

MAX_DEPTH = 3
MAX_EACH = 8
MAX_IN_ALL = 40


def _helpers(panes: Panes) -> list[AnyPane]:
    return [pane for pane in panes if pane.record.agent and pane.record.started_by and not pane.ended]


def team_of(panes: Panes, record: PaneRecord) -> list[AnyPane]:
    """Return the running helpers that share a record's starter."""

    def starter(one: PaneRecord) -> object:
        return one.starter_pane or one.started_by

    return [pane for pane in _helpers(panes) if starter(pane.record) == starter(record)]


def check_limits(panes: Panes, record: PaneRecord) -> None:
    """Refuse a new helper that would pass one of the limits."""
    if record.agent is None or record.started_by is None:
        return
    if record.depth > MAX_DEPTH:
        raise LimitError(f"Helpers go {MAX_DEPTH} deep at most, and you are at that depth; do the work yourself.")
    if len(team_of(panes, record)) >= MAX_EACH:
        raise LimitError(f"You have {MAX_EACH} helpers, which is the limit; prompt or close one of them.")
    if len(_helpers(panes)) >= MAX_IN_ALL:
        raise LimitError(f"Agents have started {MAX_IN_ALL} helpers in all, which is the limit.")


def is_own_helper(caller: Caller, pane: AnyPane) -> bool:
    return bool(caller.pane and pane.record.agent and pane.record.starter_pane == caller.pane.id)


def risk_of_reaching(call: Call, panes: Sequence[AnyPane]) -> Risk:
    """Return the risk of acting on some panes, which is none if all of them are the caller's own helpers."""
    return Risk(
        elsewhere=any(call.reaching(pane).elsewhere for pane in panes),
        harmless=all(is_own_helper(call.caller, pane) for pane in panes),
    )


def introduction(handle: str, record: PaneRecord, team: list[AnyPane]) -> str:
    """Return the text that follows a helper's first prompt."""
    others = f" Its other helpers: {', '.join(pane.handle for pane in team)}." if team else ""
    return f"\n\n[Covey: you are {handle}, a helper of {record.started_by}, which gets your final message.{others}] "
