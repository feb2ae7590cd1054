"""Giving what stops a landing back to the worktree's agent, and waiting for that turn to end."""

from dataclasses import dataclass, replace

from covey.access.identity.callers import Caller
from covey.access.policy.policy import Group, Policy, Risk
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turn, Turns
from covey.base.errors import CoveyError, NotFoundError, WrongStateError
from covey.base.hints import advised, use
from covey.base.ids import Sentence
from covey.base.signals import until
from covey.base.text import counted, one_line
from covey.features.landing.check_run import CheckLogs
from covey.features.landing.entries import Entries
from covey.features.landing.entry import Entry, Outcome
from covey.features.landing.hand_over_prompt import hand_over_prompt
from covey.features.panes.starter import PaneStarter, record_for
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.worktrees import Worktrees
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes
from covey.workspace.tabs import Place

MAX_HAND_OVERS = 3
FOR_AGENTS = ("conflict", "conflict markers", "check failed")
"""The verdicts that an agent is asked to deal with."""
_REPLY_LENGTH = 300


@dataclass
class HandOvers:
    """Prompts worktrees' agents, with the rights of whoever asked for the landing."""

    worktrees: Worktrees
    entries: Entries
    agents: WorktreeAgents
    panes: Panes
    starter: PaneStarter
    queue: TypingQueue
    turns: Turns
    logs: CheckLogs
    policy: Policy

    async def recipient(self, entry: Entry) -> Pane | None:
        """Return the agent to hand over to, or None if one is to be started. Raise if there can be none."""
        address = None if entry.options.pane is None else str(entry.options.pane)
        try:
            pane = await self.agents.choose(entry.path, address)
        except NotFoundError:
            if entry.options.agent:
                return None
            if address:
                raise
            raise NotFoundError(
                advised(
                    f"No agent is working in {entry.name}",
                    use("finish", entry.name, agent="AGENT"),
                    " starts one there",
                )
            ) from None
        if pane is entry.asker.caller(self.panes).pane:
            raise WrongStateError(f"{pane.handle} is your own pane; leave out hand_over, and mend what stops it.")
        return pane

    async def begin(self, entry: Entry, outcome: Outcome) -> Outcome | None:
        """Prompt the agent. If that cannot or should not be done, return the outcome with which the entry stops."""
        if entry.handed == entry.snapshot:
            return _stopped(outcome, "Its agent was asked to mend that, and changed nothing.")
        if entry.hand_overs >= MAX_HAND_OVERS:
            return _stopped(outcome, f"Its agent has had {counted(MAX_HAND_OVERS, 'turn')} to mend it.")
        caller = entry.asker.caller(self.panes)
        try:
            pane = await self.recipient(entry)
            self.policy.check(caller, "finish", Group.HOST, Risk(amounts_to="prompt" if pane else "new"))
            prompt = await hand_over_prompt(self.logs, entry, outcome, entry.path, entry.into)
            entry.turn = self._prompt(caller, pane, prompt) if pane else await self._start(caller, entry, prompt)
        except CoveyError as error:
            return _stopped(outcome, Sentence("It could not be handed over. ", error.sentence))
        entry.outcome = outcome
        entry.hand_overs += 1
        entry.handed = entry.snapshot
        if entry.turn:
            self.entries.show(entry, "handed over", _waiting_sentence(entry, outcome, self.turns.get(entry.turn)))
        self.entries.save(entry)
        return None

    def _prompt(self, caller: Caller, pane: Pane, prompt: str) -> int:
        text = self.agents.prompt_from(caller, pane, prompt, "mend it yourself")
        return self.queue.add(pane, caller.name, caller.key, text, False).id

    async def _start(self, caller: Caller, entry: Entry, prompt: str) -> int | None:
        worktree = self.worktrees.with_id(entry.worktree, entry.name)
        record = replace(record_for(caller, entry.workspace, worktree.folder), agent=entry.options.agent)
        self.panes.check_room(record, Place())
        launch = await self.starter.prepare(caller, record, [], prompt)
        self.agents.titles.disregard(launch.request.prompt or "")
        return (await self.starter.start(caller, launch, Place()))[1]

    async def await_turn(self, entry: Entry, number: int, outcome: Outcome) -> Outcome | None:
        """Wait for the turn of a hand-over. Return the outcome with which the entry stops, unless it was answered."""
        turn = self.turns.get(number)

        def has_ended() -> bool:
            self.entries.show(entry, "handed over", _waiting_sentence(entry, outcome, turn))
            return turn.ended is not None

        await until(has_ended, self.turns.changed, timeout=None)
        if turn.status == "answered":
            return None
        why = f": {one_line(turn.reason, _REPLY_LENGTH).rstrip('.')}" if turn.reason else ""
        return _stopped(outcome, f"It was handed to {turn.handle}, whose turn ended as {turn.status}{why}.")

    def withdraw(self, entry: Entry) -> None:
        """Take back the prompt of a cancelled entry, unless the agent has it already."""
        turn = self.turns.open.get(entry.turn or 0)
        if turn and turn.typed is None:
            self.queue.cancel(turn, f"the landing of {entry.name} was cancelled")


def _stopped(outcome: Outcome, why: str) -> Outcome:
    return replace(outcome, advice=why)


def _waiting_sentence(entry: Entry, outcome: Outcome, turn: Turn) -> str:
    what = "the failed check" if outcome.verdict == "check failed" else "the conflict"
    tries = f" (hand-over {entry.hand_overs} of {MAX_HAND_OVERS})" if entry.hand_overs > 1 else ""
    held = Sentence(" That turn is held: ", turn.reason, ".") if turn.reason and not turn.ended else ""
    return Sentence(f"Handed {what} to {turn.handle} as turn ", turn.id, f"{tries}. It tries again after that.", held)
