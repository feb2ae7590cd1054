"""The repositories inside a worktree, whose history would go with it. Its I/O blocks."""

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from covey.base.errors import ProgramError
from covey.base.paths import inside
from covey.features.worktrees.worktrees import Worktree
from covey.git.checkout import Checkout, locate
from covey.git.drivers import without_own_programs
from covey.git.names import as_text, parent_folders
from covey.git.program import Git, GitError
from covey.git.status import GitStatus
from covey.git.strict_status import strict_status


@dataclass(frozen=True)
class NestedRepo:
    """A submodule or any other repository inside a worktree."""

    path: str
    checkout: Checkout
    status: GitStatus
    commits: list[str]
    """The commits that no remote and no copy in the person's own folder has, newest first."""

    @property
    def has_work(self) -> bool:
        return bool(self.commits or self.status.entries)


def seen_by_git(worktree: Worktree, git: Git, paths: Iterable[str]) -> list[NestedRepo]:
    """Return the submodules and untracked repositories at any depth. `paths` come from `strict_status`."""
    found = list(_among(worktree, git, paths))
    if worktree.is_registered():
        # A submodule's folder may have been emptied or deleted. Its commits are still in the worktree's git folder.
        modules = f"{worktree.gitdir}/modules"
        known = {one.checkout.gitdir for one in found}
        left = (folder for folder, has_files in repositories_under(modules) if not has_files and folder not in known)
        found += [_bare(worktree, git, folder, os.path.relpath(folder, modules)) for folder in left]
    return found


def unseen_by_git(worktree: Worktree, git: Git, seen: list[NestedRepo], ignored: Collection[str]) -> list[NestedRepo]:
    """Return the repositories in ignored folders or among tracked files, which only a walk of every folder finds."""
    found = list(seen)
    unlisted = set(ignored)
    for folder, has_files in repositories_under(worktree.path):
        path = os.path.relpath(folder, worktree.path)
        if path == "." or any(folder in (one.checkout.top, one.checkout.gitdir) for one in found):
            continue
        try:
            if has_files:
                more = list(_among(worktree, git, [path]))
            else:
                more = [_bare(worktree, git, folder, path)] if _is_hidden(path, unlisted) else []
        except GitError as error:
            raise ProgramError(
                f"The repository in {as_text(folder)} cannot be read; move or delete it. {error}"
            ) from None
        found += more
        unlisted.update(f"{one.path}/{name}" for one in more for name in one.status.ignored)
    return found[len(seen) :]


def _is_hidden(path: str, ignored: Collection[str]) -> bool:
    """Whether some of a bare repository's history is ignored. If not, git lists its files like any others."""
    history = f"{path}/objects/", f"{path}/refs/", f"{path}/reftable/", f"{path}/packed-refs"
    return (
        "/.git/" in path
        or any(f"{above}/" in ignored for above in parent_folders(f"{path}/"))
        or any(name.startswith(history) for name in ignored)
    )


def repositories_under(top: str) -> Iterator[tuple[str, bool]]:
    """Yield each working tree with True, and each other git folder with False. Outer ones come first."""
    for folder, folders, files in os.walk(top):
        folders.sort()
        if ".git" in folders or ".git" in files:
            yield folder, True
        elif "HEAD" in files and {"objects", "refs"} <= set(folders):
            folders[:] = {"modules"} & set(folders)
            if not folder.endswith("/.git"):
                yield folder, False


def _among(worktree: Worktree, git: Git, paths: Iterable[str]) -> Iterator[NestedRepo]:
    for path in dict.fromkeys(paths):
        top = f"{worktree.path}/{path}"
        if os.path.islink(top) or not os.path.exists(f"{top}/.git"):
            continue
        # Packages are published with a stray `.git`. Git would take such a folder for part of the worktree.
        if git.maybe("rev-parse", "--resolve-git-dir", f"{top}/.git"):
            checkout = locate(top, git.env)
            if checkout.repository != worktree.repository:
                checkout = without_own_programs(checkout)
            status, deeper = strict_status(checkout)
            yield NestedRepo(path, checkout, status, _commits_only_in(checkout, [f"{worktree.origin}/{path}/.git"]))
            yield from _among(worktree, git, (f"{path}/{name}" for name in deeper))


def _bare(worktree: Worktree, git: Git, folder: str, path: str) -> NestedRepo:
    # Its settings may name a working tree that has gone.
    checkout = Checkout(git.at(folder).using(GIT_DIR=folder, GIT_WORK_TREE=folder), folder, folder)
    checkout = without_own_programs(checkout)
    twin = f"{worktree.origin}/{path}"
    # What a mirror has under `refs/remotes/` was copied or pushed to it like the rest.
    mirrors = checkout.git.maybe("config", "--bool", "remote.origin.mirror") == "true"
    commits = _commits_only_in(checkout, [f"{twin}/.git", twin], not mirrors)
    # A bare clone has no remote branches, so only its source could tell which of its branches are its own.
    if commits and (source := _source(worktree, checkout.git)):
        kept = _reachable_in(source, commits)
        commits = [commit for commit in commits if commit not in kept]
    return NestedRepo(path, checkout, GitStatus(checkout.git.commit("HEAD")), commits)


def _source(worktree: Worktree, git: Git) -> Git | None:
    """Return the repository that one was cloned from, if that is on this machine and will outlast the worktree."""
    url = (git.maybe("config", "remote.origin.url") or "").removeprefix("file://")
    if not os.path.isabs(url):
        return None
    for gitdir in f"{url}/.git", url:
        if found := _read_only_git(gitdir, git).maybe("rev-parse", "--path-format=absolute", "--git-common-dir"):
            goes = any(inside(os.path.realpath(found), top) for top in (worktree.path, worktree.gitdir))
            return None if goes else _read_only_git(found, git)
    return None


def _commits_in(git: Git, commits: Collection[str]) -> set[str]:
    """Return which of some commits a repository has. One that cannot be read has none."""
    answers = git.attempt("cat-file", "--batch-check=%(objectname)", stdin=_lines(commits))
    # The line for one that is missing says so after its name.
    return set(os.fsdecode(answers.stdout).split("\n")).intersection(commits)


def _reachable_in(git: Git, commits: Collection[str]) -> set[str]:
    """Return which of some commits a ref leads to. The others last only until `git gc`."""
    held = _commits_in(git, commits)
    loose = git.attempt("rev-list", "--stdin", "--not", "--all", stdin=_lines(held))
    return set() if loose.returncode else held.difference(loose.stdout.decode().split())


def _lines(commits: Iterable[str]) -> bytes:
    return "".join(f"{commit}\n" for commit in commits).encode()


def _read_only_git(gitdir: str, git: Git) -> Git:
    return Git.of("/", git.env).using(GIT_DIR=gitdir, GIT_WORK_TREE="/").offline()


def _commits_only_in(checkout: Checkout, copies: Iterable[str], has_remote_branches: bool = True) -> list[str]:
    """Return the commits that neither a remote nor any of the git folders in `copies` has."""
    # Where a shallow clone's history ends was fetched, though no remote branch may lead there.
    shallow = Path(checkout.repository, "shallow")
    fetched = b"".join(b"^%b\n" % commit for commit in shallow.read_bytes().split()) if shallow.is_file() else b""
    options = ["--topo-order", "--stdin", "--all"]
    if has_remote_branches:
        options += ["--not", "--remotes"]
    commits = checkout.git.text("rev-list", *options, stdin=fetched).split()
    for gitdir in copies:
        if commits and os.path.exists(gitdir):
            there = _commits_in(_read_only_git(gitdir, checkout.git), commits)
            commits = [commit for commit in commits if commit not in there]
    return commits
