"""Send each open page the topics that have changed."""

import logging
from collections.abc import Collection
from typing import Any

from covey.access.identity.devices import Device
from covey.api.linked_machines import LinkedMachines
from covey.api.topic_values import TopicValues
from covey.api.topics import AnyTopic, StaleTopic, Topic
from covey.base.signals import Throttle
from covey.server.page.feed import Feed

# Changes come in bursts, such as a turn's status and its pane's state.
STATE_DELAY = 0.005
log = logging.getLogger(__name__)


class Subscription:
    """What one page may see of the topics, and what it has been sent."""

    def __init__(self, feed: Feed, device: Device | None) -> None:
        self.followed: set[StaleTopic] = set()
        self._feed = feed
        self._device = device
        self._sent: dict[Topic[Any], str] = {}

    def offer(self, topic: AnyTopic, values: TopicValues) -> None:
        """Send a topic, unless the page may not see it or has its value already."""
        if self._device and (topic.device is None or not set(topic.device) <= set(self._device.rights)):
            return
        if isinstance(topic, StaleTopic):
            if topic in self.followed or not topic.only_if_followed:
                self._feed.send_stale(topic.name)
            return
        try:
            value = values.shown(topic).json_for(self._device)
        except Exception:
            # The page keeps the value that it has, and is still sent the other topics.
            log.exception("The topic `%s` could not be read", topic.name)
            return
        if self._sent.get(topic) != value:
            self._feed.send_topic(topic.name, value)
        # An equal text is replaced too, so that all pages share one.
        self._sent[topic] = value


class StateSender:
    """Gathers the changes of a moment, and sends them to every page together."""

    def __init__(self, values: TopicValues, linked: LinkedMachines) -> None:
        self._values = values
        self._subscriptions: set[Subscription] = set()
        self._changed: set[AnyTopic] = set()
        self._soon = Throttle(self.flush)
        values.changed.connect(self._note)
        linked.topics_changed.connect(self._note)

    async def refresh(self) -> None:
        """Look again at what no signal announces, such as the installed agents."""
        await self._values.prepare()

    async def subscribe(self, subscription: Subscription) -> None:
        """Send a page every topic that it may see, and from then on each change."""
        await self.refresh()
        self._subscriptions.add(subscription)
        for topic in self._values.topics:
            if isinstance(topic, Topic):
                subscription.offer(topic, self._values)

    def unsubscribe(self, subscription: Subscription) -> None:
        self._subscriptions.discard(subscription)
        if not self._subscriptions:
            self._values.forget()

    def flush(self) -> None:
        """Send what has changed now."""
        self._soon.cancel()
        changed = self._changed
        self._changed = set()
        for topic in changed:
            for subscription in self._subscriptions:
                subscription.offer(topic, self._values)

    def _note(self, topics: Collection[AnyTopic]) -> None:
        if self._subscriptions:
            self._changed.update(topics)
            self._soon.ask(STATE_DELAY)
