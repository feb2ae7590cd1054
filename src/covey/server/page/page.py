"""One open page, as the page server sees it."""

from abc import abstractmethod

from starlette.websockets import WebSocket

from covey.access.identity.callers import Caller
from covey.api.open_page import OpenPage, PageTunnel
from covey.api.page_commands import PageCommand, ShowNotice
from covey.api.page_messages import Looking, Watch
from covey.api.topics import StaleTopic
from covey.server.page.feed import Feed
from covey.server.page.state import StateSender, Subscription
from covey.workspace.pane import Pane


class Page(OpenPage):
    """What all kinds of open page share."""

    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self.tunnel: PageTunnel | None = None
        """The way to other machines' panes. A page that is itself on another machine has none."""
        self.looking: Looking | None = None

    @abstractmethod
    def watch(self, pane: Pane, message: Watch) -> None: ...

    @abstractmethod
    def hide(self, pane: int) -> None:
        """Stop showing a pane for now."""

    @abstractmethod
    def unwatch(self, pane: int) -> None:
        """Forget a pane that has closed."""

    @abstractmethod
    def drawn(self, size: int) -> int:
        """Count bytes that the page has drawn, and return how many of them must have been other machines'."""

    @abstractmethod
    def close(self) -> None: ...


class SocketPage(Page):
    """A page at the other end of a WebSocket."""

    def __init__(self, socket: WebSocket, state: StateSender) -> None:
        super().__init__(socket.scope["caller"])
        self.feed = Feed(socket)
        self.subscription = Subscription(self.feed, self.caller.device)
        self._state = state

    def command(self, command: PageCommand) -> None:
        if not self.caller.device:
            self._state.flush()
            self.feed.send_command(command.model_dump_json())

    def complain(self, notice: ShowNotice) -> None:
        self.feed.send_complaint(notice.model_dump_json())

    def pass_on(self, frame: bytes) -> None:
        self.feed.pass_on(frame)

    def follow(self, topic: StaleTopic, on: bool) -> None:
        if on:
            self.subscription.followed.add(topic)
            # It may have changed since the page last asked.
            self.feed.send_stale(topic.name)
        else:
            self.subscription.followed.discard(topic)

    def watch(self, pane: Pane, message: Watch) -> None:
        self.feed.watch(pane, message.resume, message.pictures)

    def hide(self, pane: int) -> None:
        self.feed.hide(pane)

    def unwatch(self, pane: int) -> None:
        self.feed.unwatch(pane)

    def drawn(self, size: int) -> int:
        return self.feed.drawn(size)

    def close(self) -> None:
        self._state.unsubscribe(self.subscription)
        self.feed.close()
