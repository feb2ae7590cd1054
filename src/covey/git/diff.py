"""The difference between a commit and a snapshot, file by file, within bounds. Its I/O blocks."""

import itertools
import os
import re
from dataclasses import dataclass
from typing import Literal

from covey.base import redact
from covey.git.blobs import blob_sizes
from covey.git.names import as_text
from covey.git.program import Git
from covey.git.snapshots.snapshots import LARGEST, Snapshot
from covey.git.status import ABSENT, GITLINK

MAX_FILES = 2000
# A file with more changed lines or bytes is left out until it is asked for, and so is all past the budget.
FILE_LINES = 1500
FILE_BYTES = 1 << 20
BUDGET_LINES = 8000
BUDGET_BYTES = 16 << 20
ASKED_LINES = 20_000
LINE_LENGTH = 2000
# The names of this many files fit on a command line, however long they are.
_NAMED_AT_ONCE = 200
Change = Literal["modified", "added", "untracked", "deleted", "renamed", "conflicted"]
_CHANGES: dict[str, Change] = {"A": "added", "D": "deleted", "R": "renamed"}
_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)", re.DOTALL)
_INDEX = re.compile(r"index (\w+)\.\.(\w+)")
# Spelled out, since the person's settings could change what is parsed here.
_DIFF = ("diff-tree", "-r", "-M", "-l1000", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")


@dataclass
class Hunk:
    """One run of changed lines, with its context."""

    old: int
    new: int
    """The number of the hunk's first line on each side, or of the line that follows where it has none."""
    heading: str
    lines: list[str]
    """The lines. Each begins with a space, `-`, `+`, or a backslash for a remark about the line before."""


@dataclass
class FileDiff:
    """The change to one file."""

    path: str
    old_path: str | None
    change: Change
    old_blob: str | None
    new_blob: str | None
    old_mode: str | None
    new_mode: str | None
    added: int
    removed: int
    size: int
    omitted: Literal["binary", "large", "huge"] | None
    """Why the file has no hunks. A large one's can be asked for."""
    hunks: list[Hunk]


@dataclass(frozen=True)
class StoredCommit:
    """A commit to compare in place of a snapshot. No working tree goes with it."""

    git: Git
    commit: str


Compared = Snapshot | StoredCommit


def hunks_in(patch: str) -> dict[tuple[str, str], list[Hunk]]:
    """Return a patch's hunks by their old and new objects, since its names are ambiguous. An absent one is empty."""
    found: dict[tuple[str, str], list[Hunk]] = {}
    hunks: list[Hunk] = []
    lines: list[str] | None = None
    for line in patch.split("\n")[:-1]:
        if line.startswith("diff --git "):
            hunks = []
            lines = None
        elif lines is None and (objects := _INDEX.match(line)):
            old, new = (one if one.strip("0") else "" for one in objects.groups())
            found[old, new] = hunks
        elif head := _HUNK.match(line):
            lines = []
            hunks.append(Hunk(_first_line(head[1], head[2]), _first_line(head[3], head[4]), head[5], lines))
        elif lines is not None:
            lines.append(f"{line[: 1 + LINE_LENGTH]}…" if len(line) > 1 + LINE_LENGTH else line or " ")
    return found


def _first_line(start: str, count: str | None) -> int:
    """Return where one side of a hunk begins. For a side with no lines, git gives the line before."""
    return int(start) + 1 if count == "0" else int(start)


def changed_files(snapshot: Compared, old: str | None) -> list[FileDiff]:
    """Return the changed files without sizes or hunks, under the names that the system gives them."""
    if old == snapshot.commit:
        return []
    fields = iter(_comparing(snapshot).names(*_DIFF, "-z", "--raw", "--numstat", *_range(snapshot, old)))
    codes = {entry.path: entry.code for entry in snapshot.status.entries} if isinstance(snapshot, Snapshot) else {}
    files = []
    counts = []
    for record in fields:
        if record.startswith(":"):
            old_mode, new_mode, old_blob, new_blob, letter = record[1:].split()
            old_path = next(fields) if letter[0] == "R" else None
            path = next(fields)
            change = _CHANGES.get(letter[0], "modified")
            if codes.get(path) == "UU":
                change = "conflicted"
            elif codes.get(path) == "??" and change == "added":
                change = "untracked"
            before = (None, None) if old_mode == ABSENT else (old_blob, old_mode)
            after = (None, None) if new_mode == ABSENT else (new_blob, new_mode)
            files.append(FileDiff(path, old_path, change, before[0], after[0], before[1], after[1], 0, 0, 0, None, []))
        else:
            added, removed, name = record.split("\t", 2)
            counts.append((added, removed))
            if not name:
                # A renamed file's two names follow.
                next(fields)
                next(fields)
    for file, (added, removed) in zip(files, counts, strict=True):
        if added == "-":
            file.omitted = "binary"
        else:
            file.added = int(added)
            file.removed = int(removed)
    return files


def _comparing(snapshot: Compared) -> Git:
    """Return git with no index. Comparing commits needs none, though git would read all of one."""
    folder = snapshot.store.folder if isinstance(snapshot, Snapshot) else snapshot.git.folder
    return snapshot.git.using(f"core.bigFileThreshold={LARGEST}", GIT_INDEX_FILE=f"{folder}/no-index")


def raw_patch(snapshot: Compared, old: str | None, paths: list[str], binary: bool, as_binary: bool = False) -> bytes:
    """Return git's own patch of some paths, or of all. With `as_binary`, it treats every file as a binary one."""
    git = _comparing(snapshot).using("core.quotePath=true", "diff.suppressBlankEmpty=false", GIT_LITERAL_PATHSPECS="1")
    if as_binary:
        git = git.using("diff.default.binary=true")
    options = ["-U3", "--full-index", "--submodule=short", *(["--binary"] if binary else [])]
    return git.run(*_DIFF, *options, *_range(snapshot, old), "--", *paths)


def _range(snapshot: Compared, old: str | None) -> list[str]:
    return [old, snapshot.commit] if old else ["--root", "--no-commit-id", snapshot.commit]


def _measure(snapshot: Compared, files: list[FileDiff]) -> None:
    """Give each file the size of its new version, or of its old if it is gone or only that is too large to compare."""
    if isinstance(snapshot, StoredCommit):
        known = blob_sizes(snapshot.git, [file.new_blob or file.old_blob or "" for file in files])
        for file in files:
            file.size = known.get(file.new_blob or file.old_blob or "", 0)
        return
    for file in files:
        if file.new_blob:
            try:
                file.size = os.lstat(os.path.join(snapshot.git.folder, file.path)).st_size
            except OSError:
                continue
    unsure = [file for file in files if not file.new_blob or (file.omitted and file.old_blob)]
    unsure = [file for file in unsure if file.old_mode != GITLINK]
    known = blob_sizes(snapshot.git, [file.old_blob or "" for file in unsure])
    for file in unsure:
        size = known.get(file.old_blob or "")
        if size is not None and (not file.new_blob or file.size <= LARGEST < size):
            file.size = size


def fill(snapshot: Compared, old: str | None, files: list[FileDiff], asked: bool) -> None:
    """Give files their hunks, as far as the bounds let, and names that can be shown."""
    _measure(snapshot, files)
    wanted = []
    lines_left = BUDGET_LINES
    bytes_left = BUDGET_BYTES
    for file in files:
        lines = file.added + file.removed
        if file.size > LARGEST or lines > ASKED_LINES:
            file.omitted = "huge"
        elif lines and (asked or (lines <= min(FILE_LINES, lines_left) and file.size <= min(FILE_BYTES, bytes_left))):
            lines_left -= lines
            bytes_left -= file.size
            wanted.append(file)
        elif lines:
            file.omitted = "large"
    for start in range(0, len(wanted), _NAMED_AT_ONCE):
        batch = wanted[start : start + _NAMED_AT_ONCE]
        paths = [path for file in batch for path in (file.path, file.old_path) if path]
        hunks = hunks_in(raw_patch(snapshot, old, paths, binary=False).decode(errors="replace"))
        for file in batch:
            before = file.old_blob or ""
            after = file.new_blob or ""
            # A file that became a link is a deletion and an addition.
            file.hunks = hunks.get((before, after)) or hunks.get((before, ""), []) + hunks.get(("", after), [])
            file.omitted = None if file.hunks else "large"
    _name_as_text(files)


def fill_sizes(snapshot: Compared, files: list[FileDiff]) -> None:
    """Give files their sizes and names that can be shown, and no hunks."""
    _measure(snapshot, files)
    for file in files:
        if file.size > LARGEST:
            file.omitted = "huge"
    _name_as_text(files)


def _name_as_text(files: list[FileDiff]) -> None:
    for file in files:
        file.path = as_text(file.path)
        file.old_path = as_text(file.old_path) if file.old_path else None


def mask(files: list[FileDiff]) -> None:
    """Redact the hunks of some files."""
    for hunk in (hunk for file in files for hunk in file.hunks):
        hunk.lines = masked_lines(hunk.lines)


def masked_lines(hunk: list[str]) -> list[str]:
    """Redact each side of a hunk as the text that it is. Line by line, or behind a `+`, secrets go unrecognised."""
    masked: dict[int, str] = {}
    for side in "-+":
        rows = {index: line[1:] for index, line in enumerate(hunk) if line[0] in f" {side}"}
        text = "\n".join(rows.values())
        clean = redact.mask(text)
        if clean == text:
            continue
        lines = clean.split("\n")
        if len(lines) != len(rows):
            ends = itertools.accumulate(len(row) + 1 for row in rows.values())
            lines = [
                redact.mask_part(text, end - 1 - len(row), end - 1)
                for row, end in zip(rows.values(), ends, strict=True)
            ]
        masked |= {index: line for index, line in zip(rows, lines, strict=True) if line != rows[index]}
    return [line[0] + masked[index] if index in masked else line for index, line in enumerate(hunk)]
