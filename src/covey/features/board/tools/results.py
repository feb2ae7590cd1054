"""`task diff` and `task transcript`: what an attempt has changed and said, also after it has been cleared away."""

import asyncio
from typing import Annotated, Self

from pydantic import Field, model_validator

from covey.access.identity.device_rights import may_look
from covey.access.policy.policy import Risk
from covey.api.arguments import FilePath, not_over_mcp
from covey.api.tool import Call, Plan
from covey.base.errors import NotFoundError
from covey.base.hints import advice, option
from covey.base.ids import Sentence, joined
from covey.base.redact import mask_prose_part
from covey.base.text import printable
from covey.features.board.attempts import Attempt
from covey.features.board.kept_diffs import KeptDiffs
from covey.features.board.remote.client import FarWorker
from covey.features.board.steps.checking import CheckingStep
from covey.features.board.steps.ending import EndingStep
from covey.features.board.tools.base import AttemptArgs, TaskTool
from covey.features.board.usage import UsageReader
from covey.features.board.workplaces import Workplaces
from covey.features.chat.tools.transcript import TranscriptResult, earlier_note, read_page
from covey.features.panes.tools.read import shown_to
from covey.features.review.diff_views import DiffResult
from covey.features.review.tools.diff import DiffArgs, complete, within
from covey.features.worktrees.worktrees import Worktrees
from covey.git import diff
from covey.git.names import short_ref
from covey.git.program import off_loop
from covey.terminal.screen.excerpt import unmasked


class TaskDiffArgs(AttemptArgs):
    file: Annotated[FilePath, not_over_mcp("from the top of the repository; even a large one")] | None = None
    stat: Annotated[bool, not_over_mcp("only the files and their counts of lines")] = False
    patch: Annotated[bool, not_over_mcp("print a patch that `git apply` takes")] = False

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.stat and self.patch:
            raise ValueError(Sentence("`task diff` takes either ", option("stat"), " or ", option("patch"), "."))
        return self


class TaskTranscriptArgs(AttemptArgs):
    conversation: (
        Annotated[int, Field(ge=1, description="which of the attempt's, from 1; default its agent's last")] | None
    ) = None
    cursor: Annotated[int, Field(ge=0, lt=1 << 53, description="from an earlier answer: the next page")] | None = None


class DiffTask(TaskTool[TaskDiffArgs, DiffResult]):
    action = "diff"
    summary = "Show what an attempt has changed: what will land, once it is ready, or what has landed."
    for_devices = (may_look("board", "task", "attempt", "file", "stat", "room"),)
    examples = ("task diff 4 --stat",)

    workplaces: Workplaces
    worktrees: Worktrees
    checking: CheckingStep
    kept_diffs: KeptDiffs

    async def plan(self, call: Call, args: TaskDiffArgs) -> Plan[DiffResult]:
        attempt = self.any_attempt(self.task_of(call, args), args.attempt)
        risk = Risk(elsewhere=call.leaves(attempt.options.workspace), reads=True)
        return Plan(f"see the changes for task {args.task}", lambda: self._diff(call, args, attempt), risk=risk)

    async def _compared(self, attempt: Attempt) -> tuple[diff.Compared, str, str, list[str]]:
        """Return the new commit, the old one, the revision, and the files that are left out."""
        worktree = self.workplaces.find(attempt)
        if worktree and attempt.stage in ("working", "checking", "stuck"):
            snapshot = await self.checking.snapshot(worktree)
            return snapshot, await off_loop(worktree.fork, snapshot.git, snapshot.status.head), snapshot.commit, []
        if (changes := attempt.changes) is None:
            raise NotFoundError(f"No change is known of attempt {attempt.id} at task {attempt.task}.")
        env = await self.worktrees.environment(attempt.options.workspace)
        return self.kept_diffs.stored(attempt.id, changes, env), changes.old, changes.revision, changes.left_out

    async def _diff(self, call: Call, args: TaskDiffArgs, attempt: Attempt) -> DiffResult:
        new, old, revision, left_out = await self._compared(attempt)
        files = await off_loop(diff.changed_files, new, old)
        if args.file and not (files := within(files, args.file)):
            raise NotFoundError(f"Attempt {attempt.id} at task {attempt.task} did not change {args.file}.")
        asked = DiffArgs(stat=args.stat, patch=args.patch)
        text = await off_loop(complete, call, asked, new, old, files, args.file)
        return DiffResult(
            path=attempt.name,
            branch=None,
            against=short_ref(attempt.options.base),
            files=files[: diff.MAX_FILES],
            more_files=max(0, len(files) - diff.MAX_FILES),
            notes=[],
            revision=revision,
            left_out=left_out,
            cautions=[],
            patch=text,
            stat=args.stat,
        )


class ReadTaskTranscript(TaskTool[TaskTranscriptArgs, TranscriptResult]):
    action = "transcript"
    summary = "Read the conversation of an attempt's agent, or of its reviewer."
    over_mcp = False
    for_devices = (may_look("board", "task", "attempt", "conversation", "cursor", "room"),)
    examples = ("task transcript 4",)

    usage: UsageReader
    ending: EndingStep
    far: FarWorker
    worktrees: Worktrees

    async def plan(self, call: Call, args: TaskTranscriptArgs) -> Plan[TranscriptResult]:
        attempt = self.any_attempt(self.task_of(call, args), args.attempt)
        risk = Risk(elsewhere=call.leaves(attempt.options.workspace), reads=True)
        return Plan(f"read the conversation for task {args.task}", lambda: self._read(call, args, attempt), risk=risk)

    async def _read(self, call: Call, args: TaskTranscriptArgs, attempt: Attempt) -> TranscriptResult:
        if attempt.is_busy:
            await self.ending.read_usage(attempt)
        known = attempt.whole_usage.conversations
        own = [one for one in known if one.agent == attempt.agent]
        chosen = known[args.conversation - 1 : args.conversation] if args.conversation else own[-1:]
        if not chosen:
            raise NotFoundError(f"No such conversation is on record for attempt {attempt.id} at task {attempt.task}.")
        (conversation,) = chosen
        is_owner = call.caller.is_owner
        if attempt.far and conversation in attempt.far.usage.conversations:
            said = await self.far.said(attempt, conversation, args.cursor, is_masked=not is_owner)
            note = said.cursor and earlier_note(said.cursor)
            page = TranscriptResult(text=printable(said.text), cursor=said.cursor, note=note or None)
        else:
            transcript = await self.usage.transcript(
                conversation, await self.worktrees.environment(attempt.options.workspace)
            )
            show = unmasked if is_owner else mask_prose_part
            page = await asyncio.to_thread(read_page, transcript, args.cursor, shown_to(call), show)
        if len(known) > 1:
            listed = ", ".join(f"{number} {one.agent}" for number, one in enumerate(known, 1))
            choice = advice(option("conversation"), f" chooses among {listed}.")
            page.note = joined(" ", filter(None, [page.note, choice]))
        return page.model_copy(update={"agent": conversation.agent, "conversation": conversation.id})
