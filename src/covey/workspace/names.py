"""Names that people and agents give to panes, tabs, workspaces and teams."""

import itertools
import re
import unicodedata
from collections.abc import Iterator

from covey.base.errors import UsageError


def checked_name(name: str) -> str:
    """Return a valid name, or raise UsageError.

    A number would be taken for an id, a colon for another machine, and a bracket would end a prompt's label.
    """
    name = name.strip()
    if not 0 < len(name) <= 64 or not name.isprintable() or re.search(r"^-|[][:]", name) or name.isdecimal():
        raise UsageError("A name has 1 to 64 printable characters, none of [ ] :, no leading -, and is no number.")
    return name


def looks_like_role(name: str) -> bool:
    """Whether a name could be taken for a role, or for Covey itself."""
    letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())
    return letters.removeprefix("the") in ("owner", "coordinator", "covey", "all", "aguest")


def numbered(stem: str) -> Iterator[str]:
    """Return the names to try in turn, when the first may be taken."""
    return itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))


def answers_to(wanted: str, number: int, *names: str | None) -> bool:
    """Whether a word is this id or one of these names, in any case."""
    wanted = wanted.casefold()
    return wanted == str(number) or wanted in [name.casefold() for name in names if name]
