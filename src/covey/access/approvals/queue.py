"""The one queue of all that waits for the owner's word. Nothing is ever allowed by a failure or a timeout."""

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from covey.access.approvals.cards import IN_PANE, Answers, Card, Choice, Decision
from covey.access.identity.callers import OWNER, Caller
from covey.access.outcomes import Report
from covey.base.errors import (
    CoveyError,
    InternalError,
    LimitError,
    NotAllowedError,
    NotApprovedError,
    NotFoundError,
    StorageError,
    WrongStateError,
)
from covey.base.ids import Sentence
from covey.base.signals import Signal, background
from covey.keeper.link import KeeperLink
from covey.store.database import Database
from covey.store.settings_file import SettingsFile
from covey.workspace.pane import AnyPane

MAX_PENDING = 50
# In all of one caller's cards. Every page is sent each card whole, whenever anything changes.
MAX_CHARACTERS = 4_000_000
KEPT_DECIDED = 500
KEPT_CHARACTERS = 16_000_000
ApprovalStatus = Literal["pending", "expired", "withdrawn"] | Decision
Act = Callable[[], Awaitable[Any]]
_LAST_ID = "last approval"
log = logging.getLogger(__name__)


@dataclass
class Approval:
    """One card in the queue, and what has become of it."""

    id: int
    card: Card
    act: Act | None
    """The action that runs once the card is allowed or answered."""
    expires: float | None
    created: float = field(default_factory=time.time)
    status: ApprovalStatus = "pending"
    choice: Choice | None = None
    by: Caller = OWNER
    """The caller who decided."""
    answers: Answers = field(default_factory=list)
    reason: str | None = None
    """Why the card was withdrawn."""
    finished: bool = False
    """Whether the card has ended, and anything that was to be done has been."""
    result: Any = None
    error: CoveyError | None = None
    report: Report | None = None
    """What the activity record says of the card, where the status does not tell the whole."""
    waiters: int = 0
    told_pending: bool = False
    """Whether the caller has the id and may come back for it, so that the card outlives any one call."""

    @property
    def granted(self) -> bool:
        return self.status in ("allowed", "answered")


class Approvals:
    """The pending cards, and the latest that have ended."""

    def __init__(self, database: Database, settings: SettingsFile, keeper: KeeperLink | None = None) -> None:
        self.changed: Signal[()] = Signal()
        self.progressed: Signal[Approval] = Signal()
        """A card was raised, was decided, or has finished."""
        self.collected: Signal[str, Approval] = Signal()
        """The caller with this key has been told how a card ended."""
        self.pending: dict[int, Approval] = {}
        self._database = database
        self._settings = settings
        self._keeper = keeper
        remembered = keeper.memory.get(_LAST_ID) if keeper else None
        self._last_id: int = max(database.fact(_LAST_ID) or 0, remembered or 0)
        self._decided: OrderedDict[int, Approval] = OrderedDict()
        self._timers: dict[int, asyncio.TimerHandle] = {}

    def ask(self, card: Card, act: Act | None = None, seconds: float | None = None, lasting: bool = False) -> Approval:
        """Raise a card, or join the same one if it is still up. A lasting one never expires."""
        mine = [approval for approval in self.pending.values() if approval.card.caller.key == card.caller.key]
        if same := next((approval for approval in mine if approval.card == card), None):
            return same
        if len(mine) >= MAX_PENDING:
            raise LimitError(f"{MAX_PENDING} of your requests already wait for the owner, which is the limit.")
        if mine and len(card.detail) + sum(len(approval.card.detail) for approval in mine) > MAX_CHARACTERS:
            raise LimitError(
                f"Your waiting requests would hold over {MAX_CHARACTERS:,} characters, which is the limit."
            )
        self._take_next_id()
        seconds = seconds or self._settings.current.limits.approval_seconds
        approval = Approval(self._last_id, card, act, expires=None if lasting else time.time() + seconds)
        self.pending[approval.id] = approval
        if not lasting:
            self._timers[approval.id] = asyncio.get_running_loop().call_later(seconds, self._end, approval, "expired")
        self._announce(approval)
        return approval

    def _take_next_id(self) -> None:
        """Take an id that is never used again, so a late `approve` cannot allow something else, even on a full disk."""
        self._last_id += 1
        if self._keeper:
            # The database may have no room for it, or be replaced by an older copy.
            self._keeper.remember(_LAST_ID, self._last_id)
        try:
            self._store_last_id()
        except StorageError as error:
            log.warning("Approval %d is raised, and its id will be stored once there is room. %s", self._last_id, error)
            self._database.write_behind.add(self._store_last_id)

    def _store_last_id(self) -> None:
        self._database.set_fact(_LAST_ID, self._last_id)

    def get(self, number: int) -> Approval:
        if approval := self.pending.get(number) or self._decided.get(number):
            return approval
        if 0 < number <= self._last_id:
            raise NotFoundError(
                Sentence("Approval ", number, " is no longer known; it is old, or a restart has withdrawn it.")
            )
        raise NotFoundError(Sentence("There is no approval ", number, "."))

    async def choose(self, approval: Approval, name: str, answers: Sequence[str | Sequence[str]], by: Caller) -> None:
        """Save what a choice changes in the settings, and then decide the card."""
        if save := _allowed_choice(approval, name, by).saves:
            await save()
        self.decide(approval, name, answers, by)

    def decide(
        self, approval: Approval, name: str, answers: Sequence[str | Sequence[str]] = (), by: Caller = OWNER
    ) -> None:
        """End a card with the owner's choice, along with every other that a lasting choice covers."""
        choice = _allowed_choice(approval, name, by)
        approval.answers = approval.card.checked(choice, answers)
        if choice.then:
            choice.then()
        # Oldest first, since text for one pane must arrive in the order in which it was sent.
        for other in list(self.pending.values()):
            if other is approval or choice.takes_in(other.card):
                other.choice = choice
                other.by = by
                self._end(other, choice.decision)

    def leave_to_pane(self, approval: Approval) -> None:
        """Keep a card up, but only to lead to its pane."""
        if approval.status == "pending" and approval.card.choices != (IN_PANE,):
            approval.card = replace(approval.card, choices=(IN_PANE,))
            approval.act = None
            self.changed.emit()

    def withdraw(self, approval: Approval, reason: str, report: Report | None = None) -> None:
        """Take a card down, if it is still up. `reason` follows the word "because"."""
        if approval.status == "pending":
            approval.reason = reason
            approval.report = report
            self._end(approval, "withdrawn")

    def withdraw_for_closed(self) -> None:
        """Take down the cards from, or about, a pane that has closed."""
        for approval in list(self.pending.values()):
            for pane in approval.card.target, approval.card.caller.pane:
                if pane and pane.closed:
                    self.withdraw(approval, f"{pane.handle} was closed")

    def withdraw_from(self, pane: AnyPane) -> None:
        """Take down what a pane's agent asked for."""
        for approval in list(self.pending.values()):
            if approval.card.caller.pane is pane:
                self.withdraw(approval, f"the agent in {pane.handle} exited")

    def forget_pane(self, pane: int) -> None:
        """Forget a pane that is gone for good. Nobody will collect its outcomes, and no card may keep it in memory."""
        for approval in list(self._decided.values()):
            card = approval.card
            if card.caller.pane and card.caller.pane.id == pane:
                del self._decided[approval.id]
            elif card.target and card.target.id == pane:
                approval.card = replace(card, target=None)

    def _end(self, approval: Approval, status: ApprovalStatus) -> None:
        approval.status = status
        act = approval.act
        approval.act = None
        if timer := self._timers.pop(approval.id, None):
            timer.cancel()
        self._decided[approval.id] = self.pending.pop(approval.id)
        characters = sum(len(old.card.detail) for old in self._decided.values() if old is not approval)
        while len(self._decided) > KEPT_DECIDED or characters > KEPT_CHARACTERS:
            characters -= len(self._decided.popitem(last=False)[1].card.detail)
        if approval.granted and act:
            background(self._carry_out(approval, act))
        else:
            approval.finished = True
        self._announce(approval)

    async def _carry_out(self, approval: Approval, act: Act) -> None:
        try:
            # The decision's record goes first, but a disk that fails does not overrule the owner.
            with suppress(StorageError):
                await self._database.synced()
            approval.result = await act()
        except CoveyError as error:
            # Its traceback would keep all that the action used.
            approval.error = error.with_traceback(None)
        except Exception:
            approval.error = InternalError("The host failed to carry it out; see its log.")
            raise
        finally:
            approval.finished = True
            self._announce(approval)

    def _announce(self, approval: Approval) -> None:
        self.progressed.emit(approval)
        self.changed.emit()


def _allowed_choice(approval: Approval, name: str, by: Caller) -> Choice:
    """Return a waiting card's choice, if this caller may make it."""
    if approval.status != "pending":
        why = f", because {approval.reason}" if approval.reason else ""
        error = NotApprovedError if approval.status in ("denied", "expired", "withdrawn") else WrongStateError
        raise error(Sentence("Approval ", approval.id, f" is already {approval.status}{why}."))
    choice = approval.card.choice(name)
    if by.device and (approval.card.kind == "settings" or choice.covers):
        raise NotAllowedError("A paired device cannot change the policy or the settings; do that on the computer.")
    return choice
