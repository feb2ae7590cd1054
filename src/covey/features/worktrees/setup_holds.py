"""Holding the prompts for a worktree's agents until its set-up has ended."""

from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turns
from covey.agents.detect.watchers import Watchers
from covey.api.hold_ups import PaneHold
from covey.base.signals import background
from covey.features.panes.isolation import with_setup_trouble
from covey.features.worktrees.setup_runner import UNDER_WAY, SetupRunner
from covey.features.worktrees.worktrees import Worktrees
from covey.workspace.pane import AnyPane, Pane
from covey.workspace.panes import Panes

_REASONS = {
    "waiting": "the set-up command of {} needs the owner's approval",
    "running": "the set-up command of {} is still running",
}


class SetupHolds(PaneHold):
    """Keeps each pane's prompts waiting while its worktree is being set up, and tells its agent if that failed."""

    def __init__(
        self,
        worktrees: Worktrees,
        setups: SetupRunner,
        panes: Panes,
        watchers: Watchers,
        queue: TypingQueue,
        turns: Turns,
    ) -> None:
        self._worktrees = worktrees
        self._setups = setups
        self._panes = panes
        self._watchers = watchers
        self._queue = queue
        self._turns = turns
        panes.opened.connect(self._update)
        worktrees.changed.connect(self._update_all)

    def resume(self) -> None:
        """Run again each set-up that ended with an earlier host, if a prompt is waiting for it."""
        awaited = [self._worktrees.holding(pane.record.cwd) for pane in self._terminals() if self._queue.of(pane)]
        for worktree in self._worktrees:
            if worktree.setup in UNDER_WAY:
                background(self._setups.start(worktree) if worktree in awaited else self._setups.give_up(worktree))

    def cards_holding(self, pane: AnyPane) -> list[int]:
        worktree = self._worktrees.holding(pane.record.cwd)
        card = self._setups.cards.get(worktree.id) if worktree else None
        return [card] if card else []

    def _terminals(self) -> list[Pane]:
        return [pane for pane in self._panes.by_id.values() if isinstance(pane, Pane) and not pane.ended]

    def _update_all(self) -> None:
        for pane in self._terminals():
            self._update(pane)

    def _update(self, pane: Pane) -> None:
        worktree = self._worktrees.holding(pane.record.cwd)
        reason = _REASONS[worktree.setup].format(worktree.name) if worktree and worktree.setup in UNDER_WAY else None
        watcher = self._watchers[pane]
        if reason == watcher.prompts_wait_for:
            return
        first = next(iter(self._queue.of(pane)), None)
        trouble = self._setups.trouble(worktree) if worktree and not reason else None
        if trouble and first and first.reason == watcher.prompts_wait_for and not first.raw:
            self._turns.set_text(first, with_setup_trouble(first.text, trouble))
        watcher.prompts_wait_for = reason
        watcher.changed.emit()
