"""Telling a worktree's own commits from other people's. Its I/O blocks."""

from collections.abc import Collection
from dataclasses import dataclass

from covey.base.text import one_line
from covey.features.worktrees.worktrees import Worktree
from covey.git.names import as_text
from covey.git.program import Git

_SUBJECT_LENGTH = 200


@dataclass(frozen=True)
class Commit:
    """One commit, as a list shows it."""

    id: str
    email: str
    author: str
    subject: str

    def __str__(self) -> str:
        return f"{self.id[:7]} {self.subject}"


def commits_of(git: Git, tip: str, without: Collection[str]) -> list[Commit]:
    """Return the commits that lead to `tip` and to none of `without`, oldest first."""
    revisions = "\n".join([tip, *(f"^{commit}" for commit in without)])
    options = ("--reverse", "--no-commit-header", "--ignore-missing", "--format=%H%x00%ae%x00%an%x00%s", "--stdin")
    lines = as_text(git.text("rev-list", *options, stdin=revisions.encode())).split("\n")
    fields = (line.split("\0", 3) for line in lines if line)
    return [Commit(*(one_line(field, _SUBJECT_LENGTH) for field in commit)) for commit in fields]


def others_among(git: Git, branch: str, commits: list[Commit], made: Collection[str]) -> list[Commit]:
    """Return those of some commits, oldest first, that are not the person's own work on a local branch.

    A commit is their own if it was made on the branch, or has been on it and has them as its author. One that they
    made on another machine is not, since nothing here has its changes. `made` are Covey's own, which no branch has yet.
    """
    reflog = git.reflog(branch)
    made_here = {*made, *(commit for commit, action in reflog if action.startswith("commit"))}
    email = (git.maybe("var", "GIT_AUTHOR_IDENT") or "").partition("<")[2].partition(">")[0].casefold()
    never_here = {one.id for one in commits_of(git, commits[-1].id, [*made, *(commit for commit, _ in reflog)])}
    return [
        one for one in commits if one.id not in made_here and (one.id in never_here or one.email.casefold() != email)
    ]


def has_work_made_on(git: Git, commit: str, worktree: Worktree, branch: str) -> bool:
    """Whether a commit holds any that was made on a worktree's branch."""
    made = {one for one, action in git.reflog(branch) if action.startswith(("commit", "cherry-pick"))}
    return _holds_any(git, commit, made, worktree)


def has_work_of(git: Git, commit: str, worktree: Worktree, branch: str) -> bool:
    """Whether a commit holds some of the work on a worktree's branch. The same name alone may be a coincidence."""
    on_branch = commits_of(
        git, f"refs/heads/{branch}", [worktree.start, *filter(None, map(git.commit, _base_refs(git, worktree)))]
    )
    is_shared = _holds_any(git, commit, {one.id for one in on_branch}, worktree)
    return is_shared or has_work_made_on(git, commit, worktree, branch)


def _holds_any(git: Git, commit: str, commits: set[str], worktree: Worktree) -> bool:
    if not commits or not git.commit(commit):
        return False
    return not commits.isdisjoint(one.id for one in commits_of(git, commit, [worktree.start]))


def own_upstream(git: Git, worktree: Worktree, branch: str) -> str | None:
    """Return the whole ref of the remote branch that a branch follows, if its own work has been pushed there.

    Git also has a branch follow the one that it was made from, and that may be anyone's.
    """
    upstream = git.maybe("for-each-ref", "--format=%(upstream)", f"refs/heads/{branch}") or ""
    is_remote = upstream.startswith("refs/remotes/") and upstream not in _base_refs(git, worktree)
    return upstream if is_remote and has_work_made_on(git, upstream, worktree, branch) else None


def was_renamed(git: Git, old: str, new: str) -> bool:
    return any(action.startswith(f"Branch: renamed refs/heads/{old} to ") for _, action in git.reflog(new))


def unpublished_of_base(git: Git, worktree: Worktree, among: list[Commit]) -> list[Commit]:
    """Return those of some commits that came from a worktree's base, and that no remote is known to have."""
    tips = [worktree.start, *filter(None, [git.commit(worktree.base)])]
    outside = f"{among[0].id}^@" if among else worktree.start
    unpublished = set(git.text("rev-list", *tips, "--not", "--remotes", outside, "--").split())
    return [commit for commit in among if commit.id in unpublished]


def _base_refs(git: Git, worktree: Worktree) -> list[str]:
    names = [worktree.base, f"{worktree.base_name}@{{upstream}}"] if worktree.base else []
    return list(filter(None, map(git.full_ref, names)))
