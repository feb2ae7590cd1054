"""The owner's word that one pane may use one tool on another, until either closes."""

from typing import NamedTuple

from covey.access.identity.callers import Caller
from covey.access.policy.pane_permissions import PanePermissions
from covey.store.database import Database
from covey.workspace.pane import AnyPane
from covey.workspace.panes import Panes

LEAD_TOOL = "finish"
LEAD_RIGHT = "land work whose check passes"


class PanePair(NamedTuple):
    """A tool, with the ids of the pane that may use it and the pane that it may be used on."""

    tool: str
    caller: int
    target: int

    @classmethod
    def for_lead(cls, pane: int) -> "PanePair":
        """Return the pair that makes a pane a lead."""
        return cls(LEAD_TOOL, pane, pane)

    @property
    def name(self) -> str:
        return f"{self.tool}:{self.caller}:{self.target}"

    @property
    def panes(self) -> set[int]:
        return {self.caller, self.target}


class PanePairs(PanePermissions[PanePair]):
    """The pairs that the owner has allowed."""

    def __init__(self, database: Database, panes: Panes) -> None:
        super().__init__(database, panes, "pairs", PanePair)

    def has(self, tool: str, caller: Caller, target: AnyPane | None) -> bool:
        return bool(caller.pane and target and (tool, caller.pane.id, target.id) in self.all)
