"""The open pages: each gets the overview as it changes, and its keys and sizes go to the panes."""

import asyncio
import itertools
import struct
import time
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from covey.access.identity.devices import Device
from covey.agents.detect.watchers import Watchers
from covey.api.audience import Audience, InView
from covey.api.page_commands import PageCommand, PageCommands, ShowNotice
from covey.api.scope import WorkspaceResolver
from covey.base.errors import CoveyError
from covey.base.signals import Signal, Throttle, background
from covey.features.devices.middleware import DeviceMiddleware
from covey.features.devices.page_state import overview_for
from covey.features.machines.page_tunnels import Tunnels
from covey.server.page import messages
from covey.server.page.feed import Feed
from covey.server.page.overview import Overviews
from covey.server.page.viewers import Viewers
from covey.store.database import Database
from covey.terminal.screen.screen import set_theme
from covey.workspace.pane import Pane

# Changes come in bursts, such as a turn's status and its pane's state.
OVERVIEW_DELAY = 0.005
# A page that has stopped reading keeps only this many cues.
WAITING_CUES = 32


class Pages:
    def __init__(
        self,
        overviews: Overviews,
        places: WorkspaceResolver,
        watchers: Watchers,
        viewers: Viewers,
        stage: PageCommands,
        audience: Audience,
        database: Database,
        tunnels: Tunnels,
        device_door: DeviceMiddleware,
    ) -> None:
        self._overviews, self._places, self._panes = overviews, places, places.panes
        self._watchers, self._viewers, self._stage, self._audience = watchers, viewers, stage, audience
        self._open: dict[Feed, messages.Looking | None] = {}
        self._device_door, self._on_device = device_door, dict[Feed, Device]()
        self._following: set[Feed] = set()
        self._tunnels = tunnels
        self.stirred: Signal[()] = Signal()
        """The overview has changed, whether or not a page is open."""
        # It is kept, since agents that come back with the host ask for the colours before any page is open.
        self._database, self._light = database, bool(database.fact("light"))
        self._turned_dark: float = database.fact("turned dark") or 0
        set_theme(self._light)
        self._later = Throttle(self._broadcast)
        self._behind = False
        """Some page lacks the latest overview."""
        self._cues = itertools.cycle(range(WAITING_CUES))
        places.workspaces.changed.connect(lambda: background(self._find_agents()))
        places.panes.closed.connect(self._forget)
        stage.cued.connect(self._cue)
        tunnels.cued.connect(self._cue)
        for signal in (viewers.resized, device_door.devices.changed, *overviews.changes()):
            signal.connect(self.changed)
        overviews.activity.changed.connect(self.activity_changed)

    def changed(self) -> None:
        self.stirred.emit()
        if self._open:
            self._behind = True
            self._later.ask(OVERVIEW_DELAY)

    def activity_changed(self) -> None:
        if self._following:
            self._later.ask(OVERVIEW_DELAY)

    async def _find_agents(self) -> None:
        if self._open:
            await self._overviews.find_agents()
            self.stirred.emit()
            self._broadcast()

    def _broadcast(self) -> None:
        self._later.cancel()
        self._behind = False
        overview = self._overviews.current()
        overview.devices = [device.view() for device in self._device_door.devices]
        overview.light_until = None if self._light else self._turned_dark
        whole = overview.model_dump_json()
        for page in self._open:
            device = self._on_device.get(page)
            page.say("overview", overview_for(device, overview).model_dump_json() if device else whole)

    def _cue(self, cue: PageCommand, only: list[Feed] | None = None) -> None:
        if self._open:
            # A cue may be about a pane that the pages have not heard of yet.
            if self._behind:
                self._broadcast()
            slot = f"cue {next(self._cues)}"
            for page in set(self._open if only is None else only) - self._on_device.keys():
                page.say(slot, cue.model_dump_json())

    def _forget(self, pane: Pane) -> None:
        for page in self._open:
            page.unwatch(pane.id)

    async def serve(self, socket: WebSocket, lent: bool = False) -> None:
        """A page that is `lent` is open on another machine."""
        await socket.accept("covey")
        page = Feed(socket)
        self._open[page], self._behind = None, True
        # A phone in a pocket is no audience, and must not keep notifications from the desktop.
        if device := socket.scope["caller"].device:
            self._on_device[page] = device
        else:
            self._stage.audience += 1
        if not lent:
            self._tunnels.open(page, socket.scope["caller"])
        sending = asyncio.create_task(page.run())
        try:
            await self._find_agents()
            while (message := await socket.receive())["type"] == "websocket.receive":
                try:
                    if (data := message.get("bytes")) is not None:
                        self._type(page, messages.INPUT.unpack_from(data)[0], data[messages.INPUT.size :])
                    else:
                        self._obey(page, messages.page_message.validate_json(message["text"]))
                except CoveyError as error:
                    page.say(
                        "notice", ShowNotice(type="notice", text=str(error), sender=None, pane=None).model_dump_json()
                    )
                except (ValueError, struct.error):
                    with suppress(WebSocketDisconnect, RuntimeError):
                        await socket.close(1003)
                    break
        finally:
            del self._open[page]
            self._following.discard(page)
            if not self._on_device.pop(page, None):
                self._stage.audience -= 1
            self._viewers.leave(page)
            self._tunnels.close(page)
            self._audience.leave(page)
            page.close()
            sending.cancel()
            with suppress(asyncio.CancelledError, WebSocketDisconnect, RuntimeError):
                await sending

    def _obey(self, page: Feed, message: messages.PageMessage) -> None:
        if device := self._on_device.get(page):
            self._device_door.check_message(device, message.type)
        if isinstance(message, messages.Drawn):
            if (others := page.drawn(message.bytes)) and (tunnel := self._tunnels.of(page)):
                tunnel.drawn(others)
        elif isinstance(message, messages.Looking):
            self._look(page, message)
        elif isinstance(message, messages.FollowActivity):
            (self._following.add if message.on else self._following.discard)(page)
            self.activity_changed()
        elif (pane := self._panes.get(message.pane)) is None:
            if tunnel := self._tunnels.of(page):
                tunnel.obey(message)
        elif isinstance(message, messages.Seen):
            self._watchers[pane].seen()
        elif isinstance(message, messages.Fit):
            self._viewers.fit(page, pane, (message.cols, message.rows))
        elif message.on:
            page.watch(pane, message.resume)
        else:
            page.hide(pane.id)
            self._viewers.hide(page, pane)

    def _look(self, page: Feed, looking: messages.Looking) -> None:
        # What a device has in view counts as seen to only if it can be dealt with there.
        if (device := self._on_device.get(page)) and "approve" not in device.rights:
            return
        before, self._open[page] = self._open[page], looking
        self._audience.look(page, InView(looking.visible, looking.attentive, looking.panes))
        if tunnel := self._tunnels.of(page):
            tunnel.look(looking)
        if device:
            return
        if looking.light != self._light and (looking.attentive or not self._audience.in_view(None)):
            self._light = looking.light
            self._database.set_fact("light", looking.light)
            if not looking.light:
                self._turned_dark = time.time()
                self._database.set_fact("turned dark", self._turned_dark)
            set_theme(looking.light)
            self.changed()
        # The tab that the person turned to last is where a pane goes when it is given no place.
        tab = next((tab for tab in self._places.tabs if tab.id == looking.tab), None)
        if tab and before and before.tab != tab.id:
            self._places.tabs.show(tab)

    def _type(self, page: Feed, number: int, data: bytes) -> None:
        if device := self._on_device.get(page):
            self._device_door.check_message(device, "input")
        if pane := self._panes.get(number):
            if device:
                self._device_door.typed(device, pane, data)
            self._viewers.type(page, pane, data)
        elif tunnel := self._tunnels.of(page):
            tunnel.type(number, data)
