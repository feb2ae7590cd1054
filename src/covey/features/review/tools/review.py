"""`review`."""

import bisect
import re
from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from covey.access.policy.policy import Group
from covey.agents.delivery.pasting import paste_unsent
from covey.agents.delivery.prompt_text import MAX_PROMPT, typeable
from covey.agents.delivery.queue import TypingQueue
from covey.agents.detect.watchers import Watchers
from covey.api.arguments import Args, PaneRef, Word, WorkspaceRef
from covey.api.redaction_kinds import Prose
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import CoveyError, UsageError
from covey.base.redact import mask
from covey.base.text import counted
from covey.features.panes.prose import prose_from
from covey.features.review.comparer import Comparer, Subject, WorktreeName
from covey.features.review.notes import MAX_TEXT, Review, ReviewNote, StoredNote, as_prompt, code_at
from covey.features.worktrees.views import GitViews
from covey.git import diff
from covey.git.commit_working_tree import UNREAD
from covey.git.program import off_loop
from covey.git.snapshots.snapshots import LARGEST, Snapshot

_PLACE = re.compile(r"(.+):([1-9]\d{0,8})", re.DOTALL)


class ReviewArgs(Args):
    action: Literal["list", "add", "edit", "remove", "clear", "send"] = "list"
    note: Annotated[Word, Field(description="FILE:LINE for add, and otherwise a note's id")] | None = None
    text: Annotated[str, Field(max_length=MAX_TEXT)] | None = None
    worktree: WorktreeName | None = None
    old: Annotated[bool, Field(description="for add: the line is a removed one")] = False
    against: Annotated[Word, Field(description="as for `diff`")] | None = None
    blob: Annotated[str, Field(description="for add: the version of the file that the line is in")] | None = None
    paste: Annotated[bool, Field(description="for send: leave it in the agent's input box, unsent")] = False
    pane: Annotated[PaneRef, Field(description="for send; default the agent that works there")] | None = None
    workspace: WorkspaceRef | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.action == "add" and not _PLACE.fullmatch(self.note or ""):
            raise ValueError("`review add` needs FILE:LINE.")
        if self.action in ("edit", "remove") and not re.fullmatch(r"[0-9]{1,15}", self.note or ""):
            raise ValueError(f"`review {self.action}` needs a note's id.")
        if self.action in ("add", "edit") and not (self.text or "").strip():
            raise ValueError(f"`review {self.action}` needs the note's text.")
        if self.action in ("list", "clear", "send") and self.note:
            raise ValueError(f"`review {self.action}` is for all the notes; name a worktree with --worktree.")
        return self


class ReviewResult(Prose):
    notes: list[ReviewNote] = Field(default_factory=list)
    note: int | None = None
    turn: int | None = None
    pane: int | None = None
    done: str | None = None

    def with_output_masked(self) -> Self:
        return self.model_copy(update={"notes": [replace(note, code=mask(note.code)) for note in self.notes]})

    def plain(self) -> str:
        def line(one: ReviewNote) -> str:
            marks = " (removed line)" * (one.side == "old") + " (outdated)" * one.outdated + " (queued)" * one.queued
            return f"{one.id} {one.path}:{one.line}{marks} {' '.join(one.text.split())}"

        return (
            self.done or "\n".join(map(line, self.notes)) or "There are no notes; `review add FILE:LINE TEXT` adds one."
        )


def _content(snapshot: Snapshot, name: str, path: str) -> tuple[str, bytes]:
    git = snapshot.git
    blob = git.maybe("rev-parse", "-q", "--verify", "--end-of-options", name)
    if not blob or git.maybe("cat-file", "-t", blob) != "blob":
        raise CoveyError(f"There is no file {path} there that git sees.")
    if int(git.text("cat-file", "-s", blob)) > LARGEST or (data := git.run("cat-file", "blob", blob)).startswith(
        UNREAD
    ):
        raise CoveyError(f"{path} is larger than {LARGEST >> 20} MiB, which is the limit for notes, or cannot be read.")
    return blob, data


def _fitting(notes: list[ReviewNote], top: str) -> int:
    """How many of the first go into one prompt."""
    counts = range(1, len(notes) + 1)
    return bisect.bisect(counts, MAX_PROMPT, key=lambda count: len(as_prompt(notes[:count], top).encode()))


@dataclass
class ManageReview(Tool[ReviewArgs, ReviewResult]):
    name = "review"
    description = "Leave notes on the lines of a diff, and send them to the agent that works there."
    group = Group.HOST
    positional = ("action", "note", "text")
    from_stdin = ("text",)
    over_mcp = False

    comparer: Comparer
    review: Review
    git_viewer: GitViews
    watchers: Watchers
    queue: TypingQueue

    async def plan(self, call: Call, args: ReviewArgs) -> Plan[ReviewResult]:
        subject = self.comparer.subject(call, args.workspace, args.worktree)
        review = self.review
        if args.action == "send":
            return await self._plan_send(call, args, subject)
        text = typeable(args.text or "").strip()

        async def act() -> ReviewResult:
            if args.action == "list":
                return ReviewResult(notes=await self._placed(subject, args.against))
            if args.action == "add":
                number = await self._add(call, args, subject, text)
                return ReviewResult(note=number, done=f"Added note {number}.")
            notes = [review.get(subject.top, int(args.note))] if args.note else review.of(subject.top)
            if args.action == "edit":
                return ReviewResult(note=review.put(replace(notes[0], text=text, turn=None)), done="Changed the note.")
            review.remove(notes)
            return ReviewResult(done=f"Removed {counted(len(notes), 'note')}.")

        what = f"{args.action} the review note {args.note}" if args.note else f"{args.action} the review notes"
        return Plan(f"{what} in {subject.top}", act, text, risk=replace(subject.risk, reads=args.action == "list"))

    async def _placed(self, subject: Subject, against: str | None) -> list[ReviewNote]:
        comparison = await self.comparer.compare(subject, against or ("base" if subject.worktree else None))
        files = await off_loop(diff.changed_files, comparison.snapshot, comparison.old)
        return await self.comparer.notes(subject, comparison.snapshot, files)

    async def _add(self, call: Call, args: ReviewArgs, subject: Subject, text: str) -> int:
        file, _, line = (args.note or "").rpartition(":")
        path = self.comparer.path_in(call, subject, file)
        comparison = await self.comparer.compare(subject, args.against)
        if args.blob and not re.fullmatch("[0-9a-f]{40,64}", args.blob):
            raise UsageError("A blob is the whole id of a git object.")
        name = args.blob or f"{comparison.old if args.old else comparison.snapshot.commit}:{path}"
        blob, content = await off_loop(_content, comparison.snapshot, name, path)
        code = await off_loop(code_at, content, int(line), path)
        return self.review.add(
            StoredNote(0, subject.top, path, "old" if args.old else "new", int(line), blob, code, text), content
        )

    async def _plan_send(self, call: Call, args: ReviewArgs, subject: Subject) -> Plan[ReviewResult]:
        placed = [note for note in await self._placed(subject, args.against) if not note.queued]
        if not placed:
            raise CoveyError("There are no notes to send; `review add FILE:LINE TEXT` adds one.")
        fitting = _fitting(placed, subject.top)
        placed, over = placed[:fitting], len(placed) - fitting
        rest = f" One prompt has no room for the other {over}; send again for those." * bool(over)
        notes = [self.review.get(subject.top, note.id) for note in placed]
        caller = call.caller
        pane = self.git_viewer.agent_in(subject.top, args.pane)
        if (agent := self.watchers[pane].agent) is None or pane is caller.pane:
            raise CoveyError(f"{pane.handle} is your own pane; `review list` shows the notes.")
        text = prose_from(caller, as_prompt(placed, subject.top), agent)
        what = counted(len(notes), "note")

        async def act() -> ReviewResult:
            self.git_viewer.agent_in(subject.top, str(pane.id))
            if not set(notes) <= set(self.review.of(subject.top)):
                raise CoveyError("Nothing was sent: the notes have changed meanwhile.")
            if args.paste:
                if why := self.git_viewer.recipient(pane).cannot_paste or await paste_unsent(self.watchers[pane], text):
                    raise CoveyError(f"The notes are kept, because {why}.")
                self.review.remove(notes)
                done = f"Pasted {what} into {pane.handle}; press Enter there to send."
                return ReviewResult(pane=pane.id, done=done + rest)
            turn = self.queue.add(pane, caller.name, caller.key, text, False)
            for note in notes:
                self.review.put(replace(note, turn=turn.id))
            done = f"Queued {what} for {pane.handle} as turn {turn.id}{f': {turn.reason}' if turn.reason else ''}."
            return ReviewResult(pane=pane.id, turn=turn.id, done=done + rest)

        return Plan(f"send {what} to {pane.handle}", act, text, pane, replace(subject.risk, amounts_to="prompt"))
