"""Turning the index's totals into the rows of a report."""

import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from covey.agents.delivery.accounts import AccountLimit, AccountLimits
from covey.agents.transcripts.source import Env
from covey.agents.transcripts.spending import Spending
from covey.base.text import one_line
from covey.base.time_slices import paced
from covey.features.usage.ledger import Ledger
from covey.features.usage.places import Place, PlaceRecords
from covey.features.usage.views import NAMELESS, By, Figures, LimitUseView, UsageReport, UsageRow
from covey.home import Home
from covey.workspace.workspaces import Workspace, Workspaces

if TYPE_CHECKING:
    from covey.features.usage.sums import StoredLimit, Total

MAX_ROWS = 500
MAX_DAILY_ROWS = 50
MAX_LISTED = 50
_UNDATED_LIMIT_SECONDS = 86400
"""How long a limit is shown whose agent has not said when it resets."""
_Label = tuple[str | None, str | None]


@dataclass(frozen=True)
class Question:
    """What a report is to be of."""

    by: By = "day"
    since: float | None = None
    workspace: Workspace | None = None
    daily: bool = False

    def kept_apart(self) -> list[str]:
        """Return what the index must not add together."""
        by_place = self.workspace is not None or self.by in ("workspace", "worktree", "task")
        wanted = {"day": self.daily or self.by == "day", "agent": self.by == "agent", "origin": by_place}
        return [name for name, is_wanted in wanted.items() if is_wanted]


def _label(by: By, total: "Total", place: Place | None, workspace: Workspace | None) -> _Label:
    home = workspace.name if workspace else place.source if place else total.folder
    match by:
        case "workspace":
            return home or None, None
        case "worktree":
            return (place.name, home) if place else (None, None)
        case "task":
            return (str(place.task), place.title) if place and place.task else (None, None)
    return getattr(total, by) or None, None


def _limit_views(limits: "list[StoredLimit]") -> list[LimitUseView]:
    """Return the limits whose windows are still open. What was used of an earlier window says nothing now."""
    current = [one for one in limits if (one.resets or one.time + _UNDATED_LIMIT_SECONDS) > time.time()][:MAX_LISTED]
    return [
        LimitUseView(
            agent=one.agent,
            account=one.store if any(two.agent == one.agent and two.store != one.store for two in current) else None,
            name=one_line(one.name),
            percent=one.percent,
            resets=one.resets,
            as_of=one.time,
            plan=one.plan and one_line(one.plan),
        )
        for one in current
    ]


def _with_reached(recorded: list[LimitUseView], reached: Iterable[AccountLimit]) -> list[LimitUseView]:
    """Add the limits that panes have run into, where their agents' records give no figure for that."""
    full = {one.agent for one in recorded if one.percent >= 100}
    return recorded + [
        LimitUseView(
            agent=one.agent, account=None, name="usage", percent=100, resets=one.resets, as_of=one.since, plan=None
        )
        for one in reached
        if one.agent not in full
    ]


def _estimate(limits: list[LimitUseView]) -> str:
    plans = sorted({f"{one.agent}'s {one.plan} plan" for one in limits if one.plan})
    such = f", such as {' and '.join(plans)}," if plans else ""
    return f"Costs are estimates at API list prices. A subscription{such} is not billed by them."


@dataclass
class Reports:
    """Makes reports of this machine's usage."""

    ledger: Ledger
    records: PlaceRecords
    workspaces: Workspaces
    accounts: AccountLimits
    home: Home

    async def report(self, question: Question, environments: Sequence[Env] = ()) -> UsageReport:
        apart = question.kept_apart()

        def read(index: sqlite3.Connection) -> "tuple[list[Total], list[StoredLimit]]":
            from covey.features.usage import limit_notes, sums

            return sums.totals(index, question.since, apart), limit_notes.with_noted(
                sums.limits(index), self.home.state
            )

        totals, stored_limits = await self.ledger.ask(read, environments)
        places = self.records.places() if "origin" in apart else None
        holding = cache(self.workspaces.holding)
        rows: dict[_Label, Spending] = defaultdict(Spending)
        days: dict[_Label, dict[str, Spending]] = defaultdict(lambda: defaultdict(Spending))
        unpriced = set()
        async for total in paced(totals):
            place = places.of(total.folder, total.begun) if places else None
            workspace = holding(total.folder)
            if place and not (workspace and self.workspaces.worktree_sources.get(place.path)):
                workspace = holding(place.source) or workspace
            if question.workspace and (workspace is None or workspace.id != question.workspace.id):
                continue
            label = _label(question.by, total, place, workspace)
            rows[label] += total.spending
            if question.daily:
                days[label][total.day] += total.spending
            if total.spending.cost is None:
                unpriced.add(one_line(total.model) or NAMELESS["model"])

        most = MAX_DAILY_ROWS if question.daily else MAX_ROWS
        if question.by == "day":
            shown = sorted(rows)[-most:]
        else:
            shown = sorted(rows, key=lambda one: (-rows[one].known_cost, -rows[one].tokens))[:most]
        limits = _with_reached(_limit_views(stored_limits), self.accounts.reached.values())
        return UsageReport(
            by=question.by,
            since=question.since,
            only_in=question.workspace.name if question.workspace else None,
            total=Figures.of(sum(rows.values(), Spending())),
            rows=[_row(label, rows[label], days.get(label)) async for label in paced(shown)],
            more=len(rows) - len(shown),
            unpriced=sorted(unpriced)[:MAX_LISTED],
            estimate=_estimate(limits),
            limits=limits,
            machines=[],
        )


def _row(label: _Label, spending: Spending, days: dict[str, Spending] | None) -> UsageRow:
    name, detail = (text and one_line(text) for text in label)
    by_day = {day: Figures.of(days[day]) for day in sorted(days)[-MAX_ROWS:]} if days else None
    return UsageRow(name=name, detail=detail, days=by_day, **vars(spending))
