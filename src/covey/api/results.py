"""The base classes of tools' results, and helpers for their plain text."""

import re
from collections.abc import Sequence
from typing import ClassVar

from pydantic import BaseModel

from covey.access.outcomes import RAN, Report
from covey.api.table_layout import GAP, fitted
from covey.base import widths
from covey.base.errors import WAIT_RAN_OUT
from covey.base.ids import SentenceField, worded
from covey.base.readers import current_reader
from covey.base.redact import count_masks, redact


class Result(BaseModel):
    """What a tool answers. Its fields are the answer with `--json`, and `plain` is the answer without."""

    whole: ClassVar[bool] = False
    """Whether the plain answer is never cut short, because it cannot be asked for again."""

    def plain(self) -> str:
        """Return the short answer that is given without `--json`, and over MCP."""
        return self.model_dump_json(indent=2)

    def source(self) -> str | None:
        """Return the program whose words are in the result, if any."""
        return None

    def exit_code(self) -> int:
        return 0

    def report(self) -> Report:
        """Return what the activity record says of the change that gave this result."""
        return RAN


class Waited(Result):
    """The result of a call that waits for something, and may run out of time."""

    timed_out: bool = False

    def exit_code(self) -> int:
        return WAIT_RAN_OUT if self.timed_out else 0


class Done(Result):
    """A result that is one sentence about what was done."""

    done: SentenceField

    def plain(self) -> str:
        return self.done


def table(rows: list[list[str]], cut: Sequence[str | int] = (), wrap: bool = False) -> str:
    """Lay out rows in aligned columns, which fit the reader's terminal if there is one.

    `cut` has the columns that may be shortened or left out, by heading or index, with the least important first. It
    never has ids or names. With `wrap`, the last column goes on in further lines.
    """
    reader = current_reader()
    rows = [[worded(cell, reader) for cell in row] for row in rows]
    natural = [max(map(widths.width, column)) for column in zip(*rows, strict=True)]
    shown = dict(enumerate(natural))
    wrapping = len(natural) - 1 if wrap else None
    if reader.columns and rows:
        indexes = [one if isinstance(one, int) else rows[0].index(one) for one in cut]
        shown = fitted(natural, reader.columns, indexes, wrapping)
    indent = " " * sum(cells + GAP for cells in list(shown.values())[:-1])

    def fit(text: str, index: int) -> str:
        cells = shown[index]
        if cells == natural[index] or widths.width(text) <= cells:
            return widths.padded(text, cells)
        # A part of a secret could not be recognised later.
        text = count_masks(text)[0] if reader.is_owner else redact(text)
        if index == wrapping:
            return f"\n{indent}".join(widths.wrapped(text, cells))
        return widths.padded(widths.cut(text, cells), cells)

    return "\n".join((" " * GAP).join(fit(row[index], index) for index in shown).rstrip() for row in rows)


def tab_separated(rows: list[list[object]]) -> str:
    """Lay out rows for a script: times as whole seconds, flags as 0 or 1, and no tab or line break in a field."""

    def cell(value: object) -> str:
        if value is None:
            return ""
        text = str(int(value) if isinstance(value, bool | float) else value)
        return re.sub(r"[\x00-\x1f]", " ", text)

    return "\n".join("\t".join(map(cell, row)) for row in rows)
