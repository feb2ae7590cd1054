"""The host's address, and the ways in which a host ends."""

import asyncio
import sys
from contextlib import suppress
from functools import partial
from typing import NewType

from covey.base import processes
from covey.base.errors import StorageError, WrongStateError
from covey.base.signals import background
from covey.home import Home
from covey.keeper.link import KeeperLink, out_of_reach_message
from covey.store.database import Database
from covey.workspace import stray_processes
from covey.workspace.closing import Closer
from covey.workspace.panes import Panes

# The answer to `stop` or `restart` takes several passes of the loop to be written. A busy machine can use up any one
# pause between two passes, so the host takes many short ones before it ends.
FAREWELL_PAUSES = 20
FAREWELL_PAUSE_SECONDS = 0.001

HostUrl = NewType("HostUrl", str)
"""The address at which the host serves the page."""


class HostLifecycle:
    """The ways in which a host ends: with its panes, for a new host, or leaving the panes to the keeper."""

    def __init__(
        self, home: Home, url: HostUrl, keeper: KeeperLink, panes: Panes, closer: Closer, database: Database
    ) -> None:
        self.url = url
        self.over = asyncio.Event()
        """The sign for the host's process to exit."""
        self.is_stopping = False
        """Whether the panes are ending because Covey is, so that nothing new may be started."""
        self._home = home
        self._keeper = keeper
        self._panes = panes
        self._closer = closer
        self._database = database
        keeper.lost.connect(self._end_soon)

    async def stop(self) -> None:
        """End every program, end the keeper, and then exit."""
        self.is_stopping = True
        self._keeper.revive_with(None)
        await asyncio.shield(self._stop())

    async def _stop(self) -> None:
        await asyncio.gather(self._panes.shut_down(), self._closer.finish())
        await processes.end_all(partial(stray_processes.find, self._home.state))
        await self._keeper.quit()

    def restart(self, python: str | None) -> None:
        """Exit and leave the panes to a new host, which this interpreter runs."""
        if self._keeper.is_out_of_reach:
            raise WrongStateError(out_of_reach_message(self._keeper.pid))
        self._keeper.revive_with(self._home.host_command(python or sys.executable))
        self._end_soon()

    def leave(self) -> None:
        """Exit, and leave the panes running for whichever command comes next."""
        self._keeper.revive_with(None)
        self.over.set()

    def _end_soon(self) -> None:
        background(self._end_after_answering())

    async def _end_after_answering(self) -> None:
        # Answers wait for the disk.
        with suppress(StorageError):
            await self._database.synced()
        for _ in range(FAREWELL_PAUSES):
            await asyncio.sleep(FAREWELL_PAUSE_SECONDS)
        self.over.set()
