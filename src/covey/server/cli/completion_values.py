"""What a shell may complete of the things in a running host."""

import re
from dataclasses import dataclass

from covey.access.identity.callers import Caller
from covey.access.policy.policy import Group, Policy
from covey.agents.catalog import Catalog
from covey.api.arguments import NameKind
from covey.api.linked_machines import LinkedMachines
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call
from covey.api.worktree_names import WorktreeNames
from covey.base.ids import IdKind
from covey.server.cli.completion import Offers


@dataclass
class CompletionValues:
    """Lists the agents, models, workspaces, worktrees and panes that a caller's shell may offer."""

    resolver: WorkspaceResolver
    catalog: Catalog
    policy: Policy
    linked: LinkedMachines
    worktrees: WorktreeNames

    def names(self, caller: Caller, kind: IdKind | NameKind) -> Offers:
        """List the names of one kind. Tab raises no card, so what the caller could not list without one is left out."""
        if kind is NameKind.AGENT:
            return {agent.id: agent.name for agent in self.catalog}
        if kind is NameKind.MODEL:
            return {model: agent.name for agent in self.catalog for model in agent.models}
        if kind is NameKind.WORKTREE and (
            caller.is_owner or (caller.pane and self.policy.allows("diff", Group.READING))
        ):
            return self.worktrees.branches_by_name(caller.pane.record.workspace if caller.pane else None)
        if kind not in (IdKind.PANE, IdKind.WORKSPACE):
            return {}
        if not (caller.is_owner or self.policy.allows(f"{kind.value}s", Group.READING)):
            return {}
        if kind is IdKind.WORKSPACE:
            return {workspace.name: "" for workspace in self.resolver.workspaces}
        own = caller.pane.record.workspace if caller.pane else None
        handles = [pane.handle for pane in self.resolver.panes if own in (None, pane.record.workspace)]
        remote = self.linked.pane_handles(Call(caller))
        # A shell may put it on the command line as it is, and another machine chose it.
        return dict.fromkeys([*handles, *filter(re.compile(r"[\w.:-]+").fullmatch, remote)], "")
