"""The panel that lists a room's tasks by stage, under the state of its run."""

from collections import Counter
from collections.abc import Collection
from functools import partial

from covey.api.topics import AnyTopic
from covey.features.board.tools.listing import TaskList
from covey.features.board.topics import BOARDS, TASKS
from covey.features.board.views import BoardTask, RunView
from covey.features.rooms.views import RoomView
from covey.features.terminal_ui.drawing.geometry import Rect
from covey.features.terminal_ui.drawing.text import BOLD, DIM, INVERSE, PLAIN, Part, line, paragraphs, spread
from covey.features.terminal_ui.panels.board import wording
from covey.features.terminal_ui.panels.board.cards import STAGES, Card, Stage, board_of, cards_of
from covey.features.terminal_ui.panels.board.forms import BoardForms
from covey.features.terminal_ui.panels.board.task import TaskPanel
from covey.features.terminal_ui.panels.board.task_commands import task_commands, waits_for_person
from covey.features.terminal_ui.panels.full_screen.commands import Button, Command, add_buttons
from covey.features.terminal_ui.panels.full_screen.full_panel import FullPanel, problem_rows, report
from covey.features.terminal_ui.panels.full_screen.overlays import asking
from covey.features.terminal_ui.panels.full_screen.query_line import QueryLine
from covey.features.terminal_ui.panels.full_screen.rooms import choose_room, shown_room
from covey.features.terminal_ui.panels.panel import Sheet, Work, moved, scrolled_to
from covey.features.terminal_ui.panels.simple import PAGER_KEYS
from covey.features.terminal_ui.ui import Ui
from covey.terminal.screen.rows import BLANK, Row

# A run changes the list all the time, and the host sends all of it. A long one would keep the host from the run.
REST_SECONDS_PER_TASK = 0.001
SENTENCES_FROM = 130
SENTENCE_ROWS = 2
_EMPTY = "There is no task yet. Add one with a, or import a list with i. R then gives each an agent and a worktree."


def open_board(ui: Ui, room: str | None = None, task: int | None = None) -> None:
    """Show a room's board, and over it any one task."""
    name = shown_room(ui, "board", room)
    ui.close_all()
    ui.open(board := BoardPanel(ui, name))
    if task is not None:
        board.open_task(task)


class BoardPanel(FullPanel):
    """The selection stays with its task as that moves through the stages."""

    action = "board"

    def __init__(self, ui: Ui, room: str) -> None:
        super().__init__(ui)
        self._room = room
        self._forms = BoardForms(ui, room, self._select)
        self._tasks = self.fetch(self._read)
        self._filter = QueryLine("Words of a title, or a number")
        self._selected: int | None = None
        self._position = 0
        self._top = 0
        self._page = 1
        self._cards: list[Card] = []
        self._positions: dict[int, int] = {}
        self._rows: list[Card | Stage] = []
        self._counts = Counter[Stage]()
        self._listed: tuple[list[BoardTask] | None, str] | None = None

    @property
    def _run(self) -> RunView | None:
        board = board_of(self.ui, self._room)
        return board.run if board else None

    async def _read(self) -> list[BoardTask]:
        tasks = TaskList.model_validate(await self._forms.call("list")).tasks
        if (run := self._run) and run.is_going and not run.paused:
            self._tasks.rest(len(tasks) * REST_SECONDS_PER_TASK)
        return tasks

    def topics_changed(self, topics: Collection[AnyTopic]) -> None:
        super().topics_changed(topics)
        if TASKS in topics:
            self._tasks.mark_stale()
        if BOARDS in topics:
            self._listed = None

    def uncovered(self) -> None:
        # What the person has just done must not wait for the end of a rest.
        if not self._tasks.is_current:
            self._tasks.stop()

    def _arrange(self) -> None:
        """Bring the cards and the rows up to date."""
        tasks = self._tasks.value
        if self._listed and self._listed[0] is tasks and self._listed[1] == self._filter.text:
            return
        self._listed = tasks, self._filter.text
        self._cards = cards_of(tasks or [], board_of(self.ui, self._room), self._filter.text.lower().split())
        self._positions = {card.number: position for position, card in enumerate(self._cards)}
        self._counts = Counter()
        self._rows = []
        for card in self._cards:
            if card.stage not in self._counts:
                self._rows.append(card.stage)
            self._counts[card.stage] += 1
            self._rows.append(card)

    def _current(self) -> Card | None:
        """Return the selected card. If its task is not listed, that is the one in its place."""
        self._arrange()
        if not self._cards:
            return None
        self._position = self._positions.get(self._selected or 0, min(self._position, len(self._cards) - 1))
        card = self._cards[self._position]
        self._selected = self._selected or card.number
        return card

    def _select(self, task: int) -> None:
        self._selected = task

    def draw_body(self, width: int, height: int) -> Sheet:
        tasks = self._tasks.get()
        current = self._current()
        hints = [("↑↓", "move"), ("←→", "stage"), ("Shift+↑↓", "reorder"), ("Esc", "closes")]
        sheet = Sheet(f"Board of {self._room}", [line(wording.run_state(self._run), width)], hints)
        add_buttons(sheet, width, self._stage_buttons(width))
        self._filter.add_to(sheet, width)
        sheet.rows += problem_rows(self._tasks.problem, width)
        if current is None:
            empty = "No task has those words." if tasks else _EMPTY
            sheet.rows += [] if self._tasks.problem else paragraphs("Reading…" if tasks is None else empty, width, DIM)
            return sheet
        sheet.note = f"{self._position + 1:,} of {len(self._cards):,}"
        self._page = max(1, height - len(sheet.rows) - SENTENCE_ROWS)
        row = self._position + list(self._counts).index(current.stage) + 1
        self._top = scrolled_to(min(self._top, row - 1), row, self._page, len(self._rows))
        for item in self._rows[self._top : self._top + self._page]:
            if isinstance(item, Card):
                sheet.clicks.append((Rect(0, len(sheet.rows), width, 1), partial(self._click, item.number)))
                sheet.rows.append(_card_row(item, width, item is current))
            else:
                rule = ("─", DIM)
                heading: list[Part] = [rule, (f" {item.capitalize()} ", BOLD), (f"{self._counts[item]:,} ", DIM)]
                sheet.rows.append(spread(heading, [], width, fill=rule))
        sheet.rows += [BLANK] * (height - len(sheet.rows) - SENTENCE_ROWS)
        sheet.rows += paragraphs(" ".join(wording.sentence_of(current)[: 2 * width].split()), width, DIM)
        return sheet

    def _stage_buttons(self, width: int) -> list[Button]:
        """Return a button for each stage that has tasks, and in a wide terminal for the others too."""
        buttons: list[Button] = []
        for stage in STAGES:
            if (count := self._counts[stage]) or width >= SENTENCES_FROM:
                mark, style = wording.MARKS[stage]
                label = [(mark, style if count else DIM), (f" {count:,} {stage}", PLAIN if count else DIM)]
                buttons.append((label, partial(self._go_to_stage, stage)))
        return buttons

    def _go_to_stage(self, stage: Stage) -> None:
        self._selected = next((card.number for card in self._cards if card.stage == stage), self._selected)

    def _click(self, task: int) -> None:
        self._filter.is_open = False
        if task == self._selected:
            self.open_task(task)
        self._selected = task

    def open_task(self, task: int) -> TaskPanel:
        self._selected = task
        self.ui.open(panel := TaskPanel(self._forms, task))
        return panel

    def _open(self, task: int) -> None:
        self.open_task(task)

    async def _land(self, task: int) -> None:
        await self.open_task(task).read_and_ask_to_land()

    def commands(self) -> list[Command]:
        forms = self._forms
        card = self._current()
        own = [Command("a", "Add", forms.add), *self._run_commands()]
        more = [
            Command("i", "Import", forms.import_tasks),
            Command("/", "Filter", self._filter.open),
            Command("V", "Start a race", forms.race),
            Command("#", "Another room", partial(choose_room, self.ui, self._describe, partial(open_board, self.ui))),
        ]
        if card is None:
            return own + more
        first = [Command("Enter", "Compare" if card.race else "Open", partial(self._open, card.number))]
        if not card.race and any(waits_for_person(one) and one.changed for one in card.attempts):
            first.append(Command("l", "Land", partial(self._land, card.number)))
        of_task = task_commands(forms, card, card.attempts)
        if card.stage == "backlog":
            moves = {"Up": "Move up", "Down": "Move down", "Home": "Move to the top", "End": "Move to the end"}
            more += [Command(f"Shift+{key}", label, partial(self._reorder, card, key)) for key, label in moves.items()]
        replies = [one for one in of_task if one.key == "r"]
        return [*first, *replies, *own, *(one for one in of_task if one.key != "r"), *more]

    def _describe(self, room: RoomView) -> str:
        board = board_of(self.ui, room.name)
        stages = Counter(one.stage for one in board.attempts) if board else Counter()
        return ", ".join(f"{count} {stage}" for stage, count in stages.items())

    def _run_commands(self) -> list[Command]:
        run = self._run
        commands = [Command("R", "Run all", self._forms.run)]
        call = partial(report, self.ui, "task", room=self._room)
        if run and run.paused:
            text = f"Agents are started again: {wording.run_summary(run)}."
            return [asking(self.ui, "p", "Resume", "Resume the run?", text, partial(call, action="resume")), *commands]
        if run and (run.is_going or run.is_full):
            text = "No new task starts. Those under way go on."
            return [asking(self.ui, "p", "Pause", "Pause the run?", text, partial(call, action="pause")), *commands]
        return commands

    async def _reorder(self, card: Card, key: str) -> None:
        backlog = [one.number for one in self._cards if one.stage == "backlog"]
        if card.number not in backlog:
            return
        now = backlog.index(card.number)
        wanted = moved(now, key, len(backlog), 1)
        if wanted is None or wanted == now:
            return
        backlog.remove(card.number)
        before = backlog[wanted] if wanted < len(backlog) else None
        await self._forms.call("move", task=card.number, before=before, last=before is None)
        await self._tasks.renew()

    def press(self, key: str) -> Work:
        return None if self._filter.press(key) else super().press(key)

    def paste(self, text: str) -> None:
        self._filter.paste(text)

    def move(self, key: str) -> None:
        card = self._current()
        if card is None:
            return
        if step := {"Left": -1, "Shift+Tab": -1, "Right": 1, "Tab": 1}.get(key):
            stages = list(self._counts)
            self._go_to_stage(stages[(stages.index(card.stage) + step) % len(stages)])
        elif (position := moved(self._position, PAGER_KEYS.get(key, key), len(self._cards), self._page)) is not None:
            self._selected = self._cards[position].number

    def scroll(self, rows: int) -> None:
        if self._current():
            self._selected = self._cards[max(0, min(self._position + rows, len(self._cards) - 1))].number


def _card_row(card: Card, width: int, is_selected: bool) -> Row:
    faint = PLAIN if is_selected else DIM
    mark, style = wording.MARKS[card.stage]
    left: list[Part] = [" ", (mark, PLAIN if is_selected else style), (f" #{card.number:<3} ", faint), card.task.title]
    if width >= SENTENCES_FROM and (sentence := wording.sentence_of(card)):
        left.append((f"  {sentence}", faint))
    facts = wording.facts_of(card)
    return spread(left, [(f" {facts} ", faint)], width, INVERSE if is_selected else PLAIN)
