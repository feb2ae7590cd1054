"""The current values of the topics, each computed and serialised once for all who are sent it."""

import asyncio
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from covey.access.identity.devices import Device
from covey.api.feature import Features
from covey.api.linked_machines import LinkedMachines
from covey.api.services import Services
from covey.api.topics import AnySignal, AnyTopic, Source, StaleTopic, Topic
from covey.base.signals import Signal


@dataclass(frozen=True)
class TopicValue:
    """A topic's value as pages are sent it, with what other machines add."""

    topic: Topic[Any]
    value: Any

    @cached_property
    def json(self) -> str:
        return self.topic.to_json(self.value)

    def json_for(self, device: Device | None) -> str:
        if device and self.topic.for_device:
            return self.topic.to_json(self.topic.for_device(self.value, device))
        return self.json


class TopicValues:
    """Reads each topic when it is asked for, and keeps the value until one of the topic's signals comes."""

    def __init__(self, services: Services, features: Features, linked: LinkedMachines) -> None:
        self.topics = features.topics
        self.changed: Signal[Collection[AnyTopic]] = Signal()
        """The topics that may have changed on this machine."""
        self._linked = linked
        self._sources: dict[Topic[Any], Source[Any]] = {}
        self._own: dict[AnyTopic, list[Any]] = {}
        self._shown: dict[AnyTopic, TopicValue] = {}
        by_signal: dict[AnySignal, list[AnyTopic]] = defaultdict(list)
        for topic in self.topics:
            if isinstance(topic, StaleTopic):
                signals = services.call(topic.changes)
            else:
                self._sources[topic] = services.call(topic.source)
                signals = self._sources[topic].changes
            for signal in signals:
                by_signal[signal].append(topic)
        for signal, topics in by_signal.items():
            signal.connect(partial(self._expire, topics))
        linked.topics_changed.connect(self._expire_shown)

    async def prepare(self) -> None:
        """Bring every value up to date, also in what no signal announces, such as a pane's branch."""
        await asyncio.gather(*(source.prepare() for source in self._sources.values() if source.prepare))
        self.forget()

    def forget(self) -> None:
        self._own.clear()
        self._shown.clear()

    def shown(self, topic: Topic[Any]) -> TopicValue:
        if topic in self._shown:
            return self._shown[topic]
        value = self._own_value(topic)
        if topic.crossing:
            value = topic.crossing.merge(value, self._linked.values(topic))
        shown = TopicValue(topic, value)
        if topic in self._own:
            self._shown[topic] = shown
        return shown

    def for_link(self, topic: Topic[Any]) -> Any:
        """Return this machine's own part of a topic."""
        read = self._sources[topic].read_for_link
        return read() if read else self._own_value(topic)

    def _own_value(self, topic: Topic[Any]) -> Any:
        # Reading can itself emit one of the topic's signals. That removes the list, so the value is not kept.
        kept = self._own.setdefault(topic, [])
        if not kept:
            kept.append(self._sources[topic].read())
        return kept[0]

    def _expire(self, topics: Collection[AnyTopic], *signal_values: object) -> None:
        for topic in topics:
            self._own.pop(topic, None)
        self._expire_shown(topics)
        self.changed.emit(topics)

    def _expire_shown(self, topics: Collection[AnyTopic]) -> None:
        for topic in topics:
            self._shown.pop(topic, None)
