"""Tabs, and where in them each pane is. They know panes only by id."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from covey.base.errors import AlreadyExistsError, LimitError, NotFoundError
from covey.base.hints import advised, use
from covey.base.ids import Sentence
from covey.base.signals import Signal
from covey.store.database import Database
from covey.workspace import split_tree
from covey.workspace.names import answers_to
from covey.workspace.split_tree import Node, Side
from covey.workspace.workspaces import Workspaces

# A pane that is given no place opens another tab rather than make these any smaller.
FULL_TAB = 9
MAX_TAB_PANES = 64
_NODE: TypeAdapter[Node | None] = TypeAdapter(Node | None)


@dataclass(frozen=True)
class Tab:
    """One tab of a workspace, with its layout."""

    id: int
    workspace: int
    name: str | None
    position: float
    layout: Node | None
    tidy: bool
    """Whether the tab is kept as an even grid, as it is until somebody arranges it."""
    created: float
    shown: float

    @property
    def panes(self) -> list[int]:
        return split_tree.leaves(self.layout)

    @property
    def title(self) -> str:
        return self.name or f"tab {self.id}"


@dataclass(frozen=True)
class Place:
    """Where a pane should go. What is not said is chosen."""

    tab: int | None = None
    anchor: int | None = None
    side: Side | None = None
    """The side of the anchor to go on. With none, the anchor only suggests its tab."""
    address: str | None = None
    """The linked pane to split, or where else in a linked program it should go."""
    alone: bool = False
    """Whether the pane gets a new tab, so that nobody's panes change their size for it."""


class Tabs:
    """All tabs, and which one holds each pane."""

    def __init__(self, database: Database, workspaces: Workspaces) -> None:
        self.changed: Signal[()] = Signal()
        self._database = database
        self._workspaces = workspaces
        self._all = {row["id"]: Tab(**row) for row in database.load("tabs", layout=_NODE.validate_json, tidy=bool)}
        self._holding = {pane: tab.id for tab in self._all.values() for pane in tab.panes}

    def __iter__(self) -> Iterator[Tab]:
        return iter(sorted(self._all.values(), key=lambda tab: tab.position))

    def __getitem__(self, number: int) -> Tab:
        if tab := self._all.get(number):
            return tab
        raise NotFoundError(Sentence("Tab ", number, " has been closed."))

    def of(self, workspace: int) -> list[Tab]:
        return [tab for tab in self if tab.workspace == workspace]

    def current(self, workspace: int) -> Tab | None:
        return max(self.of(workspace), key=lambda tab: tab.shown, default=None)

    def holding(self, pane: int | None) -> Tab | None:
        return self._all.get(self._holding.get(pane or 0, 0))

    def find(self, name: str, workspace: int) -> Tab:
        """Return a tab by id, or by name within a workspace."""
        for tab in self:
            if answers_to(name, tab.id, tab.name if tab.workspace == workspace else None):
                return tab
        raise NotFoundError(advised(f"There is no tab {name!r}", use("tab list"), " lists them"))

    def check_free(self, name: str | None, workspace: int, but: int | None = None) -> None:
        if name and any(answers_to(name, tab.id, tab.name) and tab.id != but for tab in self.of(workspace)):
            raise AlreadyExistsError(f"There is already a tab named {name!r} in that workspace.")

    def add(self, workspace: int, name: str | None = None) -> Tab:
        self.check_room(workspace, Place())
        self.check_free(name, workspace)
        now = time.time()
        return self.save(Tab(0, workspace, name, now, None, True, now, 0))

    def save(self, tab: Tab) -> Tab:
        layout = _NODE.dump_json(tab.layout).decode()
        columns = vars(tab) | {"id": tab.id or None, "layout": layout}
        tab = replace(tab, id=self._database.insert("tabs", **columns))
        self._all[tab.id] = tab
        self._holding |= dict.fromkeys(tab.panes, tab.id)
        self.changed.emit()
        return tab

    def show(self, tab: Tab) -> None:
        if tab != self.current(tab.workspace) or not tab.shown:
            self.save(replace(tab, shown=time.time()))

    def remove(self, number: int) -> None:
        if self._all.pop(number, None):
            self._database.execute("DELETE FROM tabs WHERE id = ?", number)
            self.changed.emit()

    def check_room(self, workspace: int, place: Place) -> None:
        """Raise if a workspace has gone, or the tab that a place means is full."""
        # It may have been removed while a card was up.
        name = self._workspaces[workspace].name
        tab = None
        if place.tab:
            tab = self[place.tab]
        elif place.side:
            tab = self.holding(place.anchor)
        if tab and len(tab.panes) >= MAX_TAB_PANES:
            raise LimitError(f"A tab holds at most {MAX_TAB_PANES} panes; choose another in {name}.")

    def put(self, pane: int, workspace: int, place: Place) -> None:
        """Put a pane into a tab. A tab or anchor that has gone meanwhile is no reason to lose the pane."""
        tab = self._all.get(place.tab or 0) or self.holding(place.anchor) or self.current(workspace)
        if tab and not (place.tab or place.side) and len(tab.panes) >= FULL_TAB:
            tab = next((other for other in self.of(workspace) if other.tidy and len(other.panes) < FULL_TAB), None)
        if tab is None or tab.workspace != workspace or place.alone:
            tab = self.add(workspace)
        if tab.layout is None or (tab.tidy and place.side is None):
            self.save(replace(tab, layout=split_tree.grid([*tab.panes, pane])))
            return
        _, anchor, side = split_tree.roomiest(tab.layout)
        if place.side and place.anchor in tab.panes:
            anchor = place.anchor
        self.save(replace(tab, layout=split_tree.beside(tab.layout, anchor, pane, place.side or side), tidy=False))

    def take_out(self, pane: int) -> Tab | None:
        """Take a pane out of its tab, and return the tab as it was. A tab with no name goes with its last pane."""
        if before := self.holding(pane):
            del self._holding[pane]
            if before.panes == [pane] and before.name is None:
                self.remove(before.id)
            else:
                self.save(_without(before, pane))
        return before

    def put_back(self, pane: int, before: Tab) -> None:
        """Undo `take_out`: exactly, if the tab has not changed since."""
        now = self._all.get(before.id)
        if now is None:
            taken = any(answers_to(before.name or "", tab.id, tab.name) for tab in self.of(before.workspace))
            self.save(replace(before, layout=pane, name=None if taken else before.name))
        elif now.layout == _without(before, pane).layout:
            self.save(replace(now, layout=before.layout, tidy=before.tidy))
        else:
            self.put(pane, now.workspace, Place(now.id))

    def reconcile(self, workspace_of: dict[int, int]) -> None:
        """Agree with the panes that exist, after a host died between storing a pane and storing its tab."""
        for pane in self._holding.keys() - workspace_of.keys():
            self.take_out(pane)
        for pane in sorted(workspace_of.keys() - self._holding.keys()):
            self.put(pane, workspace_of[pane], Place())


def _without(tab: Tab, pane: int) -> Tab:
    others = [other for other in tab.panes if other != pane]
    layout = split_tree.grid(others) if tab.tidy else split_tree.without(tab.layout, pane)
    return replace(tab, layout=layout, tidy=tab.tidy or len(others) < 2)
