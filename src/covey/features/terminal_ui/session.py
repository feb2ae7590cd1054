"""One terminal that shows the UI, from its first frame until the person detaches."""

import asyncio
from collections.abc import Collection
from contextlib import suppress

from covey import wire
from covey.api.connection import Connection
from covey.api.disconnects import HungUp
from covey.api.dispatch import Dispatch
from covey.api.open_page import HostedView, PageServer
from covey.api.page_commands import PageCommand, ShowNotice
from covey.api.picture_stream import Requests
from covey.api.services import Services
from covey.api.tool import Call
from covey.api.topics import AnyTopic
from covey.base.readers import Door
from covey.base.signals import Throttle
from covey.features.approvals.topics import APPROVALS
from covey.features.layout.topics import WORKSPACES
from covey.features.machines.topics import MACHINES
from covey.features.needs.topics import NEEDS
from covey.features.notifications.topics import ALERT
from covey.features.panes.topics import PANES
from covey.features.settings.topics import SETTINGS
from covey.features.terminal_ui import outer_terminal
from covey.features.terminal_ui.actions import ACTIONS
from covey.features.terminal_ui.announcer import Announcer
from covey.features.terminal_ui.display import Display
from covey.features.terminal_ui.input.keymap import Keymap
from covey.features.terminal_ui.input.parser import Background, InputParser, StatusAnswer, TerminalEvent
from covey.features.terminal_ui.input.router import InputRouter
from covey.features.terminal_ui.memory import Memory
from covey.features.terminal_ui.panels.go_to import workspace_title
from covey.features.terminal_ui.shown_panes import ShownPanes
from covey.features.terminal_ui.topic_reader import TopicReader
from covey.features.terminal_ui.ui import Ui
from covey.features.terminal_ui.view_requests import ViewRequests
from covey.terminal.screen.input_events import Focus
from covey.terminal.terminal import MAX_SIZE

# How long a detach waits for the reports that are on their way, which would otherwise reach the shell.
PARTING_SECONDS = 2.0
_DRAWN_TOPICS = {ALERT, APPROVALS, MACHINES, NEEDS, PANES, SETTINGS, WORKSPACES}


class Session(HostedView):
    """Connects the parts of the UI for one terminal, and reads that terminal."""

    def __init__(self, services: Services, connection: Connection, call: Call, memory: Memory) -> None:
        self._pages: PageServer = services[PageServer]  # type: ignore[type-abstract]
        self._connection = connection
        self._outer = outer_terminal.OuterTerminal(call.env)
        self._ui = Ui(services.call(TopicReader), services[Dispatch], Call(call.caller, door=Door.PAGE), memory)
        self._caller = call.caller
        self._parser = InputParser()
        self._escape = Throttle(lambda: self._take(self._parser.flush()))

    async def run(self) -> None:
        """Show the UI until the person detaches. Raises HungUp if the command goes first."""
        ui = self._ui
        size = await self._connection.receive(wire.SIZE)
        with self._pages.host(self._caller, self) as page, ui.topics.following(self._topics_changed):
            self._panes = ShownPanes(ui, page)
            self._display = display = Display(ui, self._panes, self._connection, self._outer)
            self._router = InputRouter(ui, self._panes, display)
            self._requests = ViewRequests(ui, self._router)
            self._announcer = Announcer(ui.topics, self._outer)
            display.composed.connect(self._announce)
            ui.copied.connect(lambda text: display.say(self._outer.copy(text)))
            self._read_keymap()
            reading = asyncio.create_task(self._read())
            try:
                self._connection.send(wire.FRAMING, outer_terminal.ENTER + b"\0" + outer_terminal.LEAVE)
                self._resize(size)
                self._router.resume()
                display.say(outer_terminal.ASK_BACKGROUND)
                display.draw()
                # As when a page connects, what no signal announces is looked at again.
                ui.start(ui.topics.values.prepare())
                await ui.detached.wait()
                if reading.done():
                    reading.result()
                await self._part()
            finally:
                reading.cancel()
                self._close()

    async def _read(self) -> None:
        try:
            while True:
                kind, payload = await self._connection.next_frame()
                if kind == wire.SIZE:
                    self._resize(payload)
                elif kind == wire.KEYS:
                    self._escape.cancel()
                    self._take(self._parser.feed(payload))
                    if seconds := self._parser.patience:
                        self._escape.ask(seconds)
        except OSError:
            raise HungUp from None
        finally:
            self._ui.detached.set()

    def _resize(self, payload: bytes) -> None:
        cols, rows = wire.unpack_size(payload)
        # A terminal that does not know its size says zero.
        self._display.resize((min(cols or 80, MAX_SIZE[0]), min(rows or 24, MAX_SIZE[1])))

    def _take(self, events: list[TerminalEvent]) -> None:
        for event in events:
            if isinstance(event, StatusAnswer):
                self._router.in_turn(self._display.link.answered)
            elif isinstance(event, Background):
                self._panes.set_theme(event.is_light)
            elif isinstance(event, Focus):
                self._panes.set_focus(event.focused)
            else:
                self._router.take(event)

    async def _part(self) -> None:
        self._display.close()
        quiet = asyncio.Event()
        self._display.link.draw(outer_terminal.REPORTS_OFF, quiet.set)
        with suppress(TimeoutError):
            await asyncio.wait_for(quiet.wait(), PARTING_SECONDS)

    def _close(self) -> None:
        self._ui.detached.set()
        self._ui.close_all()
        self._ui.clear_message()
        self._escape.cancel()
        for part in self._requests, self._router, self._panes, self._display, self._display.link:
            part.close()

    def _read_keymap(self) -> None:
        ui = self._ui
        self._key_settings = ui.topics[SETTINGS].ui
        ui.keymap = Keymap(ACTIONS, self._key_settings, self._outer.is_tmux)
        if ui.keymap.problems:
            ui.complain(" ".join(ui.keymap.problems))

    def _topics_changed(self, topics: Collection[AnyTopic]) -> None:
        if SETTINGS in topics and self._ui.topics[SETTINGS].ui != self._key_settings:
            self._read_keymap()
        for panel in list(self._ui.panels):
            panel.topics_changed(topics)
        if self._ui.panels or not _DRAWN_TOPICS.isdisjoint(topics):
            self._display.state_changed()

    def _announce(self) -> None:
        ui = self._ui
        workspace = ui.topics.workspace(ui.place.workspace)
        where = f" · {workspace_title(workspace)}" if workspace else ""
        if news := self._announcer.news(where, ui.is_attentive):
            self._display.say(news)

    def pane_changed(self, pane: int) -> None:
        self._display.pane_changed(pane)

    def pane_requested(self, pane: int, requests: Requests) -> None:
        if requests.bell and self._key_settings.bell:
            self._display.say(outer_terminal.BELL)
        # As in the page, only the program that has the keyboard may write the clipboard.
        if requests.clipboard and pane == self._ui.place.keyboard:
            self._ui.copied.emit(requests.clipboard)

    def command(self, command: PageCommand) -> None:
        ui = self._ui
        if isinstance(command, ShowNotice) and command.sender is None:
            ui.complain(command.text)
        elif isinstance(command, ShowNotice):
            ui.tell(f"{command.sender}: {command.text}")
            self._display.say(self._outer.notification(command.sender or "", command.text))
            if self._key_settings.bell:
                self._display.say(outer_terminal.BELL)
        else:
            self._requests.add(command)
