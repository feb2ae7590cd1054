"""A page that the host itself draws, such as the terminal UI. It is given pictures of panes, and no frames."""

import logging
from collections.abc import Callable
from functools import partial

from pydantic import ValidationError

from covey.access.identity.callers import Caller
from covey.api.open_page import HostedPage, HostedView
from covey.api.page_commands import PageCommand, ShowNotice
from covey.api.page_messages import OUTPUT, Drawn, PageMessage, Watch
from covey.api.picture_stream import PictureChange, PictureStream, Requests
from covey.api.topics import StaleTopic
from covey.server.page.page import Page
from covey.terminal.screen.picture import Picture
from covey.workspace.pane import Pane

log = logging.getLogger(__name__)


class PageInHost(Page, HostedPage):
    """One page whose view is an object in this process."""

    def __init__(self, caller: Caller, view: HostedView, obey: Callable[[Page, PageMessage], None]) -> None:
        super().__init__(caller)
        self._view = view
        self._obey = obey
        self._streams: dict[int, PictureStream] = {}
        self._remote: dict[int, Picture] = {}

    def send(self, message: PageMessage) -> None:
        if isinstance(message, Watch) and not message.on:
            self._remote.pop(message.pane, None)
        self._obey(self, message)

    def picture(self, pane: int) -> Picture | None:
        stream = self._streams.get(pane)
        if stream is None:
            return self._remote.get(pane)
        self._pass_requests(pane, stream.take_requests())
        return stream.picture()

    def _pass_requests(self, pane: int, requests: Requests | None) -> None:
        if requests:
            self._view.pane_requested(pane, requests)

    def command(self, command: PageCommand) -> None:
        self._view.command(command)

    def complain(self, notice: ShowNotice) -> None:
        self._view.command(notice)

    def pass_on(self, frame: bytes) -> None:
        pane = OUTPUT.unpack_from(frame)[1]
        self.send(Drawn(type="drawn", bytes=len(frame)))
        try:
            change = PictureChange.model_validate_json(frame[OUTPUT.size :])
        except ValidationError:
            log.warning("Another machine sent a picture of pane %s that cannot be drawn", pane)
            return
        self._remote[pane] = change.applied_to(self._remote.get(pane))
        self._pass_requests(pane, change.requests)
        self._view.pane_changed(pane)

    def follow(self, topic: StaleTopic, on: bool) -> None:
        """Do nothing, since a view in the host hears of every topic."""

    def watch(self, pane: Pane, message: Watch) -> None:
        self.unwatch(pane.id)
        self._streams[pane.id] = PictureStream(pane, partial(self._view.pane_changed, pane.id))

    def hide(self, pane: int) -> None:
        self.unwatch(pane)

    def unwatch(self, pane: int) -> None:
        if stream := self._streams.pop(pane, None):
            stream.close()

    def drawn(self, size: int) -> int:
        return size

    def close(self) -> None:
        for pane in list(self._streams):
            self.unwatch(pane)
