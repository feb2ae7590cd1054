"""What stands in the way of a push. Its I/O blocks."""

from collections.abc import Collection
from dataclasses import dataclass

from covey.features.landing.screening import MergeFinding, new_secret, screen
from covey.features.landing.working_files import WorkingFiles, check_nested_repos
from covey.features.pull_requests.opening import outcomes
from covey.features.pull_requests.opening.outcomes import Outcome
from covey.features.pull_requests.opening.request import Request
from covey.features.pull_requests.opening.submission import Push
from covey.features.pull_requests.own_commits import Commit, others_among, unpublished_of_base
from covey.features.worktrees.worktrees import Worktree
from covey.git.merged import is_merged
from covey.git.program import Git

MESSAGE = "commit-message"
"""What stands for a file's name, when a secret is in the message of a commit."""


@dataclass(frozen=True)
class Comparison:
    """How a worktree stands to the base and to its branch on the forge."""

    files: WorkingFiles
    base: str
    push: Push
    commits: list[Commit]
    """The commits that the forge lacks."""
    lacking: list[Commit]
    """The commits of the forge's branch that the worktree lacks."""


def findings_in(git: Git, push: Push, head: str, commit: str, allowed: Collection[str]) -> list[MergeFinding]:
    """Return the markers and secrets in a commit that neither the base nor the forge's branch has."""
    tree = git.tree_of(commit)
    found = screen(git, push.fork_point, head, tree, allowed)
    if found and push.tip:
        unpushed = {(one.kind, one.path) for one in screen(git, push.tip, head, tree, allowed)}
        found = [one for one in found if (one.kind, one.path) in unpushed]
    if MESSAGE not in allowed:
        known = filter(None, (push.fork_point, push.tip))
        messages = git.run("rev-list", "--no-commit-header", "--format=%H%B%x00", head, "--not", *known, "--")
        for message in messages.split(b"\0\n"):
            name = message[: len(head)]
            text = message[len(head) :]
            if (offset := new_secret(b"", text)) is not None:
                found.append(MergeFinding("secret", MESSAGE, text.count(b"\n", 0, offset) + 1, name.decode()))
    return found


def first_obstacle(
    worktree: Worktree, compared: Comparison, request: Request, is_new: bool, made: Collection[str]
) -> Outcome | None:
    """Return why a push should not be made. `is_new` says that it is for a pull request that is still to be opened."""
    files = compared.files
    push = compared.push
    git = files.snapshot.git
    if is_new and _brings_nothing(worktree, compared):
        return outcomes.nothing(worktree.name, push.destination)
    if is_new and (merged := _merged_as_copies(worktree, compared)):
        return outcomes.merged_before(worktree.name, compared.base, merged)
    if not push.has_news:
        return None
    if compared.lacking and (others := others_among(git, push.local_branch, compared.lacking, made)):
        return outcomes.diverged(worktree.name, push.destination, others, push.tip or "")
    if not request.with_base and (private := unpublished_of_base(git, worktree, compared.commits)):
        return outcomes.unpushed_base(worktree, private)
    if found := findings_in(git, push, files.head, files.snapshot.commit, request.allowed):
        return outcomes.screened(worktree.name, found)
    check_nested_repos(worktree, files.checkout)
    return None


def _brings_nothing(worktree: Worktree, compared: Comparison) -> bool:
    files = compared.files
    git = files.snapshot.git
    if git.tree_of(files.snapshot.commit) == git.tree_of(compared.push.fork_point):
        return True
    if files.uncommitted:
        return False
    was_merged = worktree.merged_on_forge and git.is_ancestor(files.head, worktree.merged_on_forge)
    return bool(was_merged) or is_merged(files.checkout.git, files.head, compared.base)


def _merged_as_copies(worktree: Worktree, compared: Comparison) -> str | None:
    """Return the last commit that an earlier pull request squashed or rebased, if a new one would bring it again."""
    git = compared.files.checkout.git
    merged = worktree.merged_on_forge and git.maybe("merge-base", compared.files.head, worktree.merged_on_forge)
    return merged if merged and not is_merged(git, merged, compared.push.fork_point) else None
