"""The far end of a page on another machine. To this host it is one more open page."""

import asyncio

from starlette.types import Message
from starlette.websockets import WebSocket

from covey.access.identity.callers import Caller
from covey.api.open_page import PageServer
from covey.base.signals import background
from covey.features.machines.channel import Channel, Incoming
from covey.features.machines.machines import Machine, Machines
from covey.features.machines.protocol import CallerDescription

_CLOSED = {"type": "websocket.disconnect", "code": 1000}


class RemotePageServer:
    """Serves each page that is open on a machine which reaches this one."""

    def __init__(self, machines: Machines, pages: PageServer) -> None:
        self._pages = pages
        self._open: dict[tuple[Machine, int], asyncio.Queue[Message]] = {}
        machines.from_near.notes |= {"page-opened": self._opened, "page": self._receive, "keys": self._receive}
        machines.from_near.notes["page-closed"] = lambda machine, incoming: self._close((machine, incoming.number))
        machines.unlinked.connect(self._close_all)

    def _opened(self, machine: Machine, incoming: Incoming) -> None:
        caller = machine.caller(CallerDescription.model_validate_json(incoming.body) if incoming.body else None)
        key = machine, incoming.number
        self._close(key)
        if machine.channel and caller.acts_for_owner:
            self._open[key] = self._serve(machine.channel, incoming.number, caller)

    def _receive(self, machine: Machine, incoming: Incoming) -> None:
        if queue := self._open.get((machine, incoming.number)):
            content = {"text": incoming.body.decode()} if incoming.subject == "page" else {"bytes": incoming.body}
            queue.put_nowait({"type": "websocket.receive", **content})

    def _serve(self, channel: Channel, number: int, caller: Caller) -> asyncio.Queue[Message]:
        async def send(message: Message) -> None:
            if (frame := message.get("bytes")) is not None:
                channel.tell("frame", frame, number)
                await channel.drained()
            # State and commands cross once for the whole link, so the only text is a complaint about its own keys.
            elif text := message.get("text"):
                channel.tell("notice", text.encode(), number)

        queue: asyncio.Queue[Message] = asyncio.Queue()
        queue.put_nowait({"type": "websocket.connect"})
        background(self._pages.serve(WebSocket({"type": "websocket", "caller": caller}, queue.get, send), remote=True))
        return queue

    def _close(self, key: tuple[Machine, int]) -> None:
        if queue := self._open.pop(key, None):
            queue.put_nowait(_CLOSED)

    def _close_all(self, machine: Machine) -> None:
        for key in [key for key in self._open if key[0] is machine]:
            self._close(key)
