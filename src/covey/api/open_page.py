"""What features can do with an open page, and the extension points of the page's transport."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Concatenate, Generic, Protocol, TypeVar

from starlette.websockets import WebSocket

from covey.access.identity.callers import Caller
from covey.api.page_commands import PageCommand, ShowNotice
from covey.api.page_messages import Looking, PageMessage, PaneMessage
from covey.api.picture_stream import Requests
from covey.api.topics import StaleTopic
from covey.terminal.screen.picture import Picture

M = TypeVar("M", bound=PageMessage)


class OpenPage(Protocol):
    """One page that is connected."""

    caller: Caller

    def command(self, command: PageCommand) -> None:
        """Send a command after any state that it may refer to. A paired device is sent none."""

    def complain(self, notice: ShowNotice) -> None:
        """Say that something which the page asked for could not be done."""

    def pass_on(self, frame: bytes) -> None:
        """Send a terminal's frame from another machine, which does its own waiting for the page."""

    def follow(self, topic: StaleTopic, on: bool) -> None:
        """Start or stop telling the page of a topic that is sent only if followed."""


@dataclass(frozen=True)
class MessageHandler(Generic[M]):
    """A feature's declaration of a message from the page, and of the function that handles it."""

    message: type[M]
    handle: Callable[Concatenate[OpenPage, M, ...], None]
    """The function that is given the page and the message. Any further parameters are filled by type."""


class PageTunnel(Protocol):
    """One page's way to the panes of other machines."""

    def obey(self, message: PaneMessage) -> None: ...

    def type(self, pane: int, data: bytes) -> None: ...

    def look(self, looking: Looking) -> None: ...

    def drawn(self, size: int) -> None: ...


class PageTunnels(Protocol):
    """The extension point through which a page reaches panes that are not on this machine."""

    def tunnel(self, page: OpenPage) -> AbstractContextManager[PageTunnel]: ...


class HostedView(Protocol):
    """A view that the host draws itself, such as the terminal UI."""

    def command(self, command: PageCommand) -> None: ...

    def pane_changed(self, pane: int) -> None:
        """Hear that the picture of a watched pane may have changed."""

    def pane_requested(self, pane: int, requests: Requests) -> None: ...


class HostedPage(Protocol):
    """What such a view has in place of a WebSocket."""

    def send(self, message: PageMessage) -> None:
        """Have the host obey a message. One that it cannot obey raises CoveyError."""

    def picture(self, pane: int) -> Picture | None:
        """Return a watched pane's picture, or None if its machine has sent none yet."""


class PageServer(Protocol):
    """The transport of pages, for a feature that brings pages by another way than HTTP."""

    async def serve(self, socket: WebSocket, remote: bool = False) -> None:
        """Serve a page until it closes. A `remote` one is open on another machine, and is sent only terminals."""

    def host(self, caller: Caller, view: HostedView) -> AbstractContextManager[HostedPage]:
        """Count a view in this process as an open page, for the length of a block."""
