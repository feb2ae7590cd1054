"""What keeps an agent awake. Each answer is a clause that follows "cannot sleep:"."""

import os
from contextlib import suppress

import psutil

from covey.agents.catalog.definition import Agent
from covey.agents.delivery.snapshot import take_snapshot
from covey.agents.detect.state import BACKGROUND_JOB
from covey.agents.detect.watcher import Watcher
from covey.base import processes
from covey.base.text import valid


def of_kind(watcher: Watcher) -> str | None:
    """Return why a pane is not of a kind that sleeps."""
    record = watcher.pane.record
    if record.address:
        return "it is a linked pane, and its program is not Covey's to end"
    if not watcher.runs_agent:
        return "it is not running an agent"
    if record.agent is None:
        return "its agent was typed at a shell, whose variables and jobs would be lost"
    if watcher.is_headless or record.closes:
        return "it runs one task"
    if watcher.shape is None:
        return "Covey cannot see its input box, which may hold a draft"
    return None


def of_state(watcher: Watcher, has_prompts: bool, is_limited: bool) -> str | None:
    """Return what a pane would lose by sleeping now, as of its latest judgement."""
    pane = take_snapshot(watcher)
    judgement = pane.judgement
    found = {
        f"it shows a dialog ({judgement.reason})": judgement.state == "blocked",
        "it has a subagent at work": pane.has_subagents,
        "it has a background job": judgement.reason == BACKGROUND_JOB,
        "it is working": judgement.state == "working",
        "it is still waking": watcher.pane.waking is not None,
        "Covey cannot tell what it is doing": judgement.state != "idle",
        "it has a draft in its input box": judgement.box == "draft" or pane.awaits_paste,
        "it has a draft in its chat view": pane.has_chat_draft,
        "it has an overlay open": judgement.box is None,
        "it has reached its usage limit, and may go on by itself": is_limited or judgement.usage_limited,
        "it has a prompt queued": has_prompts,
        "someone is typing in it": pane.now < pane.input_until or pane.unwritten,
    }
    return of_kind(watcher) or next((reason for reason, holds in found.items() if holds), None)


def _serves_agent(argv: list[str]) -> bool:
    """Return whether a command line is one of Covey's that last as long as the agent: its relay, or its wake hook."""
    is_coveys = any("covey" in word for word in argv)
    return is_coveys and (argv[-1:] == ["mcp"] or argv[-2:] == ["hook", "wake"])


def of_processes(agent: Agent, leader: int, members: list[psutil.Process]) -> str | None:
    """Return the background job among a pane's processes, since few agents' screens tell of one. This blocks.

    An agent gives each command a new session, and most keep their servers in their own.
    """
    own = {leader}
    sessions: dict[int, str] = {}
    for process in members:
        with suppress(psutil.Error, OSError):
            session = os.getsid(process.pid)
            argv = processes.command_line(process)
            is_agent = agent.is_running_as(argv) and not processes.environment_of(process).keys() & agent.markers
            if is_agent or _serves_agent(argv):
                own.add(session)
            sessions[session] = valid(process.name())
    job = next((name for session, name in sessions.items() if session not in own), None)
    return f"it has a background job ({job})" if job else None
