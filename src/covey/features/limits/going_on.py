"""Ending an account's hold, and taking up the work that its limit cut short."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass

from covey.agents.delivery.accounts import AccountLimit, AccountLimits
from covey.agents.delivery.failures import Failures
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import BY_ITSELF, Turn, Turns
from covey.agents.detect.watcher import Watcher
from covey.agents.detect.watchers import Watchers
from covey.agents.limit_errors import is_account_limit
from covey.base.errors import CoveyError
from covey.base.signals import Throttle, until
from covey.features.limits.stops import Stop, Stops, next_step
from covey.store.settings_file import SettingsFile
from covey.terminal.screen.keys import parse_key
from covey.workspace.panes import Panes

# The vendor's clock may be behind this one.
MARGIN_SECONDS = 15.0
# How long after a reset an agent gets to go on by itself. Claude Code 2.1.358 takes about a minute.
LEFT_SECONDS = 300.0
# The loop's clock stands while the machine sleeps, so a long wait is made of short ones.
LONGEST_TIMER = 60.0
# A new host first reads its agents' screens and transcripts, which say whether they went on meanwhile.
START_SECONDS = 3.0
GO_ON = "A usage limit cut your last turn short, and is over now. Go on, and do not repeat work that is done."
SENDER = "Covey, after a limit"
"""The sender of the prompt that takes up a turn which Covey did not send."""
_SENDER_KEY = "after a limit"
_REQUEST = " The request was:\n\n"
log = logging.getLogger(__name__)


def go_on_text(failed: Turn) -> str:
    """Return the prompt that takes up a turn. It repeats the request, which some agents drop when a turn fails."""
    if failed.text.startswith(GO_ON):
        return failed.text
    return f"{GO_ON}{_REQUEST}{failed.text} " if failed.text and failed.sender != BY_ITSELF else GO_ON


@dataclass
class GoingOn:
    """Ends each hold at the reset that its agent stated. It has a timer only while there is such a reset to come."""

    limits: AccountLimits
    stops: Stops
    failures: Failures
    queue: TypingQueue
    turns: Turns
    panes: Panes
    watchers: Watchers
    settings: SettingsFile

    def __post_init__(self) -> None:
        self._timer = Throttle(self._review)
        self.limits.changed.connect(self._set_timer)
        self.stops.changed.connect(self._park_for_agents)
        self.failures.settled.connect(self._on_settled)
        self.turns.any_added.connect(self._on_turn_added)
        self.panes.forgotten.connect(lambda number, handle: self.stops.remove(number))
        self.panes.opened.connect(lambda pane: self.resume() if pane.id in self.stops.by_pane else None)
        self._park_for_agents()

    def resume(self) -> None:
        if self.limits.reached or self.stops.by_pane:
            self._timer.cancel()
            self._timer.ask(START_SECONDS)

    def release(self, limit: AccountLimit) -> None:
        """End an account's hold now."""
        for stop in list(self.stops.by_pane.values()):
            if stop.account == limit.account:
                self._take_step(stop)
        # Last, so that the work which was cut short goes before any that was held.
        self.limits.remove(limit.account)

    def give_up(self, pane: int) -> None:
        """Send nothing after the reset for a pane's failed turn. That failure stands."""
        if (stop := self.stops.by_pane.get(pane)) and stop.turn:
            self.stops.remove(pane)

    def note_promise(self, watcher: Watcher) -> None:
        """Remember it if a stopped agent says that it will go on by itself. Those words go just before it does."""
        sign = watcher.agent.usage_limit.goes_on if watcher.agent else None
        if sign and watcher.box and sign.search(watcher.box.footer):
            self.stops.change(watcher.pane.id, by_itself=True)

    async def sequel(self, failed: Turn, sender_key: str, on_wait: Callable[[str | None], None]) -> Turn | None:
        """Have a failed turn's work go on after any limit that stopped it. Return the turn that takes it up, if any.

        `sender_key` is that of the turn with which the work began. `on_wait` is told what is waited for.
        """

        def is_stopped() -> bool:
            stop = self.stops.by_pane.get(failed.pane)
            return stop is not None and stop.turn == failed.id

        def is_over() -> bool:
            on_wait(self._why_stopped(failed.pane) if is_stopped() else None)
            return not is_stopped() and not self.queue.is_carrying(failed.pane)

        if is_stopped():
            self.stops.change(failed.pane, is_unattended=True)
        await until(is_over, self.stops.changed, self.limits.changed, self.turns.changed, timeout=None)
        was_limited = is_account_limit(failed.reason or "")
        for later in self.turns.later_in(failed.pane, failed.id):
            is_same_senders = later.sender_key == sender_key and not later.is_observed
            takes_up = is_same_senders or (was_limited and later.sender in (BY_ITSELF, SENDER))
            if takes_up and later.status != "cancelled":
                return later
        return None

    def _why_stopped(self, pane: int) -> str | None:
        stop = self.stops.by_pane.get(pane)
        limit = self.limits.reached.get(stop.account) if stop else None
        return limit.sentence() if limit else self.queue.left_to_agent.get(pane)

    def _on_settled(self, turn: int) -> None:
        for stop in [one for one in self.stops.by_pane.values() if one.turn == turn]:
            self.stops.remove(stop.pane)

    def _on_turn_added(self, turn: Turn) -> None:
        """Leave a pane's work to whoever has begun a turn there: the person, or the agent itself."""
        if not turn.is_observed:
            return
        stop = self.stops.by_pane.get(turn.pane)
        if turn.sender == BY_ITSELF:
            self._cancel_repeats(turn)
            if stop and stop.turn:
                self.queue.settle_failure(turn.pane)
        if stop and stop.turn:
            self.stops.remove(turn.pane)

    def _cancel_repeats(self, resumed: Turn) -> None:
        """Take back a prompt that waits to repeat the turn which its agent has just taken up."""
        waiting = [one for one in self.turns.open.values() if one.pane == resumed.pane and one.typed is None]
        failed = self.turns.last_typed(resumed.pane) if waiting else None
        if failed and failed.status == "failed" and is_account_limit(failed.reason or ""):
            for turn in waiting:
                if turn.id in self.failures.ahead and turn.text in (failed.text, go_on_text(failed)):
                    self.queue.cancel(turn, f"{turn.handle} went on by itself, so nothing was sent again")

    def _park_for_agents(self) -> None:
        """Keep prompts from an agent that is about to go on by itself, since one would take that turn's place."""
        left = [one.pane for one in self.stops.by_pane.values() if one.by_itself and one.left_until]
        reasons = dict.fromkeys(left, "its agent is about to go on by itself after a usage limit")
        if reasons != self.queue.left_to_agent:
            self.queue.left_to_agent = reasons
            self.queue.review()

    def _set_timer(self) -> None:
        moments = [one.resets + MARGIN_SECONDS for one in self.limits.reached.values() if one.resets]
        stops = [one for one in self.stops.by_pane.values() if one.account not in self.limits.reached]
        stops = [one for one in stops if not one.is_over and one.pane not in self.panes.dormant]
        moments += [max(one.left_until, time.time() + START_SECONDS) for one in stops]
        self._timer.cancel()
        if moments:
            self._timer.ask(max(0, min(LONGEST_TIMER, min(moments) - time.time())))

    def _review(self) -> None:
        for stop in list(self.stops.by_pane.values()):
            if stop.account not in self.limits.reached:
                self._take_step(stop)
        for limit in list(self.limits.reached.values()):
            if limit.resets and time.time() >= limit.resets + MARGIN_SECONDS:
                self._begin_leaving_to_agents(limit)
                self.release(limit)
        self._set_timer()

    def _begin_leaving_to_agents(self, limit: AccountLimit) -> None:
        for stop in [one for one in self.stops.by_pane.values() if one.account == limit.account]:
            if watcher := self.watchers.get(stop.pane):
                self.note_promise(watcher)
            self.stops.change(stop.pane, left_until=(limit.resets or 0) + LEFT_SECONDS)

    def _take_step(self, stop: Stop) -> None:
        if stop.pane in self.panes.dormant:
            return
        watcher = self.watchers.get(stop.pane)
        if watcher is None or not watcher.runs_agent:
            self.stops.remove(stop.pane)
            return
        is_awaited = any(one.id in self.turns.continued_by_covey for one in self.queue.of(watcher.pane) if one.typed)
        is_wanted = self.settings.current.resume_after_limit or is_awaited
        step = next_step(stop, time.time(), is_wanted, self._has_gone_on(watcher, stop))
        if step == "wait":
            return
        if step == "press":
            self._press_try_again(watcher)
        elif step == "prompt" and stop.turn:
            self._prompt(watcher, stop.turn)
        if stop.turn is None:
            self.stops.change(stop.pane, is_over=True)
        else:
            self.stops.remove(stop.pane)

    def _has_gone_on(self, watcher: Watcher, stop: Stop) -> bool:
        """Return whether a pane has had a turn since its stop. Only its transcript has one that no host saw."""
        if stop.turn is None:
            return False
        usage = watcher.usage_tracker.usage
        if stop.by_itself and usage is not None and not usage.limited:
            return True
        return any(one.typed and not one.raw for one in self.turns.later_in(stop.pane, stop.turn))

    def _prompt(self, watcher: Watcher, turn: int) -> None:
        try:
            failed = self.turns.get(turn)
            sender, key = (SENDER, _SENDER_KEY) if failed.is_observed else (failed.sender, failed.sender_key)
            self.queue.add(watcher.pane, sender, key, go_on_text(failed), raw=False, again=True, retries=True)
        except CoveyError as error:
            # Its failure still stands, so the person is shown it.
            log.warning("%s cannot go on after its limit. %s", watcher.pane.handle, error)

    def _press_try_again(self, watcher: Watcher) -> None:
        row = watcher.agent.usage_limit.try_again if watcher.agent else None
        is_at_dialog = watcher.judge_now().state == "blocked"
        look = watcher.evidence.look
        if row and look and is_at_dialog and (keys := row.findall(look.text)):
            terminal = watcher.pane.terminal
            terminal.write(terminal.screen.encode_key(parse_key(keys[-1])))
            watcher.pane.touch()
