"""`review`: leave notes on the lines of a diff, and send them to the agent that works there."""

import re
from dataclasses import replace
from typing import Annotated, Self

from pydantic import AfterValidator, Field

from covey.access.policy.policy import Group
from covey.agents.delivery.pasting import paste_unsent
from covey.agents.delivery.prompt_text import typeable
from covey.agents.delivery.queue import TypingQueue
from covey.agents.detect.watchers import Watchers
from covey.api.arguments import NOT_MCP, Args, PaneRef, Word, WorkspaceRef, not_over_mcp, only_in_help
from covey.api.redaction_kinds import Prose
from covey.api.results import Done
from covey.api.tool import A, AnyTool, Call, Plan, R, Tool, giving
from covey.base.errors import BusyError, ChangedError, NotFoundError, UsageError
from covey.base.hints import advised, use
from covey.base.ids import PaneId, Sentence, TurnId
from covey.base.redact import mask
from covey.base.text import counted, one_line
from covey.features.panes.helpers import is_own_helper
from covey.features.review.agent_reviews import AgentReviews
from covey.features.review.comparer import Comparer, WorktreeName
from covey.features.review.note_prompt import as_prompt, fitting_one_prompt
from covey.features.review.notes import MAX_TEXT, NoteStore, ReviewNote, StoredNote, code_at, read_blob
from covey.features.worktrees.agents import WorktreeAgents
from covey.git.program import off_loop

_PLACE = re.compile(r"(.+):([1-9]\d{0,8})", re.DOTALL)


def _checked_place(place: str) -> str:
    if not _PLACE.fullmatch(place):
        raise ValueError("`review add` needs FILE:LINE.")
    return place


def _checked_number(number: str) -> str:
    if not re.fullmatch(r"[0-9]{1,15}", number):
        raise ValueError(advised("That is not a note's id", use("review list"), " lists them"))
    return number


def _checked_text(text: str) -> str:
    if not text.strip():
        raise ValueError("A note needs some text.")
    return text


NoteText = Annotated[str, Field(max_length=MAX_TEXT), AfterValidator(_checked_text)]


class ReviewArgs(Args):
    worktree: Annotated[WorktreeName, only_in_help("default yours")] | None = None
    against: Annotated[Word, Field(description="as for `diff`", json_schema_extra=NOT_MCP)] | None = None
    workspace: Annotated[WorkspaceRef, Field(json_schema_extra=NOT_MCP)] | None = None


class AddReviewNoteArgs(ReviewArgs):
    note: Annotated[Word, Field(title="FILE:LINE", description="FILE:LINE"), AfterValidator(_checked_place)]
    text: Annotated[NoteText, only_in_help("the note")]
    old: bool = Field(False, description="the line is a removed one", json_schema_extra=NOT_MCP)
    blob: (
        Annotated[str, Field(description="the version of the file that the line is in", json_schema_extra=NOT_MCP)]
        | None
    ) = None


class ReviewNoteArgs(ReviewArgs):
    note: Annotated[Word, Field(title="ID"), AfterValidator(_checked_number)]


class EditReviewNoteArgs(ReviewNoteArgs):
    text: NoteText


class SendReviewArgs(ReviewArgs):
    paste: bool = Field(False, description="leave it in the agent's input box, unsent", json_schema_extra=NOT_MCP)
    pane: Annotated[PaneRef, not_over_mcp("default the agent that works there")] | None = None


class ReviewNoteList(Prose):
    notes: list[ReviewNote]

    def with_output_masked(self) -> Self:
        notes = [replace(note, code=mask(note.code)).for_agents() for note in self.notes]
        return self.model_copy(update={"notes": notes})

    def source(self) -> str | None:
        return "a pull request" if any(note.url for note in self.notes) else None

    def plain(self) -> str:
        return "\n".join(map(note_line, self.notes)) or Sentence(
            "There are no notes; ", use("review add", "FILE:LINE", "TEXT"), " adds one."
        )


def note_line(note: ReviewNote) -> str:
    marks = {"(removed line)": note.side == "old", "(outdated)": note.outdated, "(queued)": note.queued}
    marks["(held)"] = note.held
    shown_marks = [mark for mark, applies in marks.items() if applies]
    if note.author:
        shown_marks.append(f"({note.author})")
    return " ".join([str(note.id), one_line(note.place, 4096), *shown_marks, *note.text.split()])


class ReviewNoteSaved(Done):
    note: int


class ReviewSent(Done, Prose):
    pane: PaneId
    turn: TurnId | None = None
    """The turn that carries the notes, unless they were pasted."""


class ReviewTool(Tool[A, R]):
    """What the subcommands of `review` share. The policy has a rule for listing and adding; the rest always ask."""

    name = "review"
    description = "Notes on a diff's lines. add some, then send them to its agent."
    overview = "Leave notes on a diff's lines and send them to its agent, or have an agent review it."
    group = Group.HOST
    over_mcp = False

    comparer: Comparer
    store: NoteStore


class ListReviewNotes(ReviewTool[ReviewArgs, ReviewNoteList]):
    action = "list"
    summary = "List the notes."
    is_default = True
    group = Group.ACTING
    over_mcp = True
    examples = ("review --worktree cart",)
    known_as = ("comments",)

    async def plan(self, call: Call, args: ReviewArgs) -> Plan[ReviewNoteList]:
        target = await self.comparer.target(call, args.workspace, args.worktree)

        async def act() -> ReviewNoteList:
            return ReviewNoteList(notes=await self.comparer.placed_notes(target, args.against))

        return Plan(f"list the review notes in {target.top}", act, risk=replace(target.risk, reads=True))


class AddReviewNote(ReviewTool[AddReviewNoteArgs, ReviewNoteSaved]):
    action = "add"
    summary = "Leave a note on a line."
    positional = ("note", "text")
    from_stdin = ("text",)
    group = Group.ACTING
    over_mcp = True
    examples = ("review add src/cart.py:42 'This misses the empty cart' --worktree cart",)
    known_as = ("comment",)

    reviews: AgentReviews
    agents: WorktreeAgents

    async def plan(self, call: Call, args: AddReviewNoteArgs) -> Plan[ReviewNoteSaved]:
        target = await self.comparer.target(call, args.workspace, args.worktree)
        text = typeable(args.text).strip()
        file, _, line = args.note.rpartition(":")
        path = target.relative_path(file)
        if args.blob and not re.fullmatch("[0-9a-f]{40,64}", args.blob):
            raise UsageError("A blob is the whole id of a git object.")

        review = self.reviews.by(call.caller, target.top)
        author = None if call.caller.acts_for_owner else call.caller.name

        async def act() -> ReviewNoteSaved:
            comparison = await self.comparer.compare(target, args.against)
            commit = comparison.old if args.old else comparison.snapshot.commit
            blob, content = await off_loop(read_blob, comparison.snapshot.git, args.blob or f"{commit}:{path}", path)
            code = await off_loop(code_at, content, int(line), path)
            note = StoredNote(0, target.top, path, "old" if args.old else "new", int(line), blob, code, text)
            number = self.store.add(replace(note, author=review.agent if review else author), content)
            if review:
                self.reviews.credit(review, number)
            return ReviewNoteSaved(note=number, done=f"Added note {number}.")

        is_for_helper = any(is_own_helper(call.caller, pane) for pane in await self.agents.working_in(target.top))
        risk = replace(target.risk, delegated=review is not None, harmless=is_for_helper)
        return Plan(f"add the review note {args.note} in {target.top}", act, text, risk=risk)


class EditReviewNote(ReviewTool[EditReviewNoteArgs, ReviewNoteSaved]):
    action = "edit"
    summary = "Change a note's text."
    positional = ("note", "text")
    from_stdin = ("text",)
    examples = ("review edit 3 'This misses a cart of free items' --worktree cart",)

    async def plan(self, call: Call, args: EditReviewNoteArgs) -> Plan[ReviewNoteSaved]:
        target = await self.comparer.target(call, args.workspace, args.worktree)
        text = typeable(args.text).strip()

        def act() -> ReviewNoteSaved:
            note = replace(self.store.get(target.top, int(args.note)), text=text, turn=None)
            return ReviewNoteSaved(note=self.store.put(note), done="Changed the note.")

        return Plan(f"edit the review note {args.note} in {target.top}", giving(act), text, risk=target.risk)


class AcceptReviewNote(ReviewTool[ReviewNoteArgs, ReviewNoteSaved]):
    action = "accept"
    summary = "Let agents have a note that is held, since it comes from someone without write access."
    positional = ("note",)
    examples = ("review accept 3 --worktree cart",)

    async def plan(self, call: Call, args: ReviewNoteArgs) -> Plan[ReviewNoteSaved]:
        target = await self.comparer.target(call, args.workspace, args.worktree)
        note = self.store.get(target.top, int(args.note))

        def act() -> ReviewNoteSaved:
            if self.store.get(target.top, note.id).text != note.text:
                raise ChangedError("The comment has been edited meanwhile, so it is still held.")
            return ReviewNoteSaved(note=self.store.put(replace(note, is_held=False)), done="Accepted the note.")

        sentence = f"accept the review note {note.id}, from {note.author}, in {target.top}"
        return Plan(sentence, giving(act), note.text, risk=target.risk)


class RemoveReviewNote(ReviewTool[ReviewNoteArgs, Done]):
    action = "remove"
    summary = "Remove a note."
    positional = ("note",)
    examples = ("review remove 3 --worktree cart",)

    async def plan(self, call: Call, args: ReviewNoteArgs) -> Plan[Done]:
        target = await self.comparer.target(call, args.workspace, args.worktree)

        def act() -> Done:
            self.store.remove([self.store.get(target.top, int(args.note))])
            return Done(done="Removed 1 note.")

        return Plan(f"remove the review note {args.note} in {target.top}", giving(act), risk=target.risk)


class ClearReviewNotes(ReviewTool[ReviewArgs, Done]):
    action = "clear"
    summary = "Remove all the notes."
    examples = ("review clear --worktree cart",)

    async def plan(self, call: Call, args: ReviewArgs) -> Plan[Done]:
        target = await self.comparer.target(call, args.workspace, args.worktree)

        def act() -> Done:
            notes = self.store.of(target.top)
            self.store.remove(notes)
            return Done(done=f"Removed {counted(len(notes), 'note')}.")

        return Plan(f"clear the review notes in {target.top}", giving(act), risk=target.risk)


class SendReviewNotes(ReviewTool[SendReviewArgs, ReviewSent]):
    action = "send"
    summary = "Send the notes to an agent, as one prompt."
    over_mcp = True
    examples = ("review send --worktree cart",)

    agents: WorktreeAgents
    watchers: Watchers
    queue: TypingQueue

    async def plan(self, call: Call, args: SendReviewArgs) -> Plan[ReviewSent]:
        target = await self.comparer.target(call, args.workspace, args.worktree)
        caller = call.caller
        placed = await self.comparer.placed_notes(target, args.against)
        unsent = [note for note in placed if not (note.queued or note.held)]
        held = sum(note.held for note in placed)
        accept = use("review accept", "ID", **({"worktree": target.worktree.name} if target.worktree else {}))
        of_held = advised(f"It leaves out {counted(held, 'held note')}", accept, " lets one through") if held else ""
        if not unsent:
            none = "There are no notes to send"
            how = use("review add", "FILE:LINE", "TEXT")
            raise NotFoundError(Sentence(f"{none}. ", of_held) if held else advised(none, how, " adds one"))
        fitting = fitting_one_prompt(unsent, target.top)
        left_over = len(unsent) - len(fitting)
        rest = f" One prompt has no room for the other {left_over}; send again for those." if left_over else ""
        if held:
            rest = Sentence(rest, " ", of_held)
        notes = [self.store.get(target.top, note.id) for note in fitting]
        pane = await self.agents.choose(target.top, args.pane)
        text = self.agents.prompt_from(caller, pane, as_prompt(fitting, target.top), "`review list` shows the notes")
        what = counted(len(notes), "note")

        async def act() -> ReviewSent:
            self.agents.check_takes_prompts(pane)
            if not set(notes) <= set(self.store.of(target.top)):
                raise ChangedError("Nothing was sent: the notes have changed meanwhile.")
            if args.paste:
                why_not = self.agents.recipient(pane).cannot_paste or await paste_unsent(self.watchers[pane], text)
                if why_not:
                    raise BusyError(Sentence("The notes are kept, because ", why_not, "."))
                self.store.remove(notes)
                done = Sentence(f"Pasted {what} into {pane.handle}; press Enter there to send.", rest)
                return ReviewSent(pane=pane.id, done=done)
            turn = self.queue.add(pane, caller.name, caller.key, text, False, by_person=caller.acts_for_owner)
            self.store.hand_to(turn.id, notes)
            reason = Sentence(": ", turn.reason) if turn.reason else ""
            done = Sentence(f"Queued {what} for {pane.handle} as turn ", turn.id, reason, ".", rest)
            return ReviewSent(pane=pane.id, turn=turn.id, done=done)

        # Anyone else's notes may be drafts, which are not the lead's to send.
        is_leads_own = is_own_helper(caller, pane) and all(one.author == caller.name and not one.url for one in fitting)
        risk = replace(target.risk, amounts_to="prompt", delegated=is_leads_own and not args.paste)
        return Plan(f"send {what} to {pane.handle}", act, text, pane, risk)


SUBCOMMANDS: list[type[AnyTool]] = [
    ListReviewNotes,
    AddReviewNote,
    EditReviewNote,
    AcceptReviewNote,
    RemoveReviewNote,
    ClearReviewNotes,
    SendReviewNotes,
]
