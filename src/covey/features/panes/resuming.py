"""Keep each conversation to one live agent, since two that write to the same one would spoil it."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from covey.agents import transcripts
from covey.agents.catalog.definition import Agent
from covey.agents.launch import arguments
from covey.base.errors import BusyError
from covey.base.ids import Sentence
from covey.workspace.closing import Closer
from covey.workspace.pane import AnyPane, Pane, PaneRecord, running_agent
from covey.workspace.panes import Panes

SomePane = TypeVar("SomePane", bound=AnyPane)


def _in_conversation(panes: Iterable[SomePane], agent: str, conversation: str) -> list[SomePane]:
    def is_in_it(record: PaneRecord) -> bool:
        if record.conversation:
            return record.conversation == conversation
        # An agent that has only just started has not said which conversation it is in.
        return arguments.names_conversation(record.args, conversation)

    return [pane for pane in panes if running_agent(pane.record) == agent and is_in_it(pane.record)]


def holder(panes: Panes, agent: str | None, conversation: str | None, but: Pane | None = None) -> Pane | None:
    """Return the pane in which this agent has this conversation open."""
    if agent is None or conversation is None:
        return None
    live = (pane for pane in panes if pane is not but and not pane.ended)
    return next(iter(_in_conversation(live, agent, conversation)), None)


def check_free(panes: Panes, agent: str | None, conversation: str | None, but: Pane | None = None) -> None:
    if pane := holder(panes, agent, conversation, but):
        advice = f" ({pane.handle}); go on there, or close it first."
        raise BusyError(Sentence("That conversation is open in pane ", pane.id, advice))


async def end_closed_holders(closer: Closer, agent: str, conversation: str | None) -> None:
    """End any agent in this conversation whose pane is closed, but which runs on in case that is undone."""
    if not conversation:
        return
    for closed in _in_conversation(closer.recent, agent, conversation):
        await closer.end_now(closed)


async def chosen_by(
    agent: Agent, args: Sequence[str], env: Mapping[str, str], cwd: str, panes: Iterable[AnyPane]
) -> str | None:
    """Return the conversation that an agent's arguments resume, if it is the folder's latest or one of these panes'."""
    if arguments.forks(args):
        return None
    if arguments.continues_latest(agent, args):
        return await asyncio.to_thread(transcripts.latest, agent, env, cwd)
    known = (pane.record.conversation for pane in panes if running_agent(pane.record) == agent.id)
    return next((one for one in known if one and arguments.names_conversation(args, one)), None)
