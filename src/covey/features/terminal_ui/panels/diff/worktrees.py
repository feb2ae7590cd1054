"""The panel that lists a workspace's working trees, with their changes, conflicts and landings."""

import asyncio
from functools import partial

from covey.features.review.diff_views import DiffResult
from covey.features.terminal_ui.drawing.geometry import Rect
from covey.features.terminal_ui.drawing.text import BAD, DIM, INVERSE, PLAIN, WARNING, Span, joined, line, paragraphs
from covey.features.terminal_ui.panels.diff.changes import ChangesPanel, current_tree
from covey.features.terminal_ui.panels.diff.diff_rows import size_of
from covey.features.terminal_ui.panels.diff.finish import FinishPanel, open_finish
from covey.features.terminal_ui.panels.diff.working_tree import WorkingTree, git_of, places_in
from covey.features.terminal_ui.panels.full_screen.commands import Command
from covey.features.terminal_ui.panels.full_screen.fetched import Fetched
from covey.features.terminal_ui.panels.full_screen.full_panel import FullPanel, problem_rows
from covey.features.terminal_ui.panels.panel import Sheet, Work, moved, scrolled_to
from covey.features.terminal_ui.panels.simple import PAGER_KEYS
from covey.features.terminal_ui.ui import Ui
from covey.features.worktrees.views import Workplace
from covey.terminal.screen.rows import BLANK, Row

DIFFS_AT_ONCE = 2
DETAIL_ROWS = 6
_SETUP = {"waiting": "set-up waits", "running": "setting up", "failed": "set-up failed", "denied": "not set up"}


async def open_worktrees(ui: Ui) -> None:
    await ui.topics.values.prepare()
    ui.open(WorktreesPanel(current_tree(ui)))


def open_landing(tree: WorkingTree) -> None:
    """Show why a worktree's landing has stopped."""
    tree.ui.open(WorktreesPanel(tree))
    tree.ui.open(FinishPanel(tree))


class WorktreesPanel(FullPanel):
    """Only the rows in view have their changes counted, and again when one of their agents starts or stops."""

    action = "worktrees"

    def __init__(self, selected: WorkingTree) -> None:
        super().__init__(selected.ui)
        self._workspace = selected.workspace
        self._path = selected.path
        self._top = 0
        self._page = 1
        self._changes: dict[str, Fetched[DiffResult]] = {}
        self._turns = asyncio.Semaphore(DIFFS_AT_ONCE)

    def _places(self) -> tuple[list[Workplace], int]:
        """Return the working trees, and the index of the selected one."""
        places = places_in(self.ui, self._workspace)
        return places, next((index for index, one in enumerate(places) if one.path == self._path), 0)

    async def _count(self, tree: WorkingTree) -> DiffResult:
        async with self._turns:
            return await tree.diff(against="base" if tree.name else None, stat=True)

    def _size(self, tree: WorkingTree, place: Workplace) -> str:
        if not tree.is_present:
            return ""
        if tree.path not in self._changes:
            self._changes[tree.path] = self.fetch(partial(self._count, tree))
        changes = self._changes[tree.path]
        states = [pane.state for one in place.agents if (pane := self.ui.topics.pane(one.pane))]
        diff = changes.get((states, place.branch, tree.entry is None))
        if diff is None:
            return "unknown" if changes.problem else "…"
        return size_of(diff) if diff.files else "no changes"

    def _state(self, tree: WorkingTree, place: Workplace) -> Span:
        git = git_of(self.ui, self._workspace)
        if not tree.is_present:
            return "✗ gone", BAD
        if entry := tree.entry:
            return (f"✗ {entry.status}", BAD) if entry.needs_you else (f"● {entry.status}", WARNING)
        if git and any(place.path in one.paths for one in git.conflicts):
            return "! would conflict", WARNING
        if git and any(place.path in one.paths for one in git.breaks):
            return "! would break", WARNING
        return _SETUP.get(place.worktree.setup, "") if place.worktree else "", WARNING

    def _row(self, place: Workplace, width: int, is_selected: bool) -> Row:
        tree = WorkingTree.at(self.ui, self._workspace, place)
        agents = ", ".join(one.handle for one in place.agents if one.handle != tree.name)
        about = " · ".join(filter(None, [agents, place.worktree.title if place.worktree else None, place.branch]))
        cells = [(f" {tree.name or 'Folder'}", PLAIN), (self._size(tree, place), PLAIN), self._state(tree, place)]
        return _columns([*cells, (about, DIM)], width, INVERSE if is_selected else PLAIN)

    def draw_body(self, width: int, height: int) -> Sheet:
        places, selected = self._places()
        sheet = Sheet("Worktrees", [], [("↑↓", "move"), ("Esc", "closes")])
        if not places:
            sheet.rows = paragraphs("This workspace has no repository now.", width, DIM)
            return sheet
        sheet.note = f"{selected + 1} of {len(places)}"
        sheet.rows.append(_columns([(one, DIM) for one in (" Name", "Changes", "State", "Work")], width))
        self._page = max(1, min(len(places), height - 2 - min(DETAIL_ROWS, height // 3)))
        self._top = scrolled_to(self._top, selected, self._page, len(places))
        for index, place in enumerate(places[self._top : self._top + self._page], self._top):
            sheet.clicks.append((Rect(0, len(sheet.rows), width, 1), partial(self._click, place.path)))
            sheet.rows.append(self._row(place, width, index == selected))
        sheet.rows += [BLANK, *self._details(places[selected], width)]
        if not any(place.worktree for place in places):
            sheet.rows += paragraphs(
                f"There is no worktree yet; {self.ui.keymap.label('new_worktree')} makes one.", width
            )
        return sheet

    def _details(self, place: Workplace, width: int) -> list[Row]:
        worktree = place.worktree
        origin = f" · from {worktree.base} · port {worktree.port}" if worktree else ""
        rows = [line([(f" {place.path}{origin}", DIM)], width)]
        if changes := self._changes.get(place.path):
            rows += problem_rows(changes.problem, width)
        for text, style in WorkingTree.at(self.ui, self._workspace, place).alerts():
            rows += paragraphs(text, width, style)
        if worktree and worktree.trouble and worktree.setup_output:
            rows += paragraphs(worktree.setup_output[-2000:].rstrip(), width, DIM, "   ")[-DETAIL_ROWS:]
        return rows

    def _click(self, path: str) -> Work:
        if path == self._path:
            return self.press("Enter")
        self._path = path
        return None

    def commands(self) -> list[Command]:
        places, selected = self._places()
        if not places:
            return []
        tree = WorkingTree.at(self.ui, self._workspace, places[selected])
        commands = [Command("Enter", "Diff", lambda: self.ui.open(ChangesPanel(tree)))] if tree.is_present else []
        if tree.name and tree.is_present:
            commands.append(Command("f", "Finish", partial(open_finish, tree)))
        return [*commands, *tree.commands(), Command("", "New worktree", partial(self.ui.run, "new_worktree"))]

    def move(self, key: str) -> None:
        places, selected = self._places()
        if places and (index := moved(selected, PAGER_KEYS.get(key, key), len(places), self._page)) is not None:
            self._path = places[index].path

    def uncovered(self) -> None:
        if changes := self._changes.get(self._path):
            changes.mark_stale()


def _columns(cells: list[Span], width: int, style: str = PLAIN) -> Row:
    widths = [min(36, width * 27 // 100), min(26, width * 28 // 100), min(19, width * 23 // 100)]
    widths.append(width - sum(widths))
    gap = line([" "], 1, style)
    rows = [
        line([(text, PLAIN if style else own)], room - 1, style)
        for (text, own), room in zip(cells, widths, strict=True)
    ]
    return joined([joined([row, gap], [room - 1, 1]) for row, room in zip(rows, widths, strict=True)], widths)
