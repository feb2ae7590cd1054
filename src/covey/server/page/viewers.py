"""All who show a pane, in a page or a terminal. Their keys are the person's, and the last to type sets the size."""

from covey.base.signals import Signal
from covey.workspace.pane import Pane, is_typing
from covey.workspace.panes import Panes


class Viewers:
    """A viewer is any object that stands for one page or one terminal."""

    def __init__(self, panes: Panes) -> None:
        self.resized: Signal[()] = Signal()
        # The room that each of a pane's viewers has for it. The first has its way, and the next is its heir.
        self._rooms: dict[Pane, dict[object, tuple[int, int]]] = {}
        panes.closed.connect(lambda pane: self._rooms.pop(pane, None))

    def fit(self, viewer: object, pane: Pane, size: tuple[int, int]) -> None:
        """Note a viewer's room. Merely looking takes the size from nobody."""
        if not pane.closed:
            self._rooms.setdefault(pane, {})[viewer] = size
            self._resize(pane)

    def type(self, viewer: object, pane: Pane, data: bytes) -> None:
        rooms = self._rooms.get(pane, {})
        if viewer in rooms and is_typing(data):
            self._rooms[pane] = {viewer: rooms[viewer]} | rooms
            self._resize(pane)
        pane.type_as_person(data)

    def hide(self, viewer: object, pane: Pane) -> None:
        if self._rooms.get(pane, {}).pop(viewer, None):
            self._resize(pane)

    def leave(self, viewer: object) -> None:
        for pane in list(self._rooms):
            self.hide(viewer, pane)

    def _resize(self, pane: Pane) -> None:
        before = pane.terminal.screen.size
        if size := next(iter(self._rooms[pane].values()), None):
            pane.terminal.resize(*size)
        if pane.terminal.screen.size != before:
            self.resized.emit()
