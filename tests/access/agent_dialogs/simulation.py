"""A pane, a queue and a clock for the dialog state machine, as plain data. Every step is checked against its promises.

The checks use only what the simulation itself has seen, and never look into the machine's state.
"""

from copy import copy
from dataclasses import dataclass
from functools import partial

from covey.access.agent_dialogs import effects, events
from covey.access.agent_dialogs.machine import GONE_SECONDS, DialogState, step
from covey.agents.catalog import Catalog
from covey.agents.detect.state import Judgement
from covey.agents.hooks.requests import ToolCallNotice
from covey.agents.hooks.tool_call import AgentToolCall

_CATALOG = Catalog()
# Codex's dialog takes a key, and Claude's takes none.
CODEX, CLAUDE = _CATALOG.named("codex"), _CATALOG.named("claude")
ALLOW_KEY, DENY_KEY = "y", "Escape"
BLOCKED = Judgement("blocked", "permission")
WORKING = Judgement("working", box="empty")
IDLE = Judgement("idle", box="empty")
UNKNOWN = Judgement("unknown")
GRANT = "Always allow bash"


def bash(command):
    return AgentToolCall("bash", command)


def dialog_for(command):
    return f"  $ {command}\n› 1. Yes, proceed (y)"


def showing(command, screen):
    """Read a dialog as Grok's dialect does, which is well enough to press a key with nobody looking."""
    if screen == dialog_for(command):
        return "whole"
    if screen == dialog_for(f"{command[:5]}…"):
        return "start"
    return "another" if screen else "unsure"


@dataclass
class Card:
    show: effects.ShowCard
    status: str = "pending"
    reason: str | None = None
    offers_key: bool = False
    typed_since: bool = False
    was_taken_down: bool = False

    @property
    def is_hooks(self):
        return self.show.answered_by not in ("key", "pane")


@dataclass
class Hook:
    asked: events.HookAsked
    card: int | None = None
    reply: str | None = None
    is_gone: bool = False


class Simulation:
    """What a driver does, except that with `delayed` its answers wait in `in_flight` until a test delivers them."""

    def __init__(self, agent=CODEX, delayed=False):
        self.state = DialogState()
        self.agent = agent
        self.delayed = delayed
        self.now = 0.0
        self.judgement = WORKING
        self.screen = ""
        self.cards_on = self.watched = self.queue_has_room = True
        self.granted = False
        self.timers = {}
        self.in_flight = []
        self.delivered = []
        self.cards = {}
        self.hooks = []
        self.pressed = []
        self.record = []
        self.refusals = 0
        self.out_of_sight_since = None
        self.had_its_card = False
        self.typed_since_call = False
        self.sees(WORKING)

    @property
    def pending(self):
        return [card for card in self.cards.values() if card.status == "pending"]

    @property
    def card(self):
        (card,) = self.pending
        return card

    @property
    def replies(self):
        return [hook.reply for hook in self.hooks]

    # What the agent does.

    def sees(self, judgement, screen="", turn_started=False, runs=True):
        self.judgement = judgement
        self.screen = screen
        if judgement.state == "blocked" and runs:
            self.out_of_sight_since = None
        elif self.out_of_sight_since is None:
            self.out_of_sight_since = self.now
        self.send(events.StatusChanged(judgement, self.agent if runs else None, turn_started))

    def shows(self, command):
        self.sees(BLOCKED, dialog_for(command))

    def announces(self, command, readable=False):
        self.had_its_card = self.typed_since_call = False
        reader = partial(showing, command) if readable else None
        self.send(events.CallNoticed(ToolCallNotice(bash(command), showing=reader)))

    def ends(self, command):
        self.send(events.CallNoticed(ToolCallNotice(bash(command), over=True)))

    def asks(self, command, mode="shown"):
        self.had_its_card = False
        grant = GRANT if self.granted else None
        hook = Hook(events.HookAsked(len(self.hooks), bash(command), mode, grant, self.cards_on, self.watched))
        self.hooks.append(hook)
        self.send(hook.asked)
        return hook

    def hangs_up(self, hook):
        hook.is_gone = True
        self.had_its_card = False
        self.send(events.HookGone(hook.asked.hook))

    # What the owner does.

    def types(self):
        self.typed_since_call = True
        for card in self.pending:
            card.typed_since = True
        self.send(events.KeyTyped())

    def decides(self, card, status):
        """End a card as the queue does. A key card's Deny acts first and may fail, while its Allow acts afterwards."""
        number = card.show.card
        if card.offers_key and status == "denied":
            refusals = self.refusals
            self.send(events.KeyChosen(number, False, self.screen))
            if self.refusals > refusals:
                return
        card.status = status
        if card.offers_key and status == "allowed":
            self._answer(
                lambda: events.KeyChosen(number, True, self.screen), lambda: events.CardEnded(number, "allowed")
            )
            return
        if not card.is_hooks and status == "handed back":
            self.had_its_card = True
        self._answer(lambda: events.CardEnded(number, status))

    # The clock, and the driver.

    def waits(self, seconds):
        end = self.now + seconds
        while self.timers and min(self.timers.values()) <= end:
            timer = min(self.timers, key=self.timers.get)
            self.now = self.timers.pop(timer)
            self.send(events.TimerFired(timer))
        self.now = end

    def deliver(self, index=0):
        self.delivered.append(answers := self.in_flight.pop(index))
        for make in answers:
            self.send(make())

    def deliver_all(self):
        while self.in_flight:
            self.deliver()

    def _answer(self, *answers):
        """Queue some events, each of which is made as it is delivered, and so has the screen of that moment."""
        self.in_flight.append(answers)
        if not self.delayed:
            self.deliver_all()

    def send(self, event):
        given, before = self.state, copy(self.state)
        self.state, to_do = step(given, event)
        assert given == before, "step changed the state that it was given"
        assert self.state.because or self.state.phase is before.phase, "a transition has no reason"
        assert "secret" not in self.state.because
        delayed, self.delayed = self.delayed, True
        at_once = [answer for effect in to_do if (answer := self._carry_out(effect, event))]
        self.delayed = delayed
        for answer in at_once:
            self.send(answer)
        if not delayed:
            self.deliver_all()
        if self.out_of_sight_since is not None:
            self.had_its_card = False

    def _carry_out(self, effect, event):
        match effect:
            case effects.SetTimer(timer, None):
                del self.timers[timer]
            case effects.SetTimer(timer, seconds):
                self.timers[timer] = self.now + seconds
            case effects.ReadScreen():
                self._answer(self._screen_read)
            case effects.ReadDetail(card, use):
                if isinstance(event, events.HookAsked):
                    self.hooks[event.hook].card = card
                self._answer(lambda: events.DetailRead(card, use.command, self.screen, self.watched))
            case effects.ShowCard():
                return self._show(effect)
            case effects.LeaveToPane(card):
                self.cards[card].offers_key = False
            case effects.WithdrawCard(card, reason):
                self._withdraw(self.cards[card], reason, event)
            case effects.Reply(hook, decision):
                self._reply(self.hooks[hook], decision)
            case effects.PressKey(key):
                self._press(key, event)
            case effects.RefuseChoice():
                self.refusals += 1
                self.had_its_card = False
            case effects.RecordGrant(use, grant):
                self.record.append((use.command, grant))
            case effects.RecordAnswer(reason):
                self.record.append((reason, "answered in the pane"))
        return None

    def _screen_read(self):
        grants = dict.fromkeys(self.state.calls, GRANT if self.granted else None)
        return events.ScreenRead(self.screen, grants, self.cards_on)

    # The promises.

    def _show(self, show):
        assert show.card not in self.cards, "one card was shown twice"
        if not self.queue_has_room:
            return events.CardFailed(show.card)
        card = Card(show, offers_key=show.answered_by == "key")
        if card.is_hooks:
            (hook,) = (hook for hook in self.hooks if hook.card == show.card)
            assert not (hook.reply or hook.is_gone), "a card went up for a hook that no longer waits"
            assert show.use is hook.asked.use
            assert self.watched or show.answered_by != "hidden", "a dialog is kept back for a card that nobody sees"
        else:
            assert self.out_of_sight_since is None, "a card went up with no dialog"
            assert not (self.pending or self.had_its_card), "one dialog has a second card"
            self.typed_since_call = False
        if card.offers_key:
            assert self.screen == dialog_for(show.use.command), "a card offers a key for a dialog that is not in view"
        self.cards[show.card] = card
        return events.CardShown(show.card)

    def _withdraw(self, card, reason, event):
        card.was_taken_down = True
        if card.status != "pending":
            return
        assert (reason is None) == card.typed_since, "the record is wrong about an answer in the pane"
        if isinstance(event, events.TimerFired):
            assert self.out_of_sight_since is not None, "a card went while its dialog was up"
            assert self.now - self.out_of_sight_since >= GONE_SECONDS - 1e-9, "a card went at a redraw"
        else:
            assert isinstance(event, events.CallNoticed | events.HookAsked | events.HookGone | events.CardEnded)
        card.status = "withdrawn"
        card.reason = reason
        self._answer(lambda: events.CardEnded(card.show.card, "withdrawn"))

    def _reply(self, hook, decision):
        assert not (hook.reply or hook.is_gone), "a hook got a second reply, or one after it had gone"
        hook.reply = decision
        status = self.cards[hook.card].status if hook.card in self.cards else None
        assert status != "pending", "a hook got its reply while its card was still up"
        if hook.card:
            self.had_its_card = (
                status in ("allowed", "denied", "handed back") and not self.cards[hook.card].was_taken_down
            )
        if hook.asked.grant or status == "allowed":
            assert decision == "allow"
        elif status == "denied":
            assert decision == "deny"
        else:
            assert decision == ("expired" if (status, hook.asked.mode) == ("expired", "gate") else "none")

    def _press(self, key, event):
        assert self.judgement == BLOCKED and self.out_of_sight_since is None, "a key was pressed with no dialog"
        if isinstance(event, events.KeyChosen):
            card = self.cards[event.card]
            assert card.offers_key and not card.typed_since, "a key was pressed twice, or after the person's own"
            assert card.status == ("allowed" if event.allow else "pending")
            assert self.screen == dialog_for(card.show.use.command), "a key went into another dialog than the card's"
            assert key == (ALLOW_KEY if event.allow else DENY_KEY)
            card.offers_key = False
        else:
            assert self.granted and not self.typed_since_call, "a key was pressed without the owner's decision"
            command, _ = self.record[-1]
            assert (self.screen, key) == (dialog_for(command), ALLOW_KEY)
        self.typed_since_call = False
        self.pressed.append(key)
