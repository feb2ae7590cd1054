"""Saving the work in a worktree to a folder outside its repository, and putting it back. Its I/O blocks.

| In the folder | Is |
|---|---|
| `files/` | The uncommitted files and the nested repositories with work, as plain copies. |
| `git/` | The worktree's own git folder: its index, its submodules and any operation in progress. |
| `objects.pack` | The commits and staged files that the base lacks, so that `git gc` cannot take them. |
| `saved.json` | A `Manifest`. It is written last. |
"""

import json
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Collection
from dataclasses import asdict, dataclass
from pathlib import Path

from covey.base.errors import FileError
from covey.base.files import replace_file, sync_folder
from covey.base.paths import inside
from covey.features.worktrees import places
from covey.features.worktrees.nested_repos import repositories_under
from covey.features.worktrees.record import Worktree
from covey.features.worktrees.unsaved_work import UnsavedWork
from covey.git.checkout import Checkout
from covey.git.discovery import MARK
from covey.git.drivers import without_own_programs
from covey.git.names import parent_folders
from covey.git.program import Git

_MANIFEST = "saved.json"
_PACK = "objects.pack"
# These tie a git folder to one place.
_NOT_SAVED = ("HEAD", "gitdir", "commondir", "locked")
_OPERATION_HEADS = ("ORIG_HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD")


@dataclass(frozen=True)
class Manifest:
    """What is needed to put saved work back. Its paths are from the top of the worktree."""

    path: str
    gitdir: str
    head: str | None
    detached: bool
    has_files: bool
    """Whether the worktree's folder was still there. If not, only what was staged is left."""
    copied: list[str]
    deleted: list[str]


def is_saved(folder: str) -> bool:
    return os.path.isfile(f"{folder}/{_MANIFEST}")


def save(worktree: Worktree, checkout: Checkout, found: UnsavedWork) -> str:
    """Save all unsaved work to the disk, and return its folder."""
    parent = places.for_saved_work(worktree.repository)
    os.makedirs(parent, 0o700, exist_ok=True)
    folder = tempfile.mkdtemp(prefix=f"{worktree.name}-{time.strftime('%Y%m%d-%H%M%S')}-", dir=parent)
    try:
        manifest = _manifest(worktree, found)
        for name in manifest.copied:
            _copy(f"{worktree.path}/{name}", f"{folder}/files/{name}", durable=True)
        for name in _own_files(worktree, found, manifest):
            _copy(f"{worktree.gitdir}/{name}", f"{folder}/git/{name}", durable=True)
        _pack(worktree, checkout.git.in_git_folder(worktree.gitdir), found, folder)
        replace_file(Path(folder, _MANIFEST), json.dumps(asdict(manifest), indent=2).encode())
        for made in (*(one for one, _, _ in os.walk(folder)), parent):
            sync_folder(made)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return folder


def _manifest(worktree: Worktree, found: UnsavedWork) -> Manifest:
    def is_there(name: str) -> bool:
        path = f"{worktree.path}/{name}"
        # A link may have taken the place of a folder above it.
        return os.path.lexists(path) and os.path.realpath(os.path.dirname(path)) == os.path.dirname(path)

    names = {entry.path for entry in found.status.entries} if found.present else set()
    tops = (one.checkout.top for one in found.nested_repos if one.has_work)
    names |= {os.path.relpath(top, worktree.path) for top in tops if inside(top, worktree.path)}
    there = set(filter(is_there, names))
    return Manifest(
        path=worktree.path,
        gitdir=worktree.gitdir,
        head=found.head.commit if found.head else None,
        detached=found.head is not None and found.head.branch is None,
        has_files=found.present,
        copied=sorted(name for name in there if there.isdisjoint(parent_folders(name))),
        deleted=sorted(names - there),
    )


def _is_among(path: str, folders: Collection[str]) -> bool:
    return any(inside(path, folder) for folder in folders)


def _own_files(worktree: Worktree, found: UnsavedWork, manifest: Manifest) -> list[str]:
    """Return what to save of a worktree's git folder. Submodules that are as they were cloned are left out."""
    names = {name for name in os.listdir(worktree.gitdir) if not name.startswith(MARK) and not name.endswith(".lock")}
    if not any(one.has_work or _is_among(one.path, manifest.copied) for one in found.nested_repos):
        names.discard("modules")
    return sorted(names.difference(_NOT_SAVED))


def _copy(source: str, target: str, durable: bool = False) -> None:
    """Copy a file, a link or a folder to where there is nothing yet. Sockets and pipes are left out."""
    mode = os.lstat(source).st_mode
    os.makedirs(os.path.dirname(target), exist_ok=True)
    if stat.S_ISDIR(mode):
        os.mkdir(target)
        for name in os.listdir(source):
            _copy(f"{source}/{name}", f"{target}/{name}", durable)
    elif stat.S_ISLNK(mode):
        os.symlink(os.readlink(source), target)
    elif stat.S_ISREG(mode):
        shutil.copy2(source, target)
        if durable:
            _sync_file(target)


def _sync_file(path: str) -> None:
    with open(path, "rb") as file:
        os.fsync(file.fileno())


def _pack(worktree: Worktree, git: Git, found: UnsavedWork, folder: str) -> None:
    tips = [*map(git.commit, ("HEAD", f"refs/heads/{worktree.branch}", *_OPERATION_HEADS)), *found.private]
    tips += [*found.stashes, *(git.maybe("rev-list", "--walk-reflogs", "HEAD", "--") or "").split()]
    fork = git.commit(worktree.fork(git, git.commit("HEAD")))
    revisions = [*filter(None, tips), *([f"^{fork}", f"^{fork}^{{tree}}"] if fork else [])]
    options = ("--single-worktree", "--objects", "--indexed-objects", "--missing=allow-any", "--no-object-names")
    objects = git.run("rev-list", *options, "--stdin", stdin="".join(f"{one}\n" for one in revisions).encode())
    replace_file(Path(folder, _PACK), git.run("pack-objects", "-q", "--stdout", stdin=objects))


def bring_objects(folder: str, git: Git) -> None:
    """Put the saved commits back in their repository. Raise if the history beneath them has gone."""
    git.run("index-pack", "--stdin", stdin=Path(folder, _PACK).read_bytes())
    head = _read_manifest(folder).head
    if (
        head
        and git.maybe("rev-list", "--objects", "--quiet", "--missing=allow-promisor", head, "--not", "--all") is None
    ):
        raise FileError(
            f"The repository no longer has the commits that this work began from. Its files are in {folder}/files."
        )


def _read_manifest(folder: str) -> Manifest:
    try:
        return Manifest(**json.loads(Path(folder, _MANIFEST).read_bytes()))
    except (ValueError, TypeError):
        raise FileError(f"{folder}/{_MANIFEST} is damaged. The saved files are in {folder}/files.") from None


def put_back(folder: str, checkout: Checkout, branch: str) -> None:
    """Put saved work in a new worktree on `branch`, after `bring_objects`. It can be done again if it is cut short."""
    manifest = _read_manifest(folder)
    git = checkout.git
    if manifest.detached and manifest.head:
        git.run("checkout", "-q", "--force", "--detach", manifest.head, "--")
    for saved in Path(folder, "git").glob("*"):
        _replace(str(saved), f"{checkout.gitdir}/{saved.name}")
    if not manifest.detached:
        git.run("symbolic-ref", "HEAD", f"refs/heads/{branch}")
    if not manifest.has_files:
        git.run("checkout-index", "-q", "--all", "--force")
    for name in manifest.deleted:
        _delete_with_empty_folders(checkout.top, name)
    for name in manifest.copied:
        _replace(f"{folder}/files/{name}", f"{checkout.top}/{name}")
    if os.path.isdir(f"{folder}/git/modules"):
        _relink_submodules(manifest, checkout)
    git.attempt("update-index", "-q", "--refresh")


def _delete(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def _delete_with_empty_folders(top: str, name: str) -> None:
    folder = os.path.dirname(f"{top}/{name}")
    if os.path.realpath(folder) == folder:
        _delete(f"{top}/{name}")
        while folder != top and os.path.isdir(folder) and not os.listdir(folder):
            os.rmdir(folder)
            folder = os.path.dirname(folder)


def _replace(source: str, target: str) -> None:
    _delete(target)
    _copy(source, target)


def _relink_submodules(manifest: Manifest, checkout: Checkout) -> None:
    """Have each submodule and its git folder name one another, since the worktree may lie elsewhere now."""
    for gitdir, _ in repositories_under(f"{checkout.gitdir}/modules"):
        setting = ("config", "--file", f"{gitdir}/config", "core.worktree")
        old_gitdir = manifest.gitdir + gitdir.removeprefix(checkout.gitdir)
        old_top = os.path.normpath(os.path.join(old_gitdir, checkout.git.maybe(*setting) or "."))
        if not inside(old_top, manifest.path) or old_top == manifest.path:
            continue
        name = os.path.relpath(old_top, manifest.path)
        top = f"{checkout.top}/{name}"
        os.makedirs(top, exist_ok=True)
        if os.path.realpath(top) != top or os.path.isdir(f"{top}/.git"):
            continue
        Path(top, ".git").write_bytes(os.fsencode(f"gitdir: {os.path.relpath(gitdir, top)}\n"))
        checkout.git.run(*setting, os.path.relpath(top, gitdir))
        if not _is_among(name, manifest.copied):
            submodule = without_own_programs(Checkout(checkout.git.at(top), gitdir, gitdir))
            submodule.git.run("checkout-index", "-q", "--all", "--force")
