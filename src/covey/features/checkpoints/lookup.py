"""Finding the pane, the turn and the record that a call is about."""

from dataclasses import dataclass

from covey.access.policy.policy import Risk
from covey.agents.delivery.turns import Turn, Turns
from covey.api.tool import Call
from covey.base.errors import BusyError, NotFoundError, UnsupportedError
from covey.base.hints import advised, use
from covey.base.ids import Sentence
from covey.features.checkpoints.archive import Archive, Archives
from covey.features.checkpoints.recorder import Recorder
from covey.features.checkpoints.records import Changes, TurnRecord, TurnRecords
from covey.features.review.turn_changes import TurnChanges, TurnComparison
from covey.features.worktrees.worktrees import Worktrees
from covey.git.diff import StoredCommit
from covey.git.program import off_loop
from covey.workspace.names import answers_to
from covey.workspace.panes import Panes


@dataclass
class TurnLookup(TurnChanges):
    """Finds turns and their records. A pane's turns can still be asked about after it has closed."""

    panes: Panes
    turns: Turns
    records: TurnRecords
    recorder: Recorder
    archives: Archives
    worktrees: Worktrees

    def pane(self, address: str) -> tuple[int, str]:
        """Return the id and the handle of an open pane, or else of a closed one that has had turns."""
        try:
            pane = self.panes.find(address)
        except NotFoundError:
            if turn := self.turns.latest_to(address):
                return turn.pane, turn.handle
            raise
        return pane.id, pane.handle

    def reaching(self, call: Call, pane: int, record: TurnRecord | None) -> Risk:
        """Return the risk of reaching a pane's turn."""
        if opened := self.panes.get(pane):
            return call.reaching(opened)
        return Risk(elsewhere=call.leaves(record.workspace) if record else call.workspace is not None)

    def risk(self, call: Call, turn: int, name: str | None) -> Risk:
        found = self.turns.get(turn)
        record = self.records.get(turn)
        if name and not self._is_named(found, record, name):
            raise NotFoundError(Sentence("Turn ", turn, f" was in {found.handle}, not in {name[:80]!r}."))
        return self.reaching(call, found.pane, record)

    def _is_named(self, turn: Turn, record: TurnRecord | None, name: str) -> bool:
        """Whether a name is that of a turn's pane, or of its worktree."""
        pane = self.panes.get(turn.pane)
        names = [turn.handle, pane.handle, pane.generated_handle] if pane else [turn.handle]
        if worktree := self.worktrees.holding(record.top if record else None):
            names += [worktree.name, worktree.branch, worktree.path]
        return answers_to(name, turn.pane, *names)

    async def finished(self, turn: int) -> tuple[TurnRecord, Changes]:
        """Return the record of a turn that has ended, with its changes, or raise if those are not known."""
        await self.recorder.settled()
        found = self.turns.get(turn)
        record = self.records.get(turn)
        if record and record.problem:
            raise UnsupportedError(Sentence("Turn ", turn, f" has no checkpoints. {record.problem}"))
        if record and record.changes:
            return record, record.changes
        if record or found.ended is None:
            raise BusyError(
                advised(Sentence("Turn ", turn, " has not ended"), use("wait", turn=turn), " waits for that")
            )
        why = "it never reached the agent" if found.typed is None else "none were taken"
        raise NotFoundError(Sentence("Turn ", turn, f" has no checkpoints, since {why}."))

    async def archive(self, turn: int) -> Archive:
        archive = self.archives[turn]
        if not await off_loop(archive.exists):
            raise NotFoundError(Sentence("The checkpoints of turn ", turn, f" are gone from {archive.folder}."))
        return archive

    async def compare(self, turn: int) -> TurnComparison:
        record, changes = await self.finished(turn)
        top = record.top or ""
        if changes.commits is None:
            return TurnComparison(top, None, None, changes.left_out, list(record.cautions))
        old, new = changes.commits
        git = (await self.archive(turn)).git(await self.worktrees.environment(record.workspace))
        return TurnComparison(top, old, StoredCommit(git, new), changes.left_out, list(record.cautions))
