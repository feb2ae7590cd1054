"""`workspaces`: list the workspaces and their tabs, on this machine and the linked ones."""

from pydantic import Field

from covey.access.identity.device_rights import may_look
from covey.access.policy.policy import Group
from covey.api.arguments import Args
from covey.api.linked_machines import LinkedMachines
from covey.api.results import Result, tab_separated, table
from covey.api.tool import Call, Plan, Tool, giving
from covey.api.views import TabView, WorkspaceView
from covey.base.hints import use
from covey.base.ids import Sentence
from covey.features.layout.topics import WORKSPACES
from covey.features.layout.views import WorkspaceViews
from covey.features.panes.tools.panes import Tsv


class WorkspaceList(Result):
    """Workspaces, each with its tabs."""

    workspaces: list[WorkspaceView]
    tsv: bool = Field(default=False, exclude=True)

    def plain(self) -> str:
        if self.tsv:
            return tab_separated([row for workspace in self.workspaces for row in _tsv_rows(workspace)])
        lines = []
        for one in self.workspaces:
            name = f"{one.machine}:{one.name}" if one.machine else one.name
            lines.append(f"{name}{' (closed)' if one.closed else ''}  {one.folder}")
            if one.tabs:
                lines.append(table([_tab_row(tab, tab.tab == one.current_tab) for tab in one.tabs], wrap=True))
        return "\n".join(lines) or Sentence("No workspace is open; run ", use("covey start"), " in a folder.")


def _tab_row(tab: TabView, is_current: bool) -> list[str]:
    panes = f"panes {', '.join(map(str, tab.panes))}" if tab.panes else "empty"
    return ["", f"tab {tab.tab}{'*' if is_current else ''}", tab.name or "", panes]


def _tsv_rows(one: WorkspaceView) -> list[list[object]]:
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


class ListWorkspaces(Tool[WorkspacesArgs, WorkspaceList]):
    name = "workspaces"
    description = "List the workspaces and their tabs."
    group = Group.READING
    for_devices = (may_look("watch"),)
    examples = ("workspaces",)
    known_as = ("projects", "list-sessions")

    views: WorkspaceViews
    linked: LinkedMachines

    async def plan(self, call: Call, args: WorkspacesArgs) -> Plan[WorkspaceList]:
        def listing() -> WorkspaceList:
            remote = self.linked.shown_to(call, WORKSPACES)
            return WorkspaceList(workspaces=self.views.all() + remote, tsv=args.tsv)

        return Plan("list the workspaces", giving(listing))
