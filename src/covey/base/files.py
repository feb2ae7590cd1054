"""Reading and replacing files that someone else may be using, or that the person cares about."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


async def real_paths(paths: Iterable[str], base: str) -> list[str]:
    """Return paths made absolute and real, on a thread, since any of them may be on a stalled mount."""
    return await asyncio.to_thread(lambda: [os.path.realpath(os.path.join(base, path)) for path in paths])


def read_start(path: str | Path, size: int) -> bytes:
    """Return up to `size` bytes of a file. A pipe in its place reads as empty, where `open` would hang."""
    with open(path, "rb", opener=lambda path, flags: os.open(path, flags | os.O_NONBLOCK)) as file:
        return file.read(size) or b""


def folder_bytes(top: str) -> int:
    """Return the room that a folder's contents take on the disk. What goes while it is measured counts as nothing."""
    total = 0
    for folder, subfolders, files in os.walk(top):
        for name in (*subfolders, *files):
            with suppress(OSError):
                total += os.lstat(os.path.join(folder, name)).st_blocks * 512
    return total


def sync_folder(path: str) -> None:
    """Bring the names in a folder to the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def _draft(target: Path, data: bytes, mode: int = 0o600) -> Iterator[str]:
    """Write a file beside the target and with its mode. It is removed, unless it has been moved into place."""
    fd, draft = tempfile.mkstemp(dir=target.parent, prefix=".covey-")
    try:
        with open(fd, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(fd)
        if target.exists():
            shutil.copymode(target, draft)
        else:
            os.chmod(draft, mode)
        yield draft
    finally:
        Path(draft).unlink(missing_ok=True)


@contextmanager
def replacement(path: Path, data: bytes, mode: int = 0o600) -> Iterator[Callable[[], None]]:
    """Write a file's new contents to the disk, and give the quick step that puts them in its place."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with _draft(target, data, mode) as draft:
        yield lambda: os.replace(draft, target)


def replace_file(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Replace a file whole or not at all, through a symlink. `mode` is for a new file; an old one keeps its own."""
    with replacement(path, data, mode) as put_in_place:
        put_in_place()


def replace_files(contents: Mapping[Path, bytes], check: Callable[[], None]) -> None:
    """Replace all these files, given by their real paths, or none. `check` may still raise at the last moment."""
    with ExitStack() as stack:
        # The old contents are written out too, so that putting them back needs no room on the disk.
        old = {path: stack.enter_context(_draft(path, path.read_bytes())) for path in contents}
        new = {path: stack.enter_context(_draft(path, data)) for path, data in contents.items()}
        check()
        with ExitStack() as undo:
            for path, draft in new.items():
                os.replace(draft, path)
                undo.callback(os.replace, old[path], path)
            undo.pop_all()
