"""`finish`: commit a worktree, check it and merge it into its base, or hand its conflict to its agent."""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, model_validator

from covey.access.approvals.cards import spelled_out
from covey.access.identity.callers import Caller
from covey.access.policy.policy import Group, Risk
from covey.agents.delivery.queue import TypingQueue
from covey.api.arguments import NOT_MCP, Args, FilePath, PaneRef, Word, WorkspaceRef
from covey.api.page_commands import PageCommands, ShowNotice
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import BusyError, CoveyError
from covey.base.ids import Sentence
from covey.base.redact import redact
from covey.features.landing.finisher import Finisher, FinishRequest
from covey.features.landing.hand_over import hand_over_prompt
from covey.features.landing.merge_preview import MergePreview
from covey.features.landing.views import Finished, answer, answer_for
from covey.features.notifications.alerts import Alerts
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.commands import WorktreeCommand, WorktreeCommands
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.names import name_list, short_ref

MAX_ALLOWED = 200


def _not_over_mcp(description: str | None = None) -> object:
    return Field(description=description, json_schema_extra=NOT_MCP)


class FinishArgs(Args):
    name: Word
    message: Annotated[Word, Field(description="for the commit")] | None = None
    into: Annotated[Word | None, _not_over_mcp("the branch; default its base")] = None
    check: Annotated[Word, Field(description="must pass on the merge; default the workspace's")] | None = None
    no_check: Annotated[bool, _not_over_mcp()] = False
    dry_run: Annotated[bool, Field(description="check, but change nothing")] = False
    preview: Annotated[bool, _not_over_mcp("a dry run in which neither hooks nor the check run")] = False
    force: Annotated[bool, Field(description="even mid-turn")] = False
    allow: Annotated[
        Annotated[list[FilePath], Field(max_length=MAX_ALLOWED)] | None,
        _not_over_mcp("a file, from the top of the worktree, that may hold conflict markers or a secret"),
    ] = None
    hand_over: Annotated[bool, _not_over_mcp("merge nothing; have its agent resolve the conflict")] = False
    pane: Annotated[PaneRef | None, _not_over_mcp("with hand_over; default the agent that works there")] = None
    workspace: Annotated[WorkspaceRef | None, _not_over_mcp()] = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.check and self.no_check) or ((self.dry_run or self.preview) and self.hand_over):
            raise ValueError("`finish` takes either check or no_check, and either dry_run, preview or hand_over.")
        if self.check is not None and not self.check.strip():
            raise ValueError("The check command is empty; name one, or use no_check to merge without a check.")
        return self


@dataclass(frozen=True)
class _Job:
    """A request, with what the tool needs to know about who made it."""

    request: FinishRequest
    caller: Caller
    force: bool
    asked_for: str
    """The snapshot of the worktree at the time of the call."""


class Finish(Tool[FinishArgs, Finished]):
    name = "finish"
    description = "Commit a worktree and merge it into its base, after its check. It never pushes."
    group = Group.HOST
    positional = ("name",)
    from_stdin = ("message",)

    resolver: WorkspaceResolver
    worktrees: Worktrees
    finisher: Finisher
    commands: WorktreeCommands
    agents: WorktreeAgents
    queue: TypingQueue
    page_commands: PageCommands
    alerts: Alerts

    async def plan(self, call: Call, args: FinishArgs) -> Plan[Finished]:
        workspace = self.resolver.workspace(call, args.workspace)
        request = await self._request(self.worktrees.named(workspace, args.name), args)
        preview = await self.finisher.preview(request, call.caller.is_owner)
        job = _Job(request, call.caller, args.force, preview.snapshot.commit)
        what = f"the worktree {request.worktree.name} into {short_ref(preview.target)}"
        if args.hand_over:
            return await self._plan_hand_over(call, request, preview, args.pane)
        if args.preview or (args.dry_run and not request.check and not await self.finisher.hooks_for(preview)):
            result = await self._predict(job, preview)
            risk = Risk(elsewhere=call.leaves(workspace.id), reads=True)
            return Plan(f"try merging {what}", giving(lambda: result), risk=risk)
        sentence = f"run the hooks and the check for merging {what}" if args.dry_run else f"commit and merge {what}"
        return Plan(sentence, lambda: self._finish_and_tell(job), _detail(request, args), stoppable=True)

    async def _request(self, worktree: Worktree, args: FinishArgs) -> FinishRequest:
        check = WorktreeCommand("check", args.check, allowed=True) if args.check else None
        if not (check or args.no_check or args.hand_over):
            check = await self.commands.find(worktree, "check")
        message = (args.message or "").strip() or f"Finish {worktree.name}"
        allowed = {name.removeprefix(f"{worktree.path}/").removeprefix("./") for name in args.allow or ()}
        return FinishRequest(worktree, args.into, message, check, allowed, args.dry_run)

    def _turn_in_the_way(self, job: _Job, preview: MergePreview) -> str | None:
        """Return why the worktree's files may be half-written, unless the caller has forced it."""
        # An agent that asks for its own work to be finished is in a turn, but has said that these files are ready.
        vouching = job.caller.pane if preview.snapshot.commit == job.asked_for else None
        busy = [pane.handle for pane in self.agents.in_turn(job.request.worktree) if pane is not vouching]
        if job.force or not busy:
            return None
        verb = "is" if len(busy) == 1 else "are"
        return (
            f"{name_list(busy)} {verb} in a turn in {job.request.worktree.name}, so its files "
            "may be half-written, and nothing was changed. Wait for the turn to end, or add --force."
        )

    async def _predict(self, job: _Job, preview: MergePreview) -> Finished:
        """Return the answer as far as it can be told without running a hook or the check."""
        if not preview.trial.conflicts and (obstacle := self._turn_in_the_way(job, preview)):
            return answer(job.request, preview, "in a turn", obstacle)
        return answer_for(job.request, preview, await self.finisher.predict(job.request, preview))

    async def _finish_and_tell(self, job: _Job) -> Finished:
        """Finish, and tell the owner if another's request fails, since the card that allowed it has long gone."""
        try:
            result = await self._finish(job)
        except CoveyError as error:
            if not job.caller.is_owner:
                self._tell_owner(f"{job.request.worktree.name} was not merged. {error}")
            raise
        if result.exit_code() and not job.caller.is_owner:
            self._tell_owner(f"{job.request.worktree.name} was not merged. {result.done}")
        return result

    async def _finish(self, job: _Job) -> Finished:
        request = job.request
        async with self.finisher.lock_for(request.worktree):
            preview = await self.finisher.preview(request, approved=True)
            predicted = await self._predict(job, preview)
            if predicted.status != "ready":
                return predicted
            if request.check and not request.check.allowed:
                number = self.commands.ask(request.worktree, request.check).id
                waits = "The repository's check command waits for the owner, as approval "
                said = Sentence(waits, number, "; then finish again.")
                return answer(request, preview, "pending", said, approval=number)

            def admit() -> None:
                if obstacle := self._turn_in_the_way(job, preview):
                    raise BusyError(obstacle)

            outcome = await self.finisher.finish(request, preview, admit)
        result = answer_for(request, preview, outcome)
        if outcome.cancelled_late:
            self._tell_owner(result.done)
        return result

    def _tell_owner(self, text: str) -> None:
        text = spelled_out(redact(text))
        self.page_commands.sent.emit(ShowNotice(type="notice", text=text, sender="Finish", pane=None))
        if not self.page_commands.open_pages:
            self.alerts.tell_desktop("Finish", text)

    async def _plan_hand_over(
        self, call: Call, request: FinishRequest, preview: MergePreview, address: str | None
    ) -> Plan[Finished]:
        caller = call.caller
        into = short_ref(preview.target)
        task = await hand_over_prompt(self.finisher, request, preview)
        pane = await self.agents.choose(request.worktree.path, address)
        text = self.agents.prompt_from(
            caller, pane, spelled_out(task), f"merge {into} there, and resolve the conflicts"
        )

        def act() -> Finished:
            turn = self.queue.add(pane, caller.name, caller.key, text, False).id
            said = Sentence(f"Handed the conflict to {pane.handle} as turn ", turn, ".")
            return answer(request, preview, "handed over", said, turn=turn)

        return Plan(f"hand a conflict to {pane.handle}", giving(act), text, pane, Risk(amounts_to="prompt"))


def _detail(request: FinishRequest, args: FinishArgs) -> str:
    """Return what the card shows beneath its sentence."""
    lines = [args.message, f"First it runs: {request.check.text}" if request.check else "No check runs."]
    if args.force:
        lines.append("It goes ahead even if an agent there is in a turn.")
    if args.allow:
        lines.append(f"These may hold secrets or conflict markers: {', '.join(args.allow)}")
    return "\n".join(filter(None, lines))
