"""Finding out what was done to a worktree without Covey: moved, renamed or deleted. Its I/O blocks."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from covey.base.errors import CoveyError
from covey.features.worktrees.record import Worktree
from covey.git.discovery import MARK, checkout_of, discover, gitdir_of, listed_path
from covey.git.program import Git
from covey.workspace.workspaces import Workspace

_MAX_EARLIER_PATHS = 10
_BRANCHES = "refs/heads/"


@dataclass(frozen=True)
class Leads:
    """Where to look for what was moved without git's knowledge."""

    folders: Collection[str]
    workspaces: Collection[Workspace]


def changes_to(worktree: Worktree, env: Mapping[str, str], leads: Leads) -> dict[str, Any] | None:
    """Return the fields of a worktree's record that have changed, or None if git has removed the worktree.

    Where a folder is only out of reach, as on a disk that is not mounted, nothing has changed.
    """
    now = worktree
    with suppress(CoveyError, OSError):
        if not os.path.isdir(now.repository):
            now = _in_moved_repository(now, env, leads.workspaces)
        elif not (now.is_registered() or os.path.lexists(now.path)):
            return None
        if now.is_registered():
            git = Git.of("/", env).in_git_folder(now.repository)
            now = _at_present_path(now, git, leads.folders)
            if (now.path, now.origin) != (worktree.path, worktree.origin):
                now.mark()
            now = _with_present_refs(now, git)
    if now.path != worktree.path:
        now = replace(now, earlier_paths=[*now.earlier_paths, worktree.path][-_MAX_EARLIER_PATHS:])
    return {name: value for name, value in vars(now).items() if value != getattr(worktree, name)}


def _in_moved_repository(worktree: Worktree, env: Mapping[str, str], workspaces: Collection[Workspace]) -> Worktree:
    """Return a worktree's record in the repository that has been opened at another path, and mend git's link to it."""
    for workspace in workspaces:
        found = discover(workspace.folder)
        gitdir = f"{found.repository}/worktrees/{os.path.basename(worktree.gitdir)}"
        if (
            found.top
            and found.repository
            and listed_path(gitdir) == worktree.path
            and os.path.exists(f"{gitdir}/{MARK}")
        ):
            moved = worktree.with_origin(found.top)
            Git.of(found.top, env).attempt("worktree", "repair", moved.path)
            return replace(moved, workspace=workspace.id, gitdir=gitdir, repository=found.repository)
    return worktree


def _at_present_path(worktree: Worktree, git: Git, folders: Collection[str]) -> Worktree:
    listed = listed_path(worktree.gitdir)
    for path in _possible_paths(worktree, listed, folders):
        if gitdir_of(path) == worktree.gitdir:
            if path != listed:
                git.run("worktree", "repair", path)
            return replace(worktree, path=path)
    return worktree


def _possible_paths(worktree: Worktree, listed: str | None, folders: Collection[str]) -> Iterator[str]:
    """Yield where git has a worktree, and then where a plain `mv` may have put it."""
    if listed:
        yield listed
    yield worktree.path
    yield from filter(None, map(checkout_of, folders))
    parent = os.path.dirname(worktree.path)
    if os.path.isdir(parent):
        yield from (os.path.join(parent, name) for name in sorted(os.listdir(parent)))


def _with_present_refs(worktree: Worktree, git: Git) -> Worktree:
    """Return a record that follows its renamed branch and base. A branch that was renamed is the person's own."""
    branch = _present_ref(git, _BRANCHES + worktree.branch, worktree.path, worktree.created).removeprefix(_BRANCHES)
    base = _present_ref(git, worktree.base, worktree.origin, worktree.created) if worktree.base else None
    return replace(worktree, branch=branch, base=base, owns_branch=worktree.owns_branch and branch == worktree.branch)


def _present_ref(git: Git, ref: str, usually_in: str, since: float) -> str:
    """Return the ref that a branch has been renamed to since a time, or else the ref itself. Reflogs tell of that.

    Git need not run while the branch is checked out in the working tree `usually_in`.
    """
    if not ref.startswith(_BRANCHES) or discover(usually_in).branch == ref.removeprefix(_BRANCHES) or git.commit(ref):
        return ref
    search = ("--fixed-strings", f"--grep-reflog=Branch: renamed {ref} to ")
    shown = ("--no-show-signature", "--date=unix", "--format=%gD")
    entry = git.maybe("log", "--walk-reflogs", "--branches", *search, *shown, "-1") or ""
    name, _, renamed = entry.removesuffix("}").rpartition("@{")
    # An earlier branch may have had the same name.
    return _BRANCHES + name.removeprefix(_BRANCHES) if name and int(renamed) >= int(since) else ref
