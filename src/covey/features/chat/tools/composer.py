"""A chat's composer: its unsent text, its messages, its model menu and its Stop button."""

import re
from typing import Annotated

from pydantic import Field

from covey.access.identity.callers import Caller
from covey.access.identity.device_rights import may_act, may_look
from covey.access.policy.policy import Group
from covey.agents.catalog.definition import Agent
from covey.agents.delivery.interrupting import draft_refusal, interrupt
from covey.agents.delivery.prompt_text import checked_prompt
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turns
from covey.agents.detect.watchers import Watchers
from covey.api.arguments import Args, PaneIdRef, TurnRef
from covey.api.results import Done, Result
from covey.api.tool import A, AnyTool, Call, Plan, R, Tool, giving
from covey.base.errors import TimedOutError, UnsupportedError, WrongStateError
from covey.base.ids import TurnId
from covey.features.chat.composers import Composers
from covey.features.panes.prose import prose_from
from covey.features.prompts.answers import TurnResult
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

MAX_DRAFT = 1_000_000
# One line that begins with a slash and a word, as opposed to a path.
_COMMAND = re.compile(r"/[a-z][\w:-]*( .*)?")


class ComposerArgs(Args):
    pane: PaneIdRef


class ComposerTextArgs(ComposerArgs):
    text: Annotated[str, Field(max_length=MAX_DRAFT)] = ""
    """The unsent text, the message, or the model."""


class ChatDraft(Result):
    """A chat's unsent text."""

    draft: str


class QueuedMessage(Result):
    """The turn that a chat's message was queued as."""

    turn: TurnId


class ComposeTool(Tool[A, R]):
    """What the subcommands of `chat_compose` share."""

    name = "chat_compose"
    description = "Keep or send a chat's unsent text, switch its model, or stop its agent."
    group = Group.PAGE
    over_mcp = False

    panes: Panes
    watchers: Watchers
    queue: TypingQueue
    composers: Composers

    def agent_in(self, pane: Pane) -> Agent:
        pane.check_running()
        watcher = self.watchers[pane]
        watcher.judge_now()
        if watcher.agent is None:
            raise WrongStateError(f"{pane.handle} is not running an agent any more.")
        return watcher.agent

    def enqueue(self, caller: Caller, pane: Pane, text: str, *, raw: bool, draft: str | None = None) -> QueuedMessage:
        turn = self.queue.add(pane, caller.name, caller.key, text, raw, again=True, by_person=caller.acts_for_owner)
        self.composers.update(pane, draft=draft, sent=turn)
        return QueuedMessage(turn=turn.id)


class LoadDraft(ComposeTool[ComposerArgs, ChatDraft]):
    action = "load"

    async def plan(self, call: Call, args: ComposerArgs) -> Plan[ChatDraft]:
        pane = self.panes.find(str(args.pane))
        return Plan(
            f"see the unsent text of {pane.handle}", giving(lambda: ChatDraft(draft=self.composers.draft(pane)))
        )


class KeepDraft(ComposeTool[ComposerTextArgs, Done]):
    action = "draft"

    async def plan(self, call: Call, args: ComposerTextArgs) -> Plan[Done]:
        pane = self.panes.find(str(args.pane))

        def act() -> Done:
            self.composers.update(pane, draft=args.text)
            return Done(done="Kept the unsent text.")

        return Plan(f"keep the unsent text of {pane.handle}", giving(act))


class SendChatMessage(ComposeTool[ComposerTextArgs, QueuedMessage]):
    action = "send"
    for_devices = (may_act("type", "pane", "text"),)

    async def plan(self, call: Call, args: ComposerTextArgs) -> Plan[QueuedMessage]:
        pane = self.panes.find(str(args.pane))

        def act() -> QueuedMessage:
            agent = self.agent_in(pane)
            text = checked_prompt(args.text)
            is_command = _COMMAND.fullmatch(text) is not None
            if not is_command:
                text = prose_from(call.caller, text, agent)
            # A device keeps its own unsent text, and the one here may be the computer's.
            return self.enqueue(call.caller, pane, text, raw=is_command, draft=None if call.caller.device else "")

        return Plan(f"send a message in the chat of {pane.handle}", giving(act), recorded=True)


class SwitchModel(ComposeTool[ComposerTextArgs, QueuedMessage]):
    action = "model"
    for_devices = (may_act("type", "pane", "text"),)

    async def plan(self, call: Call, args: ComposerTextArgs) -> Plan[QueuedMessage]:
        pane = self.panes.find(str(args.pane))
        model = args.text

        def act() -> QueuedMessage:
            agent = self.agent_in(pane)
            if agent.switch_model is None or model not in agent.models:
                raise UnsupportedError(f"Covey cannot switch {agent.name} to {model[:40]!r}; do it in its terminal.")
            return self.enqueue(call.caller, pane, agent.switch_model.replace("{model}", model), raw=True)

        return Plan(f"switch the model of {pane.handle}", giving(act), recorded=True)


class StopAgent(ComposeTool[ComposerArgs, Done]):
    action = "stop"
    for_devices = (may_act("type", "pane"),)

    async def plan(self, call: Call, args: ComposerArgs) -> Plan[Done]:
        pane = self.panes.find(str(args.pane))
        return Plan(f"stop {pane.handle}", lambda: self._stop(pane), recorded=True)

    async def _stop(self, pane: Pane) -> Done:
        self.agent_in(pane)
        watcher = self.watchers[pane]
        await self.queue.until_started(pane)
        result = await interrupt(watcher)
        if result == "has a draft":
            raise WrongStateError(draft_refusal(pane.handle))
        if result == "still working":
            raise TimedOutError(f"{pane.handle} did not stop; look at its terminal, or close the pane.")
        return Done(done=f"Stopped {pane.handle}.")


SUBCOMMANDS: list[type[AnyTool]] = [LoadDraft, KeepDraft, SendChatMessage, SwitchModel, StopAgent]


class SentArgs(Args):
    turn: TurnRef


class ChatSent(Tool[SentArgs, TurnResult]):
    name = "chat_sent"
    description = "Say what has become of a chat's message."
    group = Group.PAGE
    over_mcp = False
    for_devices = (may_look("type", "turn"),)

    turns: Turns

    async def plan(self, call: Call, args: SentArgs) -> Plan[TurnResult]:
        return Plan(f"look at turn {args.turn}", giving(lambda: TurnResult.of(self.turns.get(args.turn))))
