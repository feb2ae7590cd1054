"""What Covey knows of one worktree."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self

from covey.base.errors import NotAllowedError
from covey.base.hints import advice, use
from covey.base.ids import Sentence
from covey.base.paths import inside
from covey.git.discovery import MARK
from covey.git.names import short_ref
from covey.git.program import Git
from covey.workspace.workspaces import Workspace

SetupState = Literal["none", "waiting", "running", "done", "failed", "denied"]


def is_present(path: str, gitdir: str) -> bool:
    """Whether one of Covey's worktrees is still on the disk."""
    return os.path.exists(f"{path}/.git") and os.path.exists(f"{gitdir}/{MARK}")


@dataclass(frozen=True)
class Worktree:
    """The record of a worktree that Covey made or adopted."""

    id: int
    workspace: int
    name: str
    path: str
    prefix: str
    """The workspace's folder within the repository."""
    gitdir: str
    """The worktree's own git folder. It is empty in a draft, which is the record of one that is being made."""
    repository: str
    origin: str
    """The person's own working tree."""
    branch: str
    base: str | None
    """The whole ref that the worktree began from, or None for a bare commit."""
    start: str
    port: int
    created: float
    included: Mapping[str, str] = field(default_factory=dict)
    """The files that were copied in, with a digest of each."""
    setup: SetupState = "none"
    title: str | None = None
    """The redacted first line of the task that the worktree was made for, or was first given."""
    owns_branch: bool = True
    """Whether Covey made the branch. Any other is never deleted."""
    made_by_setup: Mapping[str, int] = field(default_factory=dict)
    """The ignored files and folders that the set-up made, each with the time of the last change in it then."""
    earlier_paths: Sequence[str] = ()
    """Where the worktree lay before it was moved."""
    restoring: str | None = None
    """In a draft, the folder of saved work that is to be put back in it."""
    merged_on_forge: str | None = None
    """The last commit of the worktree's pull request, once that has been merged. The local base may still lack it."""
    is_foreign: bool = False
    """Whether its code came from someone else's fork. Covey then runs none of it unasked, and copies no files in."""

    @property
    def folder(self) -> str:
        return os.path.normpath(os.path.join(self.path, self.prefix))

    @property
    def source_folder(self) -> str:
        """The folder in the person's own working tree that `folder` is the counterpart of."""
        return os.path.normpath(os.path.join(self.origin, self.prefix))

    @property
    def base_name(self) -> str:
        return short_ref(self.base) if self.base else self.start[:7]

    def belongs_to(self, workspace: Workspace) -> bool:
        """Whether this is one of a workspace's worktrees. Its folder counts too, since it can be opened anew."""
        by_folder = inside(self.source_folder, workspace.folder) or workspace.folder == self.path
        return self.workspace == workspace.id or by_folder

    def answers_to(self, name: str) -> bool:
        return name.casefold() in (self.name.casefold(), self.branch.casefold()) or name.rstrip("/") == self.path

    def relative_names(self, paths: Iterable[str]) -> tuple[str, ...]:
        """Return files that a caller has named, as git names them from the top of the worktree."""
        return tuple(path.removeprefix(f"{self.path}/").removeprefix("./") for path in paths)

    def check_not_foreign(self) -> None:
        """Refuse what would run a worktree's hooks or its check, while nobody has said that its code may run."""
        if self.is_foreign:
            raise NotAllowedError(
                Sentence(
                    f"{self.name} has code from someone else's fork; once you have read it, ",
                    advice(use("worktree setup", self.name), in_page="its set-up in the Git panel"),
                    " lets it run.",
                )
            )

    def without_foreign_hooks(self, git: Git) -> Git:
        """Return git that runs no hook if the code is foreign, since `core.hooksPath` can lead into that code."""
        return git.using(f"core.hooksPath={os.devnull}") if self.is_foreign else git

    def with_origin(self, origin: str) -> Self:
        """Return the record after a move of the person's own working tree, which takes a worktree inside it along."""
        path = origin + self.path.removeprefix(self.origin) if inside(self.path, self.origin) else self.path
        return replace(self, origin=origin, path=path)

    def mark(self) -> None:
        """Mark the worktree as Covey's, which tells it from one that is made later in the same place. It blocks."""
        Path(self.gitdir, MARK).write_bytes(os.fsencode(f"{self.origin}\n"))

    def is_present(self) -> bool:
        """Whether the worktree is still on the disk. It blocks."""
        return is_present(self.path, self.gitdir)

    def is_registered(self) -> bool:
        """Whether the repository still has the worktree's git folder, though its files may be gone. It blocks."""
        return os.path.exists(f"{self.gitdir}/{MARK}")

    @property
    def variables(self) -> dict[str, str]:
        port = str(self.port)
        return {"PORT": port, "COVEY_PORT": port, "COVEY_WORKTREE": self.path, "COVEY_ORIGIN": self.origin}

    def fork(self, git: Git, head: str | None) -> str:
        """Return the last commit that the worktree shares with its base."""
        shared = (git.maybe("merge-base", base, head) for base in (self.base, self.start) if base and head)
        return next(filter(None, shared), self.start)
