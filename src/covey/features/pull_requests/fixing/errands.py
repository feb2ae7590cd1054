"""Giving an agent an errand about its pull request."""

import asyncio
from dataclasses import dataclass

from covey.access.identity.callers import Guest
from covey.access.policy.policy import Group, Policy, Risk
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turn, Turns
from covey.api.topics import AnySignal
from covey.base.errors import AmbiguousError, NotFoundError, WrongStateError
from covey.base.text import counted
from covey.features.landing.check_excerpt import useful_part
from covey.features.landing.check_run import CheckLogs
from covey.features.landing.entries import Entries
from covey.features.landing.working_files import read_files
from covey.features.pull_requests.fixing import prompts
from covey.features.pull_requests.fixing.logs import failures_of
from covey.features.pull_requests.fixing.rules import MAX_TRIES
from covey.features.pull_requests.followed import Errand, ErrandKind, Fixing, FollowedPull, FollowedPulls, failure_of
from covey.features.pull_requests.links import Links
from covey.features.pull_requests.opening.submission import Submission, Submissions
from covey.features.review.comparer import Comparer
from covey.features.review.note_prompt import as_prompt, fitting_one_prompt
from covey.features.review.notes import NoteStore, StoredNote
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.worktrees import Worktree
from covey.git.program import off_loop
from covey.git.snapshots.snapshots import Snapshots
from covey.workspace.pane import Pane
from covey.workspace.workspaces import Workspaces

_SENDER = Guest("covey pull requests", "Covey")


@dataclass
class Errands:
    """Prompts agents. Each step raises a CoveyError that says why the person is needed, if it cannot be done."""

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
    submissions: Submissions
    logs: CheckLogs
    landings: Entries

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

    async def give_own_check(self, followed: FollowedPull, fixing: Fixing, last: Errand, failed: Submission) -> None:
        """Prompt the agent again, since the work of its last errand has failed the check here."""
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
