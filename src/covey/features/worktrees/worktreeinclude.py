"""`.worktreeinclude`: the untracked files, such as `.env`, that a new worktree gets copies of."""

import hashlib
import os
import shutil
from collections.abc import Iterable

from covey.base.errors import FileError, LimitError
from covey.base.paths import inside
from covey.git.checkout import WORKTREES_FOLDER
from covey.git.names import as_text
from covey.git.program import Git
from covey.store.text_file import read_text

LIST = ".worktreeinclude"
MAX_FILES = 10_000


def lists(top: str, prefix: str) -> list[str]:
    """Return the `.worktreeinclude` files at the top of a working tree and in the workspace's folder."""
    return list(filter(os.path.isfile, {os.path.normpath(os.path.join(top, folder, LIST)) for folder in ("", prefix)}))


def matching(git: Git, *options: str) -> list[str]:
    """Return the untracked files that the lists match. Git reads them as it reads `.gitignore`."""
    names = git.names("ls-files", "-z", "--others", "--ignored", f"--exclude-per-directory={LIST}", *options)
    return [name for name in names if not name.endswith("/") and f"{WORKTREES_FOLDER}/" not in name]


def to_copy(git: Git, prefix: str) -> list[str]:
    """Return the files that a new worktree gets, or raise if a list is unusable."""
    found = lists(git.folder, prefix)
    for path in found:
        # Git would match nothing with a link, or with a file that is not plain text, and would not say so.
        if os.path.islink(path):
            raise FileError(f"{path} is a link, which git does not follow; make it a file.")
        read_text(path)
    names = matching(git) if found else []
    if len(names) > MAX_FILES:
        raise LimitError(
            f"{LIST} matches {len(names):,} files, over the limit of {MAX_FILES:,}; have the set-up command make them."
        )
    return names


def digest(path: str) -> str | None:
    """Return a digest of a file or a link, or None for anything else."""
    if os.path.islink(path):
        return f"link {os.readlink(path)}"
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def copy(names: Iterable[str], source: str, target: str) -> dict[str, str]:
    """Copy files, and return the digest of each copy. A file that the commit has is left as it is."""
    copied = {}
    for name in names:
        path = os.path.join(target, name)
        if os.path.lexists(path) or not inside(os.path.realpath(path), target):
            continue
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            shutil.copy2(os.path.join(source, name), path, follow_symlinks=False)
            copied[name] = digest(path) or ""
        except OSError as error:
            raise FileError(f"{as_text(name)}, which {LIST} lists, cannot be copied: {error.strerror}.") from None
    return copied
