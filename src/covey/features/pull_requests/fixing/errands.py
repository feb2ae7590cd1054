"""Giving an agent an errand about its pull request, and pushing what it has made of that."""

import asyncio
from dataclasses import dataclass, replace

from covey.access.identity.callers import Guest
from covey.access.policy.policy import Group, Policy, Risk
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turn, Turns
from covey.api.topics import AnySignal
from covey.base.errors import AmbiguousError, NotFoundError, WrongStateError
from covey.base.signals import until
from covey.base.text import counted, one_line
from covey.features.checkpoints.recorder import Recorder
from covey.features.checkpoints.records import TurnRecords
from covey.features.landing.check_excerpt import useful_part
from covey.features.landing.check_run import CheckLogs
from covey.features.landing.entries import Entries
from covey.features.landing.working_files import read_files
from covey.features.pull_requests.fixing import prompts
from covey.features.pull_requests.fixing.logs import failures_of
from covey.features.pull_requests.fixing.rules import MAX_TRIES
from covey.features.pull_requests.followed import Errand, ErrandKind, Fixing, FollowedPull, FollowedPulls, failure_of
from covey.features.pull_requests.links import Links
from covey.features.pull_requests.opening.proposal import Proposer
from covey.features.pull_requests.opening.submission import Submission, Submissions
from covey.features.pull_requests.opening.submitter import Submitter
from covey.features.review.comparer import Comparer
from covey.features.review.note_prompt import as_prompt, fitting_one_prompt
from covey.features.review.notes import NoteStore, StoredNote
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.commands import WorktreeCommands
from covey.features.worktrees.worktrees import Worktree
from covey.git.names import as_text
from covey.git.program import off_loop
from covey.git.snapshots.snapshots import Snapshots
from covey.workspace.pane import Pane
from covey.workspace.workspaces import Workspaces

_SENDER = Guest("covey pull requests", "Covey")
_MESSAGES: dict[ErrandKind, str] = {"checks": "Fix the failed checks", "comments": "Deal with the review comments"}


@dataclass
class Errands:
    """Each step raises a CoveyError that says why the person is needed, if it cannot be done."""

    followed: FollowedPulls
    links: Links
    snapshots: Snapshots
    agents: WorktreeAgents
    queue: TypingQueue
    turns: Turns
    notes: NoteStore
    comparer: Comparer
    workspaces: Workspaces
    policy: Policy
    commands: WorktreeCommands
    proposer: Proposer
    submitter: Submitter
    submissions: Submissions
    logs: CheckLogs
    landings: Entries
    recorder: Recorder
    records: TurnRecords

    def unsent_comments(self, worktree: Worktree) -> list[StoredNote]:
        """Return the notes from the forge that an agent may be given, and has not been."""
        return [note for note in self.notes.of(worktree.path) if note.url and not (note.is_held or note.turn)]

    def is_at_rest(self, worktree: Worktree) -> bool:
        """Whether no agent in a worktree has a turn or a prompt, and it is not being pushed or landed."""
        panes = [pane for pane in self.agents.panes_in(worktree) if isinstance(pane, Pane)]
        landing = self.landings.of(worktree.id)
        is_committing = self.submissions.of(worktree) in self.submissions.progress or (landing and not landing.ended)
        return not (is_committing or self.agents.in_turn(worktree) or any(map(self.queue.of, panes)))

    @property
    def rest_changes(self) -> list[AnySignal]:
        """The signals after which `is_at_rest` may answer differently."""
        panes = [self.agents.watchers.changed, self.turns.changed, self.agents.panes.changed]
        return [*panes, self.submissions.changed, self.landings.changed]

    async def give(self, followed: FollowedPull, fixing: Fixing, kind: ErrandKind) -> None:
        """Prompt the worktree's agent, unless it has begun a turn or the pull request has changed meanwhile."""
        worktree = self.followed.worktree_of(followed)
        pull = followed.pull
        pane = await self._recipient(worktree, fixing)
        link = await self.links.to(worktree, followed.destination)
        await link.transfer.fetch_pull(followed.destination.repository, pull.number, pull.head)
        notes: list[StoredNote] = []
        if kind == "checks":
            failures = await failures_of(followed, link.forge, prompts.LOG_LENGTH)
            prompt = prompts.for_failures(pull.number, worktree.path, failures)
        else:
            prompt, notes = await self._comments(worktree)
        files = await off_loop(read_files, worktree, link.checkout, self.snapshots)
        git = link.checkout.git
        is_pushed = not files.uncommitted and await off_loop(git.is_ancestor, files.head, pull.head)
        newer = None if await off_loop(git.is_ancestor, pull.head, files.head) else pull.head
        is_current = followed.is_open and followed.pull.head == pull.head
        is_current &= failure_of(followed.pull) == failure_of(pull) and followed.fixing is fixing
        if not (is_current and self.is_at_rest(worktree) and set(notes) <= set(self.unsent_comments(worktree))):
            return
        if kind == "comments" and not notes:
            return
        turn = self._prompt(pane, prompt + prompts.ending(newer if is_pushed else None))
        self.notes.hand_to(turn.id, notes)
        if kind == "checks":
            fixing.tries += 1
            followed.handled_failure = failure_of(pull)
            followed.needs_you = None
        else:
            fixing.rounds += 1
        fixing.errand = Errand(kind, turn.id, files.snapshot.commit, files.head if is_pushed else None)
        self.followed.save(followed)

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
            await self._give_own_check(followed, fixing, errand, submission)
        elif outcome and (outcome.is_stop or outcome.verdict == "cancelled"):
            raise WrongStateError(f"Its agent's fix was not pushed. {outcome.sentence}")

    def withdraw(self, errand: Errand, why: str) -> None:
        """Take back an errand's prompt, unless the agent has it already."""
        turn = self.turns.open.get(errand.turn)
        if turn and turn.typed is None:
            self.queue.cancel(turn, why)

    async def _recipient(self, worktree: Worktree, fixing: Fixing) -> Pane:
        asker = fixing.asker.caller(self.agents.panes)
        self.policy.check(asker, "pr", Group.HOST, Risk(amounts_to="prompt"))
        try:
            return await self.agents.choose(worktree.path, None)
        except NotFoundError:
            raise NotFoundError(f"No agent is working in {worktree.name} to mend it; start one there.") from None
        except AmbiguousError:
            # The one that was last given a prompt is the one that knows the work.
            running = {pane.id: pane for pane in self.agents.panes_in(worktree) if pane in self.agents.running()}
            latest = (pane for _, pane in self.turns.newest_first(None, worktree.created, False) if pane in running)
            return await self.agents.choose(worktree.path, str(next(latest, min(running))))

    def _prompt(self, pane: Pane, prompt: str) -> Turn:
        self.agents.check_takes_prompts(pane)
        text = self.agents.prompt_from(_SENDER, pane, prompt, "mend it yourself")
        return self.queue.add(pane, _SENDER.name, _SENDER.key, text, False)

    async def _comments(self, worktree: Worktree) -> tuple[str, list[StoredNote]]:
        unsent = {note.id: note for note in self.unsent_comments(worktree)}
        placed = await self.comparer.placed_notes(
            self.comparer.target_at(self.workspaces[worktree.workspace], worktree.path)
        )
        fitting = fitting_one_prompt([note for note in placed if note.id in unsent], worktree.path)
        return as_prompt(fitting, worktree.path), [unsent[note.id] for note in fitting]

    async def _await_turn(self, worktree: Worktree, errand: Errand) -> Turn:
        turn = self.turns.get(errand.turn)
        await until(lambda: turn.ended, self.turns.changed, timeout=None)
        if turn.status != "answered":
            why = f": {one_line(turn.reason, 300).rstrip('.')}" if turn.reason else ""
            raise WrongStateError(f"It was handed to {turn.handle}, whose turn ended as {turn.status}{why}.")
        await until(lambda: self.is_at_rest(worktree), *self.rest_changes, timeout=None)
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
            raise WrongStateError(f"Its agent's fix was not pushed. {proposal.obstacle.sentence}")
        advice = f"`pr {worktree.name} --preview` shows what a push would do."
        if proposal.replaced:
            raise WrongStateError(f"{turn.handle} has rewritten commits that were pushed; {advice}")
        if await self._has_other_work(worktree, errand):
            raise WrongStateError(
                f"{turn.handle} has done its part, but {worktree.name} has other work too, which nobody has asked to "
                f"push; {advice}"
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
        files = await off_loop(read_files, worktree, await self.links.worktrees.existing(worktree), self.snapshots)
        changed = await off_loop(files.snapshot.git.differing, errand.pushed, files.snapshot.commit)
        return not set(map(as_text, changed)) <= changed_in_turns

    async def _give_own_check(self, followed: FollowedPull, fixing: Fixing, last: Errand, failed: Submission) -> None:
        worktree = self.followed.worktree_of(followed)
        if fixing.tries >= MAX_TRIES:
            raise WrongStateError(
                f"Its check still fails here after {counted(MAX_TRIES, 'turn')} to fix it, so nothing was pushed."
            )
        pane = await self._recipient(worktree, fixing)
        excerpt = await asyncio.to_thread(
            lambda: useful_part(self.logs.read(failed.log or "") or b"", prompts.LOG_LENGTH)
        )
        check = failed.request.check.text if failed.request.check else ""
        turn = self._prompt(pane, prompts.for_own_check(worktree.path, check, excerpt) + prompts.ending(None))
        fixing.tries += 1
        fixing.errand = Errand("checks", turn.id, failed.push.snapshot, last.pushed, (*last.earlier_turns, last.turn))
        self.followed.save(followed)
