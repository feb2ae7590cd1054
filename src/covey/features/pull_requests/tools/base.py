"""What the subcommands of `pr` share."""

from typing import Annotated, ClassVar

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args, Word, WorkspaceRef, not_over_mcp
from covey.api.scope import WorkspaceResolver
from covey.api.tool import A, Call, R, Tool
from covey.base.errors import AmbiguousError, NotFoundError
from covey.base.hints import advised, use
from covey.features.pull_requests.followed import FollowedPull, FollowedPulls
from covey.features.worktrees.worktrees import Worktree, Worktrees

FORGE = "a forge"


class PullsArgs(Args):
    workspace: Annotated[WorkspaceRef | None, not_over_mcp()] = None


class OnePullArgs(PullsArgs):
    name: Annotated[Word, Field(description="a worktree")]


class PullTool(Tool[A, R]):
    """What the subcommands of `pr` share."""

    name = "pr"
    description = "Commit, check and push a worktree, and open or update its pull request."
    group = Group.HOST
    positional: ClassVar[tuple[str, ...]] = ("name",)

    resolver: WorkspaceResolver
    worktrees: Worktrees
    followed: FollowedPulls

    async def worktree(self, call: Call, args: OnePullArgs) -> Worktree:
        """Return the worktree that a call names. A number may be a pull request's, as well as a pane's."""
        workspace = self.resolver.workspace(call, args.workspace)
        number = args.name.removeprefix("#")
        pairs = ((one, self.followed.of(one)) for one in self.worktrees.of(workspace))
        by_number = [one for one, followed in pairs if followed and str(followed.pull.number) == number]
        try:
            named = await self.worktrees.find(workspace, args.name)
        except NotFoundError:
            if len(by_number) != 1:
                raise
            return by_number[0]
        if by_number and all(one.id != named.id for one in by_number) and not named.answers_to(args.name):
            raise AmbiguousError(
                f"That number fits a pane in {named.name} and the pull request of {by_number[0].name}; give the name."
            )
        return named

    def pull_of(self, worktree: Worktree) -> FollowedPull:
        if followed := self.followed.of(worktree):
            return followed
        raise NotFoundError(advised(f"{worktree.name} has no pull request", use("pr", worktree.name), " opens one"))

    def looking(self, call: Call, worktree: Worktree) -> Risk:
        return Risk(elsewhere=call.leaves(worktree.workspace), reads=True)
