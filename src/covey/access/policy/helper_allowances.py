"""The owner's word that one pane may start so many more helpers with no card, until it closes."""

from functools import partial
from typing import NamedTuple

from covey.access.approvals.cards import Choice
from covey.access.policy.pane_permissions import PanePermissions
from covey.store.database import Database
from covey.workspace.pane import AnyPane
from covey.workspace.panes import Panes

OFFERED_HELPERS = 4
"""How many helpers a card offers to allow, its own included."""


class HelperAllowance(NamedTuple):
    """The id of a pane, and the number of helpers that it may still start."""

    pane: int
    left: int

    @property
    def name(self) -> str:
        return f"helpers:{self.pane}"

    @property
    def panes(self) -> set[int]:
        return {self.pane}


class HelperAllowances(PanePermissions[HelperAllowance]):
    """The allowances that are not used up. Closing a helper gives nothing back, so each bounds what is spent."""

    def __init__(self, database: Database, panes: Panes) -> None:
        super().__init__(database, panes, "helper allowances", HelperAllowance)

    def set(self, pane: int, count: int) -> None:
        others = [one for one in self.all if one.pane != pane]
        self._replace([*others, HelperAllowance(pane, count)] if count else others)

    def take_one(self, pane: int) -> bool:
        """Count one helper against a pane's allowance. Return False if there is none left."""
        left = next((one.left for one in self.all if one.pane == pane), 0)
        if left:
            self.set(pane, left - 1)
        return bool(left)

    def choice(self, lead: AnyPane) -> Choice:
        """Return the choice that a card for one of a pane's helpers offers."""
        return Choice(
            "helpers",
            f"Let {lead.handle} start {OFFERED_HELPERS} helpers: this one and {OFFERED_HELPERS - 1} more",
            "allowed",
            covers=f"helpers of {lead.id}",
            then=partial(self.set, lead.id, OFFERED_HELPERS - 1),
            covers_another=partial(self.take_one, lead.id),
        )
