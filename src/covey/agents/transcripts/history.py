"""The conversations that every agent has had in a folder."""

from collections.abc import Iterable, Iterator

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


def in_folder(agents: Iterable[Agent], env: Env, folder: str) -> list[tuple[Agent, Transcript]]:
    """Return a folder's conversations, newest first. Those of a shared format go to the agent it is named after."""
    readers: dict[str, Agent] = {}
    for agent in agents:
        if agent.transcript and (agent.transcript not in readers or agent.id == agent.transcript):
            readers[agent.transcript] = agent
    found = [(agent, one) for name, agent in readers.items() for one in transcripts.load(name).in_folder(env, folder)]
    # An agent can leave two files for one conversation.
    newest = {(agent.id, one.id): (agent, one) for agent, one in sorted(found, key=lambda pair: pair[1].updated)}
    return sorted(newest.values(), key=lambda pair: -pair[1].updated)


def matching(found: Iterable[tuple[Agent, Transcript]], search: str, show: Show) -> Iterator[Conversation]:
    """Yield the conversations with every word in their title, first prompt or agent's name, as the reader sees them."""
    words = search.casefold().split()

    def has_all(text: str) -> bool:
        return all(word in text.casefold() for word in words)

    for agent, transcript in found:
        summary = transcript.summary()
        text = "\n".join([summary.title, summary.prompt, agent.name])
        if summary.prompt and has_all(text) and (not words or has_all(show(text, 0, len(text)))):
            title = one_line(summary.title, show)
            yield Conversation(id=valid(transcript.id), agent=agent.id, title=title, updated=transcript.updated)
