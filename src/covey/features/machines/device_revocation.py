"""A device that may no longer type loses the prompts that it has queued on other machines too."""

import json
from dataclasses import dataclass

from covey.access.identity.devices import Devices
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turns
from covey.features.machines.channel import Incoming
from covey.features.machines.machines import Machine, Machines
from covey.features.machines.protocol import CallerDescription


@dataclass
class DeviceRevocation:
    """Tells far machines which devices may type, and cancels the queued prompts of the others.

    The whole list is sent, and again on each new link, so a revocation is not lost while the link is down.
    """

    machines: Machines
    devices: Devices
    turns: Turns
    queue: TypingQueue

    def __post_init__(self) -> None:
        self.machines.from_near.notes["may-type"] = self._receive
        self.machines.linked.connect(lambda _: self._tell())
        self.devices.changed.connect(self._tell)

    def _tell(self) -> None:
        names = json.dumps([device.name for device in self.devices if "type" in device.rights]).encode()
        for machine in self.machines.far():
            machine.tell("may-type", names)

    def _receive(self, machine: Machine, incoming: Incoming) -> None:
        allowed = {
            machine.caller(CallerDescription(key="", name=name, rights=[])).name for name in json.loads(incoming.body)
        }
        # From the back, so that none is started in place of the one before it.
        for turn in reversed(list(self.turns.open.values())):
            theirs = turn.sender.startswith("device:") and turn.sender.endswith(f" via {machine.name}")
            if theirs and turn.sender not in allowed and turn.typed is None:
                self.queue.cancel(turn, f"{turn.sender} may no longer type")
