"""Reading many of git's objects with one command. Its I/O blocks."""

import os
from collections.abc import Iterable, Mapping, Sequence

from covey.git.commit_working_tree import UNREAD
from covey.git.names import nul_terminated
from covey.git.program import Git

# A stand-in holds no more than a time and a size.
_STAND_IN_BYTES = 64


def blob_sizes(git: Git, blobs: Iterable[str]) -> dict[str, int]:
    """Return the sizes of those among some objects that git has."""
    asked = "".join(f"{blob}\n" for blob in set(blobs) if blob)
    if not asked:
        return {}
    lines = git.text("cat-file", "--batch-check=%(objectname) %(objectsize)", stdin=asked.encode()).split("\n")
    return {blob: int(size) for blob, size in map(str.split, lines) if size.isdecimal()}


def contents(git: Git, names: Sequence[str]) -> dict[str, bytes]:
    """Return the contents of those among some objects that git has. A name can be `COMMIT:PATH`."""
    return _look_up(git, names, with_contents=True)


def present(git: Git, names: Sequence[str]) -> set[str]:
    """Return those among some objects that git has. A name can be `COMMIT:PATH`, of a folder too."""
    return set(_look_up(git, names, with_contents=False))


def _look_up(git: Git, names: Sequence[str], with_contents: bool) -> dict[str, bytes]:
    if not names:
        return {}
    batch = "--batch" if with_contents else "--batch-check"
    output = git.run("cat-file", "-z", f"{batch}=%(objectsize)", stdin=nul_terminated(names))
    found = {}
    place = 0
    for name in names:
        # A name can hold a line break, so the answer cannot be split into lines.
        if output.startswith(missing := os.fsencode(name) + b" missing\n", place):
            place += len(missing)
            continue
        start = output.index(b"\n", place) + 1
        size = output[place : start - 1]
        # Newer versions of git describe a submodule in words.
        if with_contents and size.isdigit():
            found[name] = output[start : start + int(size)]
            start += int(size) + 1
        elif size.isdigit():
            found[name] = b""
        place = start
    return found


def stand_ins(git: Git, sizes: Mapping[str, int]) -> set[str]:
    """Return the blobs that only stand in for a file which was too large, or could not be read."""
    small = [blob for blob, size in sizes.items() if len(UNREAD) < size <= _STAND_IN_BYTES]
    return {blob for blob, content in contents(git, small).items() if content.startswith(UNREAD)}
