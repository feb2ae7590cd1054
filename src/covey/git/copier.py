"""The program that copies a worktree's dependencies into a scratch tree: `python -m covey.git.copier PLAN`.

They are copies and never hard links, through which a check could write to the worktree's files. It is a program of its
own so that it can use every core, never holds up the host, and can be ended at any moment.
"""

import errno
import json
import multiprocessing
import os
import shutil
import stat
import sys
from collections.abc import Collection, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path

from covey import system
from covey.base.paths import inside
from covey.git.relocation import Relocation

Pair = tuple[str, str]
"""A file, and where its copy goes."""
# A file up to this size is read whole. Cloning it would save nothing, since it has to be searched for paths.
_SMALL_BYTES = 64 << 10
_LARGEST_TEXT = 16 << 20
# As in git, a file is binary if it has a NUL this early.
_SNIFFED_BYTES = 8000
# Large files are not copied into the last of the disk, which the host and the agents need.
_SPARED_BYTES = 256 << 20
_FILES_PER_TASK = 500
_MOST_WORKERS = 8


def command(plan_file: str, relocation: Relocation, skipped: Collection[str]) -> list[str]:
    """Write the plan for a copy, and return the command that carries it out. `skipped` are absolute folders."""
    Path(plan_file).write_text(json.dumps([asdict(relocation), skipped], default=sorted))
    return [sys.executable, "-P", "-m", "covey.git.copier", plan_file]


def copy_all(relocation: Relocation, skipped: Collection[str]) -> None:
    """Copy all that the relocation names. What the scratch tree already has stays as it is."""
    files: list[Pair] = []
    for name in sorted(relocation.copied):
        source = os.path.join(relocation.worktree, name)
        target = os.path.join(relocation.scratch, name)
        # The commit may have a file or a link where the worktree has a folder.
        if inside(os.path.realpath(os.path.dirname(target)), relocation.scratch):
            with suppress(FileExistsError, NotADirectoryError):
                os.makedirs(os.path.dirname(target), exist_ok=True)
                files += _lay_out(relocation, skipped, source, target)
    tasks = [files[start : start + _FILES_PER_TASK] for start in range(0, len(files), _FILES_PER_TASK)]
    if len(tasks) < 2:
        _copy_files(relocation, files)
        return
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:
        list(pool.map(partial(_copy_files, relocation), tasks))


def _lay_out(relocation: Relocation, skipped: Collection[str], source: str, target: str) -> Iterator[Pair]:
    """Make the folders and links for `source`, and yield the files that are still to be copied."""
    with suppress(FileNotFoundError, FileExistsError, PermissionError):
        if os.path.islink(source):
            yield from _lay_out_link(relocation, skipped, source, target)
        elif os.path.isfile(source):
            yield source, target
        elif os.path.isdir(source) and source not in skipped and not os.path.islink(target):
            os.makedirs(target, exist_ok=True)
            for entry in list(os.scandir(source)):
                if entry.is_file(follow_symlinks=False):
                    yield entry.path, f"{target}/{entry.name}"
                else:
                    yield from _lay_out(relocation, skipped, entry.path, f"{target}/{entry.name}")


def _lay_out_link(relocation: Relocation, skipped: Collection[str], source: str, target: str) -> Iterator[Pair]:
    written = os.readlink(source)
    leads_to = os.path.normpath(os.path.join(os.path.dirname(source), written))
    moved = relocation.path(leads_to)
    if moved == target and os.path.exists(source):
        # The worktree borrows this from the person's own folder, as with `ln -s "$COVEY_ORIGIN/node_modules"`.
        yield from _lay_out(relocation, skipped, os.path.realpath(source), target)
    elif moved == os.path.normpath(os.path.join(os.path.dirname(target), written)):
        os.symlink(written, target)
    else:
        os.symlink(moved, target)


def _copy_files(relocation: Relocation, files: list[Pair]) -> None:
    for source, target in files:
        # The worktree is in use, so a file may have gone since it was listed.
        with suppress(FileNotFoundError, FileExistsError, PermissionError):
            _copy_file(relocation, source, target)


def _copy_file(relocation: Relocation, source: str, target: str) -> None:
    """Copy a file with its mode and time, by which build tools tell that it is older than the sources."""
    with open(source, "rb", buffering=0) as file:
        facts = os.fstat(file.fileno())
        content = file.read(_SMALL_BYTES)
        is_text = facts.st_size <= _LARGEST_TEXT and b"\0" not in content[:_SNIFFED_BYTES]
        if is_text and facts.st_size > len(content):
            content += file.readall()
    moved = relocation.text(source, content) if is_text else content
    modified = facts.st_mtime_ns
    if moved != content:
        # Python would otherwise go on using what it compiled from the original.
        modified -= 10**9
    if moved != content or facts.st_size <= min(len(content), _SMALL_BYTES):
        with open(target, "xb") as copy:
            copy.write(moved)
    elif os.path.lexists(target):
        return
    elif not system.clone_file(source, target):
        if facts.st_size > _LARGEST_TEXT and facts.st_size + _SPARED_BYTES > _room(target):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), source)
        shutil.copyfile(source, target)
    os.chmod(target, stat.S_IMODE(facts.st_mode))
    os.utime(target, ns=(facts.st_atime_ns, modified))


def _room(path: str) -> int:
    return shutil.disk_usage(os.path.dirname(path)).free


def main(plan_file: str) -> None:
    fields, skipped = json.loads(Path(plan_file).read_text())
    sets = {name: frozenset(value) for name, value in fields.items() if isinstance(value, list)}
    try:
        copy_all(Relocation(**(fields | sets)), skipped)
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1])
