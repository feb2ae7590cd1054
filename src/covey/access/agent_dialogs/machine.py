"""The state machine that keeps a card up for each of one pane's dialogs. It does no I/O and reads no clock.

An agent that waits for its hook is answered through it. A dialog that no hook waits on gets a card that presses the
dialog's own key, where it is certain which call that is about, and otherwise one that leads to the pane.

    ABSENT ──► UNCARDED ──► PREPARING ──► CARDED ──► SETTLED ◄── WAIVED

A key pressed for a card, or another call, leads back to UNCARDED. A hook's card that ends leads to SETTLED, or to
WAIVED if no dialog is up. Every phase leads to ABSENT once the dialog has gone.
"""

from copy import copy
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, assert_never

from covey.access.agent_dialogs import effects, events
from covey.access.agent_dialogs.effects import Effect
from covey.access.agent_dialogs.events import Event, StatusChanged, Timer
from covey.agents.detect.screen_dialog import ScreenDialog, read_dialog
from covey.agents.hooks.requests import DialogMode, ToolCallNotice
from covey.agents.hooks.tool_call import AgentToolCall

# A dialog is drawn before it listens to keys, and can be drawn before its hook has been heard.
CARD_SECONDS = 0.6
# A dialog is off the screen for a frame when its pane is resized.
GONE_SECONDS = 0.3
# While the input box is not back either, a busy agent may still be redrawing the dialog.
REDRAW_SECONDS = 3.0
# A dialog that is still there this long after its key was pressed gets a card again.
PRESS_SECONDS = 3.0
KEPT_CALLS = 20
_NOT_ABOUT_A_CALL = ("trust", "auth")


class Phase(Enum):
    """Where the dialog on the pane's screen stands. Hooks that wait have cards of their own, beside this."""

    ABSENT = auto()
    """No dialog is up."""
    WAIVED = auto()
    """No dialog is up, and one that comes now has had its card through a hook."""
    UNCARDED = auto()
    """A dialog is up. It gets a card when the card timer fires, unless a hook waits."""
    PREPARING = auto()
    """The detail for the dialog's card is being read."""
    CARDED = auto()
    """The dialog's card is in the queue."""
    SETTLED = auto()
    """The dialog is up, has had its card, and gets no other."""


class WaitingHook(NamedTuple):
    """One of the agent's hooks that waits for a reply."""

    number: int
    use: AgentToolCall
    mode: DialogMode
    card: int
    has_card: bool = False
    """Whether the card is up. Until then its detail is being read."""
    typed: bool = False
    """Whether a key has gone to the pane since the card went up."""
    dialog_left: bool = False
    """Whether its dialog has come and gone, so that its card says nothing about the next one."""


class Unrecorded(NamedTuple):
    """A dialog that has had no card, and so has no entry in the activity record yet."""

    reason: str | None
    typed: bool = False


@dataclass(slots=True)
class DialogState:
    """All that is known of one pane's dialogs. `step` changes only a copy."""

    phase: Phase = Phase.ABSENT
    status: StatusChanged = field(default_factory=StatusChanged)
    card: int | None = None
    """The number of the dialog's own card, while PREPARING or CARDED."""
    subject: ToolCallNotice | None = None
    """The call that this card is about. Once CARDED, it is set only while the card may press a key."""
    hooks: tuple[WaitingHook, ...] = ()
    calls: tuple[ToolCallNotice, ...] = ()
    """The open calls, which a dialog with no waiting hook may be about."""
    seen_calls: frozenset[ToolCallNotice] = frozenset()
    """The calls that are over when this dialog goes."""
    typed: bool = False
    """Whether a key has gone to the pane since the last call was announced, or the card went up."""
    unrecorded: Unrecorded | None = None
    hooks_can_allow: bool = False
    """Whether a hook has ever waited here, so that an "always allow" would have an effect."""
    timers: frozenset[Timer] = frozenset()
    last_card: int = 0
    because: str = field(default="", compare=False)
    """Why the last step did what it did, for the log. It never quotes the agent."""

    @property
    def is_up(self) -> bool:
        return self.phase not in (Phase.ABSENT, Phase.WAIVED)

    @property
    def is_blocked(self) -> bool:
        return self.status.judgement.state == "blocked" and self.status.agent is not None

    @property
    def is_ready_for_card(self) -> bool:
        """Whether a dialog is drawn, and no hook has it in hand."""
        agent = self.status.agent
        # An agent may say that it is blocked a while before it draws the dialog whose keys the card would press.
        early = agent and agent.allow_option and self.status.judgement.box
        return self.is_blocked and not early and not self.hooks


def step(state: DialogState, event: Event) -> tuple[DialogState, list[Effect]]:
    """Return the state after an event, and what must be done about it, in order."""
    transition = _Transition(state)
    transition.take(event)
    return transition.state, transition.effects


class _Transition:
    """One step under way: the state as it is being changed, and the effects so far."""

    def __init__(self, state: DialogState) -> None:
        self.state = copy(state)
        self.state.because = ""
        self.effects: list[Effect] = []

    def take(self, event: Event) -> None:
        match event:
            case StatusChanged():
                self._status_changed(event)
            case events.KeyTyped():
                self._key_typed()
            case events.CallNoticed(call) if call.over:
                self._call_ended(call.use)
            case events.CallNoticed(call):
                self._call_announced(call)
            case events.HookAsked():
                self._hook_asked(event)
            case events.HookGone(number):
                self._hook_gone(number)
            case events.TimerFired(timer):
                self._timer_fired(timer)
            case events.ScreenRead():
                self._screen_read(event)
            case events.DetailRead():
                self._detail_read(event)
            case events.CardShown():
                self.state.unrecorded = None
            case events.CardFailed(card):
                self._card_failed(card)
            case events.CardEnded():
                self._card_ended(event)
            case events.KeyChosen():
                self._key_chosen(event)
            case _:
                assert_never(event)

    # The dialog on the screen.

    def _status_changed(self, status: StatusChanged) -> None:
        before = self.state.status.judgement
        self.state.status = status
        if before.box and not status.judgement.box:
            self._stop_timer("card")
        elif status.judgement.box and not before.box:
            self._stop_timer("gone")
        self._follow_status(before.state)

    def _follow_status(self, before: str | None = None) -> None:
        """Act on the pane's status. `before` is the pane's earlier state, if this step has changed the status."""
        state = self.state
        judgement, agent, turn_started = state.status
        if state.is_blocked:
            self._stop_timer("gone")
            in_turn = before == "working" or turn_started or state.calls
            if state.is_up or in_turn or judgement.reason != "question":
                self._dialog_seen()
            else:
                self._explain("a question outside a turn is a menu that the person opened")
        elif judgement.state != "unknown" or agent is None:
            if state.is_up:
                self._start_timer("gone", REDRAW_SECONDS if agent and not judgement.box else GONE_SECONDS)
            elif judgement.state == "idle" and before not in ("idle", None):
                state.calls = ()
                if state.phase is Phase.WAIVED:
                    self._enter(Phase.ABSENT, "the turn is over")

    def _dialog_seen(self) -> None:
        state = self.state
        if state.phase is Phase.WAIVED:
            self._enter(Phase.SETTLED, "the dialog has had its card through a hook")
        elif state.phase is Phase.ABSENT:
            self._enter(Phase.UNCARDED, "the agent is blocked")
            if not state.hooks:
                state.unrecorded = Unrecorded(state.status.judgement.reason)
        state.seen_calls |= {call for call in state.calls if not call.showing}
        self._start_timer("card", CARD_SECONDS)

    def _dialog_left(self) -> None:
        state = self.state
        reason = "its dialog has left the screen"
        for hook in state.hooks:
            self._withdraw_hook_card(hook, reason)
        state.hooks = tuple(hook._replace(dialog_left=hook.has_card) for hook in state.hooks)
        self._withdraw_dialog_card(reason)
        if state.unrecorded and state.unrecorded.typed:
            self.effects.append(effects.RecordAnswer(state.unrecorded.reason))
        state.unrecorded = None
        state.calls = tuple(call for call in state.calls if not self._ends_with_dialog(call))
        state.seen_calls = frozenset()
        self._enter(Phase.ABSENT, "the dialog has left the screen")

    def _ends_with_dialog(self, call: ToolCallNotice) -> bool:
        seen = call in self.state.seen_calls
        if not call.showing:
            return seen
        # A pane that is too small hides a dialog for a while. One that can be read is known again when it is back.
        return self.state.status.judgement.state == "idle" or (seen and self.state.typed)

    def _key_typed(self) -> None:
        state = self.state
        state.typed = True
        state.hooks = tuple(hook._replace(typed=hook.has_card) for hook in state.hooks)
        if state.unrecorded:
            state.unrecorded = state.unrecorded._replace(typed=True)
        if state.phase is Phase.CARDED and state.card and state.subject:
            state.subject = None
            self.effects.append(effects.LeaveToPane(state.card))
            self._explain("after a key, there is no knowing that the dialog is still the same one")

    def _timer_fired(self, timer: Timer) -> None:
        state = self.state
        if timer not in state.timers:
            return
        state.timers -= {timer}
        if timer == "gone":
            self._dialog_left()
        elif state.phase is Phase.UNCARDED and state.is_ready_for_card:
            self.effects.append(effects.ReadScreen())
            self._explain("the dialog has neither a hook nor a card")

    # Calls that no hook waits on.

    def _call_announced(self, call: ToolCallNotice) -> None:
        self._expect_another_dialog()
        self.state.calls = (*self.state.calls[-KEPT_CALLS:], call)
        self.state.typed = False
        self._follow_status()

    def _expect_another_dialog(self) -> None:
        """Forget the dialog's card, since another call has come and the dialog may be about that one."""
        state = self.state
        self._stop_timer("gone")
        self._stop_timer("card")
        if state.is_up and not state.is_blocked:
            self._dialog_left()
        self._withdraw_dialog_card("its agent has asked for something else")
        self._set_needs_card(True, "another call has come")

    def _call_ended(self, use: AgentToolCall) -> None:
        state = self.state
        if ended := next((call for call in state.calls if call.use == use), None):
            state.calls = tuple(call for call in state.calls if call is not ended)
            if state.phase is Phase.PREPARING:
                self._try_again_later("a call ended while the card was being prepared")
        if hook := next((hook for hook in state.hooks if hook.has_card and _is_same_call(hook.use, use)), None):
            self._withdraw_hook_card(hook, "its call has ended")
            self._explain("the call that a hook waits on has ended")

    # The dialog's own card.

    def _read_dialog(self, screen: str) -> ScreenDialog | None:
        judgement, agent, _ = self.state.status
        if agent is None or judgement.reason in _NOT_ABOUT_A_CALL:
            return None
        dialog = read_dialog(agent, self.state.calls, screen)
        takes_keys = judgement.state == "blocked" and judgement.reason == "permission" and not judgement.box
        return ScreenDialog(dialog.call) if dialog and not takes_keys else dialog

    def _allow_key(self, screen: str) -> str | None:
        """Return the key that allows the card's call. A yes is for the very arguments shown, so all must be in view."""
        dialog = self._read_dialog(screen)
        return dialog.key if dialog and dialog.call is self.state.subject and dialog.whole else None

    def _screen_read(self, event: events.ScreenRead) -> None:
        state = self.state
        if state.phase is not Phase.UNCARDED or not state.is_ready_for_card:
            return
        dialog = self._read_dialog(event.screen)
        if dialog and dialog.key and dialog.call.showing:
            state.seen_calls |= {dialog.call}
            grant = event.grants.get(dialog.call)
            # Of a command that is folded or cut short, the rest could be anything.
            if grant and dialog.whole and not state.typed:
                self.effects.append(effects.RecordGrant(dialog.call.use, grant))
                self._press(dialog.call, dialog.key, "the owner always allows this tool")
                return
        if not event.cards_on:
            self._explain("cards for agents' dialogs are turned off")
            return
        card = self._next_card()
        if dialog:
            self._enter(Phase.PREPARING, "the dialog is about a known call", card, dialog.call)
            self.effects.append(effects.ReadDetail(card, dialog.call.use))
        else:
            self._show_dialog_card(effects.ShowCard(card, "pane"), "no one call fits the dialog")

    def _detail_read(self, event: events.DetailRead) -> None:
        state = self.state
        call = state.subject
        if hook := self._hook_with_card(event.card):
            self._show_hook_card(hook, event)
        elif state.phase is not Phase.PREPARING or state.card != event.card or call is None:
            return
        elif not state.is_ready_for_card:
            self._try_again_later("the dialog changed while its card was being prepared")
        elif self._allow_key(event.screen):
            offers_always = state.hooks_can_allow or call.showing is not None
            show = effects.ShowCard(event.card, "key", call.use, event.detail, offers_always)
            self._show_dialog_card(show, "the dialog shows the whole call, and takes a key")
        else:
            show = effects.ShowCard(event.card, "pane", call.use, event.detail)
            self._show_dialog_card(show, "no key is certain to answer this call")

    def _show_dialog_card(self, show: effects.ShowCard, because: str) -> None:
        self._enter(Phase.CARDED, because, show.card, self.state.subject if show.answered_by == "key" else None)
        self.state.typed = False
        self.effects.append(show)

    def _withdraw_dialog_card(self, reason: str) -> None:
        if self.state.phase is Phase.CARDED and self.state.card:
            self.effects.append(effects.WithdrawCard(self.state.card, None if self.state.typed else reason))

    def _card_failed(self, card: int) -> None:
        if hook := self._hook_with_card(card):
            self._reply(hook, None, "the hook's card could not be raised")
        elif card == self.state.card:
            self._enter(Phase.UNCARDED, "the card could not be raised")

    def _card_ended(self, event: events.CardEnded) -> None:
        if hook := self._hook_with_card(event.card):
            self._reply(hook, event, f"the hook's card is {event.status}")
        elif event.card == self.state.card:
            self._enter(Phase.SETTLED, f"the card is {event.status}")

    def _key_chosen(self, event: events.KeyChosen) -> None:
        state = self.state
        agent = state.status.agent
        is_current = state.phase is Phase.CARDED and event.card == state.card
        key = self._allow_key(event.screen) if is_current else None
        if key and agent and state.subject:
            self._press(state.subject, key if event.allow else agent.interrupt, "the owner has decided the card")
            return
        self._explain("the pane no longer shows the card's dialog")
        # A Deny that fails leaves its card up. An Allow has spent it, and the dialog may still be there.
        if is_current and event.allow:
            self._try_again_later("the card is spent")
        self.effects.append(effects.RefuseChoice())

    def _press(self, call: ToolCallNotice, key: str, because: str) -> None:
        state = self.state
        self._enter(Phase.UNCARDED, because)
        state.calls = tuple(other for other in state.calls if other is not call)
        state.unrecorded = None
        state.typed = False
        self._stop_timer("card")
        self._start_timer("card", PRESS_SECONDS)
        self.effects.append(effects.PressKey(key))

    def _try_again_later(self, because: str) -> None:
        self._enter(Phase.UNCARDED, because)
        self._start_timer("card", CARD_SECONDS)

    # Hooks that wait.

    def _hook_asked(self, event: events.HookAsked) -> None:
        state = self.state
        if event.grant:
            self.effects += [effects.RecordGrant(event.use, event.grant), effects.Reply(event.hook, "allow")]
            self._explain("the owner always allows this tool")
            return
        if not event.cards_on and event.mode != "gate":
            self.effects.append(effects.Reply(event.hook, "none"))
            self._explain("cards for this agent's dialogs are turned off")
            return
        state.hooks_can_allow = True
        self._expect_another_dialog()
        self._follow_status()
        hook = WaitingHook(event.hook, event.use, event.mode, self._next_card())
        state.hooks += (hook,)
        if hook.mode == "hidden" and not event.watched:
            self._reply(hook, None, "no dialog is kept back for a card that nobody can see")
        else:
            self.effects.append(effects.ReadDetail(hook.card, hook.use))
            self._explain("a hook waits for the owner")

    def _hook_with_card(self, card: int) -> WaitingHook | None:
        return next((hook for hook in self.state.hooks if hook.card == card), None)

    def _show_hook_card(self, hook: WaitingHook, event: events.DetailRead) -> None:
        state = self.state
        if hook.has_card:
            return
        if state.status.agent is None:
            self._reply(hook, None, "the agent has exited")
        elif hook.mode == "hidden" and not event.watched:
            self._reply(hook, None, "no dialog is kept back for a card that nobody can see")
        else:
            state.hooks = tuple(hook._replace(has_card=True) if other is hook else other for other in state.hooks)
            offers_always = not hook.use.questions
            self.effects.append(effects.ShowCard(hook.card, hook.mode, hook.use, event.detail, offers_always))
            self._explain("the hook's card is ready")

    def _withdraw_hook_card(self, hook: WaitingHook, reason: str) -> None:
        """Take down a hook's card. The reply waits for `CardEnded`, since the owner may just have decided."""
        if hook.has_card:
            self.effects.append(effects.WithdrawCard(hook.card, None if hook.typed else reason))

    def _reply(self, hook: WaitingHook, ended: events.CardEnded | None, because: str) -> None:
        """Answer a hook according to how its card ended, or with no decision if it had no card."""
        status = ended.status if ended else None
        kept_back = hook.mode == "hidden"
        self.state.hooks = tuple(other for other in self.state.hooks if other is not hook)
        self.effects.append(_reply_for(hook, ended))
        self._explain(because)
        if kept_back and status not in ("allowed", "denied"):
            self._call_announced(ToolCallNotice(hook.use))
        # A dialog that was kept back appears now, and needs a card unless the person chose to answer it there.
        needs_card = status is None or (kept_back and status in ("withdrawn", "expired"))
        if not hook.dialog_left:
            self._set_needs_card(needs_card, "the hook has its reply")
        self._follow_status()

    def _hook_gone(self, number: int) -> None:
        state = self.state
        hook = next((hook for hook in state.hooks if hook.number == number), None)
        if hook is None:
            return
        state.hooks = tuple(other for other in state.hooks if other is not hook)
        self._withdraw_hook_card(hook, "its agent has stopped waiting for it")
        self._explain("a hook has stopped waiting")
        # A hook that was ended may leave its dialog up.
        if hook.has_card and not hook.dialog_left:
            self._set_needs_card(not hook.typed, "it was answered in the pane" if hook.typed else "nobody answered it")
        self._start_timer("card", CARD_SECONDS)

    # Bookkeeping.

    def _enter(
        self, phase: Phase, because: str, card: int | None = None, subject: ToolCallNotice | None = None
    ) -> None:
        self.state.phase = phase
        self.state.card = card
        self.state.subject = subject
        self._explain(because)

    def _set_needs_card(self, needs_card: bool, because: str) -> None:
        """Say whether the dialog that is up, or else the next one, is to get a card."""
        if self.state.is_up:
            self._enter(Phase.UNCARDED if needs_card else Phase.SETTLED, because)
        else:
            self._enter(Phase.ABSENT if needs_card else Phase.WAIVED, because)

    def _explain(self, because: str) -> None:
        self.state.because = f"{self.state.because}; {because}" if self.state.because else because

    def _next_card(self) -> int:
        self.state.last_card += 1
        return self.state.last_card

    def _start_timer(self, timer: Timer, seconds: float) -> None:
        """Start a timer, unless it is running."""
        if timer not in self.state.timers:
            self.state.timers |= {timer}
            self.effects.append(effects.SetTimer(timer, seconds))

    def _stop_timer(self, timer: Timer) -> None:
        if timer in self.state.timers:
            self.state.timers -= {timer}
            self.effects.append(effects.SetTimer(timer, None))


def _reply_for(hook: WaitingHook, ended: events.CardEnded | None) -> effects.Reply:
    match ended:
        case events.CardEnded(status="allowed" | "answered"):
            return effects.Reply(hook.number, "allow", ended.answers)
        case events.CardEnded(status="denied"):
            return effects.Reply(hook.number, "deny")
        # Expiry denies a call at the gate, and lets a dialog that was kept back appear.
        case events.CardEnded(status="expired") if hook.mode == "gate":
            return effects.Reply(hook.number, "expired")
    return effects.Reply(hook.number, "none")


def _is_same_call(one: AgentToolCall, other: AgentToolCall) -> bool:
    """Whether two reports are of one call, which is told of again with its answers, or in other words."""
    return one == other and bool(one.command or one.paths or one.questions or one.others == other.others)
