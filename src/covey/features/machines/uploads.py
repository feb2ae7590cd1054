"""Files that are dropped on a pane of another machine, which are stored there."""

from dataclasses import dataclass

from covey.features.machines.channel import Incoming
from covey.features.machines.machines import Machine, Machines
from covey.features.machines.protocol import StoredUpload
from covey.features.uploads.http_api import RemoteUploads
from covey.features.uploads.uploads import Uploads


@dataclass
class MachineUploads(RemoteUploads):
    """Sends uploads to other machines, and stores those that come from one."""

    machines: Machines
    uploads: Uploads

    def __post_init__(self) -> None:
        self.machines.from_near.questions["upload"] = self._receive

    async def store_on(self, machine: str, name: str, data: bytes) -> str:
        body = name.encode() + b"\0" + data
        return (await self.machines.ask(self.machines.named(machine), "upload", body, StoredUpload)).path

    async def _receive(self, machine: Machine, incoming: Incoming) -> bytes:
        name, _, data = incoming.body.partition(b"\0")
        return StoredUpload(path=await self.uploads.store(name.decode(), data)).packed()
