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


def checked(name: str) -> str:
    """Return a worktree's name in its normal form, or raise if it cannot be one."""
    name = unicodedata.normalize("NFC", name)
    if not re.fullmatch(r"\w[\w-]*(\.[\w-]+)*", name) or len(name) > 60 or name.endswith(".lock"):
        raise UsageError("A worktree's name has up to 60 letters, digits, dots, - and _, and begins with no dot or -.")
    return name


def candidates(hint: str | None) -> Iterator[str]:
    """Return names without end, from the first words of a pane's name or task, or else made up."""
    found = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", (hint or "")[:300].lower()))
    stem = "-".join([word for word in found if word not in _FILLERS][:_WORDS])[:_LENGTH].rstrip("-")
    if stem:
        return numbered(stem)
    pairs = [f"{manner}-{bird}" for manner in _MANNERS.split() for bird in _BIRDS.split()]
    random.shuffle(pairs)
    return itertools.chain(pairs, candidates(pairs[0]))
