"""The notifications for worktrees that would conflict, or that break together."""

from itertools import groupby

from covey.features.notifications.alerts import AlertItem
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.breaks import Break
from covey.features.worktrees.conflicts import Conflict
from covey.features.worktrees.views import ConflictView
from covey.features.worktrees.worktrees import Worktrees


def conflict_alerts(conflicts: list[Conflict], worktrees: Worktrees, agents: WorktreeAgents) -> dict[str, AlertItem]:
    """Return an alert for each pair of worktrees that would conflict, under a key that lasts while they do."""
    alerts = {}
    # The same two may have a conflict that is certain, and then one that is not.
    for (paths, names), group in groupby(conflicts, lambda one: (one.paths, " and ".join(one.worktrees))):
        views = [ConflictView.of(conflict) for conflict in group]
        where = " ".join(f"In {view.where()}." for view in views)
        key = f"{paths[0]} {names} {views[0].undecided}"
        alerts[key] = AlertItem("conflict", names, _pane_in(paths[0], worktrees, agents), where)
    return alerts


def break_alerts(breaks: list[Break], worktrees: Worktrees, agents: WorktreeAgents) -> dict[str, AlertItem]:
    """Return an alert for each set of worktrees that fail the check together."""
    detail = "They merge cleanly, and then the check fails."
    return {
        f"break {one.paths}": AlertItem("break", one.names(), _pane_in(one.paths[0], worktrees, agents), detail)
        for one in breaks
    }


def _pane_in(path: str, worktrees: Worktrees, agents: WorktreeAgents) -> int | None:
    worktree = worktrees.holding(path)
    panes = agents.panes_in(worktree) if worktree else []
    return panes[0].id if panes else None
