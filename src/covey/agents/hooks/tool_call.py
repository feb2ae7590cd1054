"""One call of an agent's own tool, in no agent's own dialect, and what a person must see to judge it."""

import difflib
import json
import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field

from covey.agents.json_access import Record

# Comparing takes quadratic time at worst. Longer texts are shown as removed and added whole.
_COMPARED_LINES = 1000
_READ_BYTES = 256 << 10


@dataclass(frozen=True)
class FileChange:
    """One replacement of text in a file."""

    path: str
    old: str | None
    """The text that is replaced. None is the whole file, if there is one."""
    new: str


@dataclass(frozen=True)
class AgentToolCall:
    """A tool's name and arguments, sorted by how a card shows them."""

    tool: str
    command: str = ""
    paths: tuple[str, ...] = ()
    """The files that the call changes."""
    changes: tuple[FileChange, ...] = ()
    patch: str = ""
    """The changes, where the agent gives them as a diff already."""
    questions: tuple[Record, ...] = ()
    """The questions, each with `question`, and maybe `multiSelect` and `options` of `label` and `description`."""
    others: Record = field(default_factory=dict, compare=False)
    """Every argument that the fields above do not show."""

    @property
    def is_diff(self) -> bool:
        return bool(self.changes or self.patch)

    def detail(self) -> str:
        """Return the whole call as text for a card. This may read files."""
        parts = [self.command, self.patch.rstrip("\n"), *("\n".join(_diff(change)) for change in self.changes)]
        # In a diff, no line of an argument may pass for a change.
        others = [
            f"{name}: {value if isinstance(value, str) and not self.is_diff else json.dumps(value, ensure_ascii=False)}"
            for name, value in self.others.items()
        ]
        return "\n\n".join(filter(None, ["\n".join(filter(None, parts)), "\n".join(others)]))


def _current_text(path: str) -> str | None:
    """Return the text of a short text file, or None. Opening anything but a plain file could block, or have effects."""
    try:
        found = os.stat(path)
        if not stat.S_ISREG(found.st_mode) or found.st_size > _READ_BYTES:
            return None
        with open(path, encoding="utf-8", newline="") as file:
            return file.read(_READ_BYTES)
    except (OSError, ValueError):
        return None


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _diff(change: FileChange) -> Iterator[str]:
    old = _current_text(change.path) if change.old is None else change.old
    source = change.path
    if old is None:
        source = f"{change.path} (all of it, which cannot be shown)" if os.path.lexists(change.path) else "/dev/null"
    before = _lines(old or "")
    after = _lines(change.new)
    yield from (f"--- {source}", f"+++ {change.path}")
    if max(len(before), len(after)) > _COMPARED_LINES or before == after:
        yield from (*(f"-{line}" for line in before), *(f"+{line}" for line in after))
        return
    for line in list(difflib.unified_diff(before, after, lineterm=""))[2:]:
        # The numbers of a replaced piece are not those of the file.
        yield "@@" if line.startswith("@@") and change.old is not None else line
