"""Undoing and redoing a turn, so that it is whole or not at all even if the host is killed."""

import os
import secrets
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

from covey.access.approvals.notices import Notices
from covey.access.identity.callers import Caller, pane_key
from covey.base.errors import CoveyError, FileError, NotFoundError, WrongStateError
from covey.base.hints import advised, option, use
from covey.base.ids import Sentence
from covey.base.text import valid
from covey.features.checkpoints.archive import Archive
from covey.features.checkpoints.file_swap import KEPT_SUFFIX, FileSwap
from covey.features.checkpoints.followed_trees import FollowedTrees
from covey.features.checkpoints.lookup import TurnLookup
from covey.features.checkpoints.recorder import Recorder
from covey.features.checkpoints.records import Changes, TurnRecord, TurnRecords, Undone
from covey.features.checkpoints.reversal import Reversal, plan_reversal, write_out
from covey.features.checkpoints.sealing import worktree_made
from covey.features.rooms.late_results import LateResultMailer
from covey.features.rooms.messages import COVEY
from covey.features.worktrees.worktrees import Worktrees
from covey.git.checkout import Checkout, locate, operation_in_progress
from covey.git.names import as_text, name_list
from covey.git.program import off_loop
from covey.git.trust import RepositoryTrust, UntrustedError
from covey.store.database import Database
from covey.workspace.panes import Panes

_NAMED_TO_AGENT = 30


@dataclass(frozen=True)
class _Undo:
    """An undo or redo that is under way, as it is stored."""

    id: int
    turn: int
    top: str
    folder: str
    """The name of its swap's folder."""
    news: str | None = None
    """What the agent is told. It is set once every file is in place, and from then on the undo stands."""

    @property
    def swap(self) -> FileSwap:
        return FileSwap(self.top, self.folder)


def check_state(record: TurnRecord, redo: bool) -> None:
    """Raise unless a turn is undone for a redo, or is not for an undo."""
    if redo and not record.undone:
        raise WrongStateError(Sentence("Turn ", record.id, " is not undone, so there is nothing to redo."))
    if record.undone and not redo:
        raise WrongStateError(
            advised(Sentence("Turn ", record.id, " is undone already"), option("redo"), " brings it back")
        )


@dataclass
class Undoer:
    """Reverses a turn's changes in its working tree. It touches neither the index nor a ref."""

    records: TurnRecords
    recorder: Recorder
    lookup: TurnLookup
    trees: FollowedTrees
    worktrees: Worktrees
    trust: RepositoryTrust
    panes: Panes
    mailer: LateResultMailer
    notices: Notices
    database: Database

    def resume(self) -> None:
        """Complete or take back each undo that an earlier host was killed in."""
        for row in self.database.load("undos", top=os.fsdecode):
            self.recorder.finish_first(self._recover(_Undo(**row)))

    async def reverse(self, turn: int, top: str, redo: bool, caller: Caller) -> Reversal:
        """Undo or redo a turn, unless that conflicts. The caller shields this from cancellation."""
        await self.recorder.settled()
        async with self.trees.alone_in(top):
            record = self.records.get(turn)
            if record is None or record.problem or record.changes is None or record.changes.commits is None:
                raise NotFoundError(Sentence("The checkpoints of turn ", turn, " have just been deleted."))
            check_state(record, redo)
            old, new = (record.undone.old, record.undone.new) if record.undone else record.changes.commits
            archive = await self.lookup.archive(turn)
            checkout = await self._checkout(record, record.changes, top)
            try:
                reversal = await off_loop(plan_reversal, checkout, archive, old, new)
                if reversal.conflicts:
                    # Even so the files as they are now have joined the archive.
                    self.records.save_when_possible(replace(record, bytes=await off_loop(archive.size)))
                else:
                    await self._carry_out(record, checkout, archive, reversal, caller)
            except OSError as error:
                raise FileError(valid(f"Nothing was changed, since a file cannot be replaced: {error}.")) from None
            return reversal

    async def _checkout(self, record: TurnRecord, changes: Changes, top: str) -> Checkout:
        checkout = await off_loop(_same_checkout, top, changes, await self.worktrees.environment(record.workspace))
        if checkout is None:
            raise NotFoundError(
                advised(
                    f"The turn's working tree has gone from {as_text(top)}", use("diff", turn="ID"), " still shows it"
                )
            )
        try:
            await off_loop(self.trust.check_looking, checkout)
        except UntrustedError:
            await self.trust.ask_about(checkout)
            raise
        if operation := await off_loop(operation_in_progress, checkout):
            raise WrongStateError(f"Git is in the middle of a {operation} in {as_text(top)}; finish or abort it first.")
        return checkout

    async def _carry_out(
        self, record: TurnRecord, checkout: Checkout, archive: Archive, reversal: Reversal, caller: Caller
    ) -> None:
        folder = f".covey-undo-{secrets.token_hex(4)}"
        number = self.database.insert("undos", turn=record.id, top=os.fsencode(checkout.top), folder=folder)
        undo = _Undo(number, record.id, checkout.top, folder)
        try:
            await self.database.synced()
            await off_loop(_swap_files, undo.swap, checkout, archive, reversal)
            undone = None if record.undone else Undone(time.time(), reversal.old, reversal.new)
            size = await off_loop(archive.size)
            news = _news(record, reversal, caller)
            with self.database.transaction():
                self.records.save(replace(record, undone=undone, bytes=size))
                self.database.execute("UPDATE undos SET news = ? WHERE id = ?", news, undo.id)
        except (CoveyError, OSError):
            await self._take_back(undo)
            raise
        if reversal.changed:
            what = "A redo" if record.undone else "An undo"
            self.recorder.caution_open_turns(
                undo.top, f"{what} changed this folder during the turn, so some of its changes are not the agent's."
            )
        await self._complete(replace(undo, news=news))

    async def _complete(self, undo: _Undo) -> None:
        # The old files go only once no power cut can bring back the record from before.
        await self.database.synced()
        if undo.news and (record := self.records.get(undo.turn)):
            self.mailer.post(COVEY, pane_key(record.pane), undo.news, undo.folder, expected=False)
        await off_loop(undo.swap.finish, {pane.record.cwd for pane in self.panes})
        self._forget(undo)

    async def _take_back(self, undo: _Undo) -> None:
        subject = f"undo of turn {undo.turn}"
        began = f"An undo or redo of turn {undo.turn} in {as_text(undo.top)} was cut short"
        try:
            edited = await off_loop(undo.swap.take_back)
        except OSError as error:
            rest = f"The files as they were are in {undo.swap.folder}, and `covey restart` tries again."
            self.notices.give(subject, valid(f"{began}, and cannot be taken back: {error}. {rest}"))
            return
        if edited:
            self.notices.give(
                subject,
                f"{began}, and has been taken back, except in the files that were edited meanwhile: "
                f"{name_list(edited)}. The version of each from before lies beside it, as NAME{KEPT_SUFFIX}.",
            )
        self._forget(undo)

    async def _recover(self, undo: _Undo) -> None:
        async with self.trees.alone_in(undo.top):
            if undo.news is None:
                await self._take_back(undo)
            else:
                await self._complete(undo)

    def _forget(self, undo: _Undo) -> None:
        self.database.write_behind.add(lambda: self.database.execute("DELETE FROM undos WHERE id = ?", undo.id))


def _same_checkout(top: str, changes: Changes, env: Mapping[str, str]) -> Checkout | None:
    """Return the working tree in which some changes were made, unless it has gone or another has taken its place."""
    if not os.path.lexists(f"{top}/.git"):
        return None
    checkout = locate(top, env)
    return checkout if checkout.top == top and worktree_made(checkout) == changes.worktree_made else None


def _swap_files(swap: FileSwap, checkout: Checkout, archive: Archive, reversal: Reversal) -> None:
    if reversal.changed:
        # Git writes outside the working tree, since it would outlive a host that is killed.
        with tempfile.TemporaryDirectory(dir=archive.folder) as scratch:
            swap.prepare(write_out(checkout, archive, reversal, scratch))
        swap.carry_out(reversal.stamps)


def _news(record: TurnRecord, reversal: Reversal, caller: Caller) -> str:
    """Return what the turn's agent is told. It needs no word of what it did itself, or of what changed no file."""
    if not reversal.changed or (caller.pane and caller.pane.id == record.pane):
        return ""
    did = "brought back the undone changes" if record.undone else "undid the changes"
    return (
        f"{caller.name[:1].upper()}{caller.name[1:]} {did} of one of your turns (turn {record.id}), in: "
        f"{name_list(reversal.changed, _NAMED_TO_AGENT)}. Read those files again before you rely on them."
    )
