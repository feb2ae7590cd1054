"""The conversations that every agent has had in a folder."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from pydantic import BaseModel

from covey.agents import transcripts
from covey.agents.catalog.definition import Agent
from covey.agents.transcripts.paging import one_line
from covey.agents.transcripts.source import Env, Transcript
from covey.base.text import valid
from covey.terminal.screen.excerpt import Show


class Conversation(BaseModel):
    """One of an agent's past conversations."""

    id: str
    agent: str
    title: str
    updated: float
    cwd: str
    """The folder in which it began."""
    worktree: str | None
    """The name of the worktree that it was in."""


@dataclass(frozen=True)
class Recorded:
    """A conversation that has been found in a folder."""

    agent: Agent
    transcript: Transcript
    folder: str
    worktree: str | None


def in_folder(agents: Iterable[Agent], env: Env, folder: str, in_worktrees: Mapping[str, str]) -> list[Recorded]:
    """Return a folder's conversations, newest first. Those of a shared format go to the agent it is named after.

    `in_worktrees` has the same folder in each of its worktrees, with that worktree's name.
    """
    readers: dict[str, Agent] = {}
    for agent in agents:
        if agent.transcript and (agent.transcript not in readers or agent.id == agent.transcript):
            readers[agent.transcript] = agent
    found = [
        Recorded(agent, transcript, where, in_worktrees.get(where))
        for name, agent in readers.items()
        for where, transcript in transcripts.load(name).in_folders(env, [folder, *in_worktrees])
    ]
    found.sort(key=lambda one: one.transcript.updated)
    # An agent can leave two files for one conversation.
    newest = {(one.agent.id, one.transcript.id): one for one in found}
    return sorted(newest.values(), key=lambda one: -one.transcript.updated)


def matching(found: Iterable[Recorded], search: str, show: Show) -> Iterator[Conversation]:
    """Yield the conversations with every word in their title, first prompt, agent or worktree, as these are shown."""
    words = search.casefold().split()

    def has_all(text: str) -> bool:
        return all(word in text.casefold() for word in words)

    for one in found:
        transcript = one.transcript
        summary = transcript.summary()
        text = "\n".join([summary.title, summary.prompt, one.agent.name, one.worktree or ""])
        if summary.prompt and has_all(text) and (not words or has_all(show(text, 0, len(text)))):
            title = one_line(summary.title, show)
            yield Conversation(
                id=valid(transcript.id),
                agent=one.agent.id,
                title=title,
                updated=transcript.updated,
                cwd=one.folder,
                worktree=one.worktree,
            )
