"""Ignored files that nobody would miss: caches, and what the set-up made and nothing has changed since. It blocks."""

import os
from collections.abc import Collection
from contextlib import suppress

from covey.features.worktrees.record import Worktree
from covey.git.names import parent_folders
from covey.git.program import Git

_PYTHON = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".coverage")
_JAVASCRIPT = ("node_modules", ".eslintcache", ".parcel-cache", ".turbo", ".vite", ".next", ".nuxt", ".svelte-kit")
_OTHERS = (".sass-cache", ".gradle", ".dart_tool", ".zig-cache", ".DS_Store", "Thumbs.db")
_NAMES = frozenset({*_PYTHON, *_JAVASCRIPT, *_OTHERS})
_ENDINGS = (".pyc", ".pyo", ".egg-info", ".tsbuildinfo")
# By these, Cargo and others mark a folder as a cache, and Python marks an environment.
_TAGS = ("CACHEDIR.TAG", "pyvenv.cfg")
MAX_REMEMBERED = 1000


def _is_cache(path: str) -> bool:
    name = os.path.basename(path)
    return name in _NAMES or name.endswith(_ENDINGS) or any(os.path.isfile(f"{path}/{tag}") for tag in _TAGS)


def last_change(path: str) -> int:
    """Return when a file, or any file in a folder, last changed or arrived. Caches do not count, so it can be 0."""
    if _is_cache(path):
        return 0
    if os.path.islink(path) or not os.path.isdir(path):
        return os.lstat(path).st_ctime_ns
    entries = [os.path.join(path, name) for name in os.listdir(path)]
    changed = max(map(last_change, entries), default=0)
    # The files of a folder that was moved here keep their times, and only the folders' own times tell of the move.
    own = os.lstat(path)
    may_be_from_cache = own.st_ctime_ns == own.st_mtime_ns and any(map(_is_cache, entries))
    return max(changed, own.st_ctime_ns) if changed and not may_be_from_cache else changed


def among(worktree: Worktree, ignored: Collection[str]) -> set[str]:
    """Return which of a worktree's ignored files and folders are disposable."""
    # Git lists the contents of a folder that ignores itself, as many caches do, one by one.
    folders = (name.removesuffix("/.gitignore") for name in ignored if name.endswith("/.gitignore"))
    caches = {folder for folder in folders if _is_cache(f"{worktree.path}/{folder}")}
    found = set()
    for name in ignored:
        above = list(parent_folders(name.rstrip("/")))
        made = max(worktree.made_by_setup.get(one, 0) for one in (name, *(f"{folder}/" for folder in above)))
        with suppress(OSError, RecursionError):
            if caches.intersection(above) or last_change(f"{worktree.path}/{name.rstrip('/')}") <= made:
                found.add(name)
    return found


def ignored_in(git: Git) -> set[str]:
    """Return a working tree's ignored files and folders. Unlike a status, this runs no filter."""
    return set(git.offline().names("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"))


def made_since(git: Git, before: Collection[str]) -> dict[str, int]:
    """Return the ignored files and folders that are not among `before`, each with the time of its last change."""
    made = {}
    for name in sorted(ignored_in(git).difference(before))[:MAX_REMEMBERED]:
        with suppress(OSError, RecursionError):
            made[name] = last_change(f"{git.folder}/{name.rstrip('/')}")
    return made
