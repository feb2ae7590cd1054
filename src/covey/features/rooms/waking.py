"""Tell an idle agent that it has mail: by its own channel if it has one, else by a notice in the typing queue."""

import asyncio
import time
from collections import Counter

from covey.access.identity.callers import OWNER, in_pane
from covey.agents.delivery.holds import can_submit_now
from covey.agents.delivery.pasting import submit_now
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turn, Turns
from covey.agents.detect.watchers import Watchers
from covey.api.views import Held
from covey.base.errors import CoveyError, StorageError, WrongStateError
from covey.base.retry import RETRY_SECONDS
from covey.base.signals import Signal, Throttle
from covey.features.rooms.mail import Mail
from covey.features.rooms.membership import Membership
from covey.features.rooms.messages import COVEY
from covey.features.rooms.rooms import Rooms
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

# The same for any number of messages, so that they share one.
NOTICE = "[from Covey] You have mail. Unless it is shown with this, read it with the Covey tool named inbox."
NOTIFY_SECONDS = 10.0


class Waker:
    """Wakes the agents whose mail asks for that, and reports the mail that is held meanwhile."""

    def __init__(
        self,
        rooms: Rooms,
        mail: Mail,
        membership: Membership,
        panes: Panes,
        watchers: Watchers,
        queue: TypingQueue,
        turns: Turns,
    ) -> None:
        self.changed: Signal[()] = Signal()
        self.stuck: Signal[Pane, Held | None] = Signal()
        """Mail has been held for long enough to tell the person, or is held no longer."""
        self._rooms = rooms
        self._mail = mail
        self._membership = membership
        self._panes = panes
        self._watchers = watchers
        self._queue = queue
        # Each of these is by pane id.
        self._waiting_since: dict[int, float] = {}
        self._reported_stuck: dict[int, Pane] = {}
        self._notices: dict[int, tuple[Turn, list[int]]] = {}
        """The notice that is in the typing queue, and the ids of the messages that it announces."""
        self._channels: dict[int, asyncio.Future[bool]] = {}
        # Not from inside the queue's or the mail's own changes.
        self._soon = Throttle(self._review)
        self._later = Throttle(self._review)
        self._retry = Throttle(self._review)
        mail.inbox_changed.connect(self._inbox_changed)
        panes.opened.connect(lambda pane: self._inbox_changed(in_pane(pane).key))
        panes.forgotten.connect(lambda number, handle: self._review_soon())
        for signal in watchers.changed, turns.changed:
            signal.connect(self._review_soon)

    def _review_soon(self) -> None:
        if self._waiting_since:
            self._soon.ask(0)

    def _inbox_changed(self, reader: str) -> None:
        member = self._rooms.members.get(reader)
        if member and member.pane and any(one.wake == "wanted" for one in self._mail.unread(reader).values()):
            self._waiting_since.setdefault(member.pane, time.time())
        self._review_soon()

    def _wanted(self, pane: Pane) -> list[int]:
        return [number for number, one in self._mail.waiting(in_pane(pane).key).items() if one.wake == "wanted"]

    def held(self, pane: Pane) -> Held | None:
        if pane.id not in self._waiting_since or not (wanted := self._wanted(pane)):
            return None
        watcher = self._watchers[pane]
        turn = self._notices.get(pane.id, (None,))[0]
        reason = turn.reason if turn else f"{pane.handle} {watcher.judgement.obstacle or 'has a turn to finish'}"
        reason = self._queue.why_limited(pane) or reason
        if watcher.agent is None:
            reason = f"{pane.handle} is not running an agent"
        return Held(len(wanted), reason, self._waiting_since[pane.id], can_submit_now(watcher)) if reason else None

    def stuck_panes(self) -> list[Pane]:
        """Return the panes whose mail has been held for long enough to tell the person."""
        return list(self._reported_stuck.values())

    def _review(self) -> None:
        for number in list(self._waiting_since):
            pane = self._panes.get(number)
            if pane and not pane.ended and self._try_to_wake(pane):
                continue
            del self._waiting_since[number]
            self._notices.pop(number, None)
            if told := self._reported_stuck.pop(number, None):
                self.stuck.emit(told, None)
        self.changed.emit()

    def _try_to_wake(self, pane: Pane) -> bool:
        """Take the next step in waking a pane's agent. Return whether any mail still asks for that."""
        turn, announced = self._notices.get(pane.id, (None, []))
        if turn and (turn.typed is not None or turn.ended is not None):
            # A notice that expired is not made again: the mail stays, as any other does.
            self._mail.mark(in_pane(pane).key, announced, "done")
            turn = None
            del self._notices[pane.id]
        if not (wanted := self._wanted(pane)):
            self._withdraw(pane)
            return False
        watcher = self._watchers[pane]
        # The hook of an agent that has just fallen asleep may not have ended yet.
        channel = None if pane.asleep else self._channels.get(pane.id)
        if turn is None and channel and not channel.done():
            if watcher.judgement.state == "idle" and not self._queue.of(pane) and not self._queue.why_limited(pane):
                channel.set_result(True)
        elif turn is None and watcher.agent and watcher.agent.input and not pane.record.answer_file:
            turn = self._queue_notice(pane)
        # Adding joins a notice that is still open. One that was typed already is no notice of what has come since.
        if turn and turn.typed is None:
            self._notices[pane.id] = turn, wanted
        self._report_if_stuck(pane)
        return True

    def _queue_notice(self, pane: Pane) -> Turn | None:
        try:
            return self._queue.add(pane, COVEY.name, COVEY.key, NOTICE, raw=False)
        except StorageError:
            self._retry.ask(RETRY_SECONDS)
        except CoveyError:
            pass  # Its queue is full, and this is tried again when a turn ends.
        return None

    def _withdraw(self, pane: Pane) -> None:
        self._notices.pop(pane.id, None)
        turn = self._queue.retried_turn(pane, COVEY.key, NOTICE)
        if turn and turn.typed is None:
            self._queue.cancel(turn, "the mail needs no notice any more")

    def _report_if_stuck(self, pane: Pane) -> None:
        held = self.held(pane)
        # An agent that is working gets to its mail without the person.
        if held is None or pane.id in self._reported_stuck or self._watchers[pane].judgement.state == "working":
            return
        if (left := held.since + NOTIFY_SECONDS - time.time()) > 0:
            self._later.ask(left)
        else:
            self._reported_stuck[pane.id] = pane
            self.stuck.emit(pane, held)

    async def listen(self, pane: Pane) -> bool:
        """Wait in an agent's own wake hook. Return True if it should wake, or False if a newer hook took over."""
        old = self._channels.get(pane.id)
        if old and not old.done():
            old.set_result(False)
        channel = self._channels[pane.id] = asyncio.Future[bool]()
        self._withdraw(pane)
        self._soon.ask(0)
        try:
            if wake := await channel:
                self._mail.mark(in_pane(pane).key, self._wanted(pane), "done")
            return wake
        finally:
            if self._channels.get(pane.id) is channel:
                del self._channels[pane.id]
            self._soon.ask(0)

    def _check_held(self, pane: Pane) -> list[int]:
        if wanted := self._wanted(pane):
            return wanted
        raise WrongStateError(f"No mail is held for {pane.handle}.")

    async def force(self, pane: Pane) -> None:
        """Type the notice although the agent is working or the person has just typed."""
        self._check_held(pane)

        def announce() -> None:
            wanted = self._check_held(pane)
            self._withdraw(pane)
            self._mail.mark(in_pane(pane).key, wanted, "done")

        if problem := await submit_now(self._watchers[pane], NOTICE, announce):
            raise WrongStateError(problem)

    def dismiss(self, pane: Pane) -> None:
        """Give up waking an agent for its held mail, and tell the senders."""
        key = in_pane(pane).key
        wanted = self._check_held(pane)
        senders = Counter(self._mail.unread(key)[number].sender_key for number in wanted)
        self._withdraw(pane)
        self._mail.mark(key, wanted, "done")
        for sender, count in senders.items():
            if sender != OWNER.key:
                news = f"The owner chose not to wake {pane.handle}; {count} of your messages stay in its inbox."
                self._membership.tell(sender, news)
