"""`pr NAME`: commit, check and push a worktree, and open or update its pull request."""

from dataclasses import replace
from typing import Annotated, Self

from pydantic import Field, model_validator

from covey.access.policy.policy import Risk
from covey.api.arguments import FilePath, Id, Word, not_over_mcp, only_in_help
from covey.api.tool import Call, Plan, giving
from covey.base.hints import option
from covey.base.ids import Sentence
from covey.base.text import one_line
from covey.features.landing.entry import Asker
from covey.features.landing.tools.finish_args import MAX_ALLOWED
from covey.features.pull_requests.forges.addresses import REPOSITORY_NAME
from covey.features.pull_requests.opening.description import MAX_BODY, MAX_TITLE, publishable
from covey.features.pull_requests.opening.proposal import Proposal, Proposer
from covey.features.pull_requests.opening.request import Request
from covey.features.pull_requests.opening.routing import WhichRepository
from covey.features.pull_requests.opening.submitter import Submitter
from covey.features.pull_requests.tools.answers import Submitted, described
from covey.features.pull_requests.tools.base import OnePullArgs, PullTool
from covey.features.pull_requests.tools.waiting import SubmissionWaits
from covey.features.rooms.roster import Roster
from covey.features.rooms.tasks import Tasks
from covey.features.worktrees.commands import WorktreeCommands
from covey.features.worktrees.worktrees import Worktree

Name = Annotated[Word, Field(max_length=250)]


class OpenPullArgs(OnePullArgs):
    title: Annotated[Word, Field(max_length=MAX_TITLE), only_in_help("the pull request's title")] | None = None
    body: Annotated[Word, Field(max_length=MAX_BODY), only_in_help("the pull request's description")] | None = None
    draft: Annotated[bool, only_in_help("open it as a draft")] = False
    ready: Annotated[bool, not_over_mcp("mark a draft as ready for review")] = False
    fix: Annotated[bool, only_in_help("from now on, hand its failed checks and its comments to its agent")] = False
    preview: Annotated[bool, not_over_mcp("show the title, body and commits, and change nothing")] = False
    message: Annotated[Word | None, not_over_mcp("for the commit; default the title")] = None
    base: Annotated[Name | None, not_over_mcp("the branch to merge into; default the worktree's base")] = None
    branch: Annotated[Name | None, not_over_mcp("the branch to push to; default the worktree's")] = None
    remote: Annotated[Name | None, not_over_mcp("the remote to push to; default the one that git would use")] = None
    repo: Annotated[Name | None, not_over_mcp("OWNER/NAME of the repository that gets the pull request")] = None
    task: Annotated[Id | None, not_over_mcp("the task that its merge closes; default the one held there")] = None
    check: Annotated[Word | None, not_over_mcp("must pass before the push; default the workspace's")] = None
    no_check: Annotated[bool, not_over_mcp("push without any check")] = False
    force: Annotated[bool, not_over_mcp("even while an agent there is in a turn; it forces no push")] = False
    allow: Annotated[
        Annotated[list[FilePath], Field(max_length=MAX_ALLOWED)] | None,
        not_over_mcp("a file, from the top of the worktree, that may hold conflict markers or a secret"),
    ] = None
    with_base: Annotated[bool, not_over_mcp("also publish unpushed commits of its local base")] = False
    no_wait: Annotated[bool, not_over_mcp("return at once, while the push goes on")] = False

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if self.draft and self.ready:
            raise ValueError(Sentence("`pr` takes only one of ", option("draft"), " or ", option("ready"), "."))
        if self.check is not None and (self.no_check or not self.check.strip()):
            raise ValueError(
                Sentence("`pr` takes either a check command that is not empty, or ", option("no_check"), ".")
            )
        if self.repo and not REPOSITORY_NAME.fullmatch(self.repo):
            raise ValueError("A repository is named as OWNER/NAME.")
        return self


class OpenPull(PullTool[OpenPullArgs, Submitted]):
    action = "open"
    summary = "Commit a worktree, run its check, push it, and open or update its pull request."
    is_default = True
    takes_first_word = True
    from_stdin = ("body", "message")
    examples = ("pr cart --draft",)
    known_as = ("push", "publish", "mr")

    commands: WorktreeCommands
    proposer: Proposer
    submitter: Submitter
    waits: SubmissionWaits
    tasks: Tasks
    roster: Roster

    async def plan(self, call: Call, args: OpenPullArgs) -> Plan[Submitted]:
        worktree = await self.worktree(call, args)
        looking = self.looking(call, worktree)
        if not args.preview:
            self.submitter.check_free(worktree)
        try:
            proposal = await self.proposer.propose(
                worktree, await self._request(call, worktree, args), call.caller.pane
            )
        except WhichRepository as error:
            if not args.preview:
                raise
            asked = Submitted(name=worktree.name, status="which repository", done=error.sentence)
            asked.repositories = list(error.choices)
            return Plan(f"preview the pull request of {worktree.name}", giving(lambda: asked), risk=looking)
        if args.preview or proposal.obstacle:
            answer = Submitted.previewing(proposal)
            if not args.preview:
                answer.preview = None
            return Plan(f"preview the pull request of {worktree.name}", giving(lambda: answer), risk=looking)

        async def act() -> Submitted:
            submission = self.submitter.start(proposal, Asker.of(call.caller))
            if args.no_wait:
                return self.waits.answer(submission)
            return await self.waits.wait(call, worktree, submission, None, is_asker=True)

        return Plan(_sentence(proposal), act, described(proposal), risk=Risk(_warning(proposal)), stoppable=True)

    async def _request(self, call: Call, worktree: Worktree, args: OpenPullArgs) -> Request:
        check = await self.commands.choose_check(worktree, args.check, no_check=args.no_check)
        if args.task:
            self.tasks.get(args.task, None if call.caller.acts_for_owner else self.roster.room(call, None).id)
        request = Request(
            title=one_line(publishable(args.title or ""), MAX_TITLE) or None,
            body=None if args.body is None else publishable(args.body.removeprefix("\ufeff")),
            base=args.base or None,
            remote=args.remote or None,
            repository=args.repo or None,
            branch=args.branch or None,
            message=publishable(args.message or "") or None,
            check=check,
            is_check_given=bool(args.check or args.no_check),
            allowed=worktree.relative_names(args.allow or ()),
            force=args.force,
            with_base=args.with_base,
            fix=args.fix,
            task=args.task,
        )
        return replace(request, is_draft=args.draft) if args.draft or args.ready else request


def _sentence(proposal: Proposal) -> str:
    destination = proposal.push.destination
    then = f"update #{proposal.existing.number}" if proposal.existing else "open a pull request"
    where = f"{destination.branch} of {destination.head_repository} on {destination.site.host}"
    return f"push the worktree {proposal.worktree.name} to {where}, and {then}"


def _warning(proposal: Proposal) -> str:
    if proposal.request.fix:
        return "This publishes the work, and later fixes to it without another card."
    return "This replaces commits that were pushed before." if proposal.replaced else "This publishes the work."
