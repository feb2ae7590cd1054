"""Who may see an event besides the owner. A reader is a caller's key, or the name of a group of callers."""

from typing import Protocol

from covey.access.identity.callers import pane_key
from covey.workspace.pane import AnyPane

_WORKSPACE = "workspace "


class ReaderGroups(Protocol):
    """The extension point through which a feature lets the members of its groups see events, as rooms do."""

    def groups_of(self, caller_key: str) -> list[str]:
        """Return the names of the groups that a caller is in now."""


def in_workspace(workspace: int) -> str:
    """Return the group of the callers whose own workspace this is."""
    return f"{_WORKSPACE}{workspace}"


def is_workspace(reader: str) -> bool:
    return reader.startswith(_WORKSPACE)


def within_reach_of(pane: AnyPane) -> list[str]:
    """Return those who reach a pane with no card: its workspace, the pane itself, and the one that started it."""
    panes = filter(None, [pane.id, pane.record.starter_pane])
    return [in_workspace(pane.record.workspace), *map(pane_key, panes)]
