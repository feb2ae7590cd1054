"""Each pane's failed turn, which stands until it is retried or dismissed, and holds the prompts behind it."""

from dataclasses import asdict, dataclass, replace

from covey.agents.delivery.turns import Turn
from covey.base.hints import advice, use
from covey.base.ids import Sentence
from covey.base.signals import Signal
from covey.base.text import valid
from covey.store.database import Database

_FACT = "failed turns"
_REASON_LENGTH = 4000


@dataclass(frozen=True)
class Failure:
    """A failed turn that nobody has dealt with."""

    turn: int
    sender_key: str
    reason: str
    held: tuple[int, ...] = ()
    """The turns that wait until it has been dealt with. Some may have been cancelled since."""

    def why_held(self, pane: int) -> Sentence:
        how = advice("; ", use("prompt", pane, retry=True), " sends that again")
        return Sentence("turn ", self.turn, " failed before it, and has not been retried or dismissed", how)


class Failures:
    """The stored failures, by pane, and the open turns that have been let past the prompts that those held."""

    def __init__(self, database: Database) -> None:
        self.changed: Signal[()] = Signal()
        self.settled: Signal[int] = Signal()
        """The failure of the turn with this id has been dealt with."""
        self._database = database
        stored = database.fact(_FACT) or {"standing": {}, "ahead": []}
        self.standing: dict[int, Failure] = {
            int(pane): Failure(**{**one, "held": tuple(one["held"])}) for pane, one in stored["standing"].items()
        }
        self.ahead: set[int] = set(stored["ahead"])

    def holds(self, turn: Turn) -> bool:
        failure = self.standing.get(turn.pane)
        return failure is not None and turn.id in failure.held

    def add(self, turn: Turn, reason: str, behind: list[Turn]) -> None:
        """Let a turn's failure stand, in place of any earlier one in its pane."""
        self.standing[turn.pane] = Failure(
            turn.id, turn.sender_key, valid(reason[:_REASON_LENGTH]), tuple(one.id for one in behind)
        )
        self._store()

    def hold_too(self, turn: Turn) -> None:
        failure = self.standing[turn.pane]
        self.standing[turn.pane] = replace(failure, held=(*failure.held, turn.id))
        self._store()

    def let_ahead(self, turn: Turn) -> None:
        self.ahead.add(turn.id)
        self._store()

    def turn_ended(self, turn: Turn) -> None:
        if turn.id in self.ahead:
            self.ahead.remove(turn.id)
            self._store()

    def settle(self, pane: int) -> None:
        """End a pane's failure, if it has one. The prompts that it held go on."""
        if failure := self.standing.pop(pane, None):
            self.settled.emit(failure.turn)
            self._store()

    def _store(self) -> None:
        def store() -> None:
            standing = {pane: asdict(one) for pane, one in self.standing.items()}
            self._database.set_fact(_FACT, {"standing": standing, "ahead": sorted(self.ahead)})

        self._database.write_behind.add(store)
        self.changed.emit()
