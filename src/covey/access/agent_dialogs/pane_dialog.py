"""Follow one pane's dialogs, and keep a card up for each.

An agent that waits for its hook is answered through it. A dialog that no hook waits on gets a card that presses the
dialog's own key, where it is certain which call that is about, and otherwise one that leads to the pane.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from covey.access.activity import Activity
from covey.access.agent_dialogs import cards
from covey.access.approvals.cards import ALLOW, ANSWER, DENY, IN_PANE, Card, Choice
from covey.access.approvals.queue import Act, Approval, Approvals
from covey.access.identity.callers import in_pane
from covey.access.outcomes import Report
from covey.access.policy.policy import Policy
from covey.agents.detect.screen_dialog import ScreenDialog, read_dialog
from covey.agents.detect.watcher import Watcher
from covey.agents.hooks.requests import PermissionRequest, ToolCallNotice
from covey.agents.hooks.tool_call import AgentToolCall
from covey.base.errors import CoveyError
from covey.base.signals import Throttle, background, until
from covey.terminal.screen.keys import parse_key

# A dialog is drawn before it listens to keys, and can be drawn before its hook has been heard.
RAISE_SECONDS = 0.6
# A dialog is off the screen for a frame when its pane is resized.
GONE_SECONDS = 0.3
# While the input box is not back either, a busy agent may still be redrawing the dialog.
REDRAW_SECONDS = 3.0
# A dialog that is still there this long after its key was pressed gets a card again.
PRESS_SECONDS = 3.0
KEPT_CALLS = 20
ANSWERED_IN_PANE = Report("answered", "in the pane")
log = logging.getLogger(__name__)


class _WaitingHook(NamedTuple):
    """A card on which one of the agent's hooks waits."""

    use: AgentToolCall
    approval: Approval
    touches: int
    """The pane's count of keys when the card went up."""


class PaneDialog:
    def __init__(
        self, watcher: Watcher, approvals: Approvals, activity: Activity, policy: Policy, watched: Callable[[], bool]
    ) -> None:
        self._watcher, self._pane, self._approvals, self._activity = watcher, watcher.pane, approvals, activity
        self._policy, self._watched = policy, watched
        self._hooks: list[_WaitingHook] = []
        self._asking = 0
        self._takes_word = False
        """Its hooks can allow a call, so a lasting choice would have an effect."""
        self._calls: list[ToolCallNotice] = []
        """The calls that a dialog with no waiting hook may be about."""
        self._card: Approval | None = None
        """The card for such a dialog."""
        self._up = self._passed = False
        """A dialog is up. It has had its card."""
        self._touches = 0
        """The pane's count when the last call was told of, or the card went up. After any key, none is pressed."""
        self._unrecorded: tuple[Card, int] | None = None
        """For a dialog that has had no card, what the record will say, and the pane's count of keys when it came."""
        self._raise = Throttle(lambda: background(self._attend()))
        self._gone = Throttle(self._went)
        self._before = watcher.verdict
        self._seen: list[ToolCallNotice] = []
        """Those of `_calls` that are over when this dialog goes."""
        watcher.changed.connect(self._look)
        self._pane.changed.connect(self._touched)
        self._look()

    @property
    def _blocked(self) -> bool:
        return self._watcher.verdict.state == "blocked" and self._watcher.runs_agent

    def _look(self) -> None:
        watcher, before = self._watcher, self._before.state
        if self._before.box and not watcher.verdict.box:
            self._raise.cancel()
        elif watcher.verdict.box and not self._before.box:
            self._gone.cancel()
        self._before = watcher.verdict
        if self._blocked:
            self._gone.cancel()
            in_turn = before == "working" or watcher.evidence.hook == "started" or self._calls
            # Otherwise it is a menu that the person opened.
            if self._up or in_turn or watcher.verdict.reason != "question":
                if not (self._up or self._asking or self._passed):
                    self._unrecorded = cards.bare_card(self._pane, watcher.verdict.reason), self._pane.touches
                self._up = True
                self._seen += [call for call in self._calls if not call.showing and call not in self._seen]
                self._raise.ask(RAISE_SECONDS)
        elif watcher.verdict.state != "unknown" or not watcher.runs_agent:
            if self._up:
                self._gone.ask(REDRAW_SECONDS if watcher.runs_agent and not watcher.verdict.box else GONE_SECONDS)
            elif watcher.verdict.state == "idle" and before != "idle":
                self._calls, self._passed = [], False

    def _went(self) -> None:
        resting, touched = self._watcher.verdict.state == "idle", self._pane.touches != self._touches
        for hook in self._hooks:
            self._take_down(hook.approval, hook.touches, "its dialog has left the screen")
        if self._card:
            self._take_down(self._card, self._touches, "its dialog has left the screen")
        self._record_answer_without_card()

        def over(call: ToolCallNotice) -> bool:
            # A pane that is too small hides a dialog for a while. One that can be read is known again when it is back.
            return (resting or (touched and call in self._seen)) if call.showing else call in self._seen

        self._calls = [call for call in self._calls if not over(call)]
        self._seen = []
        self._up = self._passed = False
        self._card = None

    def _take_down(self, approval: Approval, touches: int, otherwise: str) -> None:
        """Withdraw the card of a dialog that is over. It was answered in the pane if a key has gone there since."""
        if self._pane.touches != touches:
            self._approvals.withdraw(approval, "it was answered in the pane", ANSWERED_IN_PANE)
        else:
            self._approvals.withdraw(approval, otherwise)

    def _record_answer_without_card(self) -> None:
        if self._unrecorded:
            card, touches = self._unrecorded
            self._unrecorded = None
            if self._pane.touches != touches:
                report = ANSWERED_IN_PANE
                self._activity.note(card.caller, card.tool, card.sentence, report.outcome, report.reason)

    def _touched(self) -> None:
        """After a key, there is no knowing that the dialog is still the same one, so its card presses none."""
        if self._card and self._pane.touches != self._touches:
            self._approvals.leave_to_pane(self._card)

    def note(self, using: ToolCallNotice) -> None:
        if using.over:
            if ended := next((call for call in self._calls if call.use == using.use), None):
                self._calls.remove(ended)
            if hook := next((hook for hook in self._hooks if _same(hook.use, using.use)), None):
                self._take_down(hook.approval, hook.touches, "its call has ended")
            return
        self._begin_anew()
        self._calls, self._touches = [*self._calls[-KEPT_CALLS:], using], self._pane.touches
        self._look()

    def _begin_anew(self) -> None:
        """Another call has come, so the dialog may be another."""
        self._gone.cancel()
        self._raise.cancel()
        if self._up and not self._blocked:
            self._went()
        if self._card:
            self._take_down(self._card, self._touches, "its agent has asked for something else")
        self._card, self._passed = None, False

    async def ask(self, asking: PermissionRequest) -> Approval | None:
        use = asking.use
        holds = asking.dialog == "hidden"
        self._takes_word = True
        self._watcher.now()
        self._begin_anew()
        self._look()
        approval = None
        if not holds or self._watched():
            self._asking += 1
            try:
                approval = await self._await_card(asking)
            finally:
                self._asking -= 1
        if holds and not (approval and approval.status in ("allowed", "denied")):
            self.note(ToolCallNotice(use))
        # A dialog that was kept back appears now, and needs a card unless the person chose to answer it there.
        self._passed = approval is not None and not (holds and approval.status in ("withdrawn", "expired"))
        self._look()
        return approval

    async def _await_card(self, asking: PermissionRequest) -> Approval | None:
        use = asking.use
        holds = asking.dialog == "hidden"
        detail = await asyncio.to_thread(use.detail)
        if self._pane.ended or (holds and not self._watched()):
            return None
        yes = (ANSWER,) if use.questions else (ALLOW, *self._policy.grants.choices(self._watcher, use))
        card = replace(cards.card_for(self._pane, use, detail, (IN_PANE, DENY, *yes)), holds=holds)
        # Expiry denies a call at the gate, and lets a dialog that was kept back appear.
        approval = self._put_up(card, None, lasting=asking.dialog == "shown")
        if approval is None:
            return None
        hook = _WaitingHook(use, approval, self._pane.touches)
        self._hooks.append(hook)
        try:
            with self._watcher.holding() if holds else nullcontext():
                await until(lambda: approval.finished, self._approvals.changed, timeout=None)
        except asyncio.CancelledError:
            self._take_down(approval, hook.touches, "its agent has stopped waiting for it")
            # A hook that was ended may leave its dialog up.
            self._passed = self._pane.touches != hook.touches
            self._raise.ask(RAISE_SECONDS)
            raise
        finally:
            self._hooks = [other for other in self._hooks if other is not hook]
        return approval

    def _put_up(self, card: Card, act: Act | None, lasting: bool) -> Approval | None:
        try:
            approval = self._approvals.ask(card, act, lasting=lasting)
        except CoveyError as error:
            log.warning("The dialog in %s gets no card. %s", self._pane.handle, error)
            return None
        self._unrecorded = None
        return approval

    def pass_if_granted(self, use: AgentToolCall) -> bool:
        """Whether the owner has said to always allow it. If so it goes on the record, and the caller must allow it."""
        if words := self._policy.grant_for(self._watcher, use):
            self._activity.note(in_pane(self._pane), use.tool, cards.sentence(self._pane, use), "ran", words)
        return words is not None

    @property
    def _unattended(self) -> bool:
        """A dialog is up, and no hook or card has it in hand."""
        # An agent may say that it is blocked a while before it draws the dialog whose keys the card would press.
        agent = self._watcher.agent
        early = bool(agent and agent.allow_option and self._watcher.verdict.box)
        return self._up and self._blocked and not (early or self._asking or self._card or self._passed)

    def _read(self) -> ScreenDialog | None:
        watcher = self._watcher
        verdict, agent, look = watcher.now(), watcher.agent, watcher.evidence.look
        if agent is None or verdict.reason in cards.NOT_ABOUT_A_CALL:
            return None
        reading = read_dialog(agent, self._calls, look.text if look else "")
        asks = verdict.state == "blocked" and verdict.reason == "permission" and not verdict.box
        return reading if asks or not reading else ScreenDialog(reading.call)

    async def _attend(self) -> None:
        reading = self._read() if self._unattended else None
        if not self._unattended:
            return
        if reading and reading.key and reading.call.showing:
            self._seen.append(reading.call)
            # Of a command that is folded or cut short, the rest could be anything.
            if reading.whole and self._pane.touches == self._touches and self.pass_if_granted(reading.call.use):
                self._press(reading.call, reading.key)
                return
        if self._policy.settings.current.agent_cards:
            await self._raise_card(reading)

    async def _raise_card(self, reading: ScreenDialog | None) -> None:
        card, press = cards.bare_card(self._pane, self._watcher.verdict.reason), None
        if reading:
            call, calls = reading.call, list(self._calls)
            detail = await asyncio.to_thread(call.use.detail)
            if not self._unattended or self._calls != calls:
                self._raise.ask(RAISE_SECONDS)
                return
            choices: tuple[Choice, ...] = (IN_PANE,)
            if self._key(call):
                deny = replace(DENY, then=partial(self._answer, call, allow=False))
                lasting = (
                    self._policy.grants.choices(self._watcher, call.use) if self._takes_word or call.showing else []
                )
                choices, press = (IN_PANE, deny, ALLOW, *lasting), partial(self._allow, call)
            card = cards.card_for(self._pane, call.use, detail, choices)
        self._touches = self._pane.touches
        self._card = self._put_up(card, press, lasting=True)

    def _key(self, call: ToolCallNotice) -> str | None:
        """A card's yes is for the very arguments that it shows, so the dialog must show them too."""
        reading = self._read()
        return reading.key if reading and reading.call is call and reading.whole else None

    async def _allow(self, call: ToolCallNotice) -> None:
        try:
            self._answer(call, allow=True)
        except CoveyError:
            # This card is spent, and the dialog may still be up.
            self._card = None
            self._raise.ask(RAISE_SECONDS)
            raise

    def _answer(self, call: ToolCallNotice, allow: bool) -> None:
        pane, key, agent = self._pane, self._key(call), self._watcher.agent
        if not (key and agent and pane.touches == self._touches):
            raise CoveyError(f"{pane.handle} no longer shows that dialog, so nothing was done; answer in the pane.")
        self._press(call, key if allow else agent.interrupt)

    def _press(self, call: ToolCallNotice, key: str) -> None:
        pane = self._pane
        # Before the key, which would count as an answer in the pane.
        self._card = None
        self._unrecorded = None
        self._calls.remove(call)
        pane.terminal.write(pane.terminal.screen.encode_key(parse_key(key)))
        pane.touch()
        self._touches = pane.touches
        self._raise.cancel()
        self._raise.ask(PRESS_SECONDS)


def _same(one: AgentToolCall, other: AgentToolCall) -> bool:
    """A call is told of again with its answers, or in other words."""
    return one == other and bool(one.command or one.paths or one.questions or one.others == other.others)
