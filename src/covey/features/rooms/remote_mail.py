"""The extension point through which mail leaves for another machine."""

from dataclasses import dataclass
from typing import Protocol

from covey.api.tool import Call


@dataclass(frozen=True)
class RemoteReader:
    """A reader on another machine."""

    machine: str
    inbox: str
    """The key of the inbox in which that machine's mail waits for its link."""
    address: str
    """The reader's address there."""


class RemoteMail(Protocol):
    """What `message` needs of other machines."""

    def locate(self, call: Call, to: str) -> RemoteReader | None:
        """Return the reader, if the address is on another machine."""

    def ask_to_wake(self, call: Call, reader: RemoteReader, number: int) -> str | None:
        """Have a message wake its reader, or return why this machine's policy forbids that."""

    async def receipt(self, reader: RemoteReader, number: int, seconds: float) -> str:
        """Return what to tell a sender that is still there. Raises CoveyError if its message was refused."""
