"""The extension point through which views and tools take in what other machines show."""

from collections.abc import Collection
from typing import Protocol, TypeVar

from covey.api.tool import Call
from covey.api.topics import AnyTopic, Topic
from covey.base.signals import Signal

T = TypeVar("T")


class LinkedMachines(Protocol):
    """The machines that this one reaches, and the topics that they have sent."""

    topics_changed: Signal[Collection[AnyTopic]]

    def names(self) -> list[str]: ...

    def values(self, topic: Topic[T]) -> list[T]:
        """Return each machine's value of a topic that crosses links, in the order of the machines' ids."""

    def shown_to(self, call: Call, topic: Topic[list[T]]) -> list[T]:
        """Return all machines' items for the owner. Anyone else asks the machine itself, and follows its policy."""

    def pane_handles(self, call: Call) -> list[str]:
        """Return the handles of the panes that `shown_to` would give."""
