"""The base class of a tool's arguments, and the types that many arguments have."""

from collections.abc import Iterator
from enum import Enum
from functools import cache
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.fields import FieldInfo

from covey.base.ids import IdKind

# Below the 60 s after which several agents give up on a silent call.
DEFAULT_WAIT = 50.0
MAX_WAIT = 86400.0
MAX_NAMED_PANES = 200
MACHINE = "machine"
"""The argument that every tool takes, which sends the call to that machine."""
NOT_MCP: dict[str, Any] = {"mcp": False}
"""As a field's `json_schema_extra`, this keeps an argument that no agent needs out of the MCP schema."""
BRIEF = "brief"
"""The key of a field's schema that maps its description to MCP's. A description that replaces it is left as it is."""


def not_over_mcp(description: str | None = None) -> object:
    """Return the declaration of an argument that no agent needs over MCP."""
    return Field(description=description, json_schema_extra=NOT_MCP)


def briefly(description: str, for_mcp: str) -> object:
    """Return the declaration of an argument that MCP describes in fewer words than the help does."""
    return Field(description=description, json_schema_extra={BRIEF: {description: for_mcp}})


def only_in_help(description: str) -> object:
    """Return the declaration of an argument whose name is enough for an agent, so that MCP has no description of it."""
    return briefly(description, "")


Address = Annotated[str, Field(min_length=1, max_length=200), only_in_help("a pane's id or handle")]
Id = Annotated[int, Field(ge=1, lt=1 << 53)]
Timeout = Annotated[float, Field(ge=0, le=MAX_WAIT), briefly("seconds, default 50", "seconds")]
Word = Annotated[str, Field(pattern=r"^[^\x00]*$", max_length=100_000)]
"""Text that can be a program's argument."""
FilePath = Annotated[Word, Field(max_length=4096)]
"""A path. No system takes a longer one, and resolving a path costs the square of its length."""

# An argument of one of these types can name something on another machine, and then the call is sent there.
PaneRef = Annotated[Address, IdKind.PANE]
PaneIdRef = Annotated[Id, IdKind.PANE]
TabRef = Annotated[Address, only_in_help("id or name"), IdKind.TAB]
WorkspaceRef = Annotated[Word, only_in_help("a workspace's name or id"), IdKind.WORKSPACE]
RoomRef = Annotated[Word, only_in_help("a room's name"), IdKind.ROOM]
TurnRef = Annotated[Id, IdKind.TURN]
ApprovalRef = Annotated[Id, only_in_help("as `approvals` lists it"), IdKind.APPROVAL]


class NameKind(Enum):
    """A kind of name that sends no call to another machine. It marks an argument's type, for shell completion."""

    AGENT = "agent"
    TOOL = "tool"
    WORKTREE = "worktree"
    MODEL = "model"


AgentName = Annotated[Word, NameKind.AGENT]
ToolName = Annotated[Word, NameKind.TOOL]
WorktreeRef = Annotated[Word, NameKind.WORKTREE]
M = TypeVar("M")
ONE_OR_MANY = BeforeValidator(lambda value: [value] if isinstance(value, str | int) else value)
"""Lets a single word or id stand for a list of one."""
PaneRefs = Annotated[list[PaneRef], ONE_OR_MANY, Field(max_length=MAX_NAMED_PANES)]


class Args(BaseModel):
    """The arguments of one tool."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @classmethod
    @cache
    def by_name(cls) -> dict[str, FieldInfo]:
        """Return the fields under the names that callers give them."""
        return {field.alias or name: field for name, field in cls.model_fields.items()}

    @classmethod
    @cache
    def marked(cls, kind: type[M]) -> dict[str, M]:
        """Return the arguments whose types bear a mark of this class, each with its mark."""
        marks = {name: [*field.metadata, *_marks(field.annotation)] for name, field in cls.by_name().items()}
        return {name: mark for name, found in marks.items() for mark in found if isinstance(mark, kind)}


def _marks(annotation: object) -> Iterator[object]:
    """Yield all that `Annotated` has attached anywhere in a type."""
    yield from getattr(annotation, "__metadata__", ())
    for inner in get_args(annotation):
        yield from _marks(inner)
