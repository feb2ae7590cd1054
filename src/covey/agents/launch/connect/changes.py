"""What to change in an agent's settings, as pure functions over their data."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

SERVER = "covey"
# These decide which Covey is reached. The server's other keys are the person's to tune.
_REACHING = ("command", "args")
_HOOK = re.compile(r"(COVEY_BIN\S*|\bcovey['\"]?) hook$")

KeyPath = tuple[str | int, ...]


def dotted(key: KeyPath) -> str:
    return ".".join(part for part in key if isinstance(part, str))


class SettingsConflictError(ValueError):
    """A failure because the settings hold something of the person's where Covey's entry would go."""


@dataclass(frozen=True)
class SettingsChange:
    """One entry to set, append or remove."""

    how: Literal["set", "append", "remove"]
    key: KeyPath
    value: Any
    was: Any = None

    def __str__(self) -> str:
        name = dotted(self.key)
        value = json.dumps(self.value, ensure_ascii=False)
        if self.how == "remove":
            return f"- {name}" if self.key[-1] == SERVER else f"- {name}: {value}"
        if self.was is not None:
            return f"~ {name} = {value}, in place of {json.dumps(self.was, ensure_ascii=False, default=str)}"
        return f"+ {name}: {value}" if self.how == "append" else f"+ {name} = {value}"


def at(data: Any, key: KeyPath) -> Any:
    """Return the value at a key, or None."""
    for part in key:
        if isinstance(part, int):
            data = data[part] if isinstance(data, list) and part < len(data) else None
        else:
            data = data.get(part) if isinstance(data, dict) else None
    return data


def entries(ours: Mapping[str, Any], key: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Yield the server, each list and each plain value among Covey's settings."""
    for name, value in ours.items():
        if isinstance(value, dict) and name != SERVER:
            yield from entries(value, (*key, name))
        else:
            yield (*key, name), value


def _is_ours(server: Any) -> bool:
    return isinstance(server, dict) and bool(re.search(r"\bcovey'.*'mcp'", str([*map(server.get, _REACHING)])))


def _our_positions(theirs: list[Any], ours: list[Any]) -> Iterator[KeyPath]:
    """Yield where Covey's entries are in a list, last first. A hook may share a group with the person's."""
    for index, entry in reversed(list(enumerate(theirs))):
        hooks = at(entry, ("hooks",))
        group = hooks if isinstance(hooks, list) else []
        found = [place for place, hook in enumerate(group) if _HOOK.search(str(at(hook, ("command",))))]
        if entry in ours or (found and len(found) == len(group)):
            yield (index,)
        else:
            yield from ((index, "hooks", place) for place in reversed(found))


def to_add(theirs: Mapping[str, Any], ours: Mapping[str, Any]) -> Iterator[SettingsChange]:
    for key, value in entries(ours):
        for length in range(1, len(key)):
            if not isinstance(at(theirs, key[:length]), dict | None):
                raise SettingsConflictError(f"`{dotted(key[:length])}` is not a table")
        here = at(theirs, key)
        if isinstance(value, list):
            if not isinstance(here, list | None):
                raise SettingsConflictError(f"`{dotted(key)}` is not a list")
            yield from (
                SettingsChange("append", key, entry) for entry in value if not any(_our_positions(here or [], [entry]))
            )
        elif here is None:
            yield SettingsChange("set", key, value)
        elif key[-1] == SERVER:
            if not _is_ours(here):
                raise SettingsConflictError(f"`{dotted(key)}` is a server that is not Covey's")
            for name, wanted in value.items():
                if here.get(name) is None or (name in _REACHING and here[name] != wanted):
                    yield SettingsChange("set", (*key, name), wanted, here.get(name))


def to_remove(theirs: Mapping[str, Any], ours: Mapping[str, Any]) -> Iterator[SettingsChange]:
    """Yield the changes that take Covey out. A plain value stays, since the person may have had it before."""
    for key, value in entries(ours):
        here = at(theirs, key)
        if isinstance(value, list) and isinstance(here, list):
            yield from (
                SettingsChange("remove", (*key, *place), at(here, place)) for place in _our_positions(here, value)
            )
        elif key[-1] == SERVER and _is_ours(here):
            yield SettingsChange("remove", key, None)
