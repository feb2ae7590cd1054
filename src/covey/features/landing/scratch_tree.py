"""A scratch tree: one commit, checked out away from every working tree, with copies of a worktree's dependencies.

It is where a commit is checked. No change in the worktree reaches it, and none in it reaches the worktree.
"""

import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from covey.base import output_tail, subprocesses
from covey.base.errors import FileError, NotFoundError
from covey.features.landing import scratch_environment
from covey.features.landing.scratch_folders import ScratchFolders
from covey.features.worktrees.disposable import ignored_in
from covey.features.worktrees.worktrees import Worktree
from covey.git import copier, interruptible
from covey.git.checkout import WORKTREES_FOLDER, Checkout
from covey.git.drivers import with_owners_filters
from covey.git.names import as_text
from covey.git.program import Git, off_loop
from covey.git.relocation import Relocation
from covey.git.status import GITLINK, on_own_index, read_status


@dataclass(frozen=True)
class _Part:
    """The scratch tree's own repository, or a submodule."""

    path: str
    """The part's folder within the tree, which is empty or ends in a slash."""
    git: Git
    """Git on a copy of the index as it was after the checkout, since a check may run `git add`."""


@dataclass(frozen=True)
class ScratchTree:
    """A commit's files, ready for a check or a hook to run among them."""

    git: Git
    """Git at its top, with the environment for whatever runs there."""
    folder: str
    """The counterpart of the worktree's `folder`."""
    parts: list[_Part]
    filled: int
    """A file whose status changed after this time, in nanoseconds, was not last written by the checkout."""

    def edited(self) -> list[str]:
        """The tracked files that are no longer as the commit has them. It blocks."""
        names = (part.path + name for part in self.parts for name in part.git.names("ls-files", "-z", "--modified"))
        # Git also lists an untouched file whose line ends or filter do not survive the way back into the repository.
        return [name for name in names if self._was_touched(os.path.join(self.git.folder, name))]

    def _was_touched(self, path: str) -> bool:
        return not os.path.lexists(path) or os.lstat(path).st_ctime_ns > self.filled


@asynccontextmanager
async def scratch_tree(
    folders: ScratchFolders, commit: str, worktree: Worktree, checkout: Checkout, command: str = ""
) -> AsyncIterator[ScratchTree]:
    """Check out any commit of the worktree's repository for `command` to run in, until the block ends."""
    async with folders.make(worktree.origin) as folder:
        # Tools such as Compose name things after the folder.
        top = os.path.join(folder, "tree", worktree.name)
        git = await interruptible.completed(off_loop(_attach, checkout, commit, top, os.path.join(folder, "git")))
        parts = [await _check_out(git, "", os.path.join(folder, "index"))]
        await _check_out_submodules(worktree, checkout.git.at(top), "", folder, parts)
        filled = _stamp(os.path.join(folder, "filled"))
        relocation = await off_loop(_relocation, worktree, checkout, top, [part.path for part in parts])
        await _copy_dependencies(worktree, relocation, folder)
        start = os.path.normpath(os.path.join(top, worktree.prefix))
        os.makedirs(start, exist_ok=True)
        env = {**checkout.git.env, **worktree.variables, "COVEY_WORKTREE": top}
        env = await off_loop(scratch_environment.relocated, env, relocation, command)
        yield ScratchTree(replace(checkout.git, folder=top, env=env), start, parts, filled)


def _attach(checkout: Checkout, commit: str, top: str, gitdir: str) -> Git:
    """Make an empty working tree that shares the repository's objects, refs and settings, yet is not on its list."""
    os.makedirs(top)
    os.makedirs(f"{gitdir}/info")
    Path(top, ".git").write_bytes(os.fsencode(f"gitdir: {gitdir}\n"))
    Path(gitdir, "gitdir").write_bytes(os.fsencode(f"{top}/.git\n"))
    Path(gitdir, "commondir").write_bytes(os.fsencode(f"{checkout.repository}\n"))
    git = with_owners_filters(checkout).at(top).using(GIT_DIR=gitdir, GIT_WORK_TREE=top, COVEY_WORKTREE=top)
    if os.path.isdir(f"{checkout.repository}/reftable"):
        os.mkdir(f"{gitdir}/reftable")
        Path(gitdir, "HEAD").write_text("ref: refs/heads/.invalid\n")
        detach(git, commit)
    else:
        Path(gitdir, "HEAD").write_text(f"{commit}\n")
    for name in "config.worktree", "info/sparse-checkout":
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{checkout.gitdir}/{name}", f"{gitdir}/{name}")
    if os.path.exists(f"{gitdir}/config.worktree"):
        git.run("config", "--file", f"{gitdir}/config.worktree", "core.worktree", top)
    return git


def detach(git: Git, commit: str) -> None:
    """Put a scratch tree's HEAD at a commit, and leave its files and index alone. It blocks."""
    git.using("core.hooksPath=/dev/null").run("update-ref", "--no-deref", "HEAD", commit)


async def _check_out(git: Git, path: str, kept_index: str) -> _Part:
    """Write the files of HEAD."""
    index = os.path.join(git.env["GIT_DIR"], "index")
    git = await off_loop(git.using("core.ignoreStat=false", "core.trustctime=true").with_parallel_checkout)
    await interruptible.run(on_own_index(git, index), "read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD")
    # With its time, by which git knows the entries that it must compare by content.
    await interruptible.completed(off_loop(shutil.copy2, index, kept_index))
    return _Part(path, on_own_index(git, kept_index))


async def _check_out_submodules(worktree: Worktree, git: Git, within: str, folder: str, parts: list[_Part]) -> None:
    """Add to `parts` each submodule that the worktree or the person's folder has checked out, at any depth."""
    for name, commit in (await off_loop(_submodules, git)).items():
        path = within + name
        if inner := await interruptible.completed(off_loop(_clone_submodule, worktree, git.at(name), path, commit)):
            parts.append(await _check_out(inner, f"{path}/", os.path.join(folder, f"index-{len(parts)}")))
            await _check_out_submodules(worktree, git.at(name), f"{path}/", folder, parts)


def _submodules(git: Git) -> dict[str, str]:
    entries = (entry.partition("\t") for entry in git.names("ls-files", "-z", "--stage") if entry.startswith(GITLINK))
    return {name: facts.split()[1] for facts, _, name in entries if os.path.isdir(os.path.join(git.folder, name))}


def _clone_submodule(worktree: Worktree, git: Git, path: str, commit: str) -> Git | None:
    """Clone a submodule, since `git submodule update` in a check would change the settings of a shared one."""
    twins = [git.at(os.path.join(top, path)).offline() for top in (worktree.path, worktree.origin)]
    twins = [twin for twin in twins if os.path.exists(f"{twin.folder}/.git")]
    source = next((twin for twin in twins if twin.commit(commit)), None)
    if source is None and twins:
        raise NotFoundError(
            f"The check needs the commit {commit[:7]} of the submodule {as_text(path)}, which is not on this machine; "
            f"run `git submodule update` in {worktree.origin}."
        )
    if source is None:
        return None
    git.using("protocol.file.allow=always").run("clone", "-q", "--shared", "--no-checkout", source.folder, ".")
    # The clone of a shallow repository shares nothing by itself.
    objects = source.text("rev-parse", "--path-format=absolute", "--git-path", "objects")
    Path(git.folder, ".git/objects/info/alternates").write_bytes(os.fsencode(f"{objects}\n"))
    inner = git.using(GIT_DIR=f"{git.folder}/.git", GIT_WORK_TREE=git.folder)
    detach(inner, commit)
    return inner


def _stamp(path: str) -> int:
    """Return the present time by the disk's own clock."""
    Path(path).touch()
    return os.stat(path).st_ctime_ns


def _relocation(worktree: Worktree, checkout: Checkout, top: str, parts: list[str]) -> Relocation:
    ignored = read_status(with_owners_filters(checkout), ignored=True).ignored
    for path in filter(None, parts):
        if os.path.exists(f"{worktree.path}/{path}.git"):
            ignored += [path + name for name in ignored_in(checkout.git.at(path))]
    names = {name.removesuffix("/") for name in (*ignored, *worktree.included)}
    # The folder of a package that the commit has dropped could still be imported if it kept its compiled files.
    copied = frozenset(name for name in names if "__pycache__" not in name.split("/"))
    untracked = {".git"}
    if os.path.exists(f"{worktree.origin}/.git"):
        listed = checkout.git.at(worktree.origin).names("ls-files", "-z", "--others", "--directory")
        untracked.update(name.removesuffix("/") for name in listed)
    return Relocation(worktree.path, worktree.origin, top, copied, frozenset(untracked))


async def _copy_dependencies(worktree: Worktree, relocation: Relocation, folder: str) -> None:
    if not relocation.copied:
        return
    command = copier.command(
        os.path.join(folder, "plan"), relocation, [os.path.join(worktree.folder, WORKTREES_FOLDER)]
    )
    ran = await subprocesses.run(command, folder, os.environ)
    if ran.code:
        raise FileError(
            f"The ignored files of {worktree.name} cannot be copied for the check: "
            f"{output_tail.last_output_line(ran.output)}. Make room, or keep large data outside the "
            "repository and link to it."
        )
