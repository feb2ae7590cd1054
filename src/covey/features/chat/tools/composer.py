"""A chat's composer: its unsent text, its messages, its model menu and its Stop button."""

import re
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from covey.access.identity.callers import Caller
from covey.access.policy.policy import Group
from covey.agents.catalog.definition import Agent
from covey.agents.delivery.interrupting import draft_refusal, interrupt
from covey.agents.delivery.prompt_text import checked_prompt
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turn
from covey.agents.detect.watchers import Watchers
from covey.api.tool import Args, Call, Id, Plan, Result, Tool, giving
from covey.base.errors import CoveyError
from covey.features.prompts.answers import TurnResult, TurnWaiter
from covey.features.prompts.tools.prompt import prose_from
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

MAX_DRAFT = 1_000_000
# One line that begins with a slash and a word, as opposed to a path.
_COMMAND = re.compile(r"/[a-z][\w:-]*( .*)?")


class ComposeArgs(Args):
    pane: Id
    action: Literal["load", "draft", "send", "model", "stop"]
    text: Annotated[str, Field(max_length=MAX_DRAFT)] = ""
    """The unsent text, the message, or the model."""


class ComposeResult(Result):
    draft: str | None = None
    turn: int | None = None


@dataclass
class _Composer:
    draft: str = ""
    sent: list[Turn] = field(default_factory=list)


@dataclass
class Compose(Tool[ComposeArgs, ComposeResult]):
    name = "chat_compose"
    description = "Keep or send a chat's unsent text, switch its model, or stop its agent."
    group = Group.PAGE
    args = ComposeArgs
    result = ComposeResult
    over_mcp = False

    panes: Panes
    watchers: Watchers
    queue: TypingQueue
    answers: TurnWaiter
    _composers: dict[Pane, _Composer] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.answers.turns.changed.connect(self._hold)
        self.panes.closed.connect(self._hold)

    async def plan(self, call: Call, args: ComposeArgs) -> Plan[ComposeResult]:
        pane = self.panes.find(str(args.pane))

        if args.action == "stop":
            return Plan(f"stop {pane.handle}", lambda: self._stop(pane), recorded=True)

        def act() -> ComposeResult:
            composer, turn = self._composers.get(pane, _Composer()), None
            match args.action:
                case "load":
                    return ComposeResult(draft=composer.draft)
                case "draft":
                    composer.draft = args.text
                case "send":
                    turn = self._send(call.caller, pane, args.text)
                    # A device keeps its own unsent text, and this may be the computer's.
                    composer.draft = composer.draft if call.caller.device else ""
                case "model":
                    turn = self._switch(call.caller, pane, args.text)
            composer.sent += [turn] if turn else []
            self._composers[pane] = composer
            self._hold()
            return ComposeResult(turn=turn.id if turn else None)

        sentences = {
            "send": f"send a message in the chat of {pane.handle}",
            "model": f"switch the model of {pane.handle}",
        }
        sentence = sentences.get(args.action, f"keep the unsent text of {pane.handle}")
        return Plan(sentence, giving(act), recorded=args.action in sentences)

    def _hold(self, *_: object) -> None:
        """Unsent text holds the queue, except while a message from the same composer waits in it."""
        for pane, composer in list(self._composers.items()):
            composer.sent = [turn for turn in composer.sent if turn.typed is None and turn.ended is None]
            before, pane.composed = pane.composed, "" if composer.sent or pane.closed else composer.draft.strip()
            if pane.closed or not (composer.draft or composer.sent):
                self._composers.pop(pane, None)
            if bool(before) != bool(pane.composed) and not pane.closed:
                self.watchers[pane].changed.emit()

    def _agent(self, pane: Pane) -> Agent:
        pane.check_running()
        watcher = self.watchers[pane]
        watcher.now()
        if watcher.agent is None:
            raise CoveyError(f"{pane.handle} is not running an agent any more.")
        return watcher.agent

    def _add(self, caller: Caller, pane: Pane, text: str, raw: bool) -> Turn:
        return self.queue.add(pane, caller.name, caller.key, text, raw, again=True)

    def _send(self, caller: Caller, pane: Pane, text: str) -> Turn:
        agent, text = self._agent(pane), checked_prompt(text)
        command = _COMMAND.fullmatch(text) is not None
        return self._add(caller, pane, text if command else prose_from(caller, text, agent), command)

    def _switch(self, caller: Caller, pane: Pane, model: str) -> Turn:
        agent = self._agent(pane)
        if agent.switch_model is None or model not in agent.models:
            raise CoveyError(f"Covey cannot switch {agent.name} to {model[:40]!r}; do it in its terminal.")
        return self._add(caller, pane, agent.switch_model.replace("{model}", model), raw=True)

    async def _stop(self, pane: Pane) -> ComposeResult:
        self._agent(pane)
        watcher = self.watchers[pane]
        await self.queue.until_started(pane)
        result = await interrupt(watcher)
        if result == "has a draft":
            raise CoveyError(draft_refusal(pane.handle))
        if result == "still working":
            raise CoveyError(f"{pane.handle} did not stop; look at its terminal, or close the pane.")
        return ComposeResult()


class SentArgs(Args):
    turn: Id


@dataclass
class ChatSent(Tool[SentArgs, TurnResult]):
    name = "chat_sent"
    description = "Say what has become of a chat's message."
    group = Group.PAGE
    args = SentArgs
    result = TurnResult
    over_mcp = False

    answers: TurnWaiter

    async def plan(self, call: Call, args: SentArgs) -> Plan[TurnResult]:
        return Plan(f"look at turn {args.turn}", giving(lambda: TurnResult.of(self.answers.turns.get(args.turn))))
