"""Turning a draft into a worktree on the disk. Its I/O blocks."""

import logging
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from covey.base.errors import CoveyError
from covey.base.paths import inside
from covey.features.worktrees import places, saved_work, worktreeinclude
from covey.features.worktrees.worktrees import Worktree
from covey.git.checkout import Checkout, heads, locate
from covey.git.program import Git, GitError, await_strays

log = logging.getLogger(__name__)


def build(draft: Worktree, source: Git, within: str, from_ref: str) -> Worktree:
    """Make all of a worktree, or undo it.

    `within` is a folder of `source` that it must have too. `from_ref` is its own branch, or else the commit or the
    remote branch that this is made from.
    """
    source = draft.without_foreign_hooks(source)
    wanted = _to_copy(draft, source)
    places.make_room(draft.path)
    checkout = ["--no-track" if draft.owns_branch else "--track", "-b", draft.branch, "--", draft.path, from_ref]
    if from_ref == f"refs/heads/{draft.branch}":
        checkout = ["--", draft.path, draft.branch]
    try:
        # From the person's own folder, since with `core.hooksPath` a worktree has hooks that its agent can write.
        source.with_parallel_checkout().at(draft.origin).run("worktree", "add", "-q", *checkout)
        made = locate(draft.path, source.env)
        _finish_checkout(draft, made, source.folder)
        os.makedirs(os.path.join(draft.path, within), exist_ok=True)
        return _completed(draft, made, worktreeinclude.copy(wanted, source.folder, draft.path))
    except (CoveyError, OSError):
        _undo(draft, source)
        raise


def complete(draft: Worktree, env: Mapping[str, str]) -> Worktree | None:
    """Complete a worktree that a host was making when it ended, or undo it if git never checked all of it out."""
    await_strays(draft.path)
    if not os.path.exists(f"{draft.origin}/.git"):
        return None
    git = Git.of(draft.origin, env)
    made = locate(draft.path, env) if os.path.exists(f"{draft.path}/.git") and draft.path in heads(git) else None
    # Git writes the index after the last file.
    if made is None or not os.path.exists(f"{made.gitdir}/index"):
        _undo(draft, git)
        return None
    _finish_checkout(draft, made, draft.origin)
    included = {}
    try:
        wanted = _to_copy(draft, git)
        untracked = set(made.git.names("ls-files", "-z", "--others"))
        included = {
            name: worktreeinclude.digest(f"{draft.origin}/{name}") or "" for name in wanted if name in untracked
        }
        included |= worktreeinclude.copy(wanted, draft.origin, draft.path)
    except (CoveyError, OSError) as error:
        log.warning("The worktree %s lacks some of its untracked files: %s", draft.path, error)
    return _completed(draft, made, included)


def _to_copy(draft: Worktree, source: Git) -> list[str]:
    """Return the untracked files that a worktree is given. They are often secrets, so a stranger's code gets none."""
    return [] if draft.is_foreign else worktreeinclude.to_copy(source, draft.prefix)


def _completed(draft: Worktree, made: Checkout, included: Mapping[str, str]) -> Worktree:
    if draft.restoring and saved_work.is_saved(draft.restoring):
        saved_work.put_back(draft.restoring, made, draft.branch)
    return replace(draft, gitdir=made.gitdir, included=included, restoring=None)


def _finish_checkout(draft: Worktree, made: Checkout, source: str) -> None:
    replace(draft, gitdir=made.gitdir).mark()
    _fill_submodules(draft.without_foreign_hooks(made.git), source)
    os.makedirs(draft.folder, exist_ok=True)


def _undo(draft: Worktree, git: Git) -> None:
    """Delete a draft's folder and branch. It holds no work yet, but a git that was killed leaves it locked."""
    if draft.path in heads(git):
        git.attempt("worktree", "remove", "--force", "--force", draft.path)
    if draft.owns_branch:
        git.attempt("update-ref", "-d", f"refs/heads/{draft.branch}", draft.start)
    places.tidy_after(draft)


def _fill_submodules(git: Git, source: str) -> None:
    """Clone the submodules that the source has checked out from there, which needs no network."""
    if not os.path.isfile(f"{git.folder}/.gitmodules"):
        return
    for key, path in git.settings(r"^submodule\..*\.path$", "-f", ".gitmodules"):
        twin = os.path.normpath(os.path.join(source, path))
        here = os.path.join(git.folder, path)
        if inside(twin, source) and os.path.exists(f"{twin}/.git") and os.path.isdir(here):
            local = git.using("protocol.file.allow=always").overriding({f"{key.removesuffix('path')}url": twin})
            # The commit may be one that the source lacks. The folder then stays empty, as git itself leaves it.
            with suppress(GitError):
                local.run("submodule", "-q", "update", "--init", "--checkout", "--", path)
                if url := git.at(twin).maybe("remote", "get-url", "origin"):
                    git.at(path).run("remote", "set-url", "--", "origin", url)
                _fill_submodules(git.at(path), twin)
