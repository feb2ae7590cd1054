"""Which set-up and check commands a worktree has. One from the repository needs the owner's word on its exact text."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from covey.access.approvals.cards import DENY, Card, Choice
from covey.access.approvals.queue import Approval, Approvals
from covey.access.approvals.trust import Trust
from covey.access.identity.callers import Guest
from covey.base import subprocesses
from covey.base.errors import CoveyError
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.checkout import Checkout
from covey.store.database import Database
from covey.store.text_file import read_toml

FILE = ".covey.toml"
MAX_BYTES = 16 << 10
CommandKind = Literal["setup", "check"]
_SPEAKER = Guest(FILE, FILE)
_WHEN = {"setup": "in each new worktree", "check": "before a worktree is merged"}


@dataclass(frozen=True)
class WorktreeCommand:
    kind: CommandKind
    text: str
    allowed: bool

    async def run(self, worktree: Worktree, checkout: Checkout) -> subprocesses.ProgramResult:
        """Run it in the worktree itself."""
        return await self.run_in(worktree.folder, {**checkout.git.env, **worktree.variables})

    async def run_in(self, folder: str, env: Mapping[str, str]) -> subprocesses.ProgramResult:
        return await subprocesses.run(["/bin/sh", "-c", self.text], folder, env)


@dataclass(frozen=True)
class _Grant:
    repository: str
    command: str


def _from_file(path: str) -> dict[str, str]:
    settings = read_toml(path, MAX_BYTES)
    table = settings.pop("worktree", {})
    if settings or not isinstance(table, dict) or table.keys() - _WHEN.keys():
        raise CoveyError(f"{path} may hold only a [worktree] table, with setup and check.")
    if not all(isinstance(text, str) and "\0" not in text for text in table.values()):
        raise CoveyError(f"In {path}, setup and check must each be one string.")
    return table


class WorktreeCommands:
    def __init__(self, database: Database, worktrees: Worktrees, approvals: Approvals) -> None:
        self._worktrees = worktrees
        self._approvals = approvals
        self._trust = Trust(database, "trusted commands", _Grant)

    def find(self, worktree: Worktree, kind: CommandKind) -> WorktreeCommand | None:
        """The file is read from the person's own folder, so that an agent's edit does not change its own check."""
        choices = self._worktrees.settings(worktree.workspace)
        if own := choices.setup_command if kind == "setup" else choices.check_command:
            return WorktreeCommand(kind, own, True)
        paths = (os.path.normpath(os.path.join(worktree.origin, folder, FILE)) for folder in (worktree.prefix, ""))
        path = next(filter(os.path.isfile, paths), None)
        if not (text := path and _from_file(path).get(kind, "").strip()):
            return None
        return WorktreeCommand(kind, text, _Grant(worktree.repository, text) in self._trust)

    def ask(self, worktree: Worktree, command: WorktreeCommand) -> Approval:
        """Worktrees that wait for the same text share one card."""

        def remember() -> None:
            self._trust.remember(_Grant(worktree.repository, command.text))

        card = Card(
            _SPEAKER,
            "worktree",
            f"The repository {worktree.origin} wants to run this {_WHEN[command.kind]}.",
            command.text,
            "It runs as you. Covey asks again if the text changes, but not if a script that it calls does.",
            choices=(DENY, Choice("allow", "Allow", "allowed", then=remember)),
        )
        return self._approvals.ask(card)
