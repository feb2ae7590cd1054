"""`chat` and `chat_show`: read a page of a conversation, and show a pane as a chat."""

import asyncio
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from covey.access.identity.device_rights import may_look
from covey.access.policy.policy import Group
from covey.agents.catalog.definition import Agent
from covey.agents.delivery.prompt_text import as_written
from covey.agents.transcripts import Usage, conclusions, paging
from covey.agents.transcripts.source import Transcript
from covey.api.arguments import Args, FilePath, PaneIdRef, Word
from covey.api.results import Done, Result
from covey.api.tool import Call, Plan, Tool, giving
from covey.features.chat.conversations import ConversationFinder
from covey.terminal.screen.excerpt import unmasked
from covey.workspace.panes import Panes

LIMITS = paging.PageLimits(page=200_000, message=100_000, detail=4000)
PAGE_ITEMS = 60
# The last few items can still change: a tool returns, or a message grows.
OPEN_ITEMS = 8

Offset = Annotated[int, Field(ge=0, lt=1 << 53)]


class ChatArgs(Args):
    pane: PaneIdRef | None = None
    id: Word = ""
    """The id of a conversation that is in no pane, which is looked for in `cwd`."""
    cwd: FilePath | None = None
    before: Offset | None = None
    since: Offset | None = None
    """The offset up to which the page has everything, so that the answer need go back no further."""


class ChatResult(Result):
    """One page of a conversation."""

    conversation: str | None
    items: list[paging.Item]
    before: int | None
    """Where these items begin, unless that is the start of the conversation."""
    usage: Usage | None
    models: list[str]
    """The models that the agent can switch to."""


def _chat(agent: Agent, transcript: Transcript | None, args: ChatArgs) -> ChatResult:
    models = agent.models if agent.switch_model else []
    if transcript is None:
        return ChatResult(conversation=None, items=[], before=None, usage=None, models=models)

    def enough(items: int, reached: int) -> bool:
        return items >= PAGE_ITEMS if args.since is None else items >= OPEN_ITEMS and reached <= args.since

    page = paging.page(transcript.rows(args.before), LIMITS, unmasked, enough)
    for item in page.items:
        if item.kind == "user":
            item.text = as_written(item.text)
    usage = conclusions.usage(transcript.rows())
    return ChatResult(conversation=transcript.id, items=page.items, before=page.before, usage=usage, models=models)


class Chat(Tool[ChatArgs, ChatResult]):
    name = "chat"
    description = "Read one page of a conversation."
    group = Group.PAGE
    over_mcp = False
    for_devices = (may_look("watch", "pane", "before", "since"),)

    conversations: ConversationFinder
    panes: Panes

    async def plan(self, call: Call, args: ChatArgs) -> Plan[ChatResult]:
        async def act() -> ChatResult:
            if args.pane is None:
                folder, _ = await self.conversations.folder(call, args.cwd)
                return await asyncio.to_thread(_chat, *await self.conversations.by_id(folder, args.id), args)
            pane = self.panes.find(str(args.pane))
            agent = self.conversations.agent_of(pane)
            return await asyncio.to_thread(_chat, agent, await self.conversations.of_pane(pane, agent), args)

        return Plan("read a conversation", act)


class ShowChatArgs(Args):
    pane: PaneIdRef
    chat: bool


class ShowChat(Tool[ShowChatArgs, Done]):
    name = "chat_show"
    description = "Show a pane as a chat, or as a terminal."
    group = Group.PAGE
    over_mcp = False

    panes: Panes

    async def plan(self, call: Call, args: ShowChatArgs) -> Plan[Done]:
        pane = self.panes.find(str(args.pane))
        view = "chat" if args.chat else "terminal"

        def act() -> Done:
            self.panes.update(pane, replace(pane.record, chat=args.chat))
            return Done(done=f"{pane.handle} is shown as a {view}.")

        return Plan(f"show {pane.handle} as a {view}", giving(act))
