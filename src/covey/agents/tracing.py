"""Find a prompt in an agent's transcripts. It blocks: call it from a thread."""

from covey.agents import transcripts
from covey.agents.definition import Agent
from covey.agents.progress import Progress
from covey.agents.transcripts import derive

# A file's time can be a tick of the kernel's clock behind.
_SLACK = 1.0


def in_own(agent: Agent, pid: int, conversation: str | None, prompt: str, typed: float) -> Progress | None:
    found = transcripts.conversations_since(agent, pid, conversation, typed)
    return next((progress for events in found if (progress := Progress.replay(prompt, events)).received), None)


def in_folder(agent: Agent, pid: int, prompt: str, typed: float) -> tuple[str, Progress] | None:
    """The one conversation in the agent's folder that got this prompt since it was typed.

    Ask only once the agent has worked on it. Until then, the one could be that of another agent with the same task.
    """
    if (running := transcripts.running_at(agent, pid)) is None:
        return None
    recent = (one for one in running.format.in_folder(running.env, running.folder) if one.updated >= typed - _SLACK)
    replayed = ((one.id, Progress.replay(prompt, derive.events_since(one.rows(), typed))) for one in recent)
    found = [(conversation, progress) for conversation, progress in replayed if progress.received]
    return found[0] if len(found) == 1 else None
