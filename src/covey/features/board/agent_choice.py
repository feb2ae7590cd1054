"""Which agents can work on the board's tasks, and which one does if nobody says."""

import asyncio
from collections.abc import Iterable, Mapping

from covey.agents.catalog import Catalog
from covey.agents.catalog.definition import Agent
from covey.base.errors import NotInstalledError, UnsupportedError
from covey.base.hints import advised, use
from covey.workspace.pane import running_agent
from covey.workspace.panes import Panes

_USUAL = ("claude", "codex", "gemini")


def taking_prompts(catalog: Catalog, name: str) -> Agent:
    """Return the agent of a name, or raise unless the board can prompt it again and again."""
    agent = catalog.named(name)
    if agent.input is None:
        raise UnsupportedError(f"The board cannot use {agent.name}: {agent.why_untypeable}.")
    return agent


async def usable_agents(catalog: Catalog, env: Mapping[str, str]) -> list[Agent]:
    """Return the installed agents that take prompts."""
    agents = [agent for agent in catalog if agent.input]
    return await asyncio.to_thread(lambda: [agent for agent in agents if agent.find(env)])


async def check_installed(agents: Iterable[Agent], env: Mapping[str, str]) -> None:
    for agent in agents:
        if not await asyncio.to_thread(agent.find, env):
            raise NotInstalledError(
                advised(f"{agent.name} is not installed in this workspace", use("agents"), " lists those that are")
            )


def default_agent(usable: list[str], panes: Panes, workspace: int) -> str:
    """Return the agent that the person has started last, in a workspace or else anywhere, or else one that is there."""
    newest_first = sorted(panes, key=lambda pane: (pane.record.workspace != workspace, -pane.id))
    in_use = [running_agent(pane.record) for pane in newest_first]
    for agent in [*in_use, *_USUAL, *usable]:
        if agent and agent in usable:
            return agent
    raise NotInstalledError(
        advised(
            "No agent that takes prompts is installed", use("agents"), " says how to get one", in_page="install one"
        )
    )
