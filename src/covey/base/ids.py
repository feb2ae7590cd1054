"""The types of ids, and of the names that stand for them. A field's type says what it refers to.

Routing to another machine, renumbering across a link and shell completion all follow from these types.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Annotated, Self

from pydantic import PlainSerializer, PlainValidator, SerializationInfo, WithJsonSchema

from covey.base.readers import Reader, current_reader


class IdKind(Enum):
    """A kind of thing that each machine numbers or names by itself. It marks a type as referring to one."""

    PANE = "pane"
    TAB = "tab"
    WORKSPACE = "workspace"
    TURN = "turn"
    APPROVAL = "approval"
    ROOM = "room"
    NEED = "need"


PaneId = Annotated[int, IdKind.PANE]
TabId = Annotated[int, IdKind.TAB]
WorkspaceId = Annotated[int, IdKind.WORKSPACE]
TurnId = Annotated[int, IdKind.TURN]
ApprovalId = Annotated[int, IdKind.APPROVAL]
RoomId = Annotated[int, IdKind.ROOM]
PaneHandle = Annotated[str, IdKind.PANE]
WorkspaceName = Annotated[str, IdKind.WORKSPACE]
RoomName = Annotated[str, IdKind.ROOM]


@dataclass(frozen=True)
class Hint(ABC):
    """A part of a `Sentence` whose words depend on its reader. The kinds are in `hints.py`."""

    parts: tuple["Part", ...]

    @abstractmethod
    def words(self, reader: Reader) -> Sequence["Part"]:
        """Return the parts that this reader is shown."""

    def __str__(self) -> str:
        return "".join(map(str, _pieces([self], current_reader())))


Part = str | int | Hint


class Sentence(str):
    """Text that mentions ids, as in `Sentence("Turn ", turn.id, " has ended.")`. Every integer part is an id.

    It is an ordinary string on this machine. A caller on another machine is given it with the ids that it knows.
    A part can also be a `Hint`, which is worded for the door by which the sentence leaves.
    Formatting one into a longer string loses both, so pass it as a part instead.
    """

    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> Self:
        sentence = super().__new__(cls, "".join(map(str, parts)))
        sentence.parts = tuple(inner for part in parts for inner in parts_of(part))
        return sentence

    def __format__(self, spec: str) -> str:
        return format(str(worded(self, current_reader())), spec)


def joined(separator: str, parts: Iterable[Part]) -> Sentence:
    """Join ids or sentences as `str.join` would, without losing the ids."""
    return Sentence(*[piece for part in parts for piece in (separator, part)][1:])


def parts_of(text: Part) -> tuple[Part, ...]:
    return text.parts if isinstance(text, Sentence) else (text,)


def _pieces(parts: Iterable[Part], reader: Reader) -> Iterator[str | int]:
    for part in parts:
        if isinstance(part, Hint):
            yield from _pieces(part.words(reader), reader)
        elif isinstance(part, Sentence):
            yield from _pieces(part.parts, reader)
        else:
            yield part


def worded(text: str, reader: Reader) -> str:
    """Return a sentence with its hints in a reader's words, and its ids still apart. Other text stays as it is."""
    return Sentence(*_pieces(text.parts, reader)) if isinstance(text, Sentence) else text


def changed(text: str, texts: Callable[[str], str] = str, ids: Callable[[int], int] = int) -> Sentence:
    """Return a sentence with one function applied to each of its texts, and another to each id, also in its hints."""

    def change(part: Part) -> Part:
        if isinstance(part, Hint):
            return replace(part, parts=tuple(map(change, part.parts)))
        return ids(part) if isinstance(part, int) else texts(part)

    return Sentence(*map(change, parts_of(text)))


KEEP_PARTS = "keep the parts of sentences"
"""The context in which a model's `Sentence` is serialised as a list of its parts, for another machine to renumber."""


def _read_sentence(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(type(part) in (str, int) for part in value):
        return Sentence(*value)
    raise ValueError("a sentence is a text, or a list of texts and ids")


def _write_sentence(text: str, info: SerializationInfo) -> object:
    text = worded(text, current_reader())
    return text.parts if isinstance(text, Sentence) and info.context == KEEP_PARTS else str(text)


SentenceField = Annotated[
    str, PlainValidator(_read_sentence), PlainSerializer(_write_sentence), WithJsonSchema({"type": "string"})
]
"""The type of a model's field that may hold a `Sentence`. A plain `str` field would lose its parts."""
