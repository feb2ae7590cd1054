"""Turns: each prompt and its outcome, on disk before anyone is told of it."""

import time
from dataclasses import asdict, dataclass

from covey.agents.delivery.progress import Progress
from covey.agents.delivery.turn_gate import TurnGate
from covey.agents.status import TurnStatus
from covey.base.errors import NotFoundError, StorageError
from covey.base.ids import Sentence
from covey.base.signals import Signal
from covey.base.text import valid
from covey.store.database import Database

KEPT_SECONDS = 30 * 86400
MAX_SEARCHED = 2000
COVEY_KEY = "covey"
"""The sender's key of the prompts that Covey itself sends, such as a notice of mail."""
OBSERVED_KEY = "observed"
"""The sender's key of the turns that Covey did not send and only follows, such as those that the person types."""
BY_ITSELF = "the agent itself"
"""The sender of an observed turn that the agent began unprompted."""
EXPIRED = "it expired after"
"""How the reason begins for a turn that was cancelled because it had waited too long to be typed."""
STRANDED = "before the prompt was typed"
"""How the reason ends for a turn that was cancelled because its agent had gone."""


@dataclass(frozen=True)
class TurnOutcome:
    """How a turn ended."""

    status: TurnStatus
    reason: str | None = None
    reply: str | None = None


@dataclass
class Turn:
    """One prompt to one pane, from the queue to its outcome."""

    id: int
    pane: int
    handle: str
    sender: str
    sender_key: str
    text: str
    raw: bool
    status: TurnStatus
    created: float
    reason: str | None = None
    """Why the turn is held, or why it ended as it did."""
    reply: str | None = None
    typed: float | None = None
    """The time just before the paste. From then on the prompt is typed again only if that paste is gone."""
    ended: float | None = None
    entered: float | None = None
    """The time just before Enter. A turn that is typed but not entered has not been given to the agent."""
    joinable: bool = True
    """The same text from the same sender is a retry of this turn's request, for as long as the turn is open."""
    held_by_chat: bool = False
    """What holds the turn is the unsent text of the pane's chat view. This is not stored."""
    is_parked: bool = False
    """The turn waits for a failure to be dealt with, or for a usage limit to end. This is not stored either."""

    @property
    def is_observed(self) -> bool:
        """Whether the turn began in the pane itself, so that it is in no typing queue and has no caller."""
        return self.sender_key == OBSERVED_KEY

    @property
    def has_expired(self) -> bool:
        return self.status == "cancelled" and (self.reason or "").startswith(EXPIRED)

    @property
    def was_stranded(self) -> bool:
        return self.status == "cancelled" and (self.reason or "").endswith(STRANDED)

    @property
    def was_given_at_launch(self) -> bool:
        """Whether the agent got the prompt as an argument, so that there was nothing to type."""
        return self.typed is not None and self.typed < self.created


class Turns:
    """The stored turns. Those that are open are kept in memory too."""

    def __init__(self, database: Database) -> None:
        self.changed: Signal[()] = Signal()
        self.added: Signal[Turn] = Signal()
        self.ended: Signal[Turn] = Signal()
        """Like `added`, this is only for the turns that Covey sends."""
        self.any_added: Signal[Turn] = Signal()
        self.any_ended: Signal[Turn] = Signal()
        """Like `any_added`, this is for the observed turns too."""
        self.storing: Signal[Turn] = Signal()
        """Any turn's beginning or end is being stored, in a transaction that is still open."""
        self.gate = TurnGate()
        self.progress: dict[int, Progress] = {}
        """What is known of each turn that a tracker is following."""
        self.continued_by_covey: set[int] = set()
        """The open turns from whose end Covey itself goes on, as the board does."""
        self.continuation_changed: Signal[Turn] = Signal()
        """An open turn has joined or left those."""
        self._database = database
        self._unstored: dict[int, Turn] = {}
        self._forget_old()
        rows = database.execute("SELECT * FROM turns WHERE ended IS NULL ORDER BY id")
        self.open: dict[int, Turn] = {row["id"]: Turn(**row) for row in rows}

    def get(self, number: int) -> Turn:
        turn = self.open.get(number) or self._unstored.get(number)
        if turn:
            return turn
        for row in self._database.execute("SELECT * FROM turns WHERE id = ?", number):
            return Turn(**row)
        raise NotFoundError(Sentence("There is no turn ", number, "."))

    def set_continued_by_covey(self, turn: Turn, is_continued: bool) -> None:
        """Say whether Covey itself goes on from a turn's end. That means nothing for one that has ended."""
        if turn.ended is None:
            if is_continued:
                self.continued_by_covey.add(turn.id)
            else:
                self.continued_by_covey.discard(turn.id)
            self.continuation_changed.emit(turn)

    def sent_by(self, sender_key: str, pane: int) -> Turn | None:
        rows = self._database.execute("SELECT id FROM turns WHERE sender_key = ? AND pane = ?", sender_key, pane)
        return self.get(rows[0][0]) if rows else None

    def later_in(self, pane: int, after: int) -> list[Turn]:
        """Return a pane's turns that follow one of them, oldest first."""
        rows = self._database.execute("SELECT id FROM turns WHERE pane = ? AND id > ? ORDER BY id", pane, after)
        return [self.get(row[0]) for row in rows]

    def last_typed(self, pane: int) -> Turn | None:
        query = "SELECT id FROM turns WHERE pane = ? AND typed IS NOT NULL AND sender_key != ? ORDER BY id DESC LIMIT 1"
        rows = self._database.execute(query, pane, OBSERVED_KEY)
        return self.get(rows[0][0]) if rows else None

    def latest_to(self, address: str) -> Turn | None:
        """Return the latest turn of the pane that had this id or handle."""
        query = (
            "SELECT id FROM turns WHERE CAST(pane AS TEXT) = ?1 OR handle = ?1 COLLATE NOCASE ORDER BY id DESC LIMIT 1"
        )
        rows = self._database.execute(query, valid(address))
        return self.get(rows[0][0]) if rows else None

    def newest_first(self, pane: int | None, since: float, unanswered: bool) -> list[tuple[int, int]]:
        """Return the id and the pane of the latest turns that were open at or after a time, of one pane or of all."""
        query = (
            "SELECT id, pane FROM turns WHERE (?1 IS NULL OR pane = ?1) AND (ended IS NULL OR ended >= ?2) "
            "AND (NOT ?3 OR (ended IS NOT NULL AND status != 'answered')) ORDER BY id DESC LIMIT ?4"
        )
        return [(row[0], row[1]) for row in self._database.execute(query, pane, since, unanswered, MAX_SEARCHED)]

    def set_text(self, turn: Turn, text: str) -> None:
        """Change the prompt of a turn whose typing has not begun, or give an observed turn the one that it had."""
        turn.text = text
        self._database.write_behind.add(
            lambda: self._database.execute("UPDATE turns SET text = ? WHERE id = ?", text, turn.id)
        )
        self.changed.emit()

    def set_handle(self, turn: Turn, handle: str) -> None:
        """Say whom a turn is for, once its pane has another agent."""
        turn.handle = handle
        self._database.write_behind.add(
            lambda: self._database.execute("UPDATE turns SET handle = ? WHERE id = ?", handle, turn.id)
        )

    def add(self, turn: Turn) -> Turn:
        self._forget_old()
        columns = asdict(turn)
        del columns["id"], columns["held_by_chat"], columns["is_parked"]
        with self._database.atomic():
            turn.id = self._database.insert("turns", **columns)
            self.storing.emit(turn)
        self.open[turn.id] = turn
        self.any_added.emit(turn)
        if not turn.is_observed:
            self.added.emit(turn)
        self.changed.emit()
        return turn

    def _forget_old(self) -> None:
        self._database.execute("DELETE FROM turns WHERE ended < ?", time.time() - KEPT_SECONDS)

    async def mark_typed(self, turn: Turn) -> None:
        """Return only once the disk says that the prompt is typed. After a `StorageError` it is still waiting."""
        now = time.time()
        self._database.execute("UPDATE turns SET typed = ? WHERE id = ?", now, turn.id)
        turn.typed = now
        turn.reason = None
        turn.held_by_chat = False
        try:
            await self._database.synced()
        except StorageError:
            self.mark_untyped(turn)
            raise

    def mark_untyped(self, turn: Turn) -> None:
        """Put a turn back to waiting, once it is certain that the agent has not had it and the box is empty."""
        turn.typed = None
        self._store_progress(turn)

    def mark_entered(self, turn: Turn) -> None:
        turn.entered = time.time()
        self._store_progress(turn)

    def _store_progress(self, turn: Turn) -> None:
        """Store how far the typing has come. A full disk must not leave a pasted prompt without its Enter."""
        statement = "UPDATE turns SET typed = ?, entered = ? WHERE id = ?"
        self._database.write_behind.add(lambda: self._database.execute(statement, turn.typed, turn.entered, turn.id))

    def show(self, turn: Turn, status: TurnStatus, reason: str | None = None, by_chat: bool = False) -> None:
        """Change what callers see of an open turn. A later host works this out again, so it is not stored."""
        if (turn.status, turn.reason, turn.held_by_chat) != (status, reason, by_chat):
            turn.status = status
            turn.reason = reason
            turn.held_by_chat = by_chat
            self.changed.emit()

    def end(self, turn: Turn, status: TurnStatus, reason: str | None = None, reply: str | None = None) -> None:
        if turn.ended is not None:
            return
        turn.status = status
        turn.reason = valid(reason) if reason else reason
        turn.reply = valid(reply) if reply else reply
        turn.ended = time.time()
        self._unstored[turn.id] = self.open.pop(turn.id)

        def store() -> None:
            with self._database.atomic():
                self._database.execute(
                    "UPDATE turns SET status = ?, reason = ?, reply = ?, ended = ? WHERE id = ?",
                    *(turn.status, turn.reason, turn.reply, turn.ended, turn.id),
                )
                self.storing.emit(turn)
            del self._unstored[turn.id]

        # First, so that a host which is killed in between has kept word of a failure.
        self.any_ended.emit(turn)
        self._database.write_behind.add(store)
        self.continued_by_covey.discard(turn.id)
        self.changed.emit()
        if not turn.is_observed:
            self.ended.emit(turn)
