"""The first half of a submission: committing and checking. The commit is on no branch, so a failure changes nothing."""

from dataclasses import dataclass

from covey.access.approvals.queue import Approval
from covey.base.errors import ChangedError
from covey.base.ids import Sentence
from covey.features.landing.check import Checks
from covey.features.landing.scratch_folders import ScratchFolders
from covey.features.landing.screening import MergeFinding
from covey.features.landing.working_files import WorkingFiles, read_files
from covey.features.pull_requests.opening import outcomes
from covey.features.pull_requests.opening.obstacles import findings_in
from covey.features.pull_requests.opening.outcomes import Outcome
from covey.features.pull_requests.opening.submission import Submission, Submissions
from covey.features.worktrees.commands import WorktreeCommand, WorktreeCommands
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git import committing, interruptible
from covey.git.committing import WorkCommit
from covey.git.program import off_loop
from covey.git.snapshots.snapshots import Snapshots


@dataclass
class Committer:
    """Makes the commit that a submission pushes."""

    worktrees: Worktrees
    submissions: Submissions
    snapshots: Snapshots
    folders: ScratchFolders
    commands: WorktreeCommands
    checks: Checks

    async def prepare(self, submission: Submission, worktree: Worktree) -> WorkCommit | Outcome:
        """Return a commit with all of a worktree's work that has passed the check, or else why there is none."""
        files = await self._files_as_proposed(submission, worktree)
        work = WorkCommit(files.head, files.head)
        if files.uncommitted:
            work = await self._commit(submission, worktree, files)
            if found := await off_loop(_screen_again, submission, files, work):
                return outcomes.screened(worktree.name, found)
        submission.staged = [entry.path for entry in files.snapshot.status.entries]
        check = submission.request.check
        if check and (submission.push.has_news or submission.number is None):
            return await self._check(submission, worktree, check, work.commit) or work
        return work

    async def _files_as_proposed(self, submission: Submission, worktree: Worktree) -> WorkingFiles:
        checkout = await self.worktrees.existing(worktree)
        files = await off_loop(read_files, worktree, checkout, self.snapshots)
        takes_any = submission.request.force and submission.asker.is_owner and files.uncommitted
        is_same = files.snapshot.commit == submission.push.snapshot or takes_any
        if not is_same or files.snapshot.status.branch != submission.push.local_branch:
            raise ChangedError(f"{worktree.name} has changed since this was asked, so nothing was pushed; ask again.")
        return files

    async def _commit(self, submission: Submission, worktree: Worktree, files: WorkingFiles) -> WorkCommit:
        request = submission.request
        message = request.message or request.title or f"Update {worktree.name}"
        async with self.folders.make(worktree.origin) as folder:
            hooks = await off_loop(interruptible.hooks_among, files.checkout.git, committing.HOOKS)
            staging = off_loop(committing.stage, files.checkout, files.head, files.uncommitted, files.deleted, folder)
            git = await interruptible.completed(staging)
            # Staging has read the files again.
            await self._files_as_proposed(submission, worktree)
            return await committing.commit_staged(git, files.head, message, hooks, folder, signed=True)

    async def _check(
        self, submission: Submission, worktree: Worktree, check: WorktreeCommand, commit: str
    ) -> Outcome | None:
        def show_card(approval: Approval) -> None:
            waits = "The repository's check command waits for the owner, as approval "
            sentence = Sentence(waits, approval.id, ". The push goes on once that is allowed.")
            self.submissions.show(submission, "pending", sentence, approval.id)

        await self.commands.await_approval(worktree, check, show_card)
        run = self.checks.new_run(f"Checking {worktree.name}")
        submission.log = run.log
        self.submissions.progress[submission].run = run
        self.submissions.show(submission, "checking", "The check is running.")
        ran = await self.checks.run(run, check, commit, worktree)
        return outcomes.check_failed(worktree.name, ran) if ran else None


def _screen_again(submission: Submission, files: WorkingFiles, work: WorkCommit) -> list[MergeFinding]:
    """Return what a hook has brought, or a later save if the submission was forced. It blocks."""
    git = files.snapshot.git
    is_as_proposed = files.snapshot.commit == submission.push.snapshot
    if is_as_proposed and not git.differing(files.snapshot.commit, work.commit):
        return []
    return findings_in(git, submission.push, work.commit, work.commit, submission.request.allowed)
