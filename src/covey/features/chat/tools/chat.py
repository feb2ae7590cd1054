"""What the page shows of a conversation, and how it learns that there is more."""

import asyncio
import time
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Annotated, NamedTuple
from weakref import WeakKeyDictionary

from pydantic import Field

from covey.access.identity.device_rights import may_look
from covey.access.policy.policy import Group
from covey.agents.catalog.definition import Agent
from covey.agents.delivery.prompt_text import as_written
from covey.agents.transcripts import Usage, derive, paging
from covey.agents.transcripts.source import Transcript
from covey.api.arguments import (
    DEFAULT_WAIT,
    Args,
    FilePath,
    PaneIdRef,
    Word,
)
from covey.api.results import Done, Result
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.signals import Signal, until
from covey.features.chat.conversations import FindsConversations
from covey.terminal.screen.excerpt import unmasked
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

LIMITS = paging.PageLimits(page=200_000, message=100_000, detail=4000)
PAGE_ITEMS = 60
# The last few items can still change: a tool returns, or a message grows.
OPEN_ITEMS = 8
# An agent draws on its screen whenever it records something, but may write the record a moment later. These are the
# pauses between looks after its last sign of life; the first also spaces them out while it keeps drawing.
LOOKS = (0.05, 0.1, 0.25, 0.6, 1.5)
# Without hooks, finding a pane's conversation means going through the machine's processes.
SEARCH_PAUSE = 0.5

Place = Annotated[int, Field(ge=0, lt=1 << 53)]


class ChatArgs(Args):
    pane: PaneIdRef | None = None
    id: Word = ""
    cwd: FilePath | None = None
    """These two name a conversation that is in no pane."""
    before: Place | None = None
    since: Place | None = None
    """The page has everything up to this place, so the answer need go back no further."""


class ChatResult(Result):
    conversation: str | None
    items: list[paging.Item]
    before: int | None
    """Where these items begin, unless that is the start of the conversation."""
    usage: Usage | None
    models: list[str]
    """Those that the agent can switch to."""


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
    usage = derive.usage(transcript.rows())
    return ChatResult(conversation=transcript.id, items=page.items, before=page.before, usage=usage, models=models)


@dataclass
class Chat(FindsConversations, Tool[ChatArgs, ChatResult]):
    name = "chat"
    description = "Read one page of a conversation."
    group = Group.PAGE
    over_mcp = False
    for_devices = (may_look("watch", "pane", "before", "since"),)

    async def plan(self, call: Call, args: ChatArgs) -> Plan[ChatResult]:
        async def act() -> ChatResult:
            if args.pane is None:
                folder, _ = await self.folder(call, args.cwd)
                return await asyncio.to_thread(_chat, *await self.by_id(folder, args.id), args)
            agent = self.agent_of(pane := self.places.panes.find(str(args.pane)))
            return await asyncio.to_thread(_chat, agent, await self.of_pane(pane, agent), args)

        return Plan("read a conversation", act)


class ChangesArgs(Args):
    page: Annotated[str, Field(max_length=100)]
    """A browser has only six connections, so a page waits for all its chats in one call, which ends its last."""
    stamps: Annotated[dict[str, str], Field(max_length=1000)]
    """By pane, from earlier answers."""


class ChangesResult(Result):
    stamps: dict[str, str]
    """Those that differ."""


class _Found(NamedTuple):
    clues: object
    when: float
    transcript: Transcript | None


@dataclass
class ChatChanges(FindsConversations, Tool[ChangesArgs, ChangesResult]):
    name = "chat_changes"
    description = "Wait until the conversation in any of some panes changes."
    group = Group.PAGE
    over_mcp = False
    for_devices = (may_look("watch", "page", "stamps", "machine"),)

    _asked: Signal[str] = field(default_factory=Signal, init=False)
    _found: WeakKeyDictionary[Pane, _Found] = field(default_factory=WeakKeyDictionary, init=False)

    async def plan(self, call: Call, args: ChangesArgs) -> Plan[ChangesResult]:
        return Plan("wait for conversations to change", lambda: self._wait(args))

    async def _wait(self, args: ChangesArgs) -> ChangesResult:
        panes = [pane for pane in self.places.panes if str(pane.id) in args.stamps]
        moved: Signal[()] = Signal()
        looks, replaced, deadline = list(LOOKS), False, time.monotonic() + DEFAULT_WAIT

        def stir(*_: object) -> None:
            looks[:] = LOOKS
            moved.emit()

        def give_way(page: str) -> None:
            nonlocal replaced
            replaced = replaced or page == args.page
            moved.emit()

        self._asked.emit(args.page)
        with ExitStack() as stack:
            stack.enter_context(self._asked.listening(give_way))
            for pane in panes:
                stack.enter_context(pane.terminal.output.listening(stir))
                stack.enter_context(pane.noted.listening(stir))
                stack.enter_context(self.watchers[pane].changed.listening(stir))
            while args.stamps and not replaced and (left := deadline - time.monotonic()) > 0:
                stamps = {str(pane.id): await self._stamp(pane) for pane in panes if not pane.closed}
                if changed := {pane: stamp for pane, stamp in stamps.items() if stamp != args.stamps[pane]}:
                    return ChangesResult(stamps=changed)
                pause = looks.pop(0) if looks else left
                if await until(lambda: replaced or len(looks) == len(LOOKS), moved, timeout=pause) and not replaced:
                    await asyncio.sleep(looks.pop(0))
        return ChangesResult(stamps={})

    async def _stamp(self, pane: Pane) -> str:
        agent, conversation = self.watchers[pane].agent, pane.record.conversation
        if agent is None:
            return "none"
        clues, found = (agent.id, conversation), self._found.get(pane)
        settled = found and ((conversation and found.transcript) or time.monotonic() < found.when + SEARCH_PAUSE)
        if not (found and settled and found.clues == clues):
            found = self._found[pane] = _Found(clues, time.monotonic(), await self.of_pane(pane, agent))
        if found.transcript is None:
            return agent.id
        return f"{found.transcript.id} {await asyncio.to_thread(found.transcript.stamp)}"


class ShowChatArgs(Args):
    pane: PaneIdRef
    chat: bool


@dataclass
class ShowChat(Tool[ShowChatArgs, Done]):
    name = "chat_show"
    description = "Show a pane as a chat, or as a terminal."
    group = Group.PAGE
    over_mcp = False

    panes: Panes

    async def plan(self, call: Call, args: ShowChatArgs) -> Plan[Done]:
        pane, view = self.panes.find(str(args.pane)), "chat" if args.chat else "terminal"

        def act() -> Done:
            self.panes.update(pane, replace(pane.record, chat=args.chat))
            return Done(done=f"{pane.handle} is shown as a {view}.")

        return Plan(f"show {pane.handle} as a {view}", giving(act))
