"""What the subcommands of `worktree` share."""

from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Group
from covey.api.arguments import NOT_MCP, Args, Word, WorkspaceRef
from covey.api.results import Result
from covey.api.scope import WorkspaceResolver
from covey.api.tool import A, R, Tool
from covey.base.ids import joined
from covey.features.worktrees.views import GitViews, WorktreeView
from covey.features.worktrees.worktrees import Worktrees


class WorktreesArgs(Args):
    workspace: Annotated[WorkspaceRef, Field(json_schema_extra=NOT_MCP)] | None = None


class OneWorktreeArgs(WorktreesArgs):
    name: Word


class WorktreeResult(WorktreeView, Result):
    """A worktree that has just been made, adopted or set up."""

    def plain(self) -> str:
        said = f"The worktree {self.name} is at {self.path}, on the branch {self.branch}, with port {self.port}."
        return joined("\n", filter(None, (said, self.trouble, self.setup_output)))

    def source(self) -> str | None:
        return "its set-up command" if self.setup_output else None


class WorktreeTool(Tool[A, R]):
    """What the subcommands of `worktree` share."""

    name = "worktree"
    description = "Git worktrees. remove refuses uncommitted files; conflicts is a trial merge."
    overview = "List, make, remove and restore git worktrees, and find their conflicts."
    group = Group.WORKSPACES

    resolver: WorkspaceResolver
    worktrees: Worktrees
    views: GitViews
