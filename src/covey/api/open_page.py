"""What features can do with an open page, and the extension points of the page's transport."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Concatenate, Generic, Protocol, TypeVar

from starlette.websockets import WebSocket

from covey.access.identity.callers import Caller
from covey.api.page_commands import PageCommand, ShowNotice
from covey.api.page_messages import Fit, Looking, PageMessage, Seen, Watch
from covey.api.topics import StaleTopic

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

    def obey(self, message: Watch | Fit | Seen) -> None: ...

    def type(self, pane: int, data: bytes) -> None: ...

    def look(self, looking: Looking) -> None: ...

    def drawn(self, size: int) -> None: ...


class PageTunnels(Protocol):
    """The extension point through which a page reaches panes that are not on this machine."""

    def tunnel(self, page: OpenPage) -> AbstractContextManager[PageTunnel]: ...


class PageServer(Protocol):
    """The transport of pages, for a feature that brings pages by another way than HTTP."""

    async def serve(self, socket: WebSocket, remote: bool = False) -> None:
        """Serve a page until it closes. A `remote` one is open on another machine, and is sent only terminals."""
