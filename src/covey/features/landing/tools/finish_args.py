"""The arguments of `finish`."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from covey.api.arguments import (
    NOT_MCP,
    ONE_OR_MANY,
    AgentName,
    Args,
    FilePath,
    PaneRef,
    Word,
    WorkspaceRef,
    WorktreeRef,
    briefly,
    only_in_help,
)
from covey.base.hints import advised, option, use
from covey.base.ids import Hint, Sentence, joined
from covey.git.strategies import Strategy

MAX_NAMES = 200
MAX_ALLOWED = 200
_ABOUT_THE_QUEUE = ("show_list", "cancel", "follow", "log")
_FOR_ONE_WORKTREE = ("message", "pane", "log", "seen")
_EITHER = (
    _ABOUT_THE_QUEUE,
    ("check", "no_check"),
    ("merge", "squash", "rebase"),
    *((trial, other) for trial in ("dry_run", "preview") for other in ("hand_over", "agent", "remove", "no_wait")),
)


def _not_over_mcp(description: str | None = None) -> object:
    return Field(description=description, json_schema_extra=NOT_MCP)


def _as_given(name: str) -> Hint:
    return option("list" if name == "show_list" else name)


class FinishArgs(Args):
    name: Annotated[
        list[WorktreeRef],
        ONE_OR_MANY,
        Field(max_length=MAX_NAMES, default_factory=list, description="worktrees, or their agents' panes"),
    ]
    message: Annotated[Word, only_in_help("the message for the commit of its uncommitted files")] | None = None
    into: Annotated[Word | None, _not_over_mcp("the branch to land on; default its base")] = None
    check: (
        Annotated[
            Word,
            briefly(
                "a command that must pass on the merge; default the workspace's", "a command; default the workspace's"
            ),
        ]
        | None
    ) = None
    no_check: Annotated[bool, _not_over_mcp("land it without any check")] = False
    merge: Annotated[
        bool, _not_over_mcp("keep its commits as they are; the default, unless the repository has one")
    ] = False
    squash: Annotated[bool, only_in_help("land it as one commit")] = False
    rebase: Annotated[bool, only_in_help("put its commits on top of the base, with no merge commit")] = False
    dry_run: Annotated[bool, only_in_help("check, but change nothing")] = False
    preview: Annotated[bool, _not_over_mcp("a dry run in which neither hooks nor the check run")] = False
    seen: (
        Annotated[
            Word,
            Field(min_length=1, max_length=300),
            _not_over_mcp("refuse unless its files are those of this revision, which `diff --json` gives"),
        ]
        | None
    ) = None
    force: Annotated[bool, only_in_help("even while an agent there is in a turn")] = False
    allow: Annotated[
        Annotated[list[FilePath], Field(max_length=MAX_ALLOWED)] | None,
        _not_over_mcp("a file, from the top of the worktree, that may hold conflict markers or a secret"),
    ] = None
    hand_over: Annotated[
        bool, briefly("have its agent mend what stops it, then retry", "its agent mends conflicts and failures")
    ] = False
    pane: Annotated[PaneRef | None, _not_over_mcp("hand over to this agent, not the one that works there")] = None
    agent: Annotated[AgentName | None, _not_over_mcp("hand over, and start this agent if none works there")] = None
    remove: Annotated[bool, briefly("remove it once landed", "it and its agent, once landed")] = False
    no_wait: Annotated[bool, only_in_help("return once it is in the queue")] = False
    show_list: Annotated[bool, Field(alias="list"), only_in_help("show the queue")] = False
    cancel: Annotated[bool, only_in_help("take it out of the queue")] = False
    follow: Annotated[bool, briefly("wait for what is queued", "go on waiting")] = False
    resumed: Annotated[bool, _not_over_mcp("with --follow: Ctrl+C cancels, as it does for the finish itself")] = False
    log: Annotated[bool, only_in_help("print the output of its last check")] = False
    workspace: Annotated[WorkspaceRef | None, _not_over_mcp()] = None

    @property
    def strategy(self) -> Strategy | None:
        chosen: dict[Strategy, bool] = {"merge": self.merge, "squash": self.squash, "rebase": self.rebase}
        return next((name for name, is_chosen in chosen.items() if is_chosen), None)

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        given = [name for name, value in self if value and name not in ("name", "workspace", "resumed")]
        for choices in _EITHER:
            if len(clash := [_as_given(name) for name in choices if name in given]) > 1:
                raise ValueError(Sentence("`finish` takes only one of ", joined(" or ", clash), "."))
        if (mode := next((name for name in _ABOUT_THE_QUEUE if name in given), None)) and len(given) > 1:
            other = next(name for name in given if name != mode)
            raise ValueError(Sentence("`finish` with ", _as_given(mode), " does not take ", _as_given(other), "."))
        if self.check is not None and not self.check.strip():
            raise ValueError(
                Sentence(
                    "The check command is empty; name one, or use ", option("no_check"), " to merge without a check."
                )
            )
        if not (self.name or self.show_list):
            raise ValueError(advised("`finish` needs the name of a worktree", use("worktree list"), " lists them"))
        if len(self.name) > 1 and (one := next((name for name in _FOR_ONE_WORKTREE if name in given), None)):
            raise ValueError(Sentence("`finish` takes ", option(one), " only with one worktree."))
        return self
