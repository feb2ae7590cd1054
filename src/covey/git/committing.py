"""Committing a worktree's uncommitted files in two steps: making the commit, and later putting it on the branch.

`git commit` does both at once. Apart, the commit can be checked first, and a failure or a cancel leaves the branch and
the index as they were. The person's identity, hooks and signature are used as `git commit` would use them.
"""

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from covey.base.errors import ChangedError
from covey.git import interruptible
from covey.git.checkout import Checkout, operation_in_progress
from covey.git.names import nul_terminated
from covey.git.program import Git, GitError, off_loop
from covey.git.status import copy_index

MESSAGE_HOOKS = ("prepare-commit-msg", "commit-msg")
HOOKS = ("pre-commit", *MESSAGE_HOOKS)
_NOBODY = {f"GIT_{role}_{fact}": "covey" for role in ("AUTHOR", "COMMITTER") for fact in ("NAME", "EMAIL")}


@dataclass(frozen=True)
class WorkCommit:
    """All of a worktree's work, as a commit that may not be on its branch yet."""

    head: str
    """The worktree's HEAD when its files were read."""
    commit: str
    """The commit with the uncommitted files, which is `head` if there were none."""


def commit_tree(git: Git, tree: str, parents: Collection[str], message: str, signed: bool) -> str:
    """Make a commit that no ref leads to. With `signed`, the person's settings say whether it is. It blocks."""
    options = [word for parent in parents for word in ("-p", parent)]
    if signed and git.maybe("config", "--bool", "commit.gpgSign") == "true":
        options.append("-S")
    return git.text("commit-tree", *options, tree, stdin=os.fsencode(f"{message}\n"))


def stand_in(git: Git, commit: str, parents: list[str]) -> str:
    """Return a commit with the same files and other parents, which is how git 2.38 is given a merge base. It blocks."""
    return commit_tree(git.using(**_NOBODY), f"{commit}^{{tree}}", parents, "Stand-in", signed=False)


def stage(checkout: Checkout, head: str, changed: set[str], deleted: set[str], folder: str) -> Git:
    """Stage the changes to `head` on a private index in `folder`, and return git on that index. It blocks."""
    index = os.path.join(folder, "index")
    copy_index(checkout, index)
    git = checkout.git.using("core.splitIndex=false", GIT_INDEX_FILE=index)
    git.run("read-tree", "--reset", head)
    git.run("update-index", "--force-remove", "-z", "--stdin", stdin=nul_terminated(deleted))
    git.run("update-index", "--add", "-z", "--stdin", stdin=nul_terminated(changed - deleted))
    return git


async def commit_staged(
    git: Git, head: str, message: str, hooks: Collection[str], folder: str, signed: bool
) -> WorkCommit:
    """Run those of the commit hooks that are in `hooks`, and commit whatever they leave staged."""
    if "pre-commit" in hooks:
        await interruptible.run_hook(git.using(GIT_EDITOR=":"), "pre-commit")
    final = await through_message_hooks(git, message, hooks, folder)
    return WorkCommit(head, await off_loop(_commit_index, git, head, final, signed))


async def through_message_hooks(git: Git, message: str, hooks: Collection[str], folder: str) -> str:
    """Return a commit message as those of the message hooks that are in `hooks` leave it."""
    message_file = Path(folder, "COMMIT_EDITMSG")
    message_file.write_bytes(f"{message}\n".encode(errors="replace"))
    arguments = ((str(message_file), "message"), (str(message_file),))
    for hook, args in zip(MESSAGE_HOOKS, arguments, strict=True):
        if hook in hooks:
            await interruptible.run_hook(git.using(GIT_EDITOR=":"), hook, *args)
    return await off_loop(git.text, "stripspace", stdin=message_file.read_bytes())


def message_of(git: Git, commit: str) -> str:
    return git.text("log", "-1", "--no-show-signature", "--format=%B", commit, "--").rstrip("\n")


def _commit_index(git: Git, head: str, message: str, signed: bool) -> str:
    tree = git.text("write-tree")
    if tree == git.tree_of(head):
        return head
    return commit_tree(git, tree, [head], message, signed)


def awaits_branch(checkout: Checkout, work: WorkCommit, branch: str | None) -> bool:
    """Whether the commit has yet to be put on the worktree's branch. Raise if it no longer can be. It blocks.

    `branch` is the worktree's branch when its files were read.
    """
    git = checkout.git
    if work.commit == work.head or git.is_ancestor(work.commit, "HEAD"):
        return False
    same_branch = git.maybe("symbolic-ref", "-q", "HEAD") == (f"refs/heads/{branch}" if branch else None)
    if not same_branch or git.commit("HEAD") != work.head or operation_in_progress(checkout):
        raise ChangedError(
            f"A commit, merge or switch was made in {checkout.top} while its work was being checked, so nothing was "
            "done; try again."
        )
    return True


def put_on_branch(checkout: Checkout, work: WorkCommit, staged: Collection[str]) -> None:
    """Move the worktree's HEAD to the commit. Its files stay as they are, so later edits remain uncommitted.

    `staged` are its staged paths when its files were read. It blocks.
    """
    git = checkout.git
    paths = git.differing(work.head, work.commit).union(staged)
    fields = git.names("diff-index", "--cached", "-z", "--no-renames", "--ignore-submodules=none", work.commit, "--")
    entries = []
    for facts, path in zip(fields[::2], fields[1::2], strict=True):
        mode, _, blob, _, _ = facts.removeprefix(":").split()
        if path in paths:
            entries.append(f"{mode} {blob}\t{path}")
    # Sorting puts removals first, whose mode is zero, since a folder may take a file's place.
    git.run("update-index", "-z", "--index-info", stdin=nul_terminated(sorted(entries)))
    subject = git.text("log", "-1", "--no-show-signature", "--format=%s", work.commit, "--")
    git.run("update-ref", "-m", f"commit: {subject[:200]}", "HEAD", work.commit, work.head)
    git.attempt("update-index", "-q", "--refresh")


def run_post_commit_hook(git: Git) -> None:
    """Run the hook that follows a commit. As in `git commit`, its failure changes nothing. It blocks."""
    with suppress(GitError):
        git.using(GIT_EDITOR=":").run("hook", "run", "--ignore-missing", "post-commit")
