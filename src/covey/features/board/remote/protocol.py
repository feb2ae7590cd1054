"""What the machine that runs a board asks of one whose agents work for it. Every question can be asked again.

    task-clone   Which workspace there is a clone of this repository, and which agents can it run?
    task-base    Take these commits as the base, and make the worktree unless it is there.
    task-file    Put this attachment in the worktree.
    task-prompt  Start the agent unless it runs, and give it this prompt unless it has had it.
    task-turn    How has this turn ended?
    task-next    Which turn has someone else begun?
    task-work    What is in the worktree?
    task-end     Clear the worktree away.
    task-said    What was said in this conversation?

The commits of `task-base` and `task-work`, and the file of `task-file`, follow the JSON after a line break.
"""

from typing import Annotated, TypeVar

from pydantic import Field

from covey.features.board.agent_panes import Prompt
from covey.features.board.attempt_machine import Ending, TurnEnded
from covey.features.board.clearing import Cleared
from covey.features.board.usage import PastConversation, Usage
from covey.features.machines.protocol import CallerDescription, LinkMessage, Number, Short

Commit = Annotated[str, Field(pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})$")]
M = TypeVar("M", bound=LinkMessage)


def with_bytes(message: LinkMessage, data: bytes) -> bytes:
    return message.packed() + b"\n" + data


def split_bytes(kind: type[M], body: bytes) -> tuple[M, bytes]:
    head, _, data = body.partition(b"\n")
    return kind.model_validate_json(head), data


class CloneQuestion(LinkMessage):
    name: Short
    """The name of the workspace, which decides between several clones."""
    commits: list[Commit]
    """Some commits of the base, newest first."""


class Clone(LinkMessage):
    workspace: Number
    shared: Commit
    """The newest of those commits that the clone has."""
    agents: list[Short]


class AboutWorktree(LinkMessage):
    worktree: Short


class Base(AboutWorktree):
    who: CallerDescription | None
    workspace: Number
    branch: Short
    commit: Commit
    title: Short


class BaseTaken(LinkMessage):
    name: Short
    """The name by which the agent knows the base."""


class File(AboutWorktree):
    name: Short


class PromptRequest(AboutWorktree):
    who: CallerDescription | None
    prompt: Prompt


class TurnPlace(LinkMessage):
    pane: Number
    turn: Number


class TurnEnd(LinkMessage):
    ended: TurnEnded
    seconds: Annotated[float, Field(ge=0, le=1e9)]


class Work(LinkMessage):
    unfinished: Annotated[str, Field(pattern=r"^[a-z -]{1,30}$")] | None = None
    """The merge or rebase that the worktree is in the middle of. Its files then stay there."""
    head: Commit | None = None
    files: Commit | None = None
    """A commit on top of `head` with what is uncommitted. The same files give the same commit."""
    usage: Usage


class End(AboutWorktree):
    ending: Ending
    pane: Number | None
    turn: Number | None
    brought: Commit | None
    """The `files` that have landed."""


class Ended(LinkMessage):
    cleared: Cleared | None
    usage: Usage | None


class SaidQuestion(LinkMessage):
    conversation: PastConversation
    cursor: Number | None
    is_masked: bool


class Said(LinkMessage):
    text: str
    cursor: Number | None


class Done(LinkMessage):
    """The answer to a question that has nothing to tell."""
