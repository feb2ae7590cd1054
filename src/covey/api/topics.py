"""The declarations of topics: the parts of the host's state that a page is sent, each whenever it changes."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar, get_args

from pydantic import TypeAdapter

from covey.access.identity.device_rights import Needs
from covey.access.identity.devices import Device
from covey.base.readers import PAGE, writing_for
from covey.base.signals import Signal

T = TypeVar("T")
AnySignal = Signal[*tuple[Any, ...]]


@dataclass(frozen=True)
class Source(Generic[T]):
    """Where a running host gets a topic's value from."""

    read: Callable[[], T]
    """The function that gives the value. It runs on the loop, so it must not touch a file."""
    changes: Sequence[AnySignal] = ()
    """The signals after which the value may differ. A value that turns out the same is not sent."""
    prepare: Callable[[], Awaitable[None]] | None = None
    """The work to wait for as a page connects, so that its first value is current."""
    read_for_link: Callable[[], T] | None = None
    """The function that gives a linked machine's value, where that is not the page's."""


@dataclass(frozen=True)
class Crossing(Generic[T]):
    """How a topic crosses a link, to the machine that reaches this one."""

    empty: T
    """The value for a machine that has not sent one."""
    merge: Callable[[T, list[T]], T] = lambda own, others: own
    """The page's value, from this machine's and the others'."""
    adopt: Callable[[T, str], T] = lambda value, machine: value
    """The value as it is kept here, from the renumbered one that the named machine sent."""
    offline: Callable[[T], T] = lambda value: value
    """What remains of a machine's value while its link is down."""
    shortens: bool = False
    """Whether the value is a list from which items that do not fit in one message are left out."""


def joined(own: list[T], others: list[list[T]]) -> list[T]:
    """Merge lists, with this machine's items first."""
    return own + [item for items in others for item in items]


@dataclass(frozen=True, eq=False)
class Topic(Generic[T]):
    """One value that pages are sent."""

    name: str
    source: Callable[..., Source[T]]
    """The function that finds the source. Its return annotation and its docstring go into the page's types."""
    device: Needs | None = None
    """The rights that a paired device needs to be sent the topic. With None, no device is."""
    for_device: Callable[[T, Device], T] | None = None
    """The part of the value that a device is sent, if not all."""
    crossing: Crossing[T] | None = None

    @property
    def value_type(self) -> Any:
        return get_args(inspect.get_annotations(self.source)["return"])[0]

    @cached_property
    def _adapter(self) -> TypeAdapter[T]:
        return TypeAdapter(self.value_type)

    def to_json(self, value: T) -> str:
        with writing_for(PAGE):
            return self._adapter.dump_json(value).decode()


@dataclass(frozen=True, eq=False)
class StaleTopic:
    """A topic with no value. A page is told that a tool would now answer differently, and asks again if it cares."""

    name: str
    changes: Callable[..., Sequence[AnySignal]]
    """The function that finds the signals after which the answer may differ."""
    device: Needs | None = None
    crosses_link: bool = False
    only_if_followed: bool = False
    """Whether it changes so often that only a page which follows it is told."""


AnyTopic = Topic[Any] | StaleTopic
