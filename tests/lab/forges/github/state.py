"""What the stand-in remembers, as plain data."""

import json
from dataclasses import dataclass, field

HOST = "github.localhost"
LOG_HOST = "logs.localhost"
MEMBER = "member"
"""A member of the owning organization who may only read."""
BOT = "maintainer[bot]"
"""An app whose login in GraphQL is the same as a writer's."""


class QueryError(Exception):
    """An error that GitHub itself would list in a GraphQL answer."""

    def __init__(self, kind, message):
        super().__init__(message)
        self.kind = kind


@dataclass
class Answer:
    status: int
    body: object = b""
    """JSON as Python's values, or bytes to send as they are."""
    headers: dict = field(default_factory=dict)

    def encoded(self):
        """Return the headers and the bytes."""
        if isinstance(self.body, bytes):
            return self.headers, self.body
        return {"Content-Type": "application/json; charset=utf-8", **self.headers}, json.dumps(self.body).encode()


@dataclass
class Exchange:
    """An entry in the log of the API's requests."""

    method: str
    path: str
    body: dict | None
    status: int
    points: int


@dataclass
class Text:
    """A comment of any kind, a review or an issue's body. The author is None if the account has been deleted."""

    id: int
    author: str | None
    body: str
    created: str
    state: str | None = None
    edited: str | None = None
    editor: str | None = None
    is_minimized: bool = False


@dataclass
class Thread:
    id: int
    path: str
    line: int | None
    """Negative for a removed line, and None for the whole file."""
    commit: str
    comments: list
    is_resolved: bool = False


@dataclass
class Run:
    """A check run. Only a job of GitHub Actions has a workflow."""

    id: int
    name: str
    conclusion: str | None
    title: str = ""
    log: str | bytes | None = None
    has_expired: bool = False
    workflow: str | None = "CI"
    event: str = "pull_request"
    text: str | None = None
    annotations: tuple = ()
    """Each is (path, line, message)."""


@dataclass
class Status:
    name: str
    state: str
    description: str


@dataclass
class Issue:
    number: int
    title: str
    text: Text
    is_closed: bool = False


@dataclass
class Pull:
    number: int
    title: str
    body: str
    author: str | None
    source: object
    """The repository of the branch."""
    branch: str
    base: str
    updated: str
    is_draft: bool = False
    state: str = "OPEN"
    head: str = ""
    comments: list = field(default_factory=list)
    reviews: list = field(default_factory=list)
    threads: list = field(default_factory=list)
    requested_reviewers: list = field(default_factory=list)
