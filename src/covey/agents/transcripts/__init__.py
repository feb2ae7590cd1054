"""Read an agent's own record of its conversations. Everything here blocks: call it from a thread.

The module of each format turns records into the entries of `entries.py`, and all else is derived from those.
"""

import importlib
import os
from typing import cast

from covey.agents.catalog.bundled import TRANSCRIPT_FORMATS
from covey.agents.catalog.definition import Agent
from covey.agents.hooks.events import Event
from covey.agents.transcripts import conclusions, conversation_lookup
from covey.agents.transcripts.conclusions import Usage
from covey.agents.transcripts.conversation_lookup import AgentProcess
from covey.agents.transcripts.entries import Fate
from covey.agents.transcripts.source import Env, Format, Transcript

__all__ = ["Usage"]


def load(name: str) -> Format:
    return cast(Format, importlib.import_module(TRANSCRIPT_FORMATS[name]).FORMAT)


def running_at(agent: Agent, pid: int) -> AgentProcess | None:
    return AgentProcess.at(agent, load(agent.transcript), pid) if agent.transcript else None


def current_conversation(agent: Agent, pid: int) -> str | None:
    """Return the id of the conversation of the agent at or beneath this process. It may not be on disk yet."""
    running = running_at(agent, pid)
    return running.conversation() if running else None


def exists(agent: Agent, env: Env, cwd: str, conversation: str) -> bool:
    """Whether there is something to resume: a conversation in which anything has been asked."""
    found = conversation_lookup.find(load(agent.transcript), env, cwd, conversation) if agent.transcript else None
    return found is not None and bool(found.summary().prompt)


def folder_of(agent: Agent, env: Env, cwd: str, conversation: str) -> str | None:
    """Return the folder in which a conversation ran, if its record says. That folder may have gone since."""
    found = conversation_lookup.find(load(agent.transcript), env, cwd, conversation) if agent.transcript else None
    folder = found.folder() if found else None
    return folder if folder and os.path.isabs(folder) and "\0" not in folder else None


def latest(agent: Agent, env: Env, cwd: str) -> str | None:
    """Return the id of the agent's conversation in a folder that was written to last."""
    found = load(agent.transcript).in_folder(env, os.path.realpath(cwd)) if agent.transcript else []
    newest_first = sorted(found, key=lambda transcript: -transcript.updated)
    return next((transcript.id for transcript in newest_first if transcript.summary().prompt), None)


def working_folder(agent: Agent, pid: int, conversation: str | None) -> str | None:
    """Return the folder that a running agent works in, if that can be told."""
    running = running_at(agent, pid)
    folder = running.working_folder(conversation) if running else None
    return folder if folder and os.path.isabs(folder) and os.path.isdir(folder) else None


def transcript_of(agent: Agent, pid: int, conversation: str | None) -> Transcript | None:
    """Return a running agent's transcript. `conversation` is what its hooks have said, if anything."""
    if (running := running_at(agent, pid)) is None:
        return None
    conversation = conversation or running.conversation()
    return running.find(conversation) if conversation else None


def usage_of(agent: Agent, pid: int, conversation: str | None) -> Usage | None:
    transcript = transcript_of(agent, pid, conversation)
    return conclusions.usage(transcript.rows()) if transcript else None


def writes_late(agent: Agent) -> bool:
    """Whether the agent's transcript can lag behind its hooks. This one does not block."""
    return agent.transcript is not None and load(agent.transcript).writes_late


def leaves_calls(agent: Agent) -> bool:
    """Whether the agent's model can go on with its turn while a call is still open. This one does not block."""
    return agent.transcript is not None and load(agent.transcript).leaves_calls


def fate_of_answer(agent: Agent, pid: int, conversation: str | None, asked: float, answered: float, text: str) -> Fate:
    """Return what became of Covey's answer that holds this text. With no record to say, it is still awaited."""
    transcript = transcript_of(agent, pid, conversation)
    if transcript is None or agent.transcript is None:
        return "awaited"
    rows = conclusions.turns_since(transcript.rows(), asked)
    if conclusions.is_quoted_in_result(rows, answered, text):
        return "collected"
    return load(agent.transcript).fate_of_calls(conclusions.in_order(rows))


def conversations_since(agent: Agent, pid: int, conversation: str | None, moment: float) -> list[list[Event]]:
    """Return what happened since a moment, in each conversation of the agent at or beneath this process."""
    if (running := running_at(agent, pid)) is None:
        return []
    names = dict.fromkeys(filter(None, [conversation, *running.open_conversations()])) or [running.conversation() or ""]
    found = list(filter(None, map(running.find, names))) or running.changed_by_it_alone(moment)
    return [conclusions.events_since(transcript.rows(), moment) for transcript in found]
