"""What an event is, as a feature declares it and as a caller is given it."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, dataclass_transform

from pydantic import BaseModel

from covey.base.ids import ApprovalId, PaneHandle, PaneId, TurnId, WorkspaceId

# JSON allows these in a string. A terminal acts on them, or some readers take them for the end of a line.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")
_encode = json.JSONEncoder(ensure_ascii=False).encode
_OPTIONAL_IDS = ("handle", "workspace", "turn", "approval", "machine")


@dataclass_transform(kw_only_default=True, eq_default=False)
@dataclass(kw_only=True, repr=False, eq=False)
class Event:
    """Something that has happened. A subclass is one kind, and is made a dataclass whose fields are printed.

    A kind's name and fields are public, so they are only ever added to. A field that holds the id of a pane, a
    workspace, a turn or an approval has the name that it has in `EventView`, and so is renumbered across a link.
    """

    kind: ClassVar[str]
    tool: ClassVar[str]
    """The tool that shows the same facts. An agent for which that is off is not shown this kind either."""
    kinds: ClassVar[dict[str, type["Event"]]] = {}
    """Every kind that a feature has declared, by its name."""

    pane: int | None = None

    def __init_subclass__(cls) -> None:
        dataclass(cls, kw_only=True, repr=False, eq=False)
        if "kind" in vars(cls):
            cls.kinds[cls.kind] = cls


class EventView(BaseModel):
    """One event. The command prints it on one line, with its details among the other fields."""

    id: int
    """A number that grows by one with each event on its machine, and is never used again."""
    time: float
    kind: str
    pane: PaneId | None
    handle: PaneHandle | None = None
    workspace: WorkspaceId | None = None
    turn: TurnId | None = None
    approval: ApprovalId | None = None
    details: dict[str, Any]
    """The other fields of its kind."""


def nested(flat: Mapping[str, Any]) -> dict[str, Any]:
    """Return an event's fields in the shape of an `EventView`."""
    common = EventView.model_fields
    details = {name: value for name, value in flat.items() if name not in common}
    return {name: value for name, value in flat.items() if name in common} | {"details": details}


def event_line(view: Mapping[str, Any]) -> str:
    """Return the line of JSON for an `EventView`'s fields."""
    common = {name: value for name, value in view.items() if value is not None or name not in _OPTIONAL_IDS}
    details = common.pop("details")
    # The second time, so that no detail from another machine takes the place of an id.
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", _encode(common | details | common))
