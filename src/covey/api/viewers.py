"""All who show a pane, in a page or a terminal. Their keys are the person's, and the last to type sets the size."""

from covey.base.signals import Signal
from covey.workspace.pane import Pane, is_typing
from covey.workspace.panes import Panes


class Viewers:
    """The viewers of each pane. A viewer is any object that stands for one page or one terminal."""

    def __init__(self, panes: Panes) -> None:
        self.resized: Signal[()] = Signal()
        # The size that each of a pane's viewers wants. The first applies, and the next takes over when that one goes.
        self._sizes: dict[Pane, dict[object, tuple[int, int]]] = {}
        panes.closed.connect(lambda pane: self._sizes.pop(pane, None))

    def fit(self, viewer: object, pane: Pane, size: tuple[int, int]) -> None:
        """Note the size that a viewer wants. Merely looking takes the size from nobody."""
        if not pane.closed:
            self._sizes.setdefault(pane, {})[viewer] = size
            self._resize(pane)

    def type(self, viewer: object, pane: Pane, data: bytes) -> None:
        sizes = self._sizes.get(pane, {})
        if viewer in sizes and is_typing(data):
            self._sizes[pane] = {viewer: sizes[viewer]} | sizes
            self._resize(pane)
        pane.type_as_person(data)

    def hide(self, viewer: object, pane: Pane) -> None:
        if self._sizes.get(pane, {}).pop(viewer, None):
            self._resize(pane)

    def leave(self, viewer: object) -> None:
        for pane in list(self._sizes):
            self.hide(viewer, pane)

    def _resize(self, pane: Pane) -> None:
        before = pane.terminal.screen.size
        if size := next(iter(self._sizes[pane].values()), None):
            pane.terminal.resize(*size)
        if pane.terminal.screen.size != before:
            self.resized.emit()
