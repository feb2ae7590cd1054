"""The base classes of tools' results, and helpers for their plain text."""

import re
from typing import ClassVar

from pydantic import BaseModel

from covey.access.outcomes import RAN, Report
from covey.base.errors import WAIT_RAN_OUT
from covey.base.ids import SentenceField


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


def table(rows: list[list[str]]) -> str:
    """Lay out rows in aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def tab_separated(rows: list[list[object]]) -> str:
    """Lay out rows for a script: times as whole seconds, flags as 0 or 1, and no tab or line break in a field."""

    def cell(value: object) -> str:
        if value is None:
            return ""
        text = str(int(value) if isinstance(value, bool | float) else value)
        return re.sub(r"[\x00-\x1f]", " ", text)

    return "\n".join("\t".join(map(cell, row)) for row in rows)
