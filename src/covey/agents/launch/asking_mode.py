"""How an agent that runs everything unasked by default is made to ask, and whether a run of it does. No I/O."""

from collections.abc import Mapping, Sequence

from covey.agents.catalog.definition import Agent
from covey.agents.launch.arguments import before_separator

ASKS_VARIABLE = "COVEY_ASKS"
"""The variable that holds the agent's id in a run that Covey made ask. A program may rewrite its command line."""


def has_asking_mode(agent: Agent) -> bool:
    """Whether the agent has an option or a variable of its own that makes it ask."""
    return bool(agent.launch.ask_approvals or agent.launch.ask_approvals_env)


def _plugin_asks(agent: Agent) -> bool:
    return agent.never_asks or agent.launch.plugin_asks


def cannot_ask(agent: Agent) -> bool:
    """Whether the agent skips approvals however Covey starts it."""
    return agent.skips_by_default and not (has_asking_mode(agent) or _plugin_asks(agent))


def _names_mode(agent: Agent, args: Sequence[str]) -> bool:
    """Whether the person's own arguments choose a mode, which then stands."""
    return any(word.partition("=")[0] in agent.launch.ask_approvals[:1] for word in before_separator(args))


def asking_arguments(agent: Agent, args: Sequence[str]) -> list[str]:
    """Return what to put before the person's own arguments."""
    return [] if _names_mode(agent, args) else agent.launch.ask_approvals


def asking_variables(agent: Agent, env: Mapping[str, str], wired: bool) -> dict[str, str]:
    """Return what to add to the environment. A variable that the person has set keeps its value."""
    variables = {name: env.get(name) or value for name, value in agent.launch.ask_approvals_env.items()}
    if has_asking_mode(agent) or (wired and _plugin_asks(agent)):
        variables[ASKS_VARIABLE] = agent.id
    return variables


def runs_unasked(agent: Agent, args: Sequence[str], env: Mapping[str, str]) -> bool:
    """Whether a run with this environment skips approvals although its arguments do not say so."""
    if any(env.get(name) == value for name, value in agent.launch.skip_approvals_env.items()):
        return True
    if not (agent.skips_by_default or agent.never_asks):
        return False
    has_variable = any(env.get(name) for name in agent.launch.ask_approvals_env)
    return not (env.get(ASKS_VARIABLE) == agent.id or has_variable or _names_mode(agent, args))
