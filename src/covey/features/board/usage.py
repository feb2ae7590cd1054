"""The conversations that agents have had in a worktree, and what those have cost."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field

from covey.agents import transcripts
from covey.agents.catalog import Catalog
from covey.agents.transcripts import conversation_lookup, history
from covey.agents.transcripts.source import Env, Transcript
from covey.agents.transcripts.spending import Spending, spending_of
from covey.base.errors import NotFoundError
from covey.features.worktrees.worktrees import Worktree, Worktrees

MAX_CONVERSATIONS = 50


@dataclass(frozen=True)
class PastConversation:
    """Where a conversation can be found again, after its pane and its folder have gone."""

    agent: str
    id: str
    folder: str
    spending: Spending | None
    """What it has used, if its agent records that."""


@dataclass(frozen=True)
class Usage:
    """Some conversations, oldest first."""

    conversations: list[PastConversation] = field(default_factory=list)

    def __add__(self, other: "Usage") -> "Usage":
        return Usage([*self.conversations, *other.conversations])

    @property
    def spending(self) -> Spending | None:
        """The sum of them all. It is None unless each one's is known, since a part would pass for the whole."""
        known = [one.spending for one in self.conversations if one.spending]
        return sum(known, Spending()) if known and len(known) == len(self.conversations) else None


@dataclass
class UsageReader:
    """Reads the agents' own records."""

    catalog: Catalog
    worktrees: Worktrees

    async def in_worktree(self, worktree: Worktree, agent_ids: Iterable[str]) -> Usage:
        """Return what some agents have used in a worktree. An earlier one may have had the same folder."""
        agents = [agent for agent in map(self.catalog.get, agent_ids) if agent and agent.transcript]
        env = await self.worktrees.environment(worktree.workspace)
        top = {worktree.path: worktree.name} if worktree.path != worktree.folder else {}

        def read() -> Usage:
            found = history.in_folder(agents, env, worktree.folder, top)[:MAX_CONVERSATIONS]
            own = [
                one for one in found if one.transcript.updated >= worktree.created and one.transcript.summary().prompt
            ]
            return Usage(
                [
                    PastConversation(one.agent.id, one.transcript.id, one.folder, spending_of(one.transcript))
                    for one in reversed(own)
                ]
            )

        return await asyncio.to_thread(read) if agents else Usage()

    async def transcript(self, conversation: PastConversation, env: Env) -> Transcript:
        agent = self.catalog.named(conversation.agent)
        found = None
        if agent.transcript:
            reader = transcripts.load(agent.transcript)
            found = await asyncio.to_thread(conversation_lookup.find, reader, env, conversation.folder, conversation.id)
        if found is None:
            raise NotFoundError(f"{agent.name} no longer keeps that conversation.")
        return found
