"""The panel that shows one task: its attempts with their check, review, question and diff."""

from collections.abc import Collection, Sequence
from functools import partial

from covey.api.topics import AnyTopic
from covey.base.errors import BusyError, ChangedError
from covey.features.board.tools.listing import ShownTask
from covey.features.board.topics import TASKS
from covey.features.board.views import AttemptDetail, AttemptView
from covey.features.review.diff_views import DiffResult
from covey.features.terminal_ui.drawing.geometry import Rect
from covey.features.terminal_ui.drawing.text import DIM, WARNING, line, paragraphs
from covey.features.terminal_ui.panels.board.cards import Card, board_of, card_of
from covey.features.terminal_ui.panels.board.forms import BoardForms
from covey.features.terminal_ui.panels.board.task_commands import task_commands, waits_for_person
from covey.features.terminal_ui.panels.board.task_text import entry_rows, task_blocks
from covey.features.terminal_ui.panels.diff.diff_rows import size_of
from covey.features.terminal_ui.panels.diff.diff_view import HINTS, DiffView
from covey.features.terminal_ui.panels.full_screen.commands import Command
from covey.features.terminal_ui.panels.full_screen.full_panel import FullPanel, problem_rows
from covey.features.terminal_ui.panels.full_screen.overlays import Consent
from covey.features.terminal_ui.panels.full_screen.scroller import Block
from covey.features.terminal_ui.panels.panel import Sheet, scrolled_to

ENTRY_WIDTHS = (25, 40)
# At these stages the diff is that of the worktree as it is now, and not one that the board has kept.
_LIVE = ("working", "checking", "stuck")


class TaskPanel(FullPanel):
    """A landing names the revision whose diff is shown, so the host lands that or nothing."""

    def __init__(self, forms: BoardForms, number: int) -> None:
        super().__init__(forms.ui)
        self._forms = forms
        self._number = number
        self._chosen: int | None = None
        self._task = self.fetch(self._read_task)
        self._diff = self.fetch(self._read_diff)
        self._view = DiffView(self.ui, self._read_file)
        self._with_history = False
        self._has_changed = False
        self._text: tuple[object, Sequence[Block]] = (None, [])
        self._first_entry = 0

    async def _read_task(self) -> ShownTask:
        return ShownTask.model_validate(await self._forms.call("show", task=self._number))

    async def _read_file(self, path: str | None) -> DiffResult:
        attempt = self._attempt
        answer = await self._forms.call("diff", task=self._number, attempt=attempt and attempt.attempt, file=path)
        return DiffResult.model_validate(answer)

    async def _read_diff(self) -> tuple[int, DiffResult] | None:
        """Return the diff, with the attempt that it is of."""
        attempt = self._attempt
        # Before its agent has a pane, an attempt has no worktree to look at.
        if attempt is None or not (attempt.changed or (attempt.stage in _LIVE and attempt.pane)):
            return None
        before = self._shown_diff
        diff = await self._read_file(None)
        if before and before.files != diff.files and waits_for_person(attempt):
            self._has_changed = True
        return attempt.attempt, diff

    def topics_changed(self, topics: Collection[AnyTopic]) -> None:
        super().topics_changed(topics)
        if TASKS in topics:
            self._task.mark_stale()

    def _under_way(self) -> list[AttemptView]:
        board = board_of(self.ui, self._forms.room)
        return [one for one in board.attempts if one.task == self._number] if board else []

    @property
    def _card(self) -> Card | None:
        task = self._task.value
        return card_of(task, self._under_way(), board_of(self.ui, self._forms.room)) if task else None

    @property
    def _attempts(self) -> list[AttemptDetail]:
        """The entries of a race that is on, or else all attempts."""
        attempts = self._task.value.attempts if self._task.value else []
        return [one for one in attempts if one.is_in_race and one.stage] or attempts

    @property
    def _attempt(self) -> AttemptDetail | None:
        attempts = self._attempts
        if chosen := next((one for one in attempts if one.attempt == self._chosen), None):
            return chosen
        return max(reversed(attempts), key=lambda one: bool(one.stage) or one.ending == "landed", default=None)

    @property
    def _shown_diff(self) -> DiffResult | None:
        attempt = self._attempt
        read = self._diff.value
        return read[1] if read and attempt and read[0] == attempt.attempt else None

    def _follow(self) -> None:
        """Have whatever is out of date read again."""
        self._task.get(self._under_way())
        card = self._card
        if card and card.race and self._chosen is None and (entries := self._attempts):
            winner = card.race.verdict.winner if card.race.verdict else None
            self._chosen = next((one for one in entries if one.name == winner), entries[0]).attempt
        if attempt := self._attempt:
            pane = self.ui.topics.pane(attempt.pane) if attempt.stage in _LIVE else None
            self._diff.get((attempt.attempt, attempt.stage, attempt.since, attempt.size(), pane and pane.state))

    def draw_body(self, width: int, height: int) -> Sheet:
        self._follow()
        card = self._card
        sheet = Sheet(f"#{self._number}", problem_rows(self._task.problem or self._diff.problem, width), HINTS)
        if card is None:
            sheet.rows = sheet.rows or paragraphs("Reading it…", width, DIM)
            return sheet
        sheet.title += f" {card.task.title}"
        if self._has_changed:
            sheet.rows += paragraphs("! The diff has changed since you began to look at it.", width, WARNING)
        attempt = self._attempt
        if attempt and len(self._attempts) > 1:
            self._draw_entries(sheet, card, attempt, width)
        if (shown := (card, attempt, self._with_history)) != self._text[0]:
            self._text = shown, task_blocks(card, attempt, self._with_history)
        diff = self._shown_diff
        sheet.note = size_of(diff) if diff and diff.files else ""
        self._view.show(diff, self._text[1])
        self._view.add_to(sheet, width, height)
        return sheet

    def _draw_entries(self, sheet: Sheet, card: Card, chosen: AttemptDetail, width: int) -> None:
        entries = self._attempts
        count = max(1, min(len(entries), width // ENTRY_WIDTHS[0]))
        column = min(ENTRY_WIDTHS[1], width // count)
        at = entries.index(chosen)
        self._first_entry = scrolled_to(self._first_entry, at, count, len(entries))
        shown = entries[self._first_entry : self._first_entry + count]
        rows = entry_rows(shown, chosen.attempt, card.race.verdict if card.race else None, column)
        for place, entry in enumerate(shown):
            area = Rect(place * column, len(sheet.rows), column, len(rows))
            sheet.clicks.append((area, partial(self._choose, entry.attempt)))
        what = "entry" if chosen.is_in_race else "attempt"
        sheet.clicks.append((Rect(0, len(sheet.rows) + len(rows), width, 1), partial(self.move, "Tab")))
        sheet.rows += [*rows, line([(f"─ {what} {at + 1} of {len(entries)} ".ljust(width, "─"), DIM)], width)]
        sheet.hints = [("←→", what), *HINTS]

    def _choose(self, attempt: int) -> None:
        self._chosen = attempt
        self._has_changed = False
        self._view.scroller.go_to(0)

    def commands(self) -> list[Command]:
        card = self._card
        if card is None or self._task.problem:
            return []
        attempt = self._attempt
        in_view = [one for one in card.attempts if attempt and one.attempt == attempt.attempt]
        commands = task_commands(self._forms, card, in_view)
        if in_view and self._may_land(card, in_view[0]):
            commands.insert(0, Command("l", "Pick and land" if card.race else "Land", self.ask_to_land))
            if not in_view[0].needs_pull_request:
                commands.append(Command("L", "Open a pull request", partial(self.ask_to_land, by_pull=True)))
        history = [Command("h", "History", self._toggle_history)] if attempt else []
        return [*commands, *self._view.commands(), *history]

    def _may_land(self, card: Card, attempt: AttemptView) -> bool:
        diff = self._shown_diff
        return waits_for_person(attempt) and card.stage != "landing" and bool(diff.files if diff else attempt.changed)

    def _toggle_history(self) -> None:
        self._with_history = not self._with_history
        self._view.scroller.go_to(0)

    async def read_and_ask_to_land(self) -> None:
        await self._task.renew()
        self._follow()
        await self._diff.renew()
        if self.ui.panel is self:
            self.ask_to_land()

    def ask_to_land(self, by_pull: bool = False) -> None:
        attempt = self._attempt
        diff = self._shown_diff
        if attempt is None or diff is None or not self._diff.is_current:
            raise BusyError(self._diff.problem or "Its diff is still being read; land it once that is shown.")

        async def land() -> None:
            try:
                where = {"task": self._number, "attempt": attempt.attempt}
                await self._forms.call("land", **where, seen=diff.revision, pr=by_pull, no_wait=True)
            except ChangedError:
                self._diff.mark_stale()
                raise
            self._has_changed = False

        what = attempt.name if attempt.is_in_race else f"#{self._number}"
        pushes = by_pull or attempt.needs_pull_request
        question = f"Open a pull request for {what}?" if pushes else f"Land {what} on {diff.against}?"
        text = f"The diff shown here ({size_of(diff)}) is {'pushed' if pushes else 'merged'} if it passes the check."
        if attempt.is_in_race:
            text += " The other entries are then saved and removed."
        Consent(self.ui, question, text, "Push it" if pushes else "Land it", land).show()

    def move(self, key: str) -> None:
        step = {"Left": -1, "Shift+Tab": -1, "Right": 1, "Tab": 1}.get(key)
        if step is None:
            self._view.press(key)
        elif attempt := self._attempt:
            attempts = self._attempts
            self._choose(attempts[(attempts.index(attempt) + step) % len(attempts)].attempt)

    def scroll(self, rows: int) -> None:
        self._view.scroller.scroll(rows)
