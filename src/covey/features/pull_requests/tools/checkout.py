"""`pr checkout`: make a worktree from a pull request, to review it."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from covey.api.arguments import Word, not_over_mcp, only_in_help
from covey.api.tool import Call, Plan
from covey.base.errors import BusyError, NotFoundError, WrongStateError
from covey.base.hints import advice, use
from covey.base.ids import Sentence
from covey.base.shielding import shielded
from covey.features.pull_requests.destination import Destination
from covey.features.pull_requests.followed import FollowedPull
from covey.features.pull_requests.following.scheduler import Scheduler
from covey.features.pull_requests.forge_text import cleaned
from covey.features.pull_requests.forges.interface import ByNumber, Pull
from covey.features.pull_requests.references import Project, Projects
from covey.features.pull_requests.remotes import is_same
from covey.features.pull_requests.tools.base import PullsArgs, PullTool
from covey.features.pull_requests.transfer import Transfer
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.create import WorktreeCreator
from covey.features.worktrees.isolator import Isolator
from covey.features.worktrees.tools.worktree.base import WorktreeResult
from covey.features.worktrees.views import GitViews
from covey.features.worktrees.worktrees import Worktree
from covey.git.program import GitError, off_loop
from covey.git.trust import RepositoryTrust
from covey.workspace.workspaces import Workspace


class CheckOutPullArgs(PullsArgs):
    pull: Annotated[Word, Field(max_length=2000), only_in_help("number or URL")]
    name: Annotated[Word | None, not_over_mcp("the worktree's; default pr-NUMBER")] = None
    remote: Annotated[Word | None, not_over_mcp("the remote whose pull request it is")] = None


class CheckedOut(WorktreeResult):
    number: int
    url: str


class CheckOutPull(PullTool[CheckOutPullArgs, CheckedOut]):
    action = "checkout"
    summary = "Make a worktree from a pull request, or bring its worktree up to date."
    positional = ("pull", "name")
    examples = ("pr checkout 128",)

    projects: Projects
    trust: RepositoryTrust
    creator: WorktreeCreator
    isolator: Isolator
    agents: WorktreeAgents
    views: GitViews
    scheduler: Scheduler

    async def plan(self, call: Call, args: CheckOutPullArgs) -> Plan[CheckedOut]:
        workspace = self.resolver.workspace(call, args.workspace)
        project = await self.projects.of(workspace, args.remote)
        question = ByNumber(*await self.projects.locate(project, args.pull))
        found = (await project.forge.pulls([question]))[question]
        if found is None:
            raise NotFoundError(f"{question.repository} has no pull request #{question.number} that you can see.")
        pull = cleaned(found)

        async def act() -> CheckedOut:
            await self.trust.check_changing(project.checkout)
            transfer = Transfer(project.checkout.git, project.forge, project.remote)
            await transfer.fetch_pull(question.repository, pull.number, pull.head)
            earlier = None if args.name else self._existing(workspace, pull)
            if earlier:
                worktree = await self._catch_up(earlier, pull)
            else:
                making = self._make(workspace, project, transfer, question.repository, pull, args.name)
                worktree = await shielded(making, "the worktree was made")
            await self.scheduler.ask_now({worktree.workspace})
            return CheckedOut(**vars(await self.views.worktree(worktree)), number=pull.number, url=pull.url)

        detail = f"{pull.title}\nBy {pull.author}, from {pull.head_repository or 'a deleted fork'}\n{pull.url}"
        sentence = f"make a worktree from #{pull.number} of {question.repository}"
        return Plan(sentence, act, detail, risk=replace(self.resolver.risk(call, workspace), amounts_to="worktree"))

    def _existing(self, workspace: Workspace, pull: Pull) -> FollowedPull | None:
        theirs = filter(None, map(self.followed.of, self.worktrees.of(workspace)))
        return next((one for one in theirs if one.pull.url == pull.url), None)

    async def _make(
        self, workspace: Workspace, project: Project, transfer: Transfer, repository: str, pull: Pull, name: str | None
    ) -> Worktree:
        git = project.checkout.git
        tip = (await transfer.tips(repository, pull.base_branch)).get(pull.base_branch)
        if not await off_loop(git.maybe, "merge-base", tip or "HEAD", pull.head):
            raise WrongStateError(f"#{pull.number} shares no history with its base.")
        base = None
        if tip and is_same(repository, project.remote.repository):
            # The person's own branch may be behind, and the diff would then show other people's commits.
            base = f"refs/remotes/{project.remote.name}/{pull.base_branch}"
            await off_loop(git.run, "update-ref", "-m", f"fetch for #{pull.number}", base, tip)
        spec = await self.creator.plan(workspace, workspace.folder, pull.head, name, hint=f"pr-{pull.number}")
        is_foreign = not is_same(pull.head_repository, repository)
        made = await self.creator.make(
            replace(spec, base=base or tip, title=f"Pull request #{pull.number}", is_foreign=is_foreign)
        )
        ends = repository, pull.base_branch, pull.head_repository or "", pull.head_branch
        followed = self.followed.attach(
            made, made.branch, Destination(project.remote.site, *ends, project.remote.name), pull
        )
        followed.is_for_review = True
        self.followed.save(followed)
        return await self.isolator.setups.run(made)

    async def _catch_up(self, followed: FollowedPull, pull: Pull) -> Worktree:
        worktree = self.followed.worktree_of(followed)
        git = (await self.worktrees.existing(worktree)).git
        if await off_loop(git.is_ancestor, pull.head, "HEAD"):
            return worktree
        if working := self.agents.in_turn(worktree):
            raise BusyError(f"{working[0].handle} is in a turn in {worktree.name}, so that was left as it is.")
        if followed.is_for_review and followed.destination.is_from_fork:
            # Nobody here has read the new commits.
            self.worktrees.update(worktree, is_foreign=True)
            git = self.worktrees.current(worktree).without_foreign_hooks(git)
        try:
            await off_loop(git.run, "merge", "-q", "--ff-only", "--no-autostash", "--no-overwrite-ignore", pull.head)
        except GitError as error:
            another = advice(" ", use("pr checkout", str(pull.number), "NAME"), " makes another worktree.")
            raise WrongStateError(
                Sentence(f"{worktree.name} cannot move to the newest commit. {error}", another)
            ) from None
        return self.worktrees.current(worktree)
