"""`chat_changes`: wait until the conversation in one of a page's chats changes."""

import asyncio
import time
from contextlib import ExitStack
from dataclasses import field
from typing import Annotated, NamedTuple
from weakref import WeakKeyDictionary

from pydantic import Field

from covey.access.identity.device_rights import may_look
from covey.access.policy.policy import Group
from covey.agents.detect.watchers import Watchers
from covey.agents.transcripts.source import Transcript
from covey.api.arguments import DEFAULT_WAIT, Args
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool
from covey.base.signals import Signal, until
from covey.features.chat.conversations import ConversationFinder
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

# An agent draws on its screen whenever it records something, but may write the record a moment later. These are the
# pauses between looks after its last sign of life; the first also spaces them out while it keeps drawing.
PAUSES = (0.05, 0.1, 0.25, 0.6, 1.5)
# Without hooks, finding a pane's conversation means going through the machine's processes.
SEARCH_PAUSE = 0.5


class ChangesArgs(Args):
    page: Annotated[str, Field(max_length=100)]
    """The page's own id. A browser has six connections, so one call waits for all chats, and ends the last such."""
    stamps: Annotated[dict[str, str], Field(max_length=1000)]
    """Each pane's stamp, from earlier answers."""


class ChangesResult(Result):
    """The conversations that have changed."""

    stamps: dict[str, str]
    """The stamps that differ."""


class _Found(NamedTuple):
    """The outcome of the last search for a pane's transcript, and what that search went by."""

    clues: object
    when: float
    transcript: Transcript | None


class ChatChanges(Tool[ChangesArgs, ChangesResult]):
    name = "chat_changes"
    description = "Wait until the conversation in any of some panes changes."
    group = Group.PAGE
    over_mcp = False
    for_devices = (may_look("watch", "page", "stamps", "machine"),)

    conversations: ConversationFinder
    panes: Panes
    watchers: Watchers
    _asked: Signal[str] = field(default_factory=Signal, init=False)
    _found: WeakKeyDictionary[Pane, _Found] = field(default_factory=WeakKeyDictionary, init=False)

    async def plan(self, call: Call, args: ChangesArgs) -> Plan[ChangesResult]:
        return Plan("wait for conversations to change", lambda: self._wait(args))

    async def _wait(self, args: ChangesArgs) -> ChangesResult:
        panes = [pane for pane in self.panes if str(pane.id) in args.stamps]
        moved: Signal[()] = Signal()
        pauses = list(PAUSES)
        replaced = False
        deadline = time.monotonic() + DEFAULT_WAIT

        def note_activity(*_: object) -> None:
            pauses[:] = PAUSES
            moved.emit()

        def give_way(page: str) -> None:
            nonlocal replaced
            replaced = replaced or page == args.page
            moved.emit()

        self._asked.emit(args.page)
        with ExitStack() as stack:
            stack.enter_context(self._asked.listening(give_way))
            for pane in panes:
                stack.enter_context(pane.terminal.output.listening(note_activity))
                stack.enter_context(pane.noted.listening(note_activity))
                stack.enter_context(self.watchers[pane].changed.listening(note_activity))
            while args.stamps and not replaced and time.monotonic() < deadline:
                stamps = {str(pane.id): await self._stamp(pane) for pane in panes if not pane.closed}
                if changed := {pane: stamp for pane, stamp in stamps.items() if stamp != args.stamps[pane]}:
                    return ChangesResult(stamps=changed)
                pause = pauses.pop(0) if pauses else deadline - time.monotonic()
                if await until(lambda: replaced or len(pauses) == len(PAUSES), moved, timeout=pause) and not replaced:
                    await asyncio.sleep(pauses.pop(0))
        return ChangesResult(stamps={})

    async def _stamp(self, pane: Pane) -> str:
        """Return a text that changes whenever the pane's conversation does."""
        agent = self.watchers[pane].agent
        conversation = pane.record.conversation
        if agent is None:
            return "none"
        clues = (agent.id, conversation)
        found = self._found.get(pane)
        settled = found and ((conversation and found.transcript) or time.monotonic() < found.when + SEARCH_PAUSE)
        if not (found and settled and found.clues == clues):
            found = self._found[pane] = _Found(clues, time.monotonic(), await self.conversations.of_pane(pane, agent))
        if found.transcript is None:
            return agent.id
        return f"{found.transcript.id} {await asyncio.to_thread(found.transcript.stamp)}"
