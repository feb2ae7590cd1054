"""Pushing what an agent has made of an errand, and nothing else."""

from dataclasses import dataclass, replace

from covey.agents.delivery.turns import Turn, Turns
from covey.base.errors import WrongStateError
from covey.base.hints import advised, use
from covey.base.ids import Sentence
from covey.base.signals import until
from covey.base.text import one_line
from covey.features.checkpoints.recorder import Recorder
from covey.features.checkpoints.records import TurnRecords
from covey.features.landing.working_files import read_files
from covey.features.pull_requests.fixing.errands import Errands
from covey.features.pull_requests.followed import Errand, ErrandKind, Fixing, FollowedPull, FollowedPulls
from covey.features.pull_requests.opening.proposal import Proposer
from covey.features.pull_requests.opening.submission import Submission, Submissions
from covey.features.pull_requests.opening.submitter import Submitter
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.commands import WorktreeCommands
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.names import as_text
from covey.git.program import off_loop
from covey.git.snapshots.snapshots import Snapshots

_MESSAGES: dict[ErrandKind, str] = {"checks": "Fix the failed checks", "comments": "Deal with the review comments"}


@dataclass
class FixPusher:
    """Completes errands. It raises a CoveyError that says why the person is needed, if a fix cannot be pushed."""

    followed: FollowedPulls
    errands: Errands
    worktrees: Worktrees
    snapshots: Snapshots
    agents: WorktreeAgents
    turns: Turns
    commands: WorktreeCommands
    proposer: Proposer
    submitter: Submitter
    submissions: Submissions
    recorder: Recorder
    records: TurnRecords

    async def complete(self, followed: FollowedPull, fixing: Fixing, errand: Errand) -> None:
        """Wait for an errand's turn, and push its work. If the check fails here, the agent gets another errand."""
        worktree = self.followed.worktree_of(followed)
        submission = self.submissions.of(worktree)
        if submission is None or submission.id != errand.submission:
            submission = await self._submit(followed, fixing, errand, await self._await_turn(worktree, errand))
        if submission:
            await until(lambda: submission.outcome, self.submissions.changed, timeout=None)
        fixing.errand = None
        self.followed.save(followed)
        outcome = submission.outcome if submission else None
        if submission and outcome and outcome.verdict == "check failed":
            await self.errands.give_own_check(followed, fixing, errand, submission)
        elif outcome and (outcome.is_stop or outcome.verdict == "cancelled"):
            raise WrongStateError(Sentence("Its agent's fix was not pushed. ", outcome.sentence))

    async def _await_turn(self, worktree: Worktree, errand: Errand) -> Turn:
        turn = self.turns.get(errand.turn)
        await until(lambda: turn.ended, self.turns.changed, timeout=None)
        if turn.status != "answered":
            why = f": {one_line(turn.reason, 300).rstrip('.')}" if turn.reason else ""
            raise WrongStateError(f"It was handed to {turn.handle}, whose turn ended as {turn.status}{why}.")
        await until(lambda: self.errands.is_at_rest(worktree), *self.errands.rest_changes, timeout=None)
        return turn

    async def _submit(self, followed: FollowedPull, fixing: Fixing, errand: Errand, turn: Turn) -> Submission | None:
        """Begin the push of a turn's work, and of nothing else. Return None if there is nothing to push."""
        worktree = self.followed.worktree_of(followed)
        request = replace(followed.guards, message=_MESSAGES[errand.kind])
        if not request.is_check_given:
            request = replace(request, check=await self.commands.find(worktree, "check"))
        proposal = await self.proposer.propose(worktree, request)
        if proposal.existing is None or proposal.existing.url != followed.pull.url:
            raise WrongStateError(f"{worktree.name} is no longer on the branch of an open #{followed.pull.number}.")
        if proposal.push.snapshot == errand.snapshot or not proposal.push.has_news:
            # The checks may have been run again meanwhile, or the agent may have pushed its fix itself.
            still_fails = errand.earlier_turns or followed.handled_failure == followed.pull.head
            if errand.kind == "checks" and still_fails:
                said = f" It said: {one_line(turn.reply, 300)}" if turn.reply else ""
                raise WrongStateError(f"{turn.handle} was given the failed checks, and changed nothing.{said}")
            return None
        if proposal.obstacle:
            raise WrongStateError(Sentence("Its agent's fix was not pushed. ", proposal.obstacle.sentence))
        preview = Sentence(use("pr", worktree.name, preview=True), " shows what a push would do")
        if proposal.replaced:
            raise WrongStateError(advised(f"{turn.handle} has rewritten commits that were pushed", preview))
        if await self._has_other_work(worktree, errand):
            raise WrongStateError(
                advised(
                    f"{turn.handle} has done its part, but {worktree.name} has other work too, which nobody has asked "
                    "to push",
                    preview,
                )
            )
        submission = self.submitter.start(proposal, fixing.asker, is_fix=True)
        fixing.errand = replace(errand, submission=submission.id)
        self.followed.save(followed)
        return submission

    async def _has_other_work(self, worktree: Worktree, errand: Errand) -> bool:
        """Whether a worktree has unpushed changes from before an errand's turns, or from outside them."""
        own = [self.turns.get(number) for number in (*errand.earlier_turns, errand.turn)]
        panes = {own[-1].pane, *(pane.id for pane in self.agents.panes_in(worktree))}
        since = [
            self.turns.get(one) for one, pane in self.turns.newest_first(None, own[0].created, False) if pane in panes
        ]
        if errand.pushed is None or any(turn not in own and turn.typed is not None for turn in since):
            return True
        await self.recorder.settled()
        changed_in_turns = set()
        for turn in own:
            record = self.records.get(turn.id)
            if record is None or record.changes is None or record.changes.count > len(record.changes.files):
                # With no whole list of a turn's files, nothing more can be told.
                return False
            changed_in_turns |= {*record.changes.files, *record.changes.left_out}
        files = await off_loop(read_files, worktree, await self.worktrees.existing(worktree), self.snapshots)
        changed = await off_loop(files.snapshot.git.differing, errand.pushed, files.snapshot.commit)
        return not set(map(as_text, changed)) <= changed_in_turns
