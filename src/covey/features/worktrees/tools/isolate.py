"""`isolate`, and giving a pane that is about to start a worktree of its own."""

import os
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args, Word, WorkspaceRef
from covey.api.results import Done
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.ids import WorkspaceId
from covey.base.redact import redact
from covey.base.signals import background, until
from covey.features.panes.isolation import Isolation, MakeWorktree, NewWorktree, PaneIsolator
from covey.features.worktrees.create import WorktreeCreator, WorktreeSpec
from covey.features.worktrees.setup_runner import SetupRunner
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.trust import UntrustedError
from covey.workspace.workspaces import Workspace


@dataclass
class Isolator(PaneIsolator):
    """Makes worktrees and runs their set-up."""

    worktrees: Worktrees
    creator: WorktreeCreator
    setups: SetupRunner

    async def plan(self, workspace: Workspace, cwd: str, agent: bool, asked: Isolation) -> MakeWorktree | None:
        by_default = asked.base is not None or (agent and self.worktrees.settings(workspace.id).isolates)
        if by_default if asked.wanted is None else asked.wanted:
            spec = await self.creator.plan(workspace, cwd, asked.base, hint=asked.hint and redact(asked.hint))
            await self.worktrees.trust.check_changing(spec.source)
            return partial(self._make_for_pane, spec)
        return None

    async def _make_for_pane(self, spec: WorktreeSpec) -> NewWorktree:
        made = await self.make(spec)
        cwd = os.path.normpath(os.path.join(made.path, spec.within))
        return NewWorktree(made.name, made.path, made.branch, cwd, self.setups.trouble(made))

    async def make(self, spec: WorktreeSpec) -> Worktree:
        await self.worktrees.trust.check_changing(spec.source)
        return await self.setups.run(await self.creator.make(spec))

    def resume(self) -> None:
        """Go on with the worktrees that an earlier host was making."""

        trust = self.worktrees.trust

        async def complete(draft: Worktree) -> None:
            try:
                await self.worktrees.checkout(draft)
            except UntrustedError:
                await until(lambda: draft.repository in trust, trust.changed, timeout=None)
            if worktree := await self.creator.complete(draft):
                await self.setups.run(worktree)

        for draft in self.worktrees.drafts.values():
            background(complete(draft))

    def is_in_worktree(self, cwd: str) -> bool:
        return self.worktrees.holding(cwd) is not None

    def variables(self, cwd: str) -> dict[str, str]:
        return worktree.variables if (worktree := self.worktrees.holding(cwd)) else {}


class IsolateArgs(Args):
    state: Literal["on", "off"] | None = None
    setup: Annotated[Word, Field(description="run this in each new worktree; empty for the repository's")] | None = None
    check: Annotated[Word, Field(description="run this before `finish`; empty for the repository's")] | None = None
    workspace: WorkspaceRef | None = None


class IsolateResult(Done):
    workspace: WorkspaceId
    isolates: bool
    setup: str | None
    check: str | None


@dataclass
class Isolate(Tool[IsolateArgs, IsolateResult]):
    name = "isolate"
    description = "Show or set whether each agent that starts in a workspace gets its own git worktree."
    group = Group.HOST
    positional = ("state",)
    over_mcp = False

    resolver: WorkspaceResolver
    isolator: Isolator

    async def plan(self, call: Call, args: IsolateArgs) -> Plan[IsolateResult]:
        workspace = self.resolver.workspace(call, args.workspace)
        worktrees = self.isolator.worktrees
        commands = {kind: text for kind, text in (("setup", args.setup), ("check", args.check)) if text is not None}
        changes: dict[str, object] = {f"{kind}_command": text.strip() or None for kind, text in commands.items()}
        if args.state:
            changes["isolates"] = args.state == "on"
        if args.state == "on":
            await self.isolator.creator.plan(workspace, workspace.folder, None)

        def act() -> IsolateResult:
            if changes:
                worktrees.change_settings(workspace.id, **changes)
            now = worktrees.settings(workspace.id)
            setup = now.setup_command
            check = now.check_command
            how = "each get their own worktree" if now.isolates else "share its folder"
            lines = [f"Agents that start in {workspace.name} {how}.", setup and f"Set-up: {setup}"]
            done = "\n".join(filter(None, [*lines, check and f"Check: {check}"]))
            return IsolateResult(done=done, workspace=workspace.id, isolates=now.isolates, setup=setup, check=check)

        if not changes:
            return Plan(f"see how {workspace.name} isolates agents", giving(act), risk=Risk(reads=True))
        sentence = f"turn isolation {args.state}" if args.state else "set the commands for worktrees"
        detail = "\n".join(f"{kind}: {text}" for kind, text in commands.items())
        warning = "Covey will run this as you, without asking again." if any(commands.values()) else None
        return Plan(f"{sentence} in {workspace.name}", giving(act), detail, risk=Risk(warning))
