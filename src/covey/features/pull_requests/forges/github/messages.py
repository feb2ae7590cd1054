"""The requests that go to GitHub, and the shapes that all its replies share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    """One request to GitHub's API."""

    method: str
    path: str
    """`graphql`, or a path of the REST API with no slash at its start."""
    body: Mapping[str, object] | None = None
    is_log: bool = False


@dataclass(frozen=True)
class Reply:
    """GitHub's reply, after any redirect."""

    status: int
    headers: Mapping[str, str]
    """The headers, by their names in lower case."""
    body: bytes

    def number(self, header: str) -> int | None:
        value = self.headers.get(header, "")
        return int(value) if value.isdecimal() and len(value) < 16 else None


class Problem(BaseModel):
    """One of the errors that a reply lists."""

    message: str = ""
    type: str | None = None
    path: list[str | int] | None = None
    extensions: dict[str, Any] | None = None


class Envelope(BaseModel):
    """The top of a GraphQL answer, or of any failure."""

    data: dict[str, Any] | None = None
    message: str = ""
    errors: list[Problem | str] = []

    @property
    def problems(self) -> list[Problem]:
        return [Problem(message=error) if isinstance(error, str) else error for error in self.errors]


class Node(BaseModel):
    """An object in a GraphQL answer."""

    model_config = ConfigDict(alias_generator=to_camel)


class PageInfo(Node):
    """Whether a list goes on, in the direction in which it is read. Queries give both directions these names."""

    has_more: bool
    cursor: str | None


class Nodes(Node, Generic[T]):
    """Items of a list. One that the login may not see is null."""

    nodes: list[T | None] | None

    @property
    def items(self) -> list[T]:
        return [node for node in self.nodes or [] if node is not None]


class Page(Nodes[T], Generic[T]):
    page_info: PageInfo

    @property
    def next_cursor(self) -> str | None:
        return self.page_info.cursor if self.page_info.has_more and self.nodes else None


class Actor(Node):
    kind: str = Field(alias="__typename")
    login: str


class Named(Node):
    name_with_owner: str


class Identified(Node):
    id: str


def name_of(actor: Actor | None) -> str:
    """Return an author's name as GitHub's pages show it. An app may have the same login as a person."""
    if actor is None:
        return "ghost"
    return f"{actor.login}[bot]" if actor.kind == "Bot" else actor.login
