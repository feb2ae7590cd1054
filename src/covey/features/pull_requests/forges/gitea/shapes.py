"""The parts of Gitea's and Forgejo's answers that Covey reads."""

from typing import Annotated, Any

from pydantic import AliasChoices, AwareDatetime, BaseModel, Field, model_validator

# These two go into the paths of later requests, and into git's arguments.
Commit = Annotated[str, Field(pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})?$")]
RepositoryName = Annotated[str, Field(pattern=r"^[\w.-]+/[\w.-]+$")]


class Shape(BaseModel):
    """An object in an answer."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        """Go writes an empty list as null, so a null counts as absent."""
        if isinstance(given, dict):
            return {name: value for name, value in given.items() if value is not None}
        return given


class Complaint(Shape):
    message: str


class Settings(Shape):
    max_response_items: int = Field(gt=0)


class User(Shape):
    """An account. The default stands for one that has been deleted."""

    id: int = -1
    login: str = "Ghost"


class Rights(Shape):
    push: bool = False


class Named(Shape):
    full_name: RepositoryName


class Repo(Named):
    id: int
    html_url: str
    default_branch: str
    permissions: Rights = Field(default_factory=Rights)
    parent: Named | None = None
    archived: bool = False
    mirror: bool = False
    original_url: str = ""
    """Where the repository was migrated from."""
    created_at: AwareDatetime | None = None


class Found(Shape):
    data: list[Repo] = []


class Head(Shape):
    label: str
    """The branch. `ref` stops naming it once it has been deleted."""
    sha: Commit = ""
    repo: Repo | None = None


class Base(Shape):
    label: str
    sha: Commit = ""
    repo: Repo


class PullRequest(Shape):
    number: int
    html_url: str
    title: str
    user: User = Field(default_factory=User)
    state: str
    merged: bool = False
    draft: bool | None = None
    mergeable: bool = False
    merge_base: str = ""
    head: Head
    base: Base
    updated_at: AwareDatetime
    comments: int = 0
    review_comments: int = 0
    """The number of submitted reviews, despite its name."""
    requested_reviewers: list[User | None] = []
    """Everyone who has been asked for a review, or has given a verdict."""
    requested_reviewers_teams: list[object] = []

    @property
    def is_open(self) -> bool:
        return self.state == "open"


class GitObject(Shape):
    sha: Commit


class Ref(Shape):
    ref: str
    object: GitObject


class Status(Shape):
    context: str = ""
    status: str
    description: str = ""
    target_url: str = ""


class Statuses(Shape):
    statuses: list[Status] = []


class Remark(Shape):
    """Something that a person wrote on a pull request."""

    id: int
    user: User = Field(default_factory=User)
    body: str = ""
    html_url: str = ""


class IssueComment(Remark):
    created_at: AwareDatetime


class Review(Remark):
    state: str = ""
    team: Shape | None = None
    commit_id: Commit = ""
    official: bool = False
    dismissed: bool = False
    comments_count: int = 0
    submitted_at: AwareDatetime


class LineComment(IssueComment):
    path: str
    position: int = 0
    original_position: int = 0
    """The line in the base's version, if the comment is on a removed line."""
    commit_id: Commit = ""
    """The commit that last changed the line."""
    diff_hunk: str = ""
    resolver: User | None = None
    extra_lines_count: int | None = None
    """A field that only Forgejo has."""


class Ticket(Shape):
    """An issue, or a pull request that was asked for as one."""

    created_at: AwareDatetime
    number: int
    html_url: str
    title: str
    body: str = ""
    user: User = Field(default_factory=User)
    state: str
    pull_request: Shape | None = None


class Team(Shape):
    id: int
    permission: str = ""
    units_map: dict[str, str] = {}


class Permission(Shape):
    permission: str


class Membership(Shape):
    is_owner: bool = False


class Run(Shape):
    id: int
    number: int = Field(validation_alias=AliasChoices("run_number", "index_in_repo"))


class Runs(Shape):
    workflow_runs: list[Run] = []


class Job(Shape):
    id: int
    html_url: str = ""


class Jobs(Shape):
    jobs: list[Job] = []
