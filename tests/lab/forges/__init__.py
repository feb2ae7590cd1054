"""Forges for tests: a real Gitea, and a stand-in for GitHub that the real `gh` talks to. Both are driven alike.

Each has three accounts. Covey is logged in as `AUTHOR`. `MAINTAINER` owns the repositories, and `STRANGER` can only
read them and comment.
"""

from abc import ABC, abstractmethod
from pathlib import Path

AUTHOR = "author"
MAINTAINER = "maintainer"
STRANGER = "stranger"


class HostedRepo(ABC):
    """A repository on a forge, with all that people do to it there."""

    name: str
    """`owner/name`."""
    url: str
    """The address for a git remote. It holds no login."""

    @abstractmethod
    def push(self, repo, refspec, user=MAINTAINER):
        """Push from a `tests.lab.repos.Repo` as a user, by force, without the help of any remote."""

    @abstractmethod
    def fetch(self, repo, ref):
        """Bring a ref's commits into a `Repo`, and return its commit."""

    @abstractmethod
    def branches(self):
        """Return each branch's commit, by name."""

    @abstractmethod
    def fork(self, user=AUTHOR):
        """Return a user's new fork."""

    @abstractmethod
    def protect(self, branch):
        """Refuse every push to a branch, which need not exist yet."""

    @abstractmethod
    def open_pull(self, branch, title, user=AUTHOR, fork=None, base="main"):
        """Open a pull request from a branch here, or of a fork, and return its number."""

    @abstractmethod
    def pulls(self):
        """Return every pull request by number, as a dict of title, body, draft, state, head (`owner:branch`), base."""

    @abstractmethod
    def comment(self, number, text, user=MAINTAINER):
        """Comment on a pull request as a whole, and return the comment's id."""

    @abstractmethod
    def edit_comment(self, comment, text):
        """Change a comment that `comment` made, or with None delete it."""

    @abstractmethod
    def review(self, number, verdict, text="", lines=(), user=MAINTAINER):
        """Submit a review: `approve`, `changes` or `comment`. Each of `lines` is (path, line, text).

        A negative line is a removed one.
        """

    @abstractmethod
    def set_check(self, commit, name, status, summary="", log=None):
        """Report a check as `pending`, `passed` or `failed`. Only a forge that `keeps_logs` takes a log."""

    @abstractmethod
    def merge(self, number, how="merge"):
        """Merge by `merge`, `squash` or `rebase`, and delete the branch."""

    @abstractmethod
    def close(self, number):
        """Close a pull request without merging it."""

    @abstractmethod
    def open_issue(self, title, body="", user=MAINTAINER):
        """Open an issue, and return its number."""


class ForgeLab(ABC):
    """A forge on the loopback interface."""

    env: dict[str, str]
    """The variables with which Covey, and the git that it runs, reach the forge as `AUTHOR`."""
    programs: list[Path]
    """The folders that have to be on PATH."""
    keeps_logs: bool

    @abstractmethod
    def host(self, repo, author_can_push=True):
        """Make a public `HostedRepo` of `MAINTAINER`'s with a name of its own, and push a `Repo`'s main to it."""
