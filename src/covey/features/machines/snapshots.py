"""The snapshot in which a machine sends its topics across a link: one JSON object, with a key for each topic."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

from pydantic import BaseModel, create_model

from covey.api.feature import Features
from covey.api.numbering import SPAN, Numbering
from covey.api.topics import StaleTopic, Topic
from covey.base.errors import LimitError
from covey.base.ids import KEEP_PARTS
from covey.base.readers import PAGE, writing_for
from covey.features.machines.channel import MAX_BODY
from covey.features.machines.machines import Machine

TopicMap = dict[Topic[Any], Any]


class _CheckedNumbering(Numbering):
    """A numbering that refuses an id which is so large that, renumbered, it would be taken for a lower one."""

    def id(self, number: int) -> int:
        if number >= SPAN:
            raise LimitError(f"Its ids have reached {SPAN:,}, which is the limit for a linked machine.")
        return super().id(number)


class SnapshotFormat:
    """Writes and reads snapshots of the topics that declare a crossing."""

    def __init__(self, features: Features) -> None:
        self.crossings = {one: one.crossing for one in features.topics if isinstance(one, Topic) and one.crossing}
        self.stale_topics = [one for one in features.topics if isinstance(one, StaleTopic) and one.crosses_link]

    @cached_property
    def _model(self) -> type[BaseModel]:
        fields: dict[str, Any] = {
            one.name: (one.value_type, crossing.empty) for one, crossing in self.crossings.items()
        }
        return create_model("Snapshot", stale=(list[str], []), **fields)

    def empty(self) -> TopicMap:
        return {topic: crossing.empty for topic, crossing in self.crossings.items()}

    def pack(self, values: TopicMap, stale: Collection[StaleTopic] = ()) -> bytes:
        """Return a snapshot. Items that do not fit in one message are left out, if their topic allows that."""
        body = self._dump(values, stale)
        if len(body) <= MAX_BODY:
            return body
        kept: TopicMap = {topic: [] for topic in values if self.crossings[topic].shortens}
        space = MAX_BODY - len(self._dump(values | kept, stale))
        for topic, items in kept.items():
            for item in values[topic]:
                size = len(topic.to_json([item]).encode())
                if size <= space:
                    items.append(item)
                    space -= size
        return self._dump(values | kept, stale)

    def _dump(self, values: TopicMap, stale: Collection[StaleTopic]) -> bytes:
        fields = {topic.name: value for topic, value in values.items()}
        snapshot = self._model.model_construct(stale=[one.name for one in stale], **fields)
        with writing_for(PAGE):
            return snapshot.model_dump_json(context=KEEP_PARTS).encode()

    def read(self, machine: Machine, body: bytes) -> tuple[TopicMap, list[StaleTopic]]:
        """Return a snapshot's values, renumbered and safe to draw, and its stale topics. Raises ValueError too."""
        # Validated first, so that an id cannot escape being renumbered by passing as a string.
        sent = self._model.model_validate_json(body)
        fields = vars(_CheckedNumbering(machine.id, machine.name).model(sent, tame=True))
        values = {topic: crossing.adopt(fields[topic.name], machine.name) for topic, crossing in self.crossings.items()}
        return values, [topic for topic in self.stale_topics if topic.name in fields["stale"]]
