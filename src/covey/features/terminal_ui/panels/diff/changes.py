"""The panel that shows a working tree's diff, and follows it."""

from functools import partial

from covey.base.errors import NotFoundError
from covey.features.review.diff_views import DiffResult
from covey.features.terminal_ui.drawing.text import DIM, line, paragraphs
from covey.features.terminal_ui.panels.diff.diff_view import HINTS, DiffView
from covey.features.terminal_ui.panels.diff.finish import open_finish
from covey.features.terminal_ui.panels.diff.working_tree import WorkingTree, git_of, places_in
from covey.features.terminal_ui.panels.full_screen.commands import Command
from covey.features.terminal_ui.panels.full_screen.full_panel import FullPanel, problem_rows
from covey.features.terminal_ui.panels.panel import Sheet
from covey.features.terminal_ui.ui import Ui

WAIT_SECONDS = 3600
MOST_ALERTS = 3


def current_tree(ui: Ui) -> WorkingTree:
    """Return the working tree of the current pane, or else the workspace's first."""
    workspace = ui.workspace()
    places = places_in(ui, workspace.workspace)
    if not places:
        raise NotFoundError(f"{workspace.folder} is in no repository; run `git init` there to see its changes.")
    place = next((one for one in places if ui.place.pane in one.panes), places[0])
    return WorkingTree.at(ui, workspace.workspace, place)


async def open_diff(ui: Ui) -> None:
    await ui.topics.values.prepare()
    ui.open(ChangesPanel(current_tree(ui)))


class ChangesPanel(FullPanel):
    """A worktree begins with all that would land, and a checkout with what is uncommitted."""

    action = "diff"

    def __init__(self, tree: WorkingTree) -> None:
        super().__init__(tree.ui)
        self._tree = tree
        self._against = "base" if tree.name else None
        self._diff = self.fetch(self._read)
        self._view = DiffView(tree.ui, lambda path: tree.diff(against=self._against, file=path))

    async def _read(self) -> DiffResult:
        """Return the diff once it differs from the one that is shown. The host waits for that."""
        shown = self._diff.value
        since = shown.revision if shown and not (shown.problem or self._diff.problem) else None
        while True:
            diff = await self._tree.diff(against=self._against, since=since, timeout=WAIT_SECONDS)
            if diff.revision != since or diff.problem:
                return diff

    def draw_body(self, width: int, height: int) -> Sheet:
        tree = self._tree
        sheet = Sheet(f"Changes in {tree.title}", [], HINTS)
        if not tree.is_present:
            self._diff.stop()
            self._view.show(None)
            sheet.rows = paragraphs("Its folder is gone.", width, DIM)
            return sheet
        git = git_of(self.ui, tree.workspace)
        if (shown := self._diff.value) and not (shown.problem or self._diff.problem) and self._diff.is_current:
            self._diff.mark_stale()
        diff = self._diff.get(git and git.trusted)
        if diff:
            sheet.title += f" since {diff.against}" if self._against else ", uncommitted"
        sheet.rows += [line([" ", alert], width) for alert in tree.alerts()[:MOST_ALERTS]]
        sheet.rows += problem_rows(self._diff.problem or (diff.problem if diff else None), width)
        if not (diff or self._diff.problem):
            sheet.rows += paragraphs("Asking git…", width, DIM)
        self._view.show(diff)
        self._view.add_to(sheet, width, height)
        return sheet

    def commands(self) -> list[Command]:
        tree = self._tree
        if not tree.is_present:
            return tree.commands()
        finish = [Command("f", "Finish", partial(open_finish, tree))] if tree.name else []
        other = Command("u", "Only uncommitted" if self._against else "Since the base", self._compare_otherwise)
        return [*finish, *self._view.commands(), other, *tree.commands()]

    def _compare_otherwise(self) -> None:
        self._against = None if self._against else "base"
        self._diff.stop()
        self._diff.value = None

    def move(self, key: str) -> None:
        self._view.press(key)

    def scroll(self, rows: int) -> None:
        self._view.scroller.scroll(rows)
