"""Find a prompt in an agent's transcripts. It blocks: call it from a thread."""

from covey.agents import transcripts
from covey.agents.catalog.definition import Agent
from covey.agents.delivery.progress import Progress
from covey.agents.transcripts import conclusions

# A file's time can be a tick of the kernel's clock behind.
_SLACK = 1.0


def in_own(agent: Agent, pid: int, conversation: str | None, prompt: str, typed: float) -> Progress | None:
    """Return how far a prompt has come in the agent's own conversations, if one of them got it."""
    found = transcripts.conversations_since(agent, pid, conversation, typed)
    replayed = (Progress.replay(prompt, events) for events in found)
    return next((progress for progress in replayed if progress.received), None)


def in_folder(agent: Agent, pid: int, prompt: str, typed: float, worked: bool) -> tuple[str, Progress] | None:
    """Return the one conversation in the agent's folder that got this prompt since it was typed.

    Until the agent has `worked` on it, the one could be that of another with the same task, so it must be alone there.
    """
    if (running := transcripts.running_at(agent, pid)) is None:
        return None
    listed = running.format.in_folder(running.env, running.folder) if worked else running.changed_by_it_alone(typed)
    recent = (one for one in listed if one.updated >= typed - _SLACK)
    replayed = ((one.id, Progress.replay(prompt, conclusions.events_since(one.rows(), typed))) for one in recent)
    found = [(conversation, progress) for conversation, progress in replayed if progress.received]
    return found[0] if len(found) == 1 else None
