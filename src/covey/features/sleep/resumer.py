"""Whether a pane's conversation can be resumed, and resuming it."""

import asyncio
import os
from dataclasses import dataclass

from covey.agents.catalog import Catalog
from covey.base.errors import WrongStateError
from covey.features.panes import resuming
from covey.features.panes.starter import PaneStarter
from covey.workspace.pane import Pane, PaneRecord
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspaces


@dataclass
class Resumer:
    """Starts a sleeping pane's agent in its own conversation, or not at all."""

    panes: Panes
    workspaces: Workspaces
    catalog: Catalog
    starter: PaneStarter

    async def obstacle(self, record: PaneRecord) -> str | None:
        """Return why a pane's agent could not be started in its conversation, if it could not."""
        agent = self.catalog.get(record.agent)
        if agent is None:
            return "Covey does not know its agent"
        if not (agent.launch.resume and agent.transcript):
            return f"Covey knows no way to resume a conversation in {agent.name}"
        env = await self.workspaces.environment(self.workspaces[record.workspace])
        if not await asyncio.to_thread(agent.find, env):
            return f"{agent.name} is not installed"
        request, folder = await self.starter.resumption(agent, record, env)
        if not await asyncio.to_thread(os.path.isdir, folder):
            return f"its folder {folder} has gone"
        if request.conversation is None:
            return f"{agent.name} has no record of a conversation to resume"
        return None

    async def start(self, pane: Pane) -> None:
        if obstacle := await self.obstacle(pane.record):
            raise WrongStateError(f"{obstacle}.")
        async with self.starter.resume_lock:
            resuming.check_free(self.panes, pane.record.agent, pane.record.conversation, but=pane)
            record, program = await self.starter.relaunch(pane.record, replacing=pane)
            if (record.agent, record.conversation) != (pane.record.agent, pane.record.conversation):
                raise WrongStateError("its conversation can no longer be resumed.")
            await self.panes.wake(pane, record, program)
