"""Edit JSON, with or without comments, and leave every other character as it is."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from covey.agents.launch.connect.changes import KeyPath

_STRING = r'("(?:[^"\\]++|\\.)*+"?)'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?\*/|(/\*.*)", re.DOTALL)
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*[]}])")
_GAP = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"[ \t]*")
_decode = json.JSONDecoder().raw_decode


def _blanked(extra: re.Pattern[str], text: str) -> str:
    return extra.sub(lambda match: match[0] if match.lastindex else re.sub(r"[^\n]", " ", match[0]), text)


def strict(text: str) -> str:
    """Return the text with spaces for its comments and trailing commas, so that every position stays."""
    # Most files have neither, and the parser finds that out far sooner than the patterns do.
    with suppress(ValueError):
        json.loads(text)
        return text
    return _blanked(_LAST_COMMA, _blanked(_COMMENT, text))


def parse(text: str) -> Any:
    bare = strict(text)
    return json.loads(bare) if bare.strip() else None


def has_comments(text: str) -> bool:
    return strict(text) != text


class _Member(NamedTuple):
    """One member of an object or array, with the positions of its start, its value and its end."""

    name: str | int
    start: int
    value: int
    end: int


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _container(text: str, key: KeyPath) -> tuple[int, list[_Member], int]:
    """Return where the object or array at a key opens, its members, and where it closes."""
    bare = strict(text)
    opening = _past(_GAP, bare, 0)
    for part in (*key, None):
        members: list[_Member] = []
        start = _past(_GAP, bare, opening + 1)
        while bare[start] not in "]}":
            name, after = _decode(bare, start) if bare[opening] == "{" else (len(members), start)
            value = _past(_GAP, bare, after)
            _, end = _decode(bare, value)
            members.append(_Member(name, start, value, end))
            start = _past(_GAP, bare, end)
        if part is not None:
            opening = {member.name: member.value for member in members}[part]
    return opening, members, start


def _indent(text: str, position: int) -> str:
    line = text.rfind("\n", 0, position) + 1
    return text[line : _past(_INDENT, text, line)]


def _comma_after(text: str, member: _Member) -> int | None:
    rest = _blanked(_COMMENT, text)[member.end :].lstrip()
    return len(text) - len(rest) if rest.startswith(",") else None


def put(text: str, key: KeyPath, name: str | int, value: Any) -> str:
    if not strict(text).strip():
        text += "{}\n" if text[-1:] in ("", "\n") else "\n{}\n"
    opening, members, closing = _container(text, key)
    if found := {member.name: member for member in members}.get(name):
        return text[: found.value] + json.dumps(value, ensure_ascii=False) + text[found.end :]
    entry = f"{json.dumps(name)}: " if isinstance(name, str) else ""
    end = len(text[:closing].rstrip())
    if "\n" in text[end:closing] or not (members or key):
        first = re.search(r'\n([ \t]+)"', text)
        step = first[1] if first else "  "
        own_line = members and "\n" in text[opening : members[-1].start]
        indent = _indent(text, members[-1].start) if own_line else _indent(text, opening) + step
        entry = f"\n{entry}{json.dumps(value, indent=step, ensure_ascii=False)}".replace("\n", f"\n{indent}")
        if "\n" not in text[end:closing]:
            entry += "\n"
    else:
        entry = (" " if members else "") + entry + json.dumps(value, ensure_ascii=False)
    if not members:
        return text[:end] + entry + text[end:]
    last = members[-1]
    if _comma_after(text, last):
        return f"{text[:end]}{entry},{text[end:]}"
    return f"{text[: last.end]},{text[last.end : end]}{entry}{text[end:]}"


def drop(text: str, key: KeyPath, name: str | int) -> str:
    _, members, _ = _container(text, key)
    index = {member.name: index for index, member in enumerate(members)}[name]
    member = members[index]
    before = text[: member.start]
    after = text[member.end :]
    if comma := _comma_after(text, member):
        after = text[member.end : comma] + text[comma + 1 :]
    elif index and (comma := _comma_after(text, members[index - 1])):
        before = before[:comma] + before[comma + 1 :]
    # What follows on its line must not end up inside a comment on the line above.
    starts_line = "\n" in before[len(before.rstrip()) :]
    return before + after.lstrip(" \t") if starts_line and after.partition("\n")[0].strip() else before.rstrip() + after
