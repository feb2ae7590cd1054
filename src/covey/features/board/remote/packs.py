"""Commits and files as git packs, which is how they cross a link. Its I/O blocks."""

import tempfile
from collections.abc import Sequence

from covey.base.errors import LimitError
from covey.features.landing.working_files import WorkingFiles
from covey.git import committing
from covey.git.program import Git

_RECENT = 64
_SEARCHED = 20_000
_NO_DATE = {"GIT_AUTHOR_DATE": "@0 +0000", "GIT_COMMITTER_DATE": "@0 +0000"}


def landmarks(git: Git, commit: str) -> list[str]:
    """Return the latest commits that lead to one, and a sample of the earlier ones, by which to know a clone."""
    line = git.text("rev-list", "--first-parent", f"--max-count={_SEARCHED}", commit, "--").split()
    return list(dict.fromkeys([*line[:_RECENT], *line[_RECENT::_RECENT], line[-1]]))


def first_present(git: Git, commits: Sequence[str]) -> str | None:
    """Return the first of some commits that a repository has."""
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    lines = git.offline().text("cat-file", "--batch-check=%(objectname) %(objecttype)", stdin=asked).split("\n")
    return next((line.split()[0] for line in lines if line.endswith(" commit")), None)


def pack(git: Git, commit: str, known: str, limit: int, advice: str) -> bytes:
    """Return all that a commit has and another lacks."""
    data = git.run("pack-objects", "-q", "--revs", "--stdout", stdin=f"{commit}\n^{known}\n".encode())
    if len(data) > limit:
        raise LimitError(f"The commits come to over {limit >> 20} MiB, which is the limit for a link; {advice}.")
    return data


def unpack(git: Git, data: bytes) -> None:
    """Add a pack's objects to a repository. Git refuses one that is malformed, or that leads to a missing one."""
    git.offline().run("unpack-objects", "-q", "--strict", stdin=data)


def commit_of(files: WorkingFiles) -> str:
    """Return a commit with all of a worktree's files. No hook runs, and its branch and its index stay as they are."""
    with tempfile.TemporaryDirectory() as folder:
        git = committing.stage(files.checkout, files.head, files.uncommitted, files.deleted, folder)
        return committing.stand_in(git.using(**_NO_DATE), git.text("write-tree"), [files.head])


def put_in_place(git: Git, before: str, head: str, files: str) -> None:
    """Replace the files of one commit in a worktree with another's, of which what `head` lacks is uncommitted."""
    git.run("read-tree", "--reset", before)
    git.run("read-tree", "--reset", "-u", files)
    git.run("reset", "-q", "--mixed", head, "--")
