"""Names for worktrees, which are also their folders' and their branches'."""

import itertools
import random
import re
import unicodedata
from collections.abc import Iterator

from covey.base.errors import UsageError
from covey.workspace.names import numbered

_MANNERS = "amber bold brisk calm clever deft eager fleet gentle hardy keen lively merry nimble quiet spry steady swift"
_BIRDS = (
    "avocet crane curlew dunlin egret finch grouse heron ibis lark linnet oriole petrel plover quail robin tern wren"
)
_FILLERS = {"a", "an", "the", "please", "to", "of", "in", "and", "for", "on", "that", "you", "can"}
_WORDS = 4
_LENGTH = 32
_MAX_NAME = 60


def _is_valid(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w-]*(\.[\w-]+)*", name)) and len(name) <= _MAX_NAME and not name.endswith(".lock")


def checked(name: str) -> str:
    """Return a worktree's name in its normal form, or raise if it cannot be one."""
    name = unicodedata.normalize("NFC", name)
    if not _is_valid(name):
        raise UsageError("A worktree's name has up to 60 letters, digits, dots, - and _, and begins with no dot or -.")
    return name


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text[:300].lower()))


def from_name(name: str) -> str:
    """Return the name of a pane, branch or folder as a worktree's name. It is changed only if it must be."""
    name = unicodedata.normalize("NFC", name)
    return name if _is_valid(name) else "-".join(_words(name))[:_MAX_NAME].rstrip("-")


def from_task(task: str) -> str:
    """Return a worktree's name from the first words of a task."""
    return "-".join([word for word in _words(task) if word not in _FILLERS][:_WORDS])[:_LENGTH].rstrip("-")


def candidates(stem: str | None) -> Iterator[str]:
    """Return names without end: a stem and its numbered forms, or else made up."""
    if stem:
        return numbered(stem)
    pairs = [f"{manner}-{bird}" for manner in _MANNERS.split() for bird in _BIRDS.split()]
    random.shuffle(pairs)
    return itertools.chain(pairs, candidates(pairs[0]))
