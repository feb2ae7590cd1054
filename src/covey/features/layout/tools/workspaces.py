"""`workspaces`, and the views of workspaces and tabs."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from covey.access.identity.device_rights import may_look
from covey.access.policy.policy import Group
from covey.api.arguments import NOT_MCP, Args
from covey.api.results import Result, tab_separated, table
from covey.api.tool import Call, Plan, Tool, giving
from covey.api.views import TabView, WorkspaceView
from covey.features.machines.remote_state import RemoteState
from covey.workspace import split_tree
from covey.workspace.panes import Panes
from covey.workspace.tabs import Tab, Tabs
from covey.workspace.workspaces import Workspace, Workspaces

Tsv = Annotated[bool, Field(description="tab-separated, for status bars", json_schema_extra=NOT_MCP)]


@dataclass
class WorkspaceViews:
    workspaces: Workspaces
    tabs: Tabs
    panes: Panes

    def all(self) -> list[WorkspaceView]:
        return list(map(self.workspace, self.workspaces))

    def workspace(self, workspace: Workspace) -> WorkspaceView:
        tabs, current = list(map(self._tab, self.tabs.of(workspace.id))), self.tabs.current(workspace.id)
        return WorkspaceView(
            workspace=workspace.id,
            name=workspace.name,
            folder=workspace.folder,
            closed=workspace.closed,
            skips_approvals=workspace.skips_approvals,
            tabs=tabs,
            current_tab=current.id if current else None,
            created=workspace.created,
            opened=workspace.opened,
            activity=max([workspace.opened, *(tab.activity for tab in tabs)]),
        )

    def _tab(self, tab: Tab) -> TabView:
        layout, panes = tab.layout, [pane for pane in tab.panes if pane in self.panes.tiles]
        if panes != tab.panes:
            layout = split_tree.substitute(layout, lambda pane: pane if pane in panes else None)
        activity = max([tab.created, *(self.panes.tiles[pane].active for pane in panes)])
        return TabView(tab=tab.id, name=tab.name, layout=layout, panes=panes, created=tab.created, activity=activity)


class Listing(Result):
    workspaces: list[WorkspaceView]
    tsv: bool = Field(default=False, exclude=True)

    def plain(self) -> str:
        if self.tsv:
            return tab_separated([row for workspace in self.workspaces for row in _records(workspace)])
        lines = []
        for one in self.workspaces:
            lines.append(
                f"{f'{one.machine}:' if one.machine else ''}{one.name}{' (closed)' * one.closed}  {one.folder}"
            )
            rows = [
                ["", f"tab {tab.tab}{'*' * (tab.tab == one.current_tab)}", tab.name or "", _panes(tab)]
                for tab in one.tabs
            ]
            lines += [table(rows)] if rows else []
        return "\n".join(lines) or "No workspace is open; run `covey start` in a folder."


def _panes(tab: TabView) -> str:
    return f"panes {', '.join(map(str, tab.panes))}" if tab.panes else "empty"


def _records(one: WorkspaceView) -> list[list[object]]:
    count = sum(len(tab.panes) for tab in one.tabs)
    rows: list[list[object]] = [
        ["W", one.workspace, one.name, one.created, one.activity, count, not one.closed, one.folder]
    ]
    for tab in one.tabs:
        current = tab.tab == one.current_tab
        rows.append(["T", tab.tab, tab.name, tab.created, tab.activity, len(tab.panes), current, one.workspace])
    return rows


class WorkspacesArgs(Args):
    tsv: Tsv = False


@dataclass
class ListWorkspaces(Tool[WorkspacesArgs, Listing]):
    name = "workspaces"
    description = "List the workspaces and their tabs."
    group = Group.READING
    for_devices = (may_look("watch"),)

    lister: WorkspaceViews
    sights: RemoteState

    async def plan(self, call: Call, args: WorkspacesArgs) -> Plan[Listing]:
        def listing() -> Listing:
            afar = self.sights.shown_to(call, lambda sight: sight.workspaces)
            return Listing(workspaces=self.lister.all() + afar, tsv=args.tsv)

        return Plan("list the workspaces", giving(listing))
