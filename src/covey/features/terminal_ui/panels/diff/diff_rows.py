"""The rows of a diff. A long line is wrapped, so that no part of a change is out of sight."""

from collections.abc import Iterator
from functools import partial

from covey.base.text import counted
from covey.features.review.diff_views import DiffResult
from covey.features.review.notes import ReviewNote
from covey.features.terminal_ui.drawing.text import (
    ACCENT,
    BAD,
    BOLD,
    DIM,
    GOOD,
    PLAIN,
    WARNING,
    Part,
    line,
    spread,
    wrapped_lines,
)
from covey.features.terminal_ui.panels.full_screen.scroller import Block, one_row, text_blocks
from covey.git.diff import FileDiff, Hunk
from covey.terminal.screen.rows import Row

_STYLES = {"+": GOOD, "-": BAD, "\\": DIM}
_OMITTED = {
    "binary": "This is a binary file of {:,} bytes.",
    "large": "This change is not shown yet, since the diff is large. Enter shows it.",
    "huge": "This change is too large to show. The file has {:,} bytes.",
}


def counts(added: int, removed: int) -> list[Part]:
    return [(f"+{added:,}", GOOD), " ", (f"-{removed:,}", BAD)]


def size_of(diff: DiffResult) -> str:
    added = sum(file.added for file in diff.files)
    removed = sum(file.removed for file in diff.files)
    return f"{counted(len(diff.files) + diff.more_files, 'file')}, +{added:,} -{removed:,}"


def file_counts(file: FileDiff) -> list[Part]:
    return [("binary", DIM)] if file.omitted == "binary" else counts(file.added, file.removed)


def file_heading(file: FileDiff, width: int) -> list[Row]:
    name = f"{file.old_path} → {file.path}" if file.old_path else file.path
    rule = ("─", DIM)
    right: list[Part] = [(f" {file.change} ", DIM), *file_counts(file), " ", rule]
    *first, last = wrapped_lines(name, max(10, width - 30))
    rows = [line([rule, " ", (part, BOLD)], width) for part in first]
    return [*rows, spread([rule, " ", (last, BOLD), " "], right, width, fill=rule)]


def file_remarks(file: FileDiff) -> list[Block]:
    remarks = [_OMITTED[file.omitted].format(file.size)] if file.omitted else []
    if file.old_mode and file.new_mode and file.old_mode != file.new_mode:
        remarks.append(f"Its mode changes from {file.old_mode} to {file.new_mode}.")
    if not (remarks or file.hunks):
        remarks.append("Its contents are the same." if file.old_path else "It has no lines.")
    return text_blocks(" ".join(remarks), DIM, "   ") if remarks else []


def note_blocks(note: ReviewNote) -> list[Block]:
    return text_blocks(f"◆ {note.author or 'You'}, at {note.place}: {note.text}", WARNING, "   ")


def _code(numbers: str, text: str, width: int) -> list[Row]:
    style = _STYLES.get(text[:1], PLAIN)
    parts = wrapped_lines(text[1:].removesuffix("\r"), width - len(numbers) - 1)
    gutters = [numbers, *["↪ ".rjust(len(numbers))] * (len(parts) - 1)]
    return [line([(gutter, DIM), (text[:1] + part, style)], width) for gutter, part in zip(gutters, parts, strict=True)]


def hunk_blocks(hunk: Hunk) -> Iterator[Block]:
    yield one_row((f" @@ -{hunk.old} +{hunk.new} @@ ", ACCENT), (hunk.heading, DIM))
    old = hunk.old
    new = hunk.new
    digits = max(3, len(str(max(old, new) + len(hunk.lines))))
    for text in hunk.lines:
        in_old = text[:1] in " -"
        in_new = text[:1] in " +"
        yield partial(_code, f" {old if in_old else '':>{digits}} {new if in_new else '':>{digits}} ", text)
        old += in_old
        new += in_new
