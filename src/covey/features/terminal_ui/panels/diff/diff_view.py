"""A diff to move through by row, hunk and file, after any text that introduces it."""

from bisect import bisect_left, bisect_right
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from covey.base.text import counted, first_few
from covey.features.review.diff_views import DiffResult
from covey.features.terminal_ui.drawing.geometry import Rect
from covey.features.terminal_ui.drawing.text import DIM, INVERSE, PLAIN, WARNING, joined, line, spread
from covey.features.terminal_ui.panels.diff import diff_rows
from covey.features.terminal_ui.panels.full_screen.commands import Command
from covey.features.terminal_ui.panels.full_screen.overlays import Menu
from covey.features.terminal_ui.panels.full_screen.scroller import Block, Scroller, text_blocks
from covey.features.terminal_ui.panels.panel import Sheet, scrolled_to
from covey.features.terminal_ui.panels.picker import Choice
from covey.features.terminal_ui.ui import Ui
from covey.git.diff import FileDiff
from covey.terminal.screen.rows import BLANK, Row

FILE_LIST_FROM = 140
FILE_LIST_WIDTH = 40
HINTS = [("↑↓", "scroll"), ("Space", "page"), ("] [", "hunk"), ("} {", "file"), ("Esc", "goes back")]
_Version = tuple[str, str | None, str | None]


def _version(file: FileDiff) -> _Version:
    return file.path, file.old_blob, file.new_blob


class DiffView:
    """The view keeps its place in a file while the diff changes."""

    def __init__(self, ui: Ui, read_file: Callable[[str], Awaitable[DiffResult]]) -> None:
        self.scroller = Scroller()
        self._ui = ui
        self._read_file = read_file
        self._diff: DiffResult | None = None
        self._introduction: Sequence[Block] = []
        self._asked_for: dict[_Version, FileDiff] = {}
        self._files: list[FileDiff] = []
        self._file_starts: list[int] = []
        self._hunk_starts: list[int] = []
        self._large_in_view: FileDiff | None = None
        self._list_top = 0

    def show(self, diff: DiffResult | None, introduction: Sequence[Block] = ()) -> None:
        if diff is not self._diff or introduction is not self._introduction:
            self._diff = diff
            self._introduction = introduction
            self._lay_out()

    def _file_at(self, block: int) -> int:
        """Return the index of the file that a block is in, which is -1 for the introduction."""
        return bisect_right(self._file_starts, block) - 1

    def _lay_out(self) -> None:
        diff = self._diff
        index = self.scroller.index
        at = self._file_at(index)
        kept = {self._files[at].path: index - self._file_starts[at]} if at >= 0 and index else {}
        self._files = [self._asked_for.get(_version(file), file) for file in diff.files] if diff else []
        self._file_starts = []
        self._hunk_starts = []
        blocks = [*self._introduction, *(_remarks(diff) if diff else [])]
        for file in self._files:
            start = len(blocks)
            self._file_starts.append(start)
            blocks += [partial(diff_rows.file_heading, file), *diff_rows.file_remarks(file)]
            for hunk in file.hunks:
                self._hunk_starts.append(len(blocks))
                blocks += diff_rows.hunk_blocks(hunk)
            if file.path in kept:
                index = min(start + kept[file.path], len(blocks) - 1)
        self.scroller.replace(blocks, index)

    def add_to(self, sheet: Sheet, width: int, height: int) -> None:
        """Fill a sheet up to a height. A wide one also lists the files."""
        top = len(sheet.rows)
        height = max(1, height - top)
        left = FILE_LIST_WIDTH if width >= FILE_LIST_FROM and len(self._files) > 1 else 0
        shown = self.scroller.shown(width - left, height)
        self._large_in_view = None
        for y, (block, _) in enumerate(shown, top):
            at = self._file_at(block)
            if at >= 0 and self._files[at].omitted == "large":
                self._large_in_view = self._large_in_view or self._files[at]
                sheet.clicks.append((Rect(left, y, width - left, 1), partial(self._load, self._files[at])))
        rows = [row for _, row in shown]
        if left:
            beside = zip(self._file_list(sheet, left - 1, height), [*rows, *[BLANK] * height], strict=False)
            rows = [joined([name, line([("│", DIM)], 1), row], [left - 1, 1, width - left]) for name, row in beside]
        sheet.rows += rows
        if self._diff and (at := self._file_at(self.scroller.index)) >= 0:
            name = self._files[at].path.rpartition("/")[2]
            sheet.note = f"{name} · {at + 1:,} of {diff_rows.size_of(self._diff)}"

    def _file_list(self, sheet: Sheet, width: int, height: int) -> list[Row]:
        current = self._file_at(self.scroller.index)
        self._list_top = scrolled_to(self._list_top, current, height, len(self._files))
        rows: list[Row] = []
        for at, file in enumerate(self._files[self._list_top : self._list_top + height], self._list_top):
            go = partial(self.scroller.go_to, self._file_starts[at])
            sheet.clicks.append((Rect(0, len(sheet.rows) + len(rows), width, 1), go))
            room = width - 12
            name = file.path if len(file.path) <= room else f"…{file.path[1 - room :]}"
            style = INVERSE if at == current else PLAIN
            rows.append(spread([" ", name], [" ", *diff_rows.file_counts(file), " "], width, style))
        return rows + [BLANK] * (height - len(rows))

    def commands(self) -> list[Command]:
        large = self._large_in_view
        commands = [Command("Enter", "Show the large file", partial(self._load, large))] if large else []
        return [*commands, Command("/", "Files", self._choose_file)] if self._files else []

    def press(self, key: str) -> None:
        starts = {"]": self._hunk_starts, "[": self._hunk_starts, "}": self._file_starts, "{": self._file_starts}
        index = self.scroller.index
        if key not in starts:
            self.scroller.press(key)
        elif key in "]}":
            if (at := bisect_right(starts[key], index)) < len(starts[key]):
                self.scroller.go_to(starts[key][at])
        else:
            at = bisect_left(starts[key], index)
            self.scroller.go_to(starts[key][at - 1] if at else 0)

    def _choose_file(self) -> None:
        choices = [
            Choice(file.path, partial(self._go_to_file, file.path), file.change, f"+{file.added:,} -{file.removed:,}")
            for file in self._files
        ]
        self._ui.open(Menu(self._ui, "Files", choices))

    def _go_to_file(self, path: str) -> None:
        for file, start in zip(self._files, self._file_starts, strict=True):
            if file.path == path:
                self.scroller.go_to(start)

    async def _load(self, file: FileDiff) -> None:
        loaded = (await self._read_file(file.path)).files
        wanted = {_version(one) for one in self._files}
        both = self._asked_for | {_version(one): one for one in loaded if one.path == file.path}
        self._asked_for = {version: one for version, one in both.items() if version in wanted}
        self._lay_out()


def _remarks(diff: DiffResult) -> list[Block]:
    remarks = list(diff.cautions)
    if diff.more_files:
        remarks.append(f"This leaves out {counted(diff.more_files, 'more file')}.")
    if diff.left_out:
        remarks.append(f"Also changed, and too large or unreadable to keep: {first_few(diff.left_out, 8)}.")
    blocks = text_blocks("\n".join(remarks), WARNING) if remarks else []
    if not diff.files:
        blocks += text_blocks(f"Nothing differs from {diff.against}.", DIM)
    return blocks + [block for note in diff.notes for block in diff_rows.note_blocks(note)]
