"""One module for each format of JSON Lines, which turns the lines that have its marks into readings."""

import importlib
from collections.abc import Iterable, Iterator
from typing import Protocol, cast

from covey.agents.json_access import Record
from covey.agents.metering.readings import Reading


class Meter(Protocol):
    """What each of these modules has."""

    MARKS: tuple[bytes, ...]
    """A line that has none of these bytes is not parsed. A longer mark is found sooner."""

    def read(self, lines: Iterable[bytes], memory: Record) -> Iterator[Reading]:
        """Yield the readings in one file's lines, oldest first. `memory` is kept for the lines that come later."""


def load(name: str) -> Meter:
    return cast(Meter, importlib.import_module(f"{__name__}.{name}"))
