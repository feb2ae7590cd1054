"""Begin a session of the terminal UI for each `covey ui`."""

import asyncio
import logging
import os
from contextlib import suppress
from dataclasses import dataclass, replace

from covey import wire
from covey.api.answer import Answer
from covey.api.disconnects import HungUp
from covey.api.dispatch import Dispatch
from covey.api.services import Services
from covey.api.socket_commands import CommandRun, ResultHandler
from covey.api.tool import Call
from covey.base.errors import ChangedError, CoveyError, InternalError, StorageError
from covey.features.lifecycle.tools.start import Start
from covey.features.terminal_ui.tools.ui import UiAllowed
from covey.store.database import Database
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspaces

_FACT = "terminal ui"
log = logging.getLogger(__name__)


@dataclass
class UiSessions(ResultHandler[UiAllowed]):
    """Serves `covey ui`. The rest of the terminal UI is imported only when somebody opens it."""

    services: Services
    workspaces: Workspaces
    panes: Panes
    database: Database

    handles = UiAllowed

    async def finish(self, run: CommandRun, result: UiAllowed, answer: Answer) -> None:
        connection = run.connection
        connection.send(wire.UI)
        from covey.features.terminal_ui.memory import Memory
        from covey.features.terminal_ui.session import Session

        from_last_host = await connection.receive(wire.MEMORY)
        stored = Memory.read(self.database.fact(_FACT) or "")
        drafts_at_first = dict(stored.drafts)
        memory = Memory.read(from_last_host) if from_last_host else stored
        if from_last_host:
            # The pane may be on a machine that is not linked again yet, and no other may get its keys.
            memory.place.awaited = memory.place.keyboard
        else:
            memory.begin_in(await self._workspace_for(run.call))
        try:
            await Session(self.services, connection, run.call, memory).run()
        except (CoveyError, HungUp):
            raise
        except Exception as error:
            # If the connection only closed, the command would come back at once, and perhaps meet the same fault.
            log.exception("The terminal UI failed")
            raise InternalError(f"The terminal UI failed ({type(error).__name__}); see host.log.") from error
        finally:
            stored = Memory.read(self.database.fact(_FACT) or "")
            memory.merge_into(stored, drafts_at_first)
            # A full disk is no reason to keep the person from leaving.
            with suppress(StorageError):
                self.database.set_fact(_FACT, stored.model_dump_json())
        connection.finish(0, "Detached. Your panes keep running, and `covey ui` comes back to them.")

    async def _workspace_for(self, call: Call) -> int | None:
        """Return the workspace of the command's folder, which is opened if need be.

        A login begins in the home folder, so that stands for the workspace that was used last, if there is one.
        """
        if not call.cwd:
            return None
        folder, home = await asyncio.to_thread(_real_paths, call.cwd, call.env.get("HOME", "/"))
        workspace = self.workspaces.holding(folder)
        if folder == home and not workspace:
            still_open = (one for one in self.workspaces if not one.closed)
            workspace = max(still_open, key=lambda one: one.opened, default=None)
            if workspace and self.panes.by_id:
                return None
        # With no pane open, the host may just have started, and `start` brings back the panes of the last one.
        if workspace is None or workspace.closed or not self.panes.by_id:
            folder = workspace.folder if workspace else folder
            await self.services[Dispatch].call(replace(call, cwd=folder), Start.name, {})
            workspace = self.workspaces.holding(folder)
        if workspace is None:
            raise ChangedError("The workspace was removed as it was being opened; run this again.")
        return workspace.id


def _real_paths(*paths: str) -> list[str]:
    return list(map(os.path.realpath, paths))
