"""The parts of a `Sentence` that tell of commands and arguments, which each door has its own words for.

    use("wait", turn=12)    `wait --turn 12` at a command line, and `wait(turn=12)` over MCP
    option("no_wait")       --no-wait at a command line, and `no_wait` over MCP
    advice(...)             left out of the page, which has its own controls

In a result's `plain` they can be formatted into any string. Elsewhere the reader is not known yet, so they are parts of
a `Sentence`, which is raised in an error or kept in a `SentenceField`. Outside `advice`, a caller of the page's
HTTP routes is given the words of MCP.
"""

import json
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from covey.base.ids import Hint, Part, Sentence, joined
from covey.base.readers import Door, Reader
from covey.base.suggestions import did_you_mean
from covey.base.text import flag


def _typed(value: Part) -> Part:
    """Return a value as it is typed at a shell."""
    return shlex.quote(value) if isinstance(value, str) and (" " in value or not value) else value


def _as_json(value: Part, kind: str | None) -> Part:
    """Return a value as JSON of this type has it. A word in capitals stands for one that the reader chooses."""
    if kind == "array":
        items = value.split(",") if isinstance(value, str) else [value]
        return Sentence("[", joined(", ", [_as_json(item, None) for item in items]), "]")
    if not isinstance(value, str):
        return Sentence('"', value, '"') if kind == "string" else value
    if value.isupper() or (value.isdecimal() and kind != "string"):
        return value
    return json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True)
class _Option(Hint):
    """An argument. Its one part, if it has any, is its value."""

    name: str
    typed_as: str

    def typed(self) -> Sentence:
        return joined(" ", [self.typed_as, *map(_typed, self.parts)])

    def called(self, kind: str | None = None) -> Sentence:
        return Sentence(f"{self.name}=", _as_json(self.parts[0], kind) if self.parts else "true")

    def words(self, reader: Reader) -> Sequence[Part]:
        if reader.door is Door.PAGE and not self.parts:
            return [self.name.replace("_", " ")]
        if reader.door is not Door.COMMAND_LINE:
            return ["`", self.called() if self.parts else self.name, "`"]
        return ["`", self.typed(), "`"] if self.parts else [self.typed_as]


@dataclass(frozen=True)
class _Options(Hint):
    """Some arguments that are given together."""

    def words(self, reader: Reader) -> Sequence[Part]:
        given = [part for part in self.parts if isinstance(part, _Option)]
        if reader.door is not Door.COMMAND_LINE:
            return ["`", joined(", ", [one.called() for one in given]), "`"]
        return ["`", joined(" ", [one.typed() for one in given]), "`"]


@dataclass(frozen=True)
class _Use(Hint):
    """A call of a tool. Its parts are the positional values and then the options."""

    title: str

    def words(self, reader: Reader) -> Sequence[Part]:
        title = self.title.removeprefix("covey ")
        named = [part for part in self.parts if isinstance(part, _Option)]
        values = [part for part in self.parts if not isinstance(part, _Option)]
        typed = [*map(_typed, values), *(one.typed() for one in named)]
        if reader.door is Door.COMMAND_LINE:
            return ["`", joined(" ", [self.title, *typed]), "`"]
        form = reader.mcp_form(title)
        if form is None or any(one.name not in form.types for one in named):
            return ["`", joined(" ", [f"covey {title}", *typed]), "` at a shell"]
        name, _, action = title.partition(" ")
        given = [option("action", action)] if action else []
        given += [*map(option, form.positional, values), *named]
        arguments = joined(", ", [one.called(form.types.get(one.name)) for one in given])
        return ["`", name, "(", arguments, ")`"] if given else ["`", name, "`"]


@dataclass(frozen=True)
class _Advice(Hint):
    """Words that are no use in the page."""

    in_page: str

    def words(self, reader: Reader) -> Sequence[Part]:
        return [self.in_page] if reader.door is Door.PAGE else self.parts


@dataclass(frozen=True)
class _ForOthers(Hint):
    """Words that are no use to the owner."""

    for_owner: str

    def words(self, reader: Reader) -> Sequence[Part]:
        return [self.for_owner] if reader.is_owner else self.parts


def option(name: str, value: Part | None = None, typed_as: str | None = None) -> _Option:
    """Mention an argument by its name. `typed_as` is for one that has no flag, such as PANE."""
    return _Option(() if value is None else (value,), name, typed_as or flag(name))


def options(**values: Part) -> Hint:
    """Mention some arguments with their values. A switch has the value True."""
    return _Options(tuple(option(name, None if one is True else one) for name, one in values.items()))


def use(title: str, /, *values: Part, **named: Part) -> Hint:
    """Mention a call, as in `use("worktree remove", name, force=True)`. As in any `Sentence`, an integer is an id.

    A title that begins with `covey` keeps that word at a command line.
    """
    return _Use((*values, *options(**named).parts), title)


def advice(*parts: Part, in_page: str = "") -> Hint:
    """Mark words that tell of commands or arguments. The page shows `in_page` in their place."""
    return _Advice(Sentence(*parts).parts, in_page)


def advised(fact: Part, *parts: Part, in_page: str = "") -> Sentence:
    """Return the sentence "FACT; ADVICE.", which in the page is "FACT." or "FACT; IN_PAGE."."""
    return Sentence(fact, advice("; ", *parts, in_page=in_page and f"; {in_page}"), ".")


def not_found(fact: str, word: str, names: Iterable[str], lister: str) -> Sentence:
    """Return the sentence for a name that nothing has. Only the owner is told of a like name, as only they see all."""
    where = advised("", use(lister), " lists them")
    guess = did_you_mean("", word, names)
    return Sentence(fact, for_others(where, for_owner=guess) if guess else where)


def for_others(*parts: Part, for_owner: str = "") -> Hint:
    """Mark words that send the reader to the owner. The owner is shown `for_owner` in their place."""
    return _ForOthers(Sentence(*parts).parts, for_owner)


# These names and the classes' fields are in stored records.
_KINDS: dict[str, type[Hint]] = {
    "option": _Option,
    "options": _Options,
    "use": _Use,
    "advice": _Advice,
    "for others": _ForOthers,
}
_PACKED = "sentence with hints"


def packed(value: object) -> object:
    """Return a value as JSON can store it. Only a sentence that has hints changes."""

    def pack(part: Part) -> object:
        if not isinstance(part, Hint):
            return part
        kind = next(name for name, one in _KINDS.items() if type(part) is one)
        return vars(part) | {"kind": kind, "parts": list(map(pack, part.parts))}

    if isinstance(value, Sentence) and any(isinstance(part, Hint) for part in value.parts):
        return {_PACKED: list(map(pack, value.parts))}
    return value


def unpacked(stored: dict[str, Any]) -> object:
    """Return the sentence that `packed` made an object of, or any other object as it is."""

    def unpack(part: str | int | dict[str, Any]) -> Part:
        if not isinstance(part, dict):
            return part
        fields: dict[str, Any] = part | {"parts": tuple(map(unpack, part["parts"]))}
        return _KINDS[fields.pop("kind")](**fields)

    return Sentence(*map(unpack, stored[_PACKED])) if isinstance(stored.get(_PACKED), list) else stored
