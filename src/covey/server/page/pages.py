"""The open pages: each is sent the state and the commands, and its keys and sizes go to the panes."""

import asyncio
import operator
import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Annotated, Any

from pydantic import Field, TypeAdapter
from starlette.websockets import WebSocket, WebSocketDisconnect

from covey.access.identity.callers import Caller
from covey.agents.detect.watchers import Watchers
from covey.api.audience import Audience, InView
from covey.api.device_guard import DeviceGuard
from covey.api.feature import Features
from covey.api.open_page import HostedPage, HostedView, PageServer, PageTunnels
from covey.api.page_commands import PageCommand, PageCommands, ShowNotice
from covey.api.page_messages import (
    INPUT,
    INPUT_NEEDS,
    Drawn,
    Fit,
    Input,
    Looking,
    PageMessage,
    PaneMessage,
    Seen,
    Watch,
)
from covey.api.services import Services
from covey.api.viewers import Viewers
from covey.base.errors import CoveyError
from covey.base.ids import worded
from covey.base.readers import PAGE
from covey.base.signals import background
from covey.server.page.hosted import PageInHost
from covey.server.page.page import Page, SocketPage
from covey.server.page.state import StateSender
from covey.terminal.screen.input_encoding import encode_input
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes
from covey.workspace.tabs import Tabs

_UNSUPPORTED_DATA = 1003


def message_union(features: Features) -> Any:
    """Return the type of any one message from a page."""
    return Annotated[reduce(operator.or_, features.message_types), Field(discriminator="type")]


@dataclass
class Pages(PageServer):
    """Serves the pages: those on WebSockets, and those that the host draws itself."""

    services: Services
    features: Features
    state: StateSender
    commands: PageCommands
    audience: Audience
    viewers: Viewers
    panes: Panes
    tabs: Tabs
    watchers: Watchers
    tunnels: PageTunnels
    guard: DeviceGuard

    def __post_init__(self) -> None:
        self._open: set[Page] = set()
        self._handlers = {one.message: self.services.bind(one.handle, given=2) for one in self.features.messages}
        self.panes.closed.connect(self._forget)
        self.commands.sent.connect(self._command)

    @cached_property
    def _messages(self) -> TypeAdapter[PageMessage]:
        return TypeAdapter(message_union(self.features))

    async def serve(self, socket: WebSocket, remote: bool = False) -> None:
        await socket.accept("covey")
        page = SocketPage(socket, self.state)
        sending = None
        try:
            with ExitStack() as stack:
                self._add(page)
                stack.callback(self._remove, page)
                if remote:
                    # Its state crosses the link, once for all the pages there.
                    background(self.state.refresh())
                else:
                    page.tunnel = stack.enter_context(self.tunnels.tunnel(page))
                    await self.state.subscribe(page.subscription)
                # Only now, so that no command comes before the first state.
                sending = asyncio.create_task(page.feed.run())
                await self._listen(page, socket)
        finally:
            if sending:
                sending.cancel()
                with suppress(asyncio.CancelledError, WebSocketDisconnect, RuntimeError):
                    await sending

    @contextmanager
    def host(self, caller: Caller, view: HostedView) -> Iterator[HostedPage]:
        page = PageInHost(caller, view, self._obey)
        self._add(page)
        try:
            with self.tunnels.tunnel(page) as page.tunnel:
                yield page
        finally:
            self._remove(page)

    def _add(self, page: Page) -> None:
        self._open.add(page)
        # A phone in a pocket is no audience, and must not keep notifications from the desktop.
        if not page.caller.device:
            self.commands.open_pages += 1

    def _remove(self, page: Page) -> None:
        self._open.remove(page)
        if not page.caller.device:
            self.commands.open_pages -= 1
        page.close()
        self.viewers.leave(page)
        self.audience.leave(page)

    def _command(self, command: PageCommand) -> None:
        for page in self._open:
            if page.tunnel:
                page.command(command)

    def _forget(self, pane: Pane) -> None:
        for page in self._open:
            page.unwatch(pane.id)

    async def _listen(self, page: Page, socket: WebSocket) -> None:
        while True:
            frame = await socket.receive()
            if frame["type"] != "websocket.receive":
                return
            try:
                if (data := frame.get("bytes")) is not None:
                    self._type(page, INPUT.unpack_from(data)[0], data[INPUT.size :])
                else:
                    self._obey(page, self._messages.validate_json(frame["text"]))
            except CoveyError as error:
                page.complain(ShowNotice(type="notice", text=worded(error.sentence, PAGE), sender=None, pane=None))
            except (ValueError, struct.error):
                with suppress(WebSocketDisconnect, RuntimeError):
                    await socket.close(_UNSUPPORTED_DATA)
                return

    def _obey(self, page: Page, message: PageMessage) -> None:
        if device := page.caller.device:
            self.guard.check_message(device, message.device, f"send `{message.kind()}`")
        match message:
            case Drawn():
                from_others = page.drawn(message.bytes)
                if from_others and page.tunnel:
                    page.tunnel.drawn(from_others)
            case Looking():
                self._look(page, message)
            case Watch() | Fit() | Seen() | Input():
                self._obey_for_pane(page, message)
            case _:
                self._handlers[type(message)](page, message)

    def _obey_for_pane(self, page: Page, message: PaneMessage) -> None:
        pane = self.panes.get(message.pane)
        if pane is None:
            if page.tunnel:
                page.tunnel.obey(message)
        elif isinstance(message, Input):
            if data := encode_input(pane.terminal.screen, message.event):
                self.viewers.type(page, pane, data)
        elif isinstance(message, Seen):
            self.watchers[pane].seen()
        elif isinstance(message, Fit):
            self.viewers.fit(page, pane, (message.cols, message.rows))
        elif message.on:
            page.watch(pane, message)
        else:
            page.hide(pane.id)
            self.viewers.hide(page, pane)

    def _look(self, page: Page, looking: Looking) -> None:
        device = page.caller.device
        # What a device has in view counts as seen to only if it can be dealt with there.
        if device and "approve" not in device.rights:
            return
        before = page.looking
        page.looking = looking
        if page.tunnel:
            page.tunnel.look(looking)
        light = None if device else looking.light
        self.audience.look(page, InView(looking.visible, looking.attentive, looking.panes, light))
        # The tab that the person turned to last is where a pane goes when it is given no place.
        tab = next((tab for tab in self.tabs if tab.id == looking.tab), None)
        if tab and before and before.tab != tab.id and not device:
            self.tabs.show(tab)

    def _type(self, page: Page, number: int, data: bytes) -> None:
        device = page.caller.device
        if device:
            self.guard.check_message(device, INPUT_NEEDS, "type")
        if pane := self.panes.get(number):
            if device:
                self.guard.typed(device, pane, data)
            self.viewers.type(page, pane, data)
        elif page.tunnel:
            page.tunnel.type(number, data)
