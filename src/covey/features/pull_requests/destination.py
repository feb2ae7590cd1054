"""Where a worktree's pull request goes: the repository and branch that are pushed to, and those to merge into."""

from dataclasses import dataclass

from covey.features.pull_requests.forges.interface import ByBranch
from covey.features.pull_requests.forges.locator import ForgeSite
from covey.features.pull_requests.remotes import is_same


@dataclass(frozen=True)
class Destination:
    """The two ends of a pull request."""

    site: ForgeSite
    repository: str
    """The repository that has the pull request."""
    base: str
    head_repository: str
    """The repository that has the branch. It is empty if that has been deleted."""
    branch: str
    remote: str
    """The git remote through which both repositories are reached."""

    @property
    def by_branch(self) -> ByBranch:
        return ByBranch(self.repository, self.head_repository, self.branch)

    @property
    def is_from_fork(self) -> bool:
        return not is_same(self.repository, self.head_repository)
