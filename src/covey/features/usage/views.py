"""A report of usage, as callers and pages are given it."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from covey.agents.transcripts.spending import Spending
from covey.api.results import Result, table
from covey.base.hints import option
from covey.base.ids import Sentence
from covey.base.text import dated, first_few, printable

By = Literal["day", "agent", "model", "workspace", "worktree", "task"]
NAMELESS: dict[By, str] = {
    "model": "(not recorded)",
    "workspace": "(not recorded)",
    "worktree": "(no worktree)",
    "task": "(no task)",
}


class Figures(BaseModel):
    """Some tokens, and what they cost at list prices."""

    input: int
    """The input tokens that were neither read from a cache nor written to one."""
    output: int
    cache_read: int
    cache_write: int
    cost: float | None
    """The cost in US dollars, or None if any of the tokens went to a model with no known price."""
    known_cost: float
    """The cost of the tokens that have a price."""

    @staticmethod
    def of(spending: Spending) -> "Figures":
        return Figures(**vars(spending))

    def spending(self) -> Spending:
        return Spending(self.input, self.output, self.cache_read, self.cache_write, self.cost, self.known_cost)

    def cells(self) -> list[str]:
        counts = self.input, self.output, self.cache_read, self.cache_write
        return [*(f"{count:,}" for count in counts), self.spending().cost_in_words()]


class UsageRow(Figures):
    """One day, agent, model, workspace, worktree or task."""

    name: str | None
    """A task's name is its number, and a folder in no workspace is named by its path. None stands for the rest."""
    detail: str | None
    """A worktree's workspace, or a task's title."""
    days: dict[str, Figures] | None
    """The figures of each day, if those were asked for."""


class LimitUseView(BaseModel):
    """One of an account's limits, as its agent last recorded it."""

    agent: str
    account: str | None
    """The folder of the agent's records, if it has several."""
    name: str
    percent: float
    resets: float | None
    as_of: float
    plan: str | None

    def line(self) -> str:
        who = " ".join(filter(None, [self.agent, self.account and f"in {self.account}"]))
        resets = f"resets {dated(self.resets)}" if self.resets else "no reset time given"
        return f"{who}, {self.name}: {self.percent:.0f}% used as of {dated(self.as_of)}, {resets}"


class UsageReport(Result):
    """Tokens and costs on one machine."""

    by: By
    since: float | None
    only_in: str | None
    """The name of the one workspace that the report is of."""
    total: Figures
    rows: list[UsageRow]
    """Days come in their order, and all else with the dearest first."""
    more: int
    """How many rows are left out. They are in the total."""
    unpriced: list[str]
    """The models with no known price."""
    estimate: str
    """Why the costs are estimates."""
    limits: list[LimitUseView]
    machines: list[str]
    """The linked machines, whose usage is not in this report."""

    def _table(self) -> str:
        names = [[self.by.upper(), {"worktree": "WORKSPACE", "task": "TITLE"}.get(self.by, "")]]
        names += [[row.name or NAMELESS[self.by], row.detail or ""] for row in self.rows]
        names.append(["Total", ""])
        figures = [["INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE", "EST. COST"]]
        figures += [one.cells() for one in [*self.rows, self.total]]
        widths = [max(map(len, column)) for column in zip(*figures, strict=True)]
        figures = [list(map(str.rjust, row, widths)) for row in figures]
        rows = [[name, *cells, detail] for (name, detail), cells in zip(names, figures, strict=True)]
        if not names[0][1]:
            return table([row[:-1] for row in rows], cut=(4, 3, 1, 2))
        return table(rows, cut=(4, 3, 6, 1, 2))

    def lines(self) -> Iterator[str]:
        scope = (f" in {self.only_in}" if self.only_in else "") + (f" since {dated(self.since)}" if self.since else "")
        if self.rows:
            yield from filter(None, [scope and f"Usage{scope}:", self._table()])
            if self.more:
                yield f"{self.more:,} more are in the total only."
            yield self.estimate
        else:
            yield f"No agent has recorded any tokens{scope}."
        if self.unpriced:
            yield f"No price is known for {first_few(self.unpriced, 5)}."
        if self.limits:
            yield "\n  ".join(["Limits:", *(one.line() for one in self.limits)])

    def plain(self) -> str:
        text = printable("\n".join(self.lines()))
        if self.machines:
            others = f"\nThis leaves out {first_few(self.machines, 5)}; "
            return Sentence(text, others, option("machine"), " asks another machine.")
        return text
