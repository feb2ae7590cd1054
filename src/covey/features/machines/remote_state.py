"""What the linked machines show: their workspaces, panes, cards and the rest, renumbered and made safe to draw."""

from collections.abc import Collection
from typing import TypeVar

from pydantic import BaseModel

from covey.api.linked_machines import LinkedMachines
from covey.api.tool import Call
from covey.api.topics import AnyTopic, StaleTopic, Topic, joined
from covey.base.signals import Signal
from covey.features.connect.topics import AGENTS
from covey.features.layout.topics import HOME
from covey.features.machines.channel import Incoming
from covey.features.machines.machines import LinkState, Machine, Machines
from covey.features.machines.snapshots import SnapshotFormat, TopicMap
from covey.features.notifications.alerts import Alert, Alerts
from covey.features.notifications.topics import ALERT
from covey.features.panes.topics import PANES
from covey.features.rooms.mail import Mail

T = TypeVar("T")


class MachineView(BaseModel):
    """A linked machine."""

    name: str
    target: str | None
    """What `ssh` is given. None for a machine that reaches this one."""
    state: LinkState
    problem: str | None
    since: float
    panes: int
    unsent: int
    """How many messages wait for the link."""
    home: str
    installed: list[str]
    """The agents that it has."""


class RemoteState(LinkedMachines):
    """The last snapshot of each machine that this one reaches."""

    def __init__(self, machines: Machines, snapshots: SnapshotFormat, mail: Mail, alerts: Alerts) -> None:
        self.changed: Signal[()] = Signal()
        """Emitted when the view of some machine may have changed."""
        self.topics_changed: Signal[Collection[AnyTopic]] = Signal()
        self.machines = machines
        self._snapshots = snapshots
        self._mail = mail
        self._alerts = alerts
        self._values: dict[Machine, TopicMap] = {}
        machines.from_far.notes["snapshot"] = self._receive
        machines.unlinked.connect(self._go_offline)
        machines.removed.connect(self._forget)
        machines.changed.connect(self.changed.emit)

    def names(self) -> list[str]:
        return [machine.name for machine in self.machines.far()]

    def values(self, topic: Topic[T]) -> list[T]:
        return [self._values[machine][topic] for machine in sorted(self._values, key=lambda machine: machine.id)]

    def shown_to(self, call: Call, topic: Topic[list[T]]) -> list[T]:
        return joined([], self.values(topic)) if call.caller.acts_for_owner and not call.relayed else []

    def pane_handles(self, call: Call) -> list[str]:
        return [pane.handle for pane in self.shown_to(call, PANES)]

    def view(self, machine: Machine) -> MachineView:
        return MachineView(
            name=machine.name,
            target=machine.target,
            state=machine.state,
            problem=machine.problem,
            since=machine.since,
            panes=len(self._value(machine, PANES)),
            unsent=len(self._mail.unread(machine.key)),
            home=self._value(machine, HOME),
            installed=[one.agent for one in self._value(machine, AGENTS) if one.installed],
        )

    def _value(self, machine: Machine, topic: Topic[T]) -> T:
        value: T = (self._values.get(machine) or self._snapshots.empty())[topic]
        return value

    def _receive(self, machine: Machine, incoming: Incoming) -> None:
        self._replace(machine, *self._snapshots.read(machine, incoming.body))

    def _go_offline(self, machine: Machine) -> None:
        if values := self._values.get(machine):
            crossings = self._snapshots.crossings
            self._replace(machine, {topic: crossings[topic].offline(value) for topic, value in values.items()})

    def _forget(self, machine: Machine) -> None:
        if values := self._values.pop(machine, None):
            self.topics_changed.emit([*values, *self._snapshots.stale_topics])

    def _replace(self, machine: Machine, values: TopicMap, stale: Collection[StaleTopic] = ()) -> None:
        before = self._values.get(machine) or self._snapshots.empty()
        self._values[machine] = values
        if _alert_id(values[ALERT]) != _alert_id(before[ALERT]):
            self._alerts.relay(machine.name, values[ALERT])
        self.topics_changed.emit([*stale, *(topic for topic in values if values[topic] != before[topic])])
        self.changed.emit()


def _alert_id(alert: Alert | None) -> int | None:
    return alert.id if alert else None
