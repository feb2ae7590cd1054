"""Which set-up and check commands a worktree has. One from the repository needs the owner's word on its exact text."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from covey.access.approvals.cards import DENY, Card, Choice
from covey.access.approvals.queue import Approval, Approvals
from covey.access.approvals.trust import Trust
from covey.access.identity.callers import Guest
from covey.base import subprocesses
from covey.base.errors import FileError, NotApprovedError
from covey.base.output_tail import OutputSink
from covey.base.signals import until
from covey.base.text import alternatives
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.program import off_loop
from covey.git.strategies import Strategy
from covey.store.database import Database
from covey.store.text_file import read_toml

FILE = ".covey.toml"
MAX_BYTES = 16 << 10
CommandKind = Literal["setup", "check"]
_SPEAKER = Guest(FILE, FILE)
_WHEN = {"setup": "in each new worktree", "check": "before a worktree is merged or pushed"}
_STRATEGIES: dict[str, Strategy] = {name: name for name in get_args(Strategy)}


@dataclass(frozen=True)
class WorktreeCommand:
    """A shell command for a worktree's set-up or check."""

    kind: CommandKind
    text: str
    allowed: bool
    """Whether the command may run: it is the owner's own, or they have approved its text."""

    async def run(
        self, folder: str, env: Mapping[str, str], seconds: float | None = None, sink: OutputSink | None = None
    ) -> subprocesses.ProgramResult:
        return await subprocesses.run(["/bin/sh", "-c", self.text], folder, env, seconds, sink)


@dataclass(frozen=True)
class _TrustedCommand:
    """The owner's approval of one command's text in one repository."""

    repository: str
    command: str


def _from_file(path: str) -> dict[str, str]:
    settings = read_toml(path, MAX_BYTES)
    table = settings.pop("worktree", {})
    if settings or not isinstance(table, dict) or table.keys() - {*_WHEN, "strategy"}:
        raise FileError(f"{path} may hold only a [worktree] table, with setup, check and strategy.")
    if not all(isinstance(text, str) and "\0" not in text for text in table.values()):
        raise FileError(f"In {path}, setup, check and strategy must each be one string.")
    if table.get("strategy", "merge").lower() not in _STRATEGIES:
        raise FileError(f"In {path}, strategy must be {alternatives(list(_STRATEGIES))}.")
    return table


def _repository_commands(origin: str, prefix: str) -> dict[str, str]:
    """Read the file from the person's own folder, so that an agent's edit does not change its own check."""
    for folder in prefix, "":
        path = os.path.normpath(os.path.join(origin, folder, FILE))
        if os.path.isfile(path):
            return _from_file(path)
    return {}


class WorktreeCommands:
    """Finds a worktree's commands, and asks the owner about those that come from the repository."""

    def __init__(self, database: Database, worktrees: Worktrees, approvals: Approvals) -> None:
        self._worktrees = worktrees
        self._approvals = approvals
        self._trust = Trust(database, "trusted commands", _TrustedCommand)

    async def find(self, worktree: Worktree, kind: CommandKind) -> WorktreeCommand | None:
        """Return the owner's command for the workspace, or else the repository's."""
        settings = self._worktrees.settings(worktree.workspace)
        own = settings.setup_command if kind == "setup" else settings.check_command
        if own:
            return WorktreeCommand(kind, own, allowed=True)
        text = (await off_loop(_repository_commands, worktree.origin, worktree.prefix)).get(kind, "").strip()
        if not text:
            return None
        return WorktreeCommand(kind, text, allowed=self.is_approved(worktree, text))

    async def usual_check(self, workspace: int, origin: str, prefix: str) -> str | None:
        """Return the text of the check that a worktree would have, if it were made from a folder now."""
        own = self._worktrees.settings(workspace).check_command
        return own or (await off_loop(_repository_commands, origin, prefix)).get("check", "").strip() or None

    async def choose_check(self, worktree: Worktree, given: str | None, *, no_check: bool) -> WorktreeCommand | None:
        """Return the check that a caller gave, or else the worktree's usual one unless they asked for none."""
        if given:
            return WorktreeCommand("check", given, allowed=True)
        return None if no_check else await self.find(worktree, "check")

    def is_approved(self, worktree: Worktree, text: str) -> bool:
        return _TrustedCommand(worktree.repository, text) in self._trust

    async def strategy(self, worktree: Worktree) -> Strategy:
        """Return how work lands by default: the owner's choice for the workspace, or else the repository's."""
        if own := self._worktrees.settings(worktree.workspace).strategy:
            return own
        commands = await off_loop(_repository_commands, worktree.origin, worktree.prefix)
        return _STRATEGIES[commands.get("strategy", "merge").lower()]

    async def await_approval(
        self, worktree: Worktree, check: WorktreeCommand, on_card: Callable[[Approval], None]
    ) -> None:
        """Wait for the owner to allow a check that comes from the repository, and raise if they do not."""
        if check.allowed or self.is_approved(worktree, check.text):
            return
        approval = self.ask(worktree, check)
        on_card(approval)
        await until(lambda: approval.finished, self._approvals.changed, timeout=None)
        if not approval.granted:
            raise NotApprovedError(f"The card for the repository's check was {approval.status}, so nothing was done.")

    def ask(self, worktree: Worktree, command: WorktreeCommand) -> Approval:
        """Put up a card for a command. Worktrees that wait for the same text share one."""

        def remember() -> None:
            self._trust.remember(_TrustedCommand(worktree.repository, command.text))

        card = Card(
            _SPEAKER,
            "worktree",
            f"The repository {worktree.origin} wants to run this {_WHEN[command.kind]}.",
            command.text,
            "It runs as you. Covey asks again if the text changes, but not if a script that it calls does.",
            choices=(DENY, Choice("allow", "Allow", "allowed", then=remember)),
        )
        return self._approvals.ask(card)
