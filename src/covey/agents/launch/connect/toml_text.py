"""Edit TOML, keeping its comments and layout."""

import tomllib
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from covey.agents.launch.connect.changes import KeyPath, at


def parse(text: str) -> Any:
    return tomllib.loads(text)


def has_comments(text: str) -> bool:
    return "#" in text


def _document(text: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise ValueError(error) from error


def put(text: str, key: KeyPath, name: str | int, value: Any) -> str:
    document = _document(text)
    parent = at(document, key)
    if isinstance(name, int):
        parent.append(value)
    elif isinstance(value, dict) and not isinstance(parent, InlineTable):
        # At the end, so that it does not come between a table and the comment above it.
        for part in reversed((*key, name)):
            value = {part: value}
        return (text.removesuffix("\n") + "\n\n" if text else "") + tomlkit.dumps(value)
    else:
        parent[name] = value
    return tomlkit.dumps(document)


def _alike(one: list[str], other: list[str]) -> int:
    """Return how many lines both begin with."""
    shorter = min(len(one), len(other))
    return next((index for index in range(shorter) if one[index] != other[index]), shorter)


def drop(text: str, key: KeyPath, name: str | int) -> str:
    document = _document(text)
    del at(document, key)[name]
    old = text.splitlines(keepends=True)
    new = tomlkit.dumps(document).splitlines(keepends=True)
    # The comments above a table count as the end of the one before, and would go with that.
    start = _alike(old, new)
    same = _alike(old[start:][::-1], new[start:][::-1])
    gone = [line for line in old[start : len(old) - same] if line not in new[start : len(new) - same]]
    new[start:start] = [line for line in gone if line.lstrip().startswith("#")]
    return "".join(new) if same else "".join(new).rstrip("\n") + "\n"
