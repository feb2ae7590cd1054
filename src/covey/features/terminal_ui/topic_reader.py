"""The page's topics, as the terminal UI reads them."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar, cast

from covey.api.linked_machines import LinkedMachines
from covey.api.topic_values import TopicValues
from covey.api.topics import AnyTopic, Topic
from covey.api.views import PaneView, TabView, WorkspaceView
from covey.features.layout.topics import WORKSPACES
from covey.features.panes.topics import PANES

T = TypeVar("T")


@dataclass
class TopicReader:
    """Gives each topic's value with what the linked machines add, exactly as a page would be sent it."""

    values: TopicValues
    linked: LinkedMachines

    def __getitem__(self, topic: Topic[T]) -> T:
        return cast(T, self.values.shown(topic).value)

    @contextmanager
    def following(self, changed: Callable[[Collection[AnyTopic]], None]) -> Iterator[None]:
        with self.values.changed.listening(changed), self.linked.topics_changed.listening(changed):
            yield

    def pane(self, number: int | None) -> PaneView | None:
        return next((pane for pane in self[PANES] if pane.pane == number), None)

    def workspace(self, number: int | None) -> WorkspaceView | None:
        return next((one for one in self[WORKSPACES] if one.workspace == number), None)

    def open_workspaces(self) -> list[WorkspaceView]:
        return [one for one in self[WORKSPACES] if not one.closed]

    def tab_title(self, tab: TabView) -> str:
        first = self.pane(tab.panes[0]) if tab.panes else None
        return tab.name or (first.handle if first else "Empty tab")
