"""Find the conversation that a call means."""

import asyncio
from dataclasses import dataclass

from covey.access.policy.policy import Risk
from covey.agents import transcripts
from covey.agents.catalog import Catalog
from covey.agents.catalog.definition import Agent
from covey.agents.detect.watchers import Watchers
from covey.agents.transcripts import conversation_lookup, history
from covey.agents.transcripts.source import Transcript
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call
from covey.base.errors import NotFoundError, UnsupportedError, WrongStateError
from covey.base.hints import advised, use
from covey.features.panes.isolation import PaneIsolator
from covey.workspace.pane import Pane
from covey.workspace.workspaces import Workspaces, real_folder


@dataclass
class ConversationFinder:
    """Finds agents' transcripts by pane, by folder or by id."""

    resolver: WorkspaceResolver
    workspaces: Workspaces
    watchers: Watchers
    catalog: Catalog
    isolator: PaneIsolator

    def agent_of(self, pane: Pane) -> Agent:
        agent = self.watchers[pane].agent
        if agent is None:
            raise WrongStateError(advised(f"{pane.handle} is not running an agent", use("read"), " shows its screen"))
        if agent.transcript is None:
            raise UnsupportedError(
                advised(f"Covey cannot read the conversations of {agent.name}", use("read"), " shows its screen")
            )
        return agent

    async def of_pane(self, pane: Pane, agent: Agent) -> Transcript | None:
        record = pane.record
        if not (pane.ended or pane.asleep):
            pid = pane.terminal.foreground or pane.pid
            return await asyncio.to_thread(transcripts.transcript_of, agent, pid, record.conversation)
        if record.conversation is None or agent.transcript is None:
            return None
        env = await self.workspaces.environment(self.resolver.showing(pane))
        return await asyncio.to_thread(
            conversation_lookup.find, transcripts.load(agent.transcript), env, record.cwd, record.conversation
        )

    async def folder(self, call: Call, cwd: str | None) -> tuple[str, Risk]:
        """Return the folder that a call means, and the risk of reading its conversations."""
        workspace = self.resolver.workspace(call)
        folder = await asyncio.to_thread(real_folder, cwd or ".", self.resolver.here(call) or workspace.folder)
        return folder, self.resolver.risk(call, workspace, folder)

    async def in_folder(self, folder: str) -> list[history.Recorded]:
        """Return the conversations in a folder, and in its present and removed worktrees."""
        env = await self.workspaces.environment(self.workspaces.around(folder))
        return await asyncio.to_thread(
            history.in_folder, list(self.catalog), env, folder, self.isolator.counterparts(folder)
        )

    async def by_id(self, folder: str, conversation: str) -> tuple[Agent, Transcript]:
        """Find a conversation among the folder's own, since the folder is what the caller was allowed."""
        for one in await self.in_folder(folder):
            if one.transcript.id == conversation:
                return one.agent, one.transcript
        raise NotFoundError(
            advised(
                f"There is no conversation {conversation!r} in {folder}", use("transcript"), " lists those there are"
            )
        )
