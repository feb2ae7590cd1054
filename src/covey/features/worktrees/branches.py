"""The branch that a worktree is on, and the base that it begins from. Its I/O blocks."""

from dataclasses import dataclass
from typing import Self

from covey.base.errors import AmbiguousError, BusyError, NotFoundError, UsageError
from covey.base.hints import advised, option
from covey.git.checkout import heads
from covey.git.names import name_list, short_ref
from covey.git.program import Git
from covey.workspace.names import numbered

BRANCH_PREFIX = "covey"


@dataclass(frozen=True)
class Branches:
    """The names of a repository's branches, in lower case, since a disk may not tell the cases apart."""

    names: frozenset[str]

    @classmethod
    def of(cls, git: Git) -> Self:
        return cls(
            frozenset(git.text("for-each-ref", "--format=%(refname:strip=2)", "refs/heads").casefold().split("\n"))
        )

    def __contains__(self, branch: str) -> bool:
        return branch.casefold() in self.names

    def name_for(self, worktree_name: str) -> str:
        """Return the branch that Covey makes for a worktree. No branch can lie under another's name."""
        separator = "-" if BRANCH_PREFIX in self else "/"
        return f"{BRANCH_PREFIX}{separator}{worktree_name}"

    def free_name_for(self, worktree_name: str) -> str:
        return next(branch for branch in numbered(self.name_for(worktree_name)) if branch not in self)


@dataclass(frozen=True)
class ExistingBranch:
    """A branch that a worktree is made on."""

    name: str
    ref: str
    """The branch's whole ref, or that of the remote branch which it is still to be made from."""


def starting_point(git: Git, base: str | None) -> tuple[str | None, str]:
    """Return the whole ref of a base, if it is one, and its commit."""
    start = git.commit(base or "HEAD")
    if not start:
        raise NotFoundError(
            f"There is no branch or commit {base[:80]!r}." if base else "The repository has no commit yet; make one."
        )
    ref = git.full_ref(base or "HEAD")
    is_ref = ref and ref.startswith("refs/")
    return (ref if is_ref else None), start


def fork_point(git: Git, work: str, base_ref: str | None, base_commit: str) -> str:
    """Return the commit at which work that exists already left its base."""
    if work == base_ref:
        raise UsageError(
            advised(
                f"{short_ref(work)} cannot be its own base",
                "name another with ",
                option("base"),
                in_page="name another",
            )
        )
    return git.maybe("merge-base", base_commit, work) or base_commit


def checked_out_in(git: Git, branch: str) -> str | None:
    """Return the working tree that is on a branch."""
    return next((path for path, head in heads(git).items() if head.branch == f"refs/heads/{branch}"), None)


def existing_branch(git: Git, name: str) -> ExistingBranch:
    """Return the branch of this name, which may so far be only on a remote. Raise unless it can be checked out."""
    refs = git.text("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").split("\n")
    remote = {
        ref: ref.split("/", 3)[-1] for ref in refs if ref.startswith("refs/remotes/") and not ref.endswith("/HEAD")
    }
    found = [f"refs/heads/{name}"]
    if found[0] not in refs:
        found = [ref for ref, branch in remote.items() if name in (branch, short_ref(ref))]
    if not found:
        raise NotFoundError(f"There is no branch {name[:80]!r}; fetch it, or name no branch to get a new one.")
    if len(found) > 1:
        raise AmbiguousError(f"Several remotes have that branch ({name_list(list(map(short_ref, found)))}); name one.")
    branch = remote.get(found[0], name)
    if path := checked_out_in(git, branch):
        raise BusyError(
            advised(
                f"The branch {branch} is checked out in {path}",
                "begin a new one from it with ",
                option("base"),
                ", or work there",
                in_page="begin a new one from it, or work there",
            )
        )
    return ExistingBranch(branch, f"refs/heads/{branch}" if f"refs/heads/{branch}" in refs else found[0])
