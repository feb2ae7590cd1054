"""Noticing that an account has reached its limit, when that resets, and that it works again."""

import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from covey.agents.catalog import Catalog
from covey.agents.catalog.definition import Agent
from covey.agents.delivery.accounts import AccountLimit, AccountLimits, account_in, account_of
from covey.agents.delivery.failures import Failures
from covey.agents.delivery.turns import Turn, Turns
from covey.agents.detect.state import USAGE_LIMIT
from covey.agents.detect.watcher import Watcher
from covey.agents.detect.watchers import Watchers
from covey.agents.limit_errors import is_account_limit, is_to_come, stated_reset
from covey.base.errors import CoveyError
from covey.base.signals import background
from covey.features.limits.going_on import GoingOn
from covey.features.limits.stops import Stop, Stops
from covey.features.needs.views import detail_line
from covey.workspace.pane import Pane, PaneRecord
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspaces

_ERROR_LINES = 3


def _dialog_words(screen: str) -> str:
    """Return the words inside the last frame that is drawn on a screen."""
    return " ".join(screen.rpartition("╭")[2].translate(str.maketrans("", "", "│─╮╰╯")).split())


@dataclass
class LimitNoticer:
    """Holds an account on its agent's own word: a turn's error, or a dialog."""

    limits: AccountLimits
    stops: Stops
    going_on: GoingOn
    failures: Failures
    turns: Turns
    panes: Panes
    watchers: Watchers
    workspaces: Workspaces
    catalog: Catalog

    def __post_init__(self) -> None:
        self._closed_tasks: dict[int, PaneRecord] = {}
        """The panes of headless tasks, by turn. Those close before their turns end."""
        self.panes.closed.connect(self._on_closed)
        self.turns.any_ended.connect(self._on_turn_ended)
        self.panes.opened.connect(self._watch)

    def _watch(self, pane: Pane) -> None:
        watcher = self.watchers[pane]
        watcher.changed.connect(partial(self._look, watcher))
        self._look(watcher)

    def _on_closed(self, pane: Pane) -> None:
        if pane.record.answer_file:
            self._closed_tasks |= {turn.id: pane.record for turn in self.turns.open.values() if turn.pane == pane.id}

    def _on_turn_ended(self, turn: Turn) -> None:
        watcher = self.watchers.get(turn.pane)
        record = self._closed_tasks.pop(turn.id, None) or (watcher.pane.record if watcher else None)
        if turn.status == "failed" and record and record.answer_file:
            # The reason is the end of its screen, which may show the prompt too.
            error = "\n".join((turn.reason or "").splitlines()[-_ERROR_LINES:])
            if is_account_limit(error):
                background(self._hold_for_task(record, error))
        elif turn.status == "failed" and watcher and is_account_limit(turn.reason or ""):
            self._stop(watcher, turn)
        elif turn.status == "answered" and watcher and turn.reply and turn.typed:
            limit = self.limits.on(watcher)
            # A turn that began earlier may have had its last answer from the model before the limit.
            if limit and limit.since < turn.typed and limit.account == account_of(watcher):
                self.going_on.release(limit)

    def _stop(self, watcher: Watcher, turn: Turn) -> None:
        if watcher.agent is None or (account := account_of(watcher)) is None:
            return
        self._hold(watcher.agent, account, turn.reason or "")
        failure = self.failures.standing.get(turn.pane)
        if failure and failure.turn == turn.id:
            self.stops.put(Stop(turn.pane, account, turn.id, turn.id in self.turns.continued_by_covey))
            self._look(watcher)

    async def _hold_for_task(self, record: PaneRecord, error: str) -> None:
        """Hold the account of a headless task, whose process has gone."""
        # Its workspace may have gone too.
        with suppress(CoveyError, KeyError):
            env = await self.workspaces.environment(self.workspaces[record.workspace])
            if agent := self.catalog.get(record.agent):
                self._hold(agent, account_in(agent, env), error)

    def _hold(self, agent: Agent, account: str, error: str) -> None:
        now = time.time()
        earlier = self.limits.reached.get(account)
        resets = stated_reset(error, now) or (earlier.resets if earlier and is_to_come(earlier.resets, now) else None)
        since = earlier.since if earlier else now
        self.limits.put(AccountLimit(account, agent.id, agent.name, since, detail_line(error), resets))

    def _look(self, watcher: Watcher) -> None:
        pane = watcher.pane.id
        stop = self.stops.by_pane.get(pane)
        judgement = watcher.judgement
        look = watcher.evidence.look
        if judgement.state == "blocked" and judgement.reason == USAGE_LIMIT:
            if (stop is None or stop.turn) and watcher.agent and look and (account := account_of(watcher)):
                self._hold(watcher.agent, account, _dialog_words(look.text))
                self.stops.put(Stop(pane, account, None))
        elif stop and stop.turn is None and judgement.state != "unknown":
            self.stops.remove(pane)
        elif stop:
            self.going_on.note_promise(watcher)
            self._take_recorded_reset(watcher, stop)

    def _take_recorded_reset(self, watcher: Watcher, stop: Stop) -> None:
        """Take the reset from the agent's transcript, which has it to the second, and a moment after the error."""
        usage = watcher.usage_tracker.usage
        limit = self.limits.reached.get(stop.account)
        if limit and usage and usage.limited and is_to_come(usage.resets, time.time()):
            others = (self.watchers.get(one.pane) for one in self.stops.by_pane.values() if one.account == stop.account)
            recorded = (one.usage_tracker.usage for one in others if one)
            self.limits.put(replace(limit, resets=max(one.resets or 0 for one in recorded if one)))
