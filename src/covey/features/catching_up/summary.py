"""Sorting events into what finished, failed and landed. No I/O."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from covey.base.text import one_line, shortened
from covey.features.catching_up.views import Happening, Section

KINDS = ("turn.ended", "task.changed", "task.stage", "landing.ended", "pull_request.changed", "pull_request.push")
LISTED = 20
_DETAIL_LENGTH = 200
_NO_FAILURES = ("ready", "nothing", "cancelled", "opened", "updated", "unchanged")
"""The outcomes of a landing or a push that leave nothing to mend."""
_Subject = tuple[str, object]


def _section(happenings: Mapping[_Subject, Happening]) -> Section:
    return Section(count=len(happenings), latest=sorted(happenings.values(), key=lambda one: -one.time)[:LISTED])


class Summary:
    """Takes events oldest first. An agent's answered turns are one happening, and so are a task's stops."""

    def __init__(self) -> None:
        self._finished: dict[_Subject, Happening] = {}
        self._failed: dict[_Subject, Happening] = {}
        self._landed: dict[_Subject, Happening] = {}
        self._answers: Counter[int] = Counter()
        self._board_panes: set[int] = set()

    def add(self, event: Mapping[str, Any]) -> None:
        facts = {**event, **event["details"]}
        pane = facts["pane"]

        def happening(title: str, detail: str | None) -> Happening:
            return Happening(
                time=facts["time"],
                title=shortened(one_line(title), _DETAIL_LENGTH),
                detail=shortened(one_line(detail or ""), _DETAIL_LENGTH),
                pane=pane,
                task=facts.get("task"),
                room=facts.get("room"),
            )

        task = f"Task {facts.get('task')} ({facts.get('title')})"
        match event["kind"], facts.get("status"):
            case "turn.ended", "answered":
                self._answers[pane] += 1
                turns = f"{self._answers[pane]:,} turns, and last said" if self._answers[pane] > 1 else "a turn"
                self._finished["pane", pane] = happening(f"{facts['handle']} finished {turns}", facts["reply"])
            case "turn.ended", status if status in ("failed", "unconfirmed") or facts["expired"]:
                how = "expired" if facts["expired"] else "failed" if status == "failed" else "is unconfirmed"
                title = f"Turn {facts['turn']} of {facts['handle']} {how}"
                self._failed["turn", facts["turn"]] = happening(title, facts["reason"] or facts["reply"])
            case "task.changed", "done":
                self._finished["task", facts["task"]] = happening(f"{task} is done", facts["result"])
            case "task.stage", _:
                self._board_panes.add(pane)
                if facts["stage"] == "stuck":
                    self._failed["task", facts["task"]] = happening(f"{task} got stuck", facts["text"])
                elif facts["stage"] == "ready":
                    self._finished["task", facts["task"]] = happening(f"{task} got ready to land", facts["text"])
            case "landing.ended", "merged":
                title = f"{facts['worktree']} landed on {facts['into']}"
                self._landed["event", event["id"]] = happening(title, (facts["commit"] or "")[:10])
            case "pull_request.changed", _ if facts["state"] == "merged":
                title = f"Pull request {facts['number']} of {facts['worktree']} was merged"
                self._landed["pull", facts["url"]] = happening(title, facts["url"])
            case "landing.ended" | "pull_request.push" as kind, status if status not in _NO_FAILURES:
                what = "did not land" if kind == "landing.ended" else "was not pushed"
                self._failed[kind, facts["worktree"]] = happening(f"{facts['worktree']} {what}", facts["text"])

    def sections(self) -> dict[str, Section]:
        # A task speaks for its agent's turns.
        of_board = {("pane", pane) for pane in self._board_panes}
        finished = {subject: one for subject, one in self._finished.items() if subject not in of_board}
        return {"finished": _section(finished), "failed": _section(self._failed), "landed": _section(self._landed)}
