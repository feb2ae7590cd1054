"""Run round tables. Each step is on disk, so a table goes on under the next host."""

import asyncio
from dataclasses import dataclass
from typing import Protocol

from covey.access.identity.callers import pane_key
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turn, Turns
from covey.agents.detect.watchers import Watchers
from covey.agents.status import TurnStatus
from covey.api.tool import Call
from covey.base.errors import BusyError, CoveyError, NotFoundError, WrongStateError
from covey.base.hints import advised, use
from covey.base.signals import Signal, background, until
from covey.base.text import counted
from covey.features.notifications.alerts import Seating
from covey.features.rooms.messages import Message, MessageHistory, Sender, new_message
from covey.features.rooms.rooms import Room
from covey.features.round_tables.rules import RECORD_MESSAGES, Ending, Seat, Table, briefing
from covey.store.database import Database
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

TURN_SECONDS = 30 * 60


class SpeechEnded(Exception):
    """The reason why a table cannot go on."""

    def __init__(self, how: Ending, why: str = "") -> None:
        self.how = how
        self.why = why


@dataclass(frozen=True)
class Spoken:
    """How a seat's turn ended."""

    status: TurnStatus
    reply: str | None
    reason: str | None
    running: bool
    conversation: str | None

    @classmethod
    def of(cls, turn: Turn, pane: Pane | None, watchers: Watchers) -> "Spoken":
        running = watchers.runs_agent(turn.pane)
        return cls(turn.status, turn.reply, turn.reason, running, pane.record.conversation if pane else None)


class RemoteSpeakers(Protocol):
    """The seats on other machines."""

    async def offer(self, call: Call, address: str) -> tuple[Seat, str | None] | None:
        """Return the seat and its last answer, if the address is on another machine."""

    async def speak(self, table: Table, text: str) -> Spoken:
        """Prompt the speaker, and wait for its answer. Asking twice for the same turn of a table prompts once."""

    def cancel(self, table: Table) -> None:
        """Take back the speaker's prompt, unless it has been typed."""


class Tables(Seating):
    """The round tables that are running."""

    def __init__(
        self,
        database: Database,
        history: MessageHistory,
        panes: Panes,
        watchers: Watchers,
        queue: TypingQueue,
        turns: Turns,
        remote: RemoteSpeakers,
    ) -> None:
        self._remote = remote
        self.changed: Signal[()] = Signal()
        self.ended: Signal[Table] = Signal()
        self.running: dict[int, Table] = {}
        self._database = database
        self._history = history
        self._panes = panes
        self._watchers = watchers
        self._queue = queue
        self._turns = turns
        self._runners: dict[int, asyncio.Task[None]] = {}

    def take_over(self) -> None:
        for (number,) in self._database.execute("SELECT id FROM round_tables WHERE ended IS NULL"):
            self._run(self.get(number))

    def get(self, number: int) -> Table:
        if table := self.running.get(number):
            return table
        for (state,) in self._database.execute("SELECT state FROM round_tables WHERE id = ?", number):
            return Table.model_validate_json(state).model_copy(update={"id": number})
        raise NotFoundError(f"There is no table {number}.")

    def seats(self, pane: int) -> bool:
        return any(seat.pane == pane for table in self.running.values() for seat in table.seats)

    def check_free(self, table: Table) -> None:
        for other in self.running.values():
            for seat in table.seats:
                if any(seat.pane == taken.pane for taken in other.seats):
                    raise BusyError(
                        advised(
                            f"{seat.handle} is at table {other.id}", "stop that with ", use("table", stop=str(other.id))
                        )
                    )

    def start(self, table: Table, opening: Message | None) -> Table:
        self.check_free(table)
        seats = ", ".join(seat.handle for seat in table.seats)
        self._history.event(table.room, f"{'An exchange' if table.exchange else 'A round table'} began: {seats}.")
        if opening:
            self._history.record(table.room, opening)
        self._save(table)
        self._run(table)
        return table

    def stop(self, table: Table) -> None:
        if table.ended:
            raise WrongStateError(f"Table {table.id} has already ended ({table.ended}).")
        self._runners[table.id].cancel()
        self._end(table, SpeechEnded("stopped"))

    def stop_in(self, room: Room) -> None:
        for table in [one for one in self.running.values() if one.room == room.id]:
            self.stop(table)

    def _run(self, table: Table) -> None:
        self.running[table.id] = table
        self._runners[table.id] = background(self._go_round(table))
        self.changed.emit()

    async def _go_round(self, table: Table) -> None:
        try:
            while table.ended is None:
                await self._take_turn(table)
        except SpeechEnded as ended:
            self._end(table, ended)
        except CoveyError as error:
            self._end(table, SpeechEnded("unreachable", str(error).rstrip(".")))
        else:
            self._end(table, SpeechEnded(table.ended))

    async def _take_turn(self, table: Table) -> None:
        seat = table.speaker
        try:
            async with asyncio.timeout(TURN_SECONDS):
                turn = await (self._speak_remotely(table) if seat.far else self._speak(table))
        except TimeoutError:
            raise SpeechEnded("no answer", f"{seat.handle} took over {TURN_SECONDS // 60} minutes") from None
        if turn.status != "answered":
            reached = turn.status in ("interrupted", "failed") and turn.running
            raise SpeechEnded("no answer" if reached else "unreachable", (turn.reason or turn.status).rstrip("."))
        if not (reply := (turn.reply or "").strip()):
            raise SpeechEnded("nothing to pass on", f"{seat.handle} answered with no words")
        seat.conversation = seat.conversation or turn.conversation
        seat.seen = table.upto or seat.seen
        message = new_message(Sender(seat.handle, pane_key(seat.pane), "pane"), reply, "turn")
        message.once = f"turn {table.taken} at table {table.id}"
        if self._history.sent_once(message.once) is None:
            self._history.record(table.room, message)
        table.record_reply(reply)
        if table.ended is None:
            self._save(table)

    async def _speak(self, table: Table) -> Spoken:
        turn = self._prompt(table) if table.turn is None else self._turns.get(table.turn)
        await until(lambda: turn.ended, self._turns.changed, timeout=None)
        return Spoken.of(turn, self._panes.get(turn.pane), self._watchers)

    async def _speak_remotely(self, table: Table) -> Spoken:
        table.upto = table.upto or self._history.latest(table.room)
        self._save(table)
        return await self._remote.speak(table, self._briefing(table, table.upto))

    def _briefing(self, table: Table, upto: int) -> str:
        seat = table.speaker
        recent = self._history.page(table.room, 4 * RECORD_MESSAGES, before=upto + 1)
        unseen = [one for one in recent if one.id > seat.seen and _is_news(one, pane_key(seat.pane), seat.spoken)]
        if not unseen:
            raise SpeechEnded("nothing to pass on", "there is no topic, and no answer to begin with")
        return briefing(table, unseen)

    def _prompt(self, table: Table) -> Turn:
        seat = table.speaker
        pane = self._panes.get(seat.pane)
        if pane is None or not self._watchers.runs_agent(seat.pane):
            raise SpeechEnded("unreachable", f"{seat.handle} is not running an agent")
        if seat.conversation not in (None, pane.record.conversation):
            raise SpeechEnded("conversation changed", f"{seat.handle} is in another conversation than it began in")
        upto = self._history.latest(table.room)
        # Should the host have gone just after this, the same prompt joins that turn.
        turn = self._queue.add(pane, "the round table", f"table {table.id}", self._briefing(table, upto), raw=False)
        table.turn = turn.id
        seat.seen = upto
        self._save(table)
        return turn

    def _save(self, table: Table) -> None:
        columns = {"id": table.id or None, "state": table.model_dump_json(), "ended": table.ended}
        table.id = self._database.insert("round_tables", **columns)
        self.changed.emit()

    def _end(self, table: Table, ended: SpeechEnded) -> None:
        table.ended = ended.how
        table.why = ended.why
        del self.running[table.id], self._runners[table.id]
        turn = self._turns.open.get(table.turn or 0)
        if turn and turn.typed is None:
            self._queue.cancel(turn, "its round table has ended")
        if table.upto:
            self._remote.cancel(table)
        self._database.write_behind.add(lambda: self._save(table))
        self._database.write_behind.add(lambda: self._history.event(table.room, outcome(table)))
        self.changed.emit()
        self.ended.emit(table)


def _is_news(message: Message, seat: str, spoken: bool) -> bool:
    """Whether a seat is handed a message. It gets neither others' private mail nor its own words at this table."""
    public = message.kind != "event" and message.addressee_key in (None, seat)
    return public and not (spoken and message.sender_key == seat)


def outcome(table: Table) -> str:
    turns = counted(table.taken, "turn")
    what = "exchange" if table.exchange else "round table"
    why = f" ({table.why})" if table.why else ""
    return f"The {what} ended after {turns}: {table.ended}{why}."
