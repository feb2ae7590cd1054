"""The board's entries in the landing queue, for its checks and for its landings."""

from dataclasses import dataclass, replace

from covey.base.errors import NotFoundError
from covey.base.hints import advised, use
from covey.base.ids import Sentence
from covey.base.signals import until
from covey.features.board.attempt_machine import Problem
from covey.features.board.attempts import Attempt, Attempts, CheckResult, CheckStatus
from covey.features.board.workplaces import Workplaces
from covey.features.landing.check_run import CheckLogs
from covey.features.landing.entries import Entries
from covey.features.landing.entry import Entry, FinishOptions, Outcome, Verdict
from covey.features.landing.hand_over import FOR_AGENTS
from covey.features.landing.hand_over_prompt import hand_over_prompt
from covey.features.worktrees.commands import WorktreeCommands
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.base_branch import tip_of
from covey.git.names import short_ref
from covey.git.program import off_loop

PLACE = "this worktree"
"""What a prompt calls the agent's folder, which may be on another machine."""
_STATUSES: dict[Verdict, CheckStatus] = {
    "check failed": "failed",
    "conflict": "conflict",
    "conflict markers": "conflict",
}


@dataclass
class QueueEntries:
    """Makes an attempt's entry, follows it, and turns its outcome into the attempt's terms."""

    attempts: Attempts
    entries: Entries
    workplaces: Workplaces
    commands: WorktreeCommands
    logs: CheckLogs
    worktrees: Worktrees

    async def request(self, attempt: Attempt, worktree: Worktree, only_checks: bool) -> Entry:
        base = short_ref(attempt.options.base)
        if not await off_loop(tip_of, (await self.worktrees.existing(worktree)).git, attempt.options.base):
            raise NotFoundError(
                advised(
                    f"There is no branch {base} now",
                    use("task run", str(attempt.task), base="BRANCH"),
                    " names another",
                )
            )
        options = FinishOptions(
            into=None if attempt.is_from_forge else base,
            check=await self.workplaces.check_for(attempt, worktree),
            is_check_given=bool(attempt.options.check or attempt.options.no_check),
            strategy=await self.commands.strategy(worktree),
        )
        if only_checks:
            options = replace(options, dry_run=True, only_checks=True)
        return Entry.for_worktree(worktree, options, attempt.options.asker, attempt.key)

    async def follow(self, attempt: Attempt, entry: Entry) -> Outcome:
        """Wait for an entry's outcome. The board tells the person of that, so the queue does not."""

        def has_ended() -> bool:
            if entry.progress.approval:
                waits = "The repository's check waits for the owner, as approval "
                self.attempts.note(attempt, Sentence(waits, entry.progress.approval, "."), card=entry.progress.approval)
            else:
                self.attempts.note(attempt, None)
            return entry.ended is not None

        entry.progress.followers += 1
        try:
            await until(has_ended, self.entries.changed, timeout=None)
        finally:
            entry.progress.followers -= 1
        self.entries.mark_told(entry)
        outcome = entry.outcome or Outcome("failed", "The landing queue gave no outcome.")
        if status := _STATUSES.get(outcome.verdict):
            attempt.check = CheckResult(status, entry.check, outcome.output)
        elif outcome.verdict in ("ready", "merged"):
            run = entry.progress.run
            attempt.check = CheckResult(
                "passed" if entry.check else "none", entry.check, run.last_lines() if run else None
            )
        return outcome

    async def problem(self, attempt: Attempt, worktree: Worktree, entry: Entry, outcome: Outcome) -> Problem:
        if outcome.verdict not in FOR_AGENTS:
            return Problem(outcome.said)
        base = self.workplaces.worker(attempt).base_name(attempt, worktree)
        return Problem(outcome.sentence, await hand_over_prompt(self.logs, entry, outcome, PLACE, base))

    def landed_commit(self, attempt: Attempt) -> str | None:
        """Return the commit, if the queue has landed an attempt's worktree on its base, whoever asked for that."""
        entry = self.entries.of(attempt.worktree or 0)
        is_on_base = entry is not None and entry.target == attempt.options.base
        return entry.outcome.commit if entry and is_on_base and entry.ended and entry.outcome else None
