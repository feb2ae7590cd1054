"""`undo`: reverse what one turn did to the files, or bring that back."""

from dataclasses import replace
from typing import Annotated, Literal

from covey.access.outcomes import RAN, Report
from covey.access.policy.policy import Group
from covey.agents.delivery.turns import Turns
from covey.agents.detect.watchers import Watchers
from covey.api.arguments import Args, PaneRef, TurnRef, only_in_help
from covey.api.effects import Destroys
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import BusyError, NotFoundError, WrongStateError
from covey.base.hints import advised, option, use
from covey.base.ids import PaneHandle, PaneId, Sentence, TurnId
from covey.base.shielding import shielded
from covey.base.text import counted, printable
from covey.features.checkpoints.lookup import TurnLookup
from covey.features.checkpoints.recorder import Recorder
from covey.features.checkpoints.records import Changes, TurnRecord, TurnRecords
from covey.features.checkpoints.undoer import Undoer, check_state
from covey.git.diff import MAX_FILES
from covey.git.names import as_text, name_list
from covey.workspace.panes import Panes

_LISTED = 30


class UndoArgs(Args):
    pane: PaneRef
    turn: Annotated[TurnRef, only_in_help("a turn from `turns`; default its last")] | None = None
    redo: Annotated[bool, only_in_help("bring back what an undo took away")] = False
    force: Annotated[bool, only_in_help("go ahead although some changes may not be the turn's own")] = False


class UndoResult(Result):
    status: Literal["undone", "conflict"]
    """How it went. A redo undoes an undo, and so is `undone` too."""
    turn: TurnId
    pane: PaneId
    handle: PaneHandle
    redo: bool
    files: list[str]
    """The files that were changed, or else those that conflict."""
    more_files: int
    notes: list[str]
    """What the caller should know besides, such as what was left as it is."""

    def plain(self) -> str:
        count = len(self.files) + self.more_files
        turn = f"turn {self.turn} of {self.handle}"
        if self.status == "conflict":
            heading = (
                f"Nothing was changed: {'redoing' if self.redo else 'undoing'} {turn} conflicts with later edits in"
            )
            advice = [
                Sentence(use("diff", turn=self.turn), " shows the turn. Undo the later turns first, or edit by hand.")
            ]
        elif self.files:
            heading = f"{'Redid' if self.redo else 'Undid'} {turn}, in {counted(count, 'file')}"
            advice = [] if self.redo else [Sentence(use("undo", self.handle, redo=True), " brings it back.")]
        else:
            said = f"The files of {turn} were that way already, so it counts as {'redone' if self.redo else 'undone'}."
            return printable("\n".join([said, *self.notes]))
        listed = [f"  {name}" for name in self.files[:_LISTED]]
        if count > _LISTED:
            listed.append(f"  and {count - _LISTED:,} more")
        return printable("\n".join([f"{heading}:", *listed, *self.notes, *advice]))

    def exit_code(self) -> int:
        return 1 if self.status == "conflict" else 0

    def report(self) -> Report:
        return Report("conflict", name_list(self.files)) if self.status == "conflict" else RAN


def _notes(changes: Changes, redo: bool) -> list[str]:
    notes = []
    if changes.left_out:
        notes.append(f"Left alone, being too large or unreadable to keep: {name_list(changes.left_out)}.")
    if changes.head_moved and not redo:
        notes.append("The turn committed or moved HEAD. That stays, so the undo shows as uncommitted changes.")
    return notes


class Undo(Tool[UndoArgs, UndoResult], Destroys):
    name = "undo"
    description = "Reverse the edits of an agent's last turn, or of another."
    overview = "Reverse the edits of an agent's turn, and keep later ones."
    group = Group.ACTING
    positional = ("pane",)
    examples = ("undo builder", "undo builder --redo")
    known_as = ("revert", "rollback", "rewind", "redo")

    panes: Panes
    watchers: Watchers
    turns: Turns
    records: TurnRecords
    recorder: Recorder
    lookup: TurnLookup
    undoer: Undoer

    async def plan(self, call: Call, args: UndoArgs) -> Plan[UndoResult]:
        pane, handle = self.lookup.pane(args.pane)
        await self.recorder.settled()
        self._check_resting(call, pane, handle)
        record, changes = await self.lookup.finished(self._choose(args, pane, handle))
        check_state(record, args.redo)
        risk = self.lookup.reaching(call, pane, record)
        # A refusal comes before any card, so it names no file of another workspace.
        files = counted(changes.count, "file") if risk.elsewhere else name_list(changes.files)
        if changes.commits is None:
            kept = f"only {files}, too large or unreadable to keep" if changes.count else "no file"
            fact = Sentence("Turn ", record.id, f" changed {kept}, so there is nothing to undo")
            raise WrongStateError(advised(fact, option("turn"), " takes another turn"))
        # A redo brings back just what the undo took away, whoever had made it.
        caution = "" if args.redo else " ".join(record.cautions)
        if caution and not args.force:
            why = "Some of the changes may not be the turn's own." if risk.elsewhere else caution
            fact = Sentence(f"{why} Turn ", record.id, f" changed {files}. Nothing was undone")
            raise WrongStateError(advised(fact, use("undo", force=True), " goes ahead"))

        async def reverse() -> UndoResult:
            self._check_resting(call, pane, handle)
            return await self._reverse(call, record, changes, handle, args.redo)

        return Plan(
            f"{'redo' if args.redo else 'undo'} turn {record.id} of {handle} in {as_text(record.top or '')}",
            lambda: shielded(reverse()),
            "\n".join(changes.files),
            self.panes.get(pane),
            replace(risk, warning=caution or None),
        )

    def _check_resting(self, call: Call, pane: int, handle: str) -> None:
        """Refuse to change files under an agent that is working on them, unless it is the one that asks."""
        if call.caller.pane and call.caller.pane.id == pane:
            return
        for turn in self.turns.open.values():
            if turn.pane == pane and turn.typed is not None:
                raise BusyError(Sentence(f"{handle} is in turn ", turn.id, "; wait for its end, or `interrupt` it."))

    def _choose(self, args: UndoArgs, pane: int, handle: str) -> int:
        if args.turn is not None:
            if (turn := self.turns.get(args.turn)).pane != pane:
                raise NotFoundError(Sentence("Turn ", turn.id, f" is of {turn.handle}, not of {handle}."))
            return turn.id
        record = self.records.latest_undone(pane) if args.redo else self.records.latest_to_undo(pane)
        if record is None:
            what = "that has been undone" if args.redo else "that changed files and is not undone"
            raise NotFoundError(advised(f"{handle} has no turn {what}", use("turns"), " lists them"))
        return record.id

    async def _reverse(self, call: Call, record: TurnRecord, changes: Changes, handle: str, redo: bool) -> UndoResult:
        reversal = await self.undoer.reverse(record.id, record.top or "", redo, call.caller)
        files = reversal.conflicts or sorted(reversal.changed)
        notes = [] if reversal.conflicts else _notes(changes, redo)
        pane = self.panes.get(record.pane)
        watcher = self.watchers[pane] if pane and reversal.changed and not reversal.conflicts else None
        if watcher and watcher.runs_agent and not watcher.hooks_work:
            notes.append(f"Covey has heard no hook from {handle}, so it may learn of this only from its inbox.")
        return UndoResult(
            status="conflict" if reversal.conflicts else "undone",
            turn=record.id,
            pane=record.pane,
            handle=handle,
            redo=redo,
            files=[as_text(name) for name in files[:MAX_FILES]],
            more_files=max(0, len(files) - MAX_FILES),
            notes=notes,
        )
