"""`review ask`: have an agent read a diff and leave notes on it."""

from dataclasses import replace
from typing import Annotated, Self

from pydantic import Field, model_validator

from covey.access.policy.policy import Risk
from covey.agents.catalog import Catalog
from covey.api.arguments import DEFAULT_WAIT, NOT_MCP, AgentName, Timeout, TurnRef, briefly
from covey.api.results import Waited
from covey.api.tool import Call, Plan, giving
from covey.base.hints import option, use
from covey.base.ids import PaneId, Sentence, TurnId
from covey.base.shielding import shielded
from covey.base.text import counted
from covey.features.panes.starter import SKIPS_WARNING
from covey.features.review.agent_reviews import AgentReview, AgentReviews, ReviewStatus
from covey.features.review.tools.review import ReviewArgs, ReviewNoteList, ReviewTool, note_line
from covey.workspace.workspaces import Workspaces


class AskReviewArgs(ReviewArgs):
    by: Annotated[AgentName, briefly("the agent that reviews, such as codex", "an agent")] | None = None
    turn: Annotated[TurnRef, Field(description="go on waiting for this review", json_schema_extra=NOT_MCP)] | None = (
        None
    )
    timeout: Annotated[Timeout, Field(json_schema_extra=NOT_MCP)] = DEFAULT_WAIT
    no_wait: Annotated[bool, Field(description="answer once it has started", json_schema_extra=NOT_MCP)] = False

    @model_validator(mode="after")
    def _agent_or_turn(self) -> Self:
        if (self.by is None) == (self.turn is None):
            raise ValueError(
                Sentence(
                    "`review ask` needs either ",
                    option("by"),
                    ", or ",
                    option("turn"),
                    " to go on waiting for a review.",
                )
            )
        return self


class ReviewOutcome(ReviewNoteList, Waited):
    """An agent's review, with the notes that it has left."""

    status: ReviewStatus
    agent: str
    turn: TurnId
    pane: PaneId
    summary: str
    """What the reviewer said apart from its notes, or why the review failed."""
    unread: int
    """How many changed files were only named to the reviewer, for lack of room."""

    @classmethod
    def of(cls, review: AgentReview) -> Self:
        return cls(
            status=review.status,
            agent=review.agent,
            turn=review.id,
            pane=review.pane,
            summary=review.summary,
            unread=review.unread,
            notes=[],
        )

    def plain(self) -> str:
        if self.status == "reviewing":
            waits = Sentence(
                use("review ask", turn=self.turn),
                " waits for the outcome, and ",
                use("wait", turn=self.turn),
                " for its words",
            )
            return f"{self.agent} is reviewing in pane {self.pane}; {waits}."
        if self.status == "failed":
            return f"The review by {self.agent} failed. {self.summary}"
        lines = [f"Reviewed by {self.agent}: {self.status}, with {counted(len(self.notes), 'note')}."]
        lines += [*map(note_line, self.notes), self.summary]
        if self.unread:
            lines.append(f"It was not shown {counted(self.unread, 'changed file')}, and was only asked to read them.")
        return "\n".join(filter(None, lines))

    def source(self) -> str | None:
        return self.agent if self.notes or self.summary else None

    def exit_code(self) -> int:
        return 1 if self.status == "failed" else super().exit_code()


class AskForReview(ReviewTool[AskReviewArgs, ReviewOutcome]):
    action = "ask"
    summary = "Have an agent read the diff and leave notes. `review NAME --by AGENT` is the same."
    positional = ("worktree",)
    chosen_by = "by"
    over_mcp = True
    examples = ("review ask cart --by codex",)

    reviews: AgentReviews
    catalog: Catalog
    workspaces: Workspaces

    async def plan(self, call: Call, args: AskReviewArgs) -> Plan[ReviewOutcome]:
        if args.turn:
            return self._plan_wait(call, self.reviews.get(args.turn))
        target = await self.comparer.target(call, args.workspace, args.worktree)
        agent = self.catalog.named(args.by or "")
        if review := self.reviews.of(target.top, agent):
            return self._plan_wait(call, review)
        request = await self.reviews.plan(call.caller, target, agent, args.against)

        async def act() -> ReviewOutcome:
            return ReviewOutcome.of(await shielded(self.reviews.start(request), "the review was started"))

        async def act_on_present_files() -> ReviewOutcome:
            nonlocal request
            request = await self.reviews.plan(call.caller, target, agent, args.against)
            return await act()

        where = f"the worktree {target.worktree.name}" if target.worktree else target.top
        sentence = f"have {agent.name} review {counted(request.files, 'changed file')} in {where}, and leave notes"
        risk = replace(target.risk, amounts_to="new", warning=SKIPS_WARNING if request.launch.skips_approvals else None)
        return Plan(sentence, act, risk=risk, act_later=act_on_present_files)

    def _plan_wait(self, call: Call, review: AgentReview) -> Plan[ReviewOutcome]:
        risk = Risk(elsewhere=call.leaves(review.workspace), reads=True)
        return Plan(f"wait for the review by {review.agent}", giving(lambda: ReviewOutcome.of(review)), risk=risk)

    async def follow(self, call: Call, args: AskReviewArgs, result: ReviewOutcome, seconds: float) -> ReviewOutcome:
        seconds = 0 if args.no_wait else seconds
        call.on_loss("review", {"action": "ask", "turn": result.turn, "timeout": seconds, "no_wait": args.no_wait})
        review = await self.reviews.outcome(result.turn, seconds)
        outcome = ReviewOutcome.of(review)
        outcome.timed_out = review.status == "reviewing" and not args.no_wait
        if review.notes:
            target = self.comparer.target_at(self.workspaces[review.workspace], review.checkout)
            placed = await self.comparer.placed_notes(target, args.against)
            outcome.notes = [note for note in placed if note.id in review.notes]
        return outcome
