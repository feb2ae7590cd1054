"""`status` and `panes`."""

import os
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from covey import __version__
from covey.access.identity.callers import CallerKind
from covey.access.identity.device_rights import DeviceRule, may_look
from covey.access.policy.policy import Group, Risk
from covey.api.arguments import (
    NOT_MCP,
    Args,
    WorkspaceRef,
)
from covey.api.linked_machines import LinkedMachines
from covey.api.redaction_kinds import Prose
from covey.api.results import Result, tab_separated, table
from covey.api.scope import NOWHERE
from covey.api.tool import Call, Plan, Tool, giving
from covey.api.views import PaneView
from covey.features.panes.topics import PANES
from covey.features.panes.views import PaneViews
from covey.workspace.environment import PaneEnvironment
from covey.workspace.pane import Tile
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspaces

Tsv = Annotated[bool, Field(description="tab-separated, for status bars", json_schema_extra=NOT_MCP)]
_TSV_FIELDS = ("pane", "handle", "workspace", "tab", "state", "unseen", "program", "created", "activity", "cwd")


class StatusResult(Result):
    caller: CallerKind
    name: str
    pane: int | None
    address: str | None
    """That of the linked pane which a guest is in."""
    workspace: str | None
    host_pid: int
    mcp_url: str
    version: str

    def plain(self) -> str:
        where = f" (pane {self.pane}, workspace {self.workspace})" if self.pane else ""
        if self.address:
            where = f", a guest in pane {self.pane}{f' ({self.address})' * (self.address != self.name)}"
        return f"You are {self.name}{where}.\nCovey {self.version} is process {self.host_pid}; MCP: {self.mcp_url}"


@dataclass
class ShowStatus(Tool[Args, StatusResult]):
    name = "status"
    description = "Who you are to Covey, and where it runs."
    group = Group.READING
    for_devices = (DeviceRule((), looks=True),)

    workspaces: Workspaces
    environment: PaneEnvironment

    async def plan(self, call: Call, args: Args) -> Plan[StatusResult]:
        pane = call.caller.pane
        result = StatusResult(
            caller=call.caller.kind,
            name=call.caller.name,
            pane=pane.id if pane else None,
            address=pane.record.address if pane else None,
            workspace=self.workspaces[pane.record.workspace].name if pane and pane.record.workspace else None,
            host_pid=os.getpid(),
            mcp_url=self.environment.mcp_url,
            version=__version__,
        )
        return Plan("see its status", giving(lambda: result))


class PanesArgs(Args):
    all: Annotated[bool, Field(description="every workspace, not just yours")] = False
    workspace: WorkspaceRef | None = None
    tsv: Tsv = False


class PanesResult(Prose):
    panes: list[PaneView]
    you: int | None
    tsv: bool = Field(default=False, exclude=True)
    unlisted: list[str] = Field(default_factory=list, exclude=True)
    """Machines whose panes are not among these."""

    def plain(self) -> str:
        if self.tsv:
            return tab_separated([[getattr(pane, name) for name in _TSV_FIELDS] for pane in self.panes])
        heading = ["PANE", "HANDLE", "TAB", "PROGRAM", "STATE", "SIZE", "FOLDER", "LAST"]
        listed = table([heading, *map(self._row, self.panes)]) if self.panes else "There are no panes; `new` opens one."
        others = (f"\n`panes --workspace {name}:` lists those on the machine {name}." for name in self.unlisted)
        return listed + "".join(others)

    def source(self) -> str | None:
        return "the panes" if any(pane.last_line or pane.last_answer for pane in self.panes) else None

    def _row(self, pane: PaneView) -> list[str]:
        notes = [pane.reason, "done" if pane.unseen else None, "unsaved" if pane.unsaved else None]
        if pane.name and pane.address:
            notes.append(pane.address)
        if pane.unread:
            notes.append(f"{pane.unread} unread")
        if pane.skips_approvals:
            notes.append("skips approvals")
        if pane.subagents:
            notes.append(f"subagents: {', '.join(child.kind for child in pane.subagents)}")
        if pane.exit_code is not None:
            notes.append(f"code {pane.exit_code}")
        if waiting := sum(prompt.status == "queued" for prompt in pane.prompts):
            notes.append(f"{waiting} queued")
        return [
            str(pane.pane),
            pane.handle + " (you)" * (pane.pane == self.you),
            str(pane.tab or "-"),
            pane.program or pane.kind,
            f"{pane.state} ({', '.join(filter(None, notes))})" if any(notes) else pane.state,
            f"{pane.cols}x{pane.rows}" if pane.cols else "-",
            pane.cwd,
            pane.target or (pane.last_answer or pane.last_line)[:60],
        ]


@dataclass
class ListPanes(Tool[PanesArgs, PanesResult]):
    name = "panes"
    description = "List the panes, with each one's program, state and last line."
    group = Group.READING
    for_devices = (may_look("watch", "all", "workspace"),)

    panes: Panes
    workspaces: Workspaces
    viewer: PaneViews
    linked: LinkedMachines

    async def plan(self, call: Call, args: PanesArgs) -> Plan[PanesResult]:
        own, named = call.caller.pane, None if args.workspace is None else self.workspaces.named(args.workspace)

        everywhere = args.all or call.workspace == NOWHERE
        owner = call.caller.acts_for_owner

        def chosen() -> list[Tile]:
            tiles = sorted(self.panes.tiles.values(), key=lambda tile: tile.id)
            if named:
                return [tile for tile in tiles if tile.record.workspace == named.id]
            return [tile for tile in tiles if everywhere or tile is own or not call.reaching(tile).elsewhere]

        async def listing() -> PanesResult:
            await self.viewer.read_branches(chosen())
            panes = self.viewer.panes(chosen(), not owner)
            panes += [] if named else self.linked.shown_to(call, PANES)
            unlisted = [] if owner or call.relayed else self.linked.names()
            return PanesResult(panes=panes, you=own.id if own else None, tsv=args.tsv, unlisted=unlisted)

        which = f" of {named.name}" if named else " of every workspace" * everywhere
        elsewhere = bool(which) and any(call.reaching(tile).elsewhere for tile in chosen())
        return Plan(f"list the panes{which}", listing, risk=Risk(elsewhere=elsewhere))
