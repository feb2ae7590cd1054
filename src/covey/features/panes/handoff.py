"""Handing a pane's work to another agent, in the same pane and folder."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import psutil

from covey.access.identity.callers import OWNER, Caller
from covey.agents import transcripts
from covey.agents.catalog.definition import Agent
from covey.agents.delivery.failures import Failures
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import COVEY_KEY, Turn, Turns
from covey.agents.detect.watcher import Watcher
from covey.agents.detect.watchers import Watchers
from covey.agents.transcripts import conversation_lookup
from covey.agents.transcripts.entries import Row, Said
from covey.agents.transcripts.source import Transcript
from covey.base.errors import CoveyError, UnsupportedError, WrongStateError
from covey.base.shielding import shielded
from covey.base.signals import until
from covey.features.panes.brief import Recap, brief, recap_of, state_of_files
from covey.features.panes.prose import prose_from
from covey.features.panes.starter import PaneLaunch, PaneStarter
from covey.git.program import off_loop
from covey.git.trust import RepositoryTrust
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

# How long the turn of an agent that has been ended can take to be told so.
ENDING_SECONDS = 5.0


@dataclass(frozen=True)
class Handoff:
    """A handoff that has been checked, and not yet made."""

    pane: Pane
    launch: PaneLaunch
    text: str | None
    """The new agent's first prompt. There is none if the earlier agent was never asked anything."""
    sender: str
    sender_key: str


@dataclass
class Handoffs:
    """Plans and makes handoffs."""

    panes: Panes
    watchers: Watchers
    starter: PaneStarter
    queue: TypingQueue
    turns: Turns
    failures: Failures
    trust: RepositoryTrust

    async def plan(self, caller: Caller, pane: Pane, agent: Agent, skip_approvals: bool | None = None) -> Handoff:
        watcher = self.watchers[pane]
        if watcher.agent is None:
            raise WrongStateError(f"{pane.handle} is not running an agent, so it has no work to hand over.")
        if watcher.agent.id == agent.id:
            raise WrongStateError(f"{pane.handle} runs {agent.name} already; name another agent to hand its work to.")
        if agent.input is None:
            raise UnsupportedError(f"{agent.why_untypeable}; hand the work to another agent.")
        name = watcher.agent.name
        record = replace(pane.record, agent=agent.id, typed=None, typed_runs=False, conversation=None)
        record = replace(record, starter_pane=None, started_by=None)
        launch = await self.starter.prepare(OWNER, record, [], skip_approvals=skip_approvals)
        await watcher.transcript_lag.wait()
        recap = await self._recap(watcher, launch.env)
        cut_short = self._cut_short(pane)
        text = None
        if recap.task or cut_short:
            files = await off_loop(state_of_files, pane.record.cwd, launch.env, self.trust)
            text = prose_from(caller, brief(name, recap, cut_short.text if cut_short else "", files), agent)
        # Whoever asked for the work still wants its answer.
        asked = next((one for one in reversed(self._typed(pane)) if not one.is_observed), None)
        if cut_short and asked and (asked.id == cut_short.id or asked.status == "failed"):
            return Handoff(pane, launch, text, asked.sender, asked.sender_key)
        return Handoff(pane, launch, text, caller.name, caller.key)

    async def make(self, handoff: Handoff) -> tuple[Pane, Turn | None]:
        """Replace the agent. Return the pane as it is now, and the turn in which the new agent takes over."""
        return await shielded(self._make(handoff), f"the work in {handoff.pane.handle} was handed over")

    async def _make(self, handoff: Handoff) -> tuple[Pane, Turn | None]:
        pane = handoff.pane
        async with self.starter.resume_lock:
            record, program = await self.starter.relaunch(handoff.launch.record, replacing=pane)
            with self.queue.carrying(pane, self.panes):
                fresh = await self.panes.replace(pane, record, program)
                await until(
                    lambda: not any(one.typed for one in self.queue.of(pane)),
                    self.turns.changed,
                    timeout=ENDING_SECONDS,
                )
                if handoff.text is None:
                    return fresh, None
                sender = handoff.sender, handoff.sender_key
                return fresh, self.queue.add(fresh, *sender, handoff.text, raw=False, again=True, retries=True)

    def _typed(self, pane: Pane) -> list[Turn]:
        """Return the requests that a pane's agents have had, oldest first."""
        turns = self.turns.later_in(pane.id, 0)
        return [one for one in turns if one.typed and not one.raw and one.sender_key != COVEY_KEY]

    def _cut_short(self, pane: Pane) -> Turn | None:
        """Return the turn that the pane's agent is in, or else the one whose failure stands."""
        failure = self.failures.standing.get(pane.id)
        unfinished = (one for one in self._typed(pane) if one.ended is None or (failure and failure.turn == one.id))
        return max(unfinished, key=lambda one: one.id, default=None)

    async def _recap(self, watcher: Watcher, env: Mapping[str, str]) -> Recap:
        """Return a recap from the agent's transcript, or for want of one from the turns that Covey knows of."""
        agent = watcher.agent
        group = watcher.running_agent.group
        conversation = watcher.running_agent.conversation
        folder = watcher.pane.record.cwd

        def find() -> Transcript | None:
            running = transcripts.transcript_of(agent, group, conversation) if agent and group else None
            if running or not (agent and agent.transcript and conversation):
                return running
            # An agent that sleeps, or has exited, has no process to tell where its transcript is.
            return conversation_lookup.find(transcripts.load(agent.transcript), env, folder, conversation)

        def read() -> Recap:
            with suppress(psutil.Error, OSError, CoveyError):
                if transcript := find():
                    return recap_of(transcript.rows())
            return Recap()

        recap = await asyncio.to_thread(read)
        if recap.task:
            return recap
        said = ([Said("user", one.text), Said("agent", one.reply or "")] for one in self._typed(watcher.pane))
        return recap_of(reversed([Row(0, None, list(entries)) for entries in said]))
