"""Who is looking at Covey, and at which panes."""

from dataclasses import dataclass

from covey.base.signals import Signal
from covey.workspace.pane import Pane


@dataclass(frozen=True)
class InView:
    """What one page shows."""

    visible: bool
    attentive: bool
    """The page is visible and its window has the focus."""
    panes: list[int]
    light: bool | None
    """Whether it has the light theme. None for a paired device, whose theme does not count."""


class Audience:
    """What the person has in view, in the open pages and in attached terminals."""

    def __init__(self) -> None:
        self.changed: Signal[()] = Signal()
        """A page has come into view or gone out of it, or a terminal has attached."""
        self.looked: Signal[InView] = Signal()
        """A page has said what it shows."""
        self._pages: dict[object, InView] = {}
        self._terminals: dict[object, Pane] = {}

    def look(self, page: object, in_view: InView) -> None:
        self._pages[page] = in_view
        self.looked.emit(in_view)
        self.changed.emit()

    def attach(self, terminal: object, pane: Pane) -> None:
        self._terminals[terminal] = pane
        self.changed.emit()

    def leave(self, viewer: object) -> None:
        """Forget a page or a terminal."""
        self._pages.pop(viewer, None)
        self._terminals.pop(viewer, None)
        self.changed.emit()

    def in_view(self, pane: int | None) -> bool:
        """Whether the person is looking at a pane, or with None, at the app at all."""
        return any(view.attentive and (pane is None or pane in view.panes) for view in self._pages.values())

    @property
    def has_visible_page(self) -> bool:
        return any(view.visible or view.attentive for view in self._pages.values())

    def sees_cards_of(self, pane: Pane) -> bool:
        """Whether the person would see a card for this pane. Someone who is attached from a terminal sees none."""
        return self.has_visible_page and pane not in self._terminals.values()
