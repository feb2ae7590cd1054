"""What Covey can do with an agent, from its entry in the catalog."""

from typing import Literal

from covey.agents.catalog.definition import Agent

Ability = Literal["start", "state", "prompt", "replies", "tools", "history", "resume", "once"]


def wired_per_launch(agent: Agent) -> bool:
    return bool(agent.launch.plugins) or "{mcp_url}" in agent.launch.model_dump_json()


def needs_connecting(agent: Agent) -> bool:
    """Whether the agent, even in a pane, has Covey's tools only from its own settings."""
    return agent.connect is not None and not wired_per_launch(agent)


def abilities(agent: Agent, connected: bool) -> list[Ability]:
    hooked = agent.hooks and (connected or not needs_connecting(agent))
    has: dict[Ability, object] = {
        "start": True,
        "state": agent.rules,
        "prompt": agent.input,
        "replies": agent.input and (agent.transcript or hooked),
        "tools": connected or wired_per_launch(agent),
        "history": agent.transcript,
        "resume": agent.launch.resume and (agent.transcript or hooked),
        "once": agent.launch.once,
    }
    return [ability for ability, present in has.items() if present]
