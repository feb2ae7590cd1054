"""What a caller can ask of a pull request."""

from dataclasses import dataclass

from covey.features.worktrees.commands import WorktreeCommand


@dataclass(frozen=True)
class Request:
    """The options of one run of `pr`. None leaves a choice to Covey, or a part of a pull request as it is."""

    title: str | None = None
    body: str | None = None
    is_draft: bool | None = None
    base: str | None = None
    remote: str | None = None
    repository: str | None = None
    branch: str | None = None
    message: str | None = None
    check: WorktreeCommand | None = None
    is_check_given: bool = False
    """Whether the caller named the check, or said that none runs. Otherwise it is the workspace's."""
    allowed: tuple[str, ...] = ()
    """The files that may hold conflict markers or secrets."""
    force: bool = False
    """Whether it goes ahead while an agent is in a turn."""
    with_base: bool = False
    """Whether commits of the local base that have never been pushed may go too."""
    fix: bool = False
    task: int | None = None
