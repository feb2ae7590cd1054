"""Waiting for a turn's end, and how that is reported."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import Self

from pydantic import Field

from covey.access.identity.callers import Caller
from covey.agents.delivery.turns import Turn, Turns
from covey.agents.status import TurnStatus
from covey.api.redaction_kinds import Prose
from covey.api.results import Waited
from covey.base.errors import StorageError
from covey.base.hints import use
from covey.base.ids import PaneHandle, PaneId, Sentence, SentenceField, TurnId
from covey.base.redact import mask
from covey.base.signals import Signal, until
from covey.base.text import first_few
from covey.base.waits import Awaited, awaiting
from covey.features.prompts.deadlock import Edge, WaitGraph
from covey.store.database import Database


class TurnResult(Waited, Prose):
    """A turn's status, and its answer if it has one."""

    turn: TurnId
    pane: PaneId
    handle: PaneHandle
    status: TurnStatus
    reply: str | None
    reason: SentenceField | None
    ended: bool
    joined: bool = False
    """Whether the request repeated this turn's, so nothing new was sent."""
    asked_to_cancel: bool = Field(default=False, exclude=True)

    @classmethod
    def of(cls, turn: Turn) -> Self:
        return cls(
            turn=turn.id,
            pane=turn.pane,
            handle=turn.handle,
            status=turn.status,
            reply=turn.reply,
            reason=turn.reason,
            ended=turn.ended is not None,
        )

    def with_output_masked(self) -> Self:
        """Mask the reason for a failure, which may be an error that the agent's program printed."""
        return self.model_copy(update={"reason": mask(self.reason)}) if self.reason else self

    def plain(self) -> str:
        if self.joined and not self.ended:
            return f"You had sent this already, so it was not sent twice; `again` does that. {self._outcome()}"
        return self._outcome()

    def _outcome(self) -> str:
        if self.reply:
            return f"{self.reply}\n[{self.reason}]" if self.reason else self.reply
        said = f"Turn {self.turn} {self.status}{': ' + self.reason.rstrip('.') if self.reason else ''}."
        return (
            said
            if self.ended
            else Sentence(f"{said} Get the answer with ", use("wait", turn=self.turn), "; do not send it again.")
        )

    def source(self) -> str | None:
        return self.handle if self.reply or self.status == "failed" else None

    def exit_code(self) -> int:
        unanswered = self.ended and self.status != "answered" and not self.asked_to_cancel
        return 1 if unanswered else super().exit_code()


def _edge(caller: Caller, turn: Turn) -> Edge:
    return Edge(caller.pane.id if caller.pane else None, turn.pane, lambda: turn.status == "queued")


def _awaited(turns: Sequence[Turn]) -> Awaited:
    turn, *others = turns
    if others:
        handles = list(dict.fromkeys(one.handle for one in turns))
        return Awaited(f"Waiting for {first_few(handles, 5)} to answer", panes=[one.pane for one in turns])
    if turn.status == "queued":
        words = f"The prompt for {turn.handle} is queued"
    elif turn.status == "blocked":
        words = f"{turn.handle} waits for an answer in its pane"
    else:
        words = f"Waiting for {turn.handle} to answer"
    return Awaited(f"{words}: {turn.reason}" if turn.reason else words, panes=[turn.pane])


@dataclass
class TurnWaiter:
    """Waits for turns to end, and gives up a wait that would be a deadlock."""

    turns: Turns
    graph: WaitGraph
    database: Database
    collected: Signal[str, Turn] = field(default_factory=Signal)
    """Emitted when the caller with this key has been told how a turn ended."""
    _waiting: list[tuple[str, int]] = field(default_factory=list)

    def is_awaited(self, turn: Turn) -> bool:
        return (turn.sender_key, turn.id) in self._waiting

    async def wait(self, caller: Caller, turn: Turn, seconds: float) -> TurnResult:
        self._waiting.append((caller.key, turn.id))
        try:
            stuck = await self.until_one_ends(caller, [turn], seconds)
            (result,) = await self.collect(caller, [turn], stuck)
        finally:
            self._waiting.remove((caller.key, turn.id))
        return result

    async def until_one_ends(self, caller: Caller, turns: Sequence[Turn], seconds: float) -> list[Turn]:
        """Wait for one of some turns to end. Return any for which the wait has been given up as a deadlock."""
        edges = [_edge(caller, turn) for turn in turns]
        # A turn can stay parked for hours, so an agent is told at once. The owner is shown what is waited for.
        moving = [] if caller.acts_for_owner else [turn for turn in turns if not turn.is_parked]

        def has_news() -> bool:
            return any(turn.ended for turn in turns) or any(turn.is_parked for turn in moving)

        def stuck() -> list[Turn]:
            waits = zip(turns, edges, strict=True)
            return [turn for turn, edge in waits if turn.ended is None and self.graph.must_give_way(edge)]

        with ExitStack() as stack:
            for edge in edges:
                stack.enter_context(self.graph.waiting(edge))
            stack.enter_context(awaiting(lambda: _awaited(turns), self.turns.changed))
            changes = self.turns.changed, self.graph.changed
            await until(lambda: has_news() or stuck(), *changes, timeout=seconds)
            return stuck()

    async def collect(self, caller: Caller, turns: Sequence[Turn], stuck: Sequence[Turn]) -> list[TurnResult]:
        """Return how some turns stand, for a caller that is about to be told. `stuck` are those that wait for it."""
        results = [TurnResult.of(turn) for turn in turns]
        if any(result.ended for result in results):
            # A disk that fails must not keep an answer from its caller.
            with suppress(StorageError):
                await self.database.synced()
        for turn, result in zip(turns, results, strict=True):
            result.timed_out = not result.ended
            if result.ended:
                self.collected.emit(caller.key, turn)
            elif turn in stuck:
                result.reason = f"{turn.handle} is itself waiting for you, so finish your own turn first"
        return results
