"""The driver of one pane's dialog state machine: it turns what happens into events, and carries out the effects."""

import asyncio
import itertools
import logging
from collections import deque
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import assert_never

from covey.access.activity import Activity
from covey.access.agent_dialogs import cards, effects, events
from covey.access.agent_dialogs.machine import DialogState, step
from covey.access.approvals.cards import ALLOW, ANSWER, DENY, IN_PANE, Card
from covey.access.approvals.queue import Approval, Approvals
from covey.access.identity.callers import in_pane
from covey.access.outcomes import Report
from covey.access.policy.policy import Policy
from covey.agents import debug_log
from covey.agents.detect.watcher import Watcher
from covey.agents.hooks.requests import PermissionRequest, ToolCallNotice
from covey.agents.hooks.tool_call import AgentToolCall
from covey.base.errors import ChangedError, CoveyError
from covey.base.signals import Throttle, background, until
from covey.terminal.screen.keys import parse_key

ANSWERED_IN_PANE = Report("answered", "in the pane")
log = logging.getLogger(__name__)


class PaneDialog:
    """One pane's dialog state machine, connected to its watcher, the approval queue and the clock."""

    def __init__(
        self, watcher: Watcher, approvals: Approvals, activity: Activity, policy: Policy, watched: Callable[[], bool]
    ) -> None:
        self._watcher = watcher
        self._pane = watcher.pane
        self._approvals = approvals
        self._activity = activity
        self._policy = policy
        self._watched = watched
        self._state = DialogState()
        self._events: deque[events.Event] = deque()
        self._status = self._state.status
        self._touches = self._pane.touches
        self._hook_numbers = itertools.count(1)
        self._replies: dict[int, asyncio.Future[effects.Reply]] = {}
        self._cards: dict[int, Approval] = {}
        self._timers: dict[events.Timer, Throttle] = {}
        watcher.changed.connect(self._notice_status)
        self._pane.changed.connect(self._notice_keys)
        self._notice_status()

    def note(self, call: ToolCallNotice) -> None:
        self._send(events.CallNoticed(call))

    async def ask(self, request: PermissionRequest) -> effects.Reply:
        """Keep a hook waiting until it has its reply."""
        hook = next(self._hook_numbers)
        self._replies[hook] = asyncio.get_running_loop().create_future()
        try:
            self._read_screen()
            grant = self._policy.grant_for(self._watcher, request.use)
            cards_on = self._policy.settings.current.agent_cards and not self._watcher.is_headless
            self._send(events.HookAsked(hook, request.use, request.dialog, grant, cards_on, self._watched()))
            return await self._replies[hook]
        finally:
            self._send(events.HookGone(hook))
            del self._replies[hook]

    def _notice_status(self) -> None:
        watcher = self._watcher
        agent = watcher.agent if watcher.runs_agent else None
        status = events.StatusChanged(watcher.judgement, agent, watcher.evidence.hook == "started")
        if status != self._status:
            self._status = status
            self._send(status)

    def _notice_keys(self) -> None:
        if self._pane.touches != self._touches:
            self._touches = self._pane.touches
            self._send(events.KeyTyped())

    def _read_screen(self) -> str:
        """Return the screen's text, once the machine has been sent the status that goes with it."""
        if not self._pane.ended:
            self._watcher.judge_now()
        self._notice_status()
        look = self._watcher.evidence.look
        return look.text if look else ""

    def _send(self, event: events.Event) -> None:
        """Step the machine. An event that an effect causes waits until the other effects of that step are done."""
        self._events.append(event)
        if len(self._events) > 1:
            return
        try:
            while self._events:
                for effect in self._step(self._events[0]):
                    self._carry_out(effect)
                self._events.popleft()
        finally:
            # An effect that fails is for the sender to hear of, and must not hold up the events behind it.
            later = list(self._events)[1:]
            self._events.clear()
            for waiting in later:
                self._send(waiting)

    def _step(self, event: events.Event) -> list[effects.Effect]:
        before = self._state
        self._state, to_do = step(before, event)
        if debug_log.is_on() and (to_do or self._state.because):
            # Only the names of the event and the effects, since their fields can hold a command or the screen.
            because = self._state.because or ", ".join(type(effect).__name__ for effect in to_do)
            cause = type(event).__name__
            debug_log.transition(self._pane.id, "dialog", before.phase.name, self._state.phase.name, cause, because)
        return to_do

    def _carry_out(self, effect: effects.Effect) -> None:
        match effect:
            case effects.SetTimer(timer, seconds):
                self._set_timer(timer, seconds)
            case effects.ReadScreen():
                screen = self._read_screen()
                grants = {call: self._policy.grant_for(self._watcher, call.use) for call in self._state.calls}
                self._send(events.ScreenRead(screen, grants, self._policy.settings.current.agent_cards))
            case effects.ReadDetail(card, use):
                background(self._read_detail(card, use))
            case effects.ShowCard():
                self._show_card(effect)
            case effects.LeaveToPane(card):
                if approval := self._cards.get(card):
                    self._approvals.leave_to_pane(approval)
            case effects.WithdrawCard(card, reason):
                if approval := self._cards.get(card):
                    report = None if reason else ANSWERED_IN_PANE
                    self._approvals.withdraw(approval, reason or "it was answered in the pane", report)
            case effects.Reply(hook):
                # A hook that has just been cancelled has not been able to say so yet.
                if not self._replies[hook].cancelled():
                    self._replies[hook].set_result(effect)
            case effects.PressKey(key):
                self._press(key)
            case effects.RefuseChoice():
                handle = self._pane.handle
                raise ChangedError(f"{handle} no longer shows that dialog, so nothing was done; answer in the pane.")
            case effects.RecordGrant(use, grant):
                self._activity.note(in_pane(self._pane), use.tool, cards.sentence(self._pane, use), "ran", grant)
            case effects.RecordAnswer(reason):
                bare = cards.bare_card(self._pane, reason)
                report = ANSWERED_IN_PANE
                self._activity.note(bare.caller, bare.tool, bare.sentence, report.outcome, report.reason)
            case _:
                assert_never(effect)

    def _set_timer(self, timer: events.Timer, seconds: float | None) -> None:
        if running := self._timers.pop(timer, None):
            running.cancel()
        if seconds is not None:
            self._timers[timer] = Throttle(partial(self._send, events.TimerFired(timer)))
            self._timers[timer].ask(seconds)

    async def _read_detail(self, card: int, use: AgentToolCall) -> None:
        try:
            detail = await asyncio.to_thread(use.detail)
            screen = self._read_screen()
        except Exception:
            self._send(events.CardFailed(card))
            raise
        self._send(events.DetailRead(card, detail, screen, self._watched()))

    def _make_card(self, show: effects.ShowCard) -> Card:
        if show.use is None:
            return cards.bare_card(self._pane, self._state.status.judgement.reason)
        choices = [IN_PANE]
        if show.answered_by == "key":
            choices += [replace(DENY, then=partial(self._choose_key, show.card, allow=False)), ALLOW]
        elif show.answered_by != "pane":
            choices += [DENY, ANSWER if show.use.questions else ALLOW]
        if show.offers_always:
            choices += self._policy.grants.choices(self._watcher, show.use)
        card = cards.card_for(self._pane, show.use, show.detail, tuple(choices))
        return replace(card, holds=show.answered_by == "hidden")

    def _show_card(self, show: effects.ShowCard) -> None:
        async def allow() -> None:
            self._choose_key(show.card, allow=True)

        act = allow if show.answered_by == "key" else None
        expires = show.answered_by in ("hidden", "gate")
        try:
            approval = self._approvals.ask(self._make_card(show), act, lasting=not expires)
        except Exception as error:
            expected = isinstance(error, CoveyError)
            log.warning("The dialog in %s gets no card. %s", self._pane.handle, error, exc_info=not expected)
            self._send(events.CardFailed(show.card))
            return
        self._cards[show.card] = approval
        self._send(events.CardShown(show.card))
        background(self._follow_card(show.card, approval))

    async def _follow_card(self, card: int, approval: Approval) -> None:
        with self._watcher.hook_waiting() if approval.card.holds else nullcontext():
            await until(lambda: approval.finished, self._approvals.changed, timeout=None)
        del self._cards[card]
        self._send(events.CardEnded(card, approval.status, approval.answers))

    def _choose_key(self, card: int, allow: bool) -> None:
        self._send(events.KeyChosen(card, allow, self._read_screen()))

    def _press(self, key: str) -> None:
        terminal = self._pane.terminal
        terminal.write(terminal.screen.encode_key(parse_key(key)))
        # Counted beforehand, so that this key does not pass for an answer in the pane.
        self._touches += 1
        self._pane.touch()
