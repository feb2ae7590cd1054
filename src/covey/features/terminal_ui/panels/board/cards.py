"""A room's tasks, joined with what is under way and put in the order of their stages."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from covey.features.board.topics import BOARDS
from covey.features.board.views import AttemptView, BoardTask, BoardView, RaceView
from covey.features.terminal_ui.ui import Ui

Stage = Literal["stuck", "ready", "landing", "review", "checking", "working", "backlog", "done"]
STAGES: tuple[Stage, ...] = get_args(Stage)
"""The stages as they are listed, with those that wait for the person first."""
_LEADING: tuple[Stage, ...] = ("landing", "working", "checking", "review", "ready", "stuck")


@dataclass(frozen=True)
class Card:
    """A task, with the attempts that are under way. Only a race has several."""

    task: BoardTask
    stage: Stage
    attempts: Sequence[AttemptView] = ()
    race: RaceView | None = None

    @property
    def number(self) -> int:
        return self.task.task


def board_of(ui: Ui, room: str) -> BoardView | None:
    return next((board for board in ui.topics[BOARDS] if board.room == room), None)


def card_of(task: BoardTask, attempts: Sequence[AttemptView], board: BoardView | None) -> Card:
    if not (attempts and board):
        return Card(task, "done" if task.status == "done" else "backlog")
    race = next((one for one in board.races if one.task == task.task), None)
    leading = min((one.stage or "stuck" for one in attempts), key=_LEADING.index)
    return Card(task, "review" if race and race.status == "judging" else leading, attempts, race)


def cards_of(tasks: Sequence[BoardTask], board: BoardView | None, words: Sequence[str]) -> list[Card]:
    """Return the cards that have all of some words in their number or their title."""
    attempts = defaultdict[int, list[AttemptView]](list)
    if board:
        for attempt in board.attempts:
            attempts[attempt.task].append(attempt)
    cards = []
    for task in tasks:
        if all(word in f"#{task.task} {task.title}".lower() for word in words):
            card = card_of(task, attempts.get(task.task, ()), board)
            # The list comes later than the attempts. Until it says how one has ended, its task stays where it was.
            cards.append(Card(task, task.stage) if card.stage == "backlog" and task.stage else card)
    return sorted(cards, key=lambda one: (STAGES.index(one.stage), one.attempts[0].since if one.attempts else 0))
