"""The far end of a page on another machine. To this host it is one more open page."""

import asyncio

from starlette.types import Message
from starlette.websockets import WebSocket

from covey.access.identity.callers import Caller
from covey.api.open_page import PageServer
from covey.base.signals import background
from covey.features.machines.channel import Channel, Heard
from covey.features.machines.machines import Machine, Machines
from covey.features.machines.protocol import Who

_CLOSED = {"type": "websocket.disconnect", "code": 1000}


class RemotePageServer:
    """Serves each page that is open on a machine which reaches this one."""

    def __init__(self, machines: Machines, pages: PageServer) -> None:
        self._pages = pages
        self._open: dict[tuple[Machine, int], asyncio.Queue[Message]] = {}
        machines.from_near.notes |= {"page-opened": self._opened, "page": self._hear, "keys": self._hear}
        machines.from_near.notes["page-closed"] = lambda machine, heard: self._close((machine, heard.number))
        machines.unlinked.connect(self._close_all)

    def _opened(self, machine: Machine, heard: Heard) -> None:
        caller = machine.caller(Who.model_validate_json(heard.body) if heard.body else None)
        key = machine, heard.number
        self._close(key)
        if machine.channel and caller.acts_for_owner:
            self._open[key] = self._serve(machine.channel, heard.number, caller)

    def _hear(self, machine: Machine, heard: Heard) -> None:
        if incoming := self._open.get((machine, heard.number)):
            content = {"text": heard.body.decode()} if heard.subject == "page" else {"bytes": heard.body}
            incoming.put_nowait({"type": "websocket.receive", **content})

    def _serve(self, channel: Channel, number: int, caller: Caller) -> asyncio.Queue[Message]:
        async def send(message: Message) -> None:
            if (frame := message.get("bytes")) is not None:
                channel.tell("frame", frame, number)
                await channel.drained()
            # State and commands cross once for the whole link, so the only text is a complaint about its own keys.
            elif text := message.get("text"):
                channel.tell("notice", text.encode(), number)

        incoming: asyncio.Queue[Message] = asyncio.Queue()
        incoming.put_nowait({"type": "websocket.connect"})
        background(
            self._pages.serve(WebSocket({"type": "websocket", "caller": caller}, incoming.get, send), remote=True)
        )
        return incoming

    def _close(self, key: tuple[Machine, int]) -> None:
        if incoming := self._open.pop(key, None):
            incoming.put_nowait(_CLOSED)

    def _close_all(self, machine: Machine) -> None:
        for key in [key for key in self._open if key[0] is machine]:
            self._close(key)
