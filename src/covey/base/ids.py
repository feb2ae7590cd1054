"""The types of ids, and of the names that stand for them. A field's type says what it refers to.

Routing to another machine, renumbering across a link and shell completion all follow from these types.
"""

from collections.abc import Iterable
from enum import Enum
from typing import Annotated, Self

from pydantic import PlainSerializer, PlainValidator, SerializationInfo, WithJsonSchema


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


class Sentence(str):
    """Text that mentions ids, as in `Sentence("Turn ", turn.id, " has ended.")`. Every integer part is an id.

    It is an ordinary string on this machine. A caller on another machine is given it with the ids that it knows.
    Formatting one into a longer string loses that, so pass it as a part instead.
    """

    parts: tuple[str | int, ...]

    def __new__(cls, *parts: str | int) -> Self:
        sentence = super().__new__(cls, "".join(map(str, parts)))
        sentence.parts = tuple(inner for part in parts for inner in parts_of(part))
        return sentence


def joined(separator: str, parts: Iterable[str | int]) -> Sentence:
    """Join ids or sentences as `str.join` would, without losing the ids."""
    return Sentence(*[piece for part in parts for piece in (separator, part)][1:])


def parts_of(text: str | int) -> tuple[str | int, ...]:
    return text.parts if isinstance(text, Sentence) else (text,)


KEEP_PARTS = "keep the parts of sentences"
"""The context in which a model's `Sentence` is serialised as a list of its parts, for another machine to renumber."""


def _read_sentence(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(type(part) in (str, int) for part in value):
        return Sentence(*value)
    raise ValueError("a sentence is a text, or a list of texts and ids")


def _write_sentence(text: str, info: SerializationInfo) -> object:
    return text.parts if isinstance(text, Sentence) and info.context == KEEP_PARTS else str(text)


SentenceField = Annotated[
    str, PlainValidator(_read_sentence), PlainSerializer(_write_sentence), WithJsonSchema({"type": "string"})
]
"""The type of a model's field that may hold a `Sentence`. A plain `str` field would lose its parts."""
