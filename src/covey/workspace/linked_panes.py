"""Panes that another program hosts, such as a terminal multiplexer. To a tool they are panes like any other.

One has an address, `PREFIX:…`, which is its generated handle. It belongs to the workspace that holds its folder, if
any does, and is in a tab only once someone has asked to see it. Only `close` ends it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from covey.workspace.pane import AnyPane, Pane, PaneRecord
from covey.workspace.programs import Program
from covey.workspace.tabs import Place


class LinkedPane(Pane, ABC):
    """A pane that another program hosts."""

    @abstractmethod
    async def end(self) -> None:
        """Have its host close it, and return once it has gone."""

    @abstractmethod
    async def show_name(self) -> None:
        """Have its host show the name that it now has, or none."""


class CallerLocation(NamedTuple):
    """Where a caller runs, under a linked program."""

    pane: LinkedPane | None
    why: str


class PaneSource(Protocol):
    """All the panes under one prefix."""

    has_looked: bool
    """Whether `look` has run. Until then, the panes that it revived have blank screens."""

    def revive(self, number: int, record: PaneRecord) -> LinkedPane | None:
        """Return a pane that an earlier host knew, unless it has surely gone."""

    async def look(self) -> None:
        """Learn which pane is at which address now."""

    def find(self, address: str) -> LinkedPane: ...

    def check_place(self, place: Place) -> None: ...

    async def open(self, record: PaneRecord, program: Callable[[AnyPane], Program], place: Place) -> LinkedPane:
        """Open a pane in the hosting program.

        The program gets its host's environment, with only its own `env` added.
        """

    def keep_for_owner(self, command: int, env: Mapping[str, str]) -> None:
        """Leave out the pane that the owner's command with this pid runs in, if it is one of this source's."""

    def locate(self, ancestors: Callable[[], Sequence[int]], env: Mapping[str, str]) -> CallerLocation | None:
        """Return where a caller runs, if that is under this source.

        `ancestors` gives the caller's process, then its parent, and so on.
        """
