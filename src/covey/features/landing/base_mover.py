"""The one step of a landing that moves refs, and finding out after a crash whether it did."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from covey.access.policy.policy import Group, Policy, Risk
from covey.base.errors import CoveyError
from covey.features.landing import outcomes
from covey.features.landing.entries import Entries
from covey.features.landing.entry import Entry, Outcome, Work
from covey.features.worktrees.create import RepositoryLocks
from covey.features.worktrees.worktrees import Worktrees
from covey.git import base_branch, committing
from covey.git.checkout import Checkout, heads
from covey.git.names import name_list
from covey.git.program import Git, GitError, await_strays, off_loop
from covey.git.replayed import ReplayedCommits
from covey.workspace.panes import Panes


@dataclass(frozen=True)
class Layer:
    """One entry's place in a stack: the commit that has its work on top of all that is below."""

    entry: Entry
    work: Work
    below: str
    commit: str
    copied: list[str]


class CannotLand(Exception):
    """Some entries cannot land, each for its own reason. The others in their stack still may."""

    def __init__(self, errors: dict[Entry, CoveyError]) -> None:
        self.errors = errors


@dataclass
class BaseMover:
    """Moves a base to a commit that has been checked."""

    worktrees: Worktrees
    entries: Entries
    locks: RepositoryLocks
    policy: Policy
    panes: Panes
    replayed: ReplayedCommits

    async def land(self, layers: Sequence[Layer]) -> list[Outcome]:
        """Put each layer's work on its branch, and move the base to the top. It raises `BaseMoved` or `CannotLand`."""
        entries = [layer.entry for layer in layers]
        async with self.locks[entries[0].repository]:
            checkouts = await self._admit(layers)
            for layer in layers:
                layer.entry.landing = layers[-1].commit
                layer.entry.copied = layer.copied
                self.entries.show(layer.entry, "landing", f"{layer.entry.into} is moving to the checked commit.")
            try:
                await self.entries.save_durably(entries)
                await off_loop(_move, layers, checkouts)
            except base_branch.BaseMoved:
                raise
            except CoveyError as error:
                raise CannotLand(dict.fromkeys(entries, error)) from None
        return [self._landed(layer.entry, layers[-1].commit) for layer in layers]

    async def _admit(self, layers: Sequence[Layer]) -> list[Checkout]:
        """Return each layer's checkout. A worktree, the trust or the asker's rights may have gone during the check."""
        checkouts = []
        errors = {}
        for layer in layers:
            entry = layer.entry
            try:
                self.policy.check(entry.asker.caller(self.panes), "finish", Group.HOST, Risk())
                checkout = await self.worktrees.existing(self.worktrees.with_id(entry.worktree, entry.name))
                await off_loop(committing.awaits_branch, checkout, layer.work.commits, layer.work.branch)
                checkouts.append(checkout)
            except CoveyError as error:
                errors[entry] = error
        if errors := errors or await off_loop(_in_the_way, layers, checkouts[0]):
            raise CannotLand(errors)
        return checkouts

    async def recover(self, entry: Entry) -> Outcome | None:
        """Return the outcome if an earlier host moved the base for this entry, and else None."""
        if entry.landing is None:
            return None
        git = Git.of("/", await self.worktrees.environment(entry.workspace)).in_git_folder(entry.repository)
        # Git runs on when its host is killed, and may be moving the base at this moment.
        await off_loop(lambda: await_strays(entry.path, *heads(git)))
        if await off_loop(git.is_ancestor, entry.landing, entry.target):
            return self._landed(entry, entry.landing)
        return None

    def _landed(self, entry: Entry, commit: str) -> Outcome:
        self.replayed.note(entry.copied, commit)
        with suppress(CoveyError):
            worktree = self.worktrees.with_id(entry.worktree, entry.name)
            if worktree.base != entry.target:
                self.worktrees.update(worktree, base=entry.target)
        return outcomes.merged(entry, commit)


def _in_the_way(layers: Sequence[Layer], checkout: Checkout) -> dict[Entry, CoveyError]:
    """Return why each entry cannot be brought into the working tree where the base is checked out."""
    git = checkout.git
    target = layers[0].entry.target

    def refusal(old: str, new: str) -> CoveyError | None:
        try:
            base_branch.check_can_move(checkout, target, git.differing(old, new))
        except CoveyError as error:
            return error
        return None

    base_branch.expect_at(git, target, layers[0].below)
    if (for_all := refusal(layers[0].below, layers[-1].commit)) is None:
        return {}
    own = {layer.entry: error for layer in layers if (error := refusal(layer.below, layer.commit))}
    return own or {layer.entry: for_all for layer in layers}


def _move(layers: Sequence[Layer], checkouts: list[Checkout]) -> None:
    """Move the worktrees' branches and then the base. If that fails in between, the work is committed and unmerged."""
    first = layers[0].entry
    committed = []
    try:
        for layer, checkout in zip(layers, checkouts, strict=True):
            try:
                if committing.awaits_branch(checkout, layer.work.commits, layer.work.branch):
                    committing.put_on_branch(checkout, layer.work.commits, layer.work.staged)
                    committed.append(checkout.git)
            except CoveyError as error:
                raise CannotLand({layer.entry: error}) from None
        reason = f"merge {name_list([layer.work.branch or layer.entry.name for layer in layers])}"
        base_branch.move_base(checkouts[0].git, first.target, layers[0].below, layers[-1].commit, reason)
    except GitError as error:
        raise GitError(f"The work is committed, but {first.into} is unchanged. {error}") from None
    finally:
        # They run after the move, so that a slow one cannot come between a cancel and the merge.
        for git in committed:
            committing.run_post_commit_hook(git)
