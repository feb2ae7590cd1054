"""A watcher for each open pane."""

from covey.agents.catalog import Catalog
from covey.agents.detect.watcher import Watcher
from covey.base.signals import Signal
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes


class Watchers:
    """The watchers of all open panes, and one signal for a change in any."""

    def __init__(self, panes: Panes, catalog: Catalog) -> None:
        self.changed: Signal[()] = Signal()
        self.left: Signal[Pane] = Signal()
        """The agent in this pane has exited."""
        self._catalog = catalog
        self._all: dict[int, Watcher] = {}
        panes.opened.connect(self._add)
        panes.closed.connect(self._remove)

    def __getitem__(self, pane: Pane) -> Watcher:
        return self._all[pane.id]

    def get(self, number: int) -> Watcher | None:
        return self._all.get(number)

    def runs_agent(self, number: int) -> bool:
        return number in self._all and self._all[number].runs_agent

    def changes_of(self, number: int) -> Signal[()]:
        """Return the signal for changes in one pane's state. A pane that has closed has none to come."""
        return self._all[number].changed if number in self._all else Signal()

    def _add(self, pane: Pane) -> None:
        watcher = self._all[pane.id] = Watcher(pane, self._catalog)
        running = watcher.runs_agent

        def changed() -> None:
            nonlocal running
            if running and not watcher.runs_agent:
                self.left.emit(pane)
            running = watcher.runs_agent
            self.changed.emit()

        watcher.changed.connect(changed)
        self.changed.emit()

    def _remove(self, pane: Pane) -> None:
        self._all.pop(pane.id).close()
        self.changed.emit()
