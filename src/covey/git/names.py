"""The names of files and refs, as git takes them and as people are shown them."""

import os
import re
from collections.abc import Collection, Iterable

from covey.base.text import first_few


def as_text(name: str) -> str:
    """Return a file's name as valid text, though it may not be UTF-8."""
    return os.fsencode(name).decode(errors="replace")


def name_list(names: Collection[str], limit: int = 8) -> str:
    """Return the first few of some names in order, for a sentence."""
    return as_text(first_few(sorted(names), limit))


def nul_terminated(names: Iterable[str]) -> bytes:
    """Return names as the input of a git command with `-z`."""
    return b"".join(os.fsencode(name) + b"\0" for name in names)


def short_ref(ref: str) -> str:
    return re.sub(r"^refs/(heads|remotes|tags)/", "", ref)


def parent_folders(path: str) -> list[str]:
    """Return the folders above a relative path, outermost first."""
    return [path[:index] for index, letter in enumerate(path) if letter == "/"]
