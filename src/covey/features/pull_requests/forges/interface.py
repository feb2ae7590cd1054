"""What Covey needs of a forge, and the plain data that one answers with.

A repository is named `owner/name`, in any letter case. All text from a forge is data, and is returned as it came.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from covey.features.pull_requests.forges.quota import Quota

MAX_LOG_BYTES = 8 << 20
MAX_COMMENTS = 1000
PullStatus = Literal["open", "merged", "closed"]
CheckStatus = Literal["pending", "passed", "failed"]
WORST_FIRST: tuple[CheckStatus, ...] = ("failed", "pending", "passed")
ReviewStatus = Literal["none", "requested", "approved", "changes requested"]


@dataclass(frozen=True)
class Repository:
    """A repository on a forge, as the person's login sees it."""

    name: str
    """The name as the forge now spells it, which follows a rename."""
    default_branch: str
    can_push: bool
    parent: str | None
    """The repository that this is a fork of."""


@dataclass(frozen=True)
class Check:
    """The latest run of one check on a commit."""

    name: str
    status: CheckStatus
    """A check that was skipped or neutral has passed. One that was cancelled or timed out has failed."""
    url: str | None = None
    summary: str = ""
    log_key: str | None = None
    """What the forge needs in order to find the log. Only the forge reads it."""
    has_verdict: bool = True
    """False if it failed without judging the code, as when it was cancelled or awaits someone's approval."""


@dataclass(frozen=True)
class Pull:
    """A pull request as the forge last described it."""

    number: int
    url: str
    title: str
    """The title, without any prefix by which the forge marks a draft."""
    author: str
    status: PullStatus
    is_draft: bool
    head: str
    """The last commit. Of one that has been merged, it is the last commit that was merged."""
    head_repository: str | None
    """The repository of the branch, unless that has been deleted."""
    head_branch: str
    base_branch: str
    checks: tuple[Check, ...] = ()
    review: ReviewStatus = "none"
    has_conflicts: bool | None = None
    """None while the forge has not worked that out."""
    activity: str = ""
    """A value that changes when `Forge.comments` would answer differently. It is empty if there are no comments."""


@dataclass(frozen=True)
class ByNumber:
    """A question about a known pull request."""

    repository: str
    number: int


@dataclass(frozen=True)
class ByBranch:
    """A question for the pull request of a branch: the open one, or else the newest."""

    repository: str
    head_repository: str
    head_branch: str


Question = ByNumber | ByBranch


@dataclass(frozen=True)
class Comment:
    """A comment on a pull request or on one of its lines, or the text of a review."""

    key: str
    """A name that no other comment of the pull request has, and that an edit does not change."""
    author: str
    can_write: bool
    """Whether the forge has confirmed that the author may push to the repository. In any doubt it is False."""
    text: str
    url: str
    path: str | None = None
    line: int | None = None
    """The line in `commit`'s version of the file, or with `is_removed_line` in the base's."""
    commit: str | None = None
    is_removed_line: bool = False


@dataclass(frozen=True)
class Issue:
    """An issue of a repository."""

    number: int
    url: str
    title: str
    body: str
    author: str
    can_write: bool
    """As for a comment."""
    is_open: bool


@dataclass(frozen=True)
class NewPull:
    """A pull request that is to be opened."""

    head_repository: str
    head_branch: str
    base_branch: str
    title: str
    body: str
    is_draft: bool


@dataclass(frozen=True)
class PullEdit:
    """Changes to a pull request. None leaves a part as it is."""

    title: str | None = None
    body: str | None = None
    base_branch: str | None = None
    is_draft: bool | None = None


@dataclass(frozen=True)
class GitLogin:
    """How git can use the forge's login over HTTP, when it has none of its own."""

    helper: str
    """The value for `credential.helper`. It holds no secret."""
    variables: Mapping[str, str]


class Forge(Protocol):
    """One forge, as one login reaches it.

    Each failure is a CoveyError of one sentence: NotInstalledError, NotSignedInError, NotFoundError, LimitError for a
    rate limit, ForgeRefusedError or ForgeUnreachableError. Each request calls `quota.check`, and reports to `quota`.
    """

    url: str
    """The address of the forge's front page, with no slash at the end."""
    quota: Quota
    git_login: GitLogin

    async def repository(self, name: str) -> Repository: ...

    async def fork(self, name: str) -> Repository:
        """Return the person's own fork of a repository, once it can be pushed to. It is made if there is none."""

    async def pulls(self, questions: Sequence[Question]) -> dict[Question, Pull | None]:
        """Answer all questions in as few requests as the forge allows. What is missing or hidden is None."""

    async def open(self, repository: str, new: NewPull) -> Pull: ...

    async def edit(self, repository: str, number: int, edit: PullEdit) -> Pull: ...

    async def comments(self, repository: str, number: int) -> list[Comment]:
        """Return the newest `MAX_COMMENTS`, oldest first, apart from the empty, unsubmitted, hidden and resolved."""

    async def log(self, repository: str, check: Check) -> bytes:
        """Return the last `MAX_LOG_BYTES` of a check's log, or nothing if the forge itself has none."""

    async def issue(self, repository: str, number: int) -> Issue:
        """Return an issue. The number of a pull request is refused."""
