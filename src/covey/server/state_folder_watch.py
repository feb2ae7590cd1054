"""The watch on the state folder, which makes again whatever a running Covey needs there and someone has deleted."""

import logging
from pathlib import Path

from covey import home
from covey.base.file_watching import path_watch
from covey.base.signals import Signal, Throttle
from covey.home_files import LockTakenError, SocketAddress, enter_state_folder
from covey.keeper.link import KeeperLink
from covey.store.checkpoints import Checkpoints
from covey.store.database_file import SIDE_FILES
from covey.workspace.environment import install_command

# `rm -r` would fail if files came back while it was still at work.
SETTLE_SECONDS = 0.05
# Nothing announces that there is room on the disk again, or that the folder may be written.
RETRY_SECONDS = 5.0
_WATCHED = (
    *(home.HOST_SOCKET, home.HOST_LOCK, home.KEEPER_SOCKET, home.KEEPER_LOCK, home.COMMAND, home.LOG),
    *(home.DATABASE + suffix for suffix in ("", *SIDE_FILES)),
)
log = logging.getLogger(__name__)


class StateFolderWatch:
    """Makes the host's files again as soon as they are deleted."""

    def __init__(
        self, own_home: home.Home, address: SocketAddress, keeper: KeeperLink, checkpoints: Checkpoints
    ) -> None:
        self.listening: Signal[int] = Signal()
        """The host's socket has been made again, and this is its descriptor."""
        self.mended: Signal[()] = Signal()
        self.displaced: Signal[()] = Signal()
        """Another host has taken the folder, so this one has to leave."""
        self._home = own_home
        self._address = address
        self._keeper = keeper
        self._checkpoints = checkpoints
        self._soon = Throttle(self._recreate_files)
        self._retry = Throttle(self._recreate_files)

    async def follow(self) -> None:
        """Watch until cancelled. The system reports each change, so an idle host is never woken."""
        await path_watch.follow([Path(self._home.state, name) for name in _WATCHED], self._changed, "saves")

    def _changed(self) -> None:
        self._checkpoints.leave_if_replaced()
        self._soon.ask(SETTLE_SECONDS)

    def _recreate_files(self) -> None:
        try:
            enter_state_folder(self._home.state)
            if (listener := self._address.recreate_files()) is not None:
                log.warning("%s had gone, and has been made again", home.HOST_SOCKET)
                self.listening.emit(listener)
            self._keeper.recreate_files()
            if not Path(home.COMMAND).exists():
                install_command(self._home)
            self._checkpoints.inspect()
        except LockTakenError as error:
            log.error("The host leaves, since %s", error)
            self.displaced.emit()
        except OSError as error:
            log.warning("%s cannot be mended: %s", self._home.state, error)
            self._retry.ask(RETRY_SECONDS)
        else:
            self.mended.emit()
