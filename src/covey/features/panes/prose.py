"""A caller's prompt in the form in which its agent is given it."""

from covey.access.identity.callers import Caller
from covey.agents.catalog.definition import Agent
from covey.agents.delivery.prompt_text import as_prose, checked_prompt


def prose_from(caller: Caller, text: str, agent: Agent) -> str:
    """Return a prompt as prose, headed by its sender unless that speaks for the owner."""
    sender = f"{caller.name}, pane {caller.pane.id}" if caller.pane else caller.name
    return as_prose(checked_prompt(text), None if caller.acts_for_owner else sender, agent.bare_commands)
