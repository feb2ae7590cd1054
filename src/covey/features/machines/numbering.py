"""One space of ids for all machines: pane 3 of machine 1 is 10000003 here, and its handle is `NAME:handle`.

So an id that a caller was given can never be taken for another machine's, and no id that a machine sends can name
anything outside it.
"""

import re
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from covey.base.text import printable

SPAN = 10_000_000
# A pane's id must fit the 32 bits of a terminal frame.
MAX_NUMBER = 400
# As a time it is within what a browser can format.
_LARGEST = 10**12
_IDS = frozenset(
    """pane panes starter_pane caller_pane you layout children seats speaker tab current_tab workspace turn approval
    room""".split()  # noqa: SIM905
)
# A string in the place of an id would be taken for a name, or for the id.
_NAMES = _IDS | {"handle"}
_OWN = {"approvals": ("id", "approval"), "rooms": ("name", "room")}
"""In the items of these lists, the field with the first name counts as one with the second."""
_ADVICE = frozenset(("reason", "note", "done"))
# An id in a command to run, or one that a sentence is about. Further on in a sentence it may be somebody's own words.
_HINT = re.compile(
    r"(`wait --(?:approval|turn) |`(?:wait|commands|key) |^(?:Pane|Tab|Turn|Approval) "
    r"|^[A-Z][a-z]+ (?:back |is no )?(?:pane|tab|turn|approval) | as (?:turn|approval) )([0-9]{1,15})"
)


def machine_number(number: int) -> int:
    return number // SPAN


def there(number: int) -> int:
    """An id as its own machine knows it."""
    return number % SPAN


@dataclass(frozen=True)
class Numbering:
    number: int
    name: str

    def id(self, number: int) -> int:
        return self.number * SPAN + there(number)

    def handle(self, handle: str) -> str:
        return handle if handle.startswith(f"{self.name}:") else f"{self.name}:{handle}"

    def hints(self, text: str) -> str:
        """One of Covey's own sentences. An id that was left as it is would name something on the other machine."""
        return _HINT.sub(lambda hint: f"{hint[1]}{self.id(int(hint[2]))}", text)

    def apply(self, value: Any, tame: bool = False, field: str = "") -> Any:
        """A model or parsed JSON, renumbered. Doing it twice changes nothing more.

        `tame` also takes out control characters, and numbers that are too large to show.
        """
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, str):
            value = printable(value) if tame and not value.isprintable() else value
            return self.handle(value) if field in _NAMES else self.hints(value) if field in _ADVICE else value
        if isinstance(value, int | float) and field in _IDS:
            return self.id(value if isinstance(value, int) else 0)
        if isinstance(value, int | float):
            return value if not tame or abs(value) < _LARGEST else 0
        if isinstance(value, list | tuple):
            return type(value)(self.apply(item, tame, field) for item in value)
        if isinstance(value, BaseModel):
            return value.model_copy(update=self.apply(vars(value), tame, field))
        if isinstance(value, dict):
            own, meaning = _OWN.get(field, (None, ""))
            return {name: self.apply(item, tame, meaning if name == own else name) for name, item in value.items()}
        return value
