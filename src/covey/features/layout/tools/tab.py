"""`tab`: list, make, arrange and close the tabs of a workspace."""

from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, ClassVar, Self, TypeVar

from pydantic import AliasChoices, Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args, TabRef, Word, WorkspaceRef, only_in_help
from covey.api.effects import Destroys
from covey.api.page_commands import PageCommands
from covey.api.results import Done
from covey.api.scope import WorkspaceResolver
from covey.api.tool import A, AnyTool, Call, Plan, R, Tool, giving
from covey.base.errors import ChangedError
from covey.base.ids import Sentence, TabId
from covey.features.layout.tools.workspaces import WorkspaceList
from covey.features.layout.views import WorkspaceViews
from covey.features.panes.tools.close import Grace, check_closable
from covey.workspace import ordering, split_tree
from covey.workspace.closing import Closer
from covey.workspace.names import checked_name
from covey.workspace.panes import Panes
from covey.workspace.tabs import Tab, Tabs
from covey.workspace.workspaces import Workspaces

Position = Annotated[int, Field(ge=1), only_in_help("from 1")]


class ListTabsArgs(Args):
    workspace: WorkspaceRef | None = None


class NewTabArgs(ListTabsArgs):
    tab: Annotated[TabRef, only_in_help("its name")] | None = Field(
        default=None, title="NAME", validation_alias=AliasChoices("tab", "name")
    )


class TabArgs(ListTabsArgs):
    tab: TabRef


class RenameTabArgs(TabArgs):
    name: Word


class MoveTabArgs(TabArgs):
    position: Position


class CloseTabArgs(TabArgs):
    grace: Grace = 0


class TabResult(Done):
    """What was done to a tab."""

    tab: TabId
    name: str | None

    @classmethod
    def of(cls, tab: Tab, verb: str) -> Self:
        done = Sentence(f"{verb} tab ", tab.id, f" ({tab.name})." if tab.name else ".")
        return cls(done=done, tab=tab.id, name=tab.name)


class TabTool(Tool[A, R]):
    """What the subcommands of `tab` share."""

    name = "tab"
    description = "List, make and arrange tabs."
    group = Group.WORKSPACES

    resolver: WorkspaceResolver
    tabs: Tabs

    def find(self, call: Call, args: TabArgs) -> Tab:
        return self.tabs.find(args.tab, self.resolver.workspace(call, args.workspace).id)


class ListTabs(TabTool[ListTabsArgs, WorkspaceList]):
    action = "list"
    summary = "List a workspace's tabs."
    is_default = True
    examples = ("tab",)
    known_as = ("tabs", "windows", "list-windows")

    workspaces: Workspaces
    views: WorkspaceViews

    async def plan(self, call: Call, args: ListTabsArgs) -> Plan[WorkspaceList]:
        workspace = self.resolver.workspace(call, args.workspace)
        act = giving(lambda: WorkspaceList(workspaces=[self.views.workspace(self.workspaces[workspace.id])]))
        risk = replace(self.resolver.risk(call, workspace), reads=True)
        return Plan(f"list the tabs of {workspace.name}", act, risk=risk)


class NewTab(TabTool[NewTabArgs, TabResult]):
    action = "new"
    summary = "Make an empty tab."
    positional = ("tab",)
    examples = ("tab new tests",)
    known_as = ("new-window",)

    async def plan(self, call: Call, args: NewTabArgs) -> Plan[TabResult]:
        workspace = self.resolver.workspace(call, args.workspace)
        name = checked_name(args.tab) if args.tab else None
        self.tabs.check_free(name, workspace.id)
        sentence = f"make a tab named {name} in {workspace.name}" if name else f"make a tab in {workspace.name}"
        return Plan(sentence, giving(lambda: TabResult.of(self.tabs.add(workspace.id, name), "Made")))


ChangeArgs = TypeVar("ChangeArgs", bound=TabArgs)


class ChangeTab(TabTool[ChangeArgs, TabResult]):
    """A subcommand that changes one tab."""

    positional: ClassVar[tuple[str, ...]] = ("tab",)

    @abstractmethod
    def change(self, tab: Tab, args: ChangeArgs) -> TabResult: ...

    def new_value(self, args: ChangeArgs) -> str | int | None:
        """Return what the tab is changed to, for the card."""
        return None

    async def plan(self, call: Call, args: ChangeArgs) -> Plan[TabResult]:
        tab = self.find(call, args)
        sentence = f"{self.action} {tab.title}"
        if value := self.new_value(args):
            sentence += f" to {value}"
        # The tab is looked up again, since it may change while a card is up.
        return Plan(sentence, giving(lambda: self.change(self.tabs[tab.id], args)))


class OpenTab(ChangeTab[TabArgs]):
    action = "open"
    summary = "Show a tab."
    examples = ("tab open tests",)
    known_as = ("select-window",)

    workspaces: Workspaces
    pages: PageCommands

    def change(self, tab: Tab, args: TabArgs) -> TabResult:
        self.workspaces.show(self.workspaces[tab.workspace])
        self.tabs.show(tab)
        self.pages.show(tab.workspace, tab.id)
        return TabResult.of(tab, "Opened")


class RenameTab(ChangeTab[RenameTabArgs]):
    action = "rename"
    summary = "Name a tab. An empty name takes its name away."
    positional = ("tab", "name")
    examples = ("tab rename tests checks",)

    def new_value(self, args: RenameTabArgs) -> str | None:
        return checked_name(args.name) if args.name.strip() else None

    def change(self, tab: Tab, args: RenameTabArgs) -> TabResult:
        name = self.new_value(args)
        self.tabs.check_free(name, tab.workspace, but=tab.id)
        return TabResult.of(self.tabs.save(replace(tab, name=name)), "Renamed")


class MoveTab(ChangeTab[MoveTabArgs]):
    action = "move"
    summary = "Put a tab at another place in its workspace's order."
    examples = ("tab move tests --position 1",)

    def new_value(self, args: MoveTabArgs) -> int:
        return args.position

    def change(self, tab: Tab, args: MoveTabArgs) -> TabResult:
        positions = {one.id: one.position for one in self.tabs.of(tab.workspace)}
        for number, position in ordering.moved(positions, tab.id, args.position).items():
            self.tabs.save(replace(self.tabs[number], position=position))
        return TabResult.of(tab, "Moved")


class TidyTab(ChangeTab[TabArgs]):
    action = "tidy"
    summary = "Lay a tab's panes out as an even grid."
    examples = ("tab tidy tests",)

    def change(self, tab: Tab, args: TabArgs) -> TabResult:
        return TabResult.of(self.tabs.save(replace(tab, layout=split_tree.grid(tab.panes), tidy=True)), "Tidied")


class CloseTab(TabTool[CloseTabArgs, TabResult], Destroys):
    action = "close"
    summary = "Close a tab, and end everything in it."
    positional = ("tab",)
    examples = ("tab close tests",)
    known_as = ("kill-window",)

    panes: Panes
    closer: Closer

    async def plan(self, call: Call, args: CloseTabArgs) -> Plan[TabResult]:
        tab = self.find(call, args)
        panes = [self.panes.by_id[pane] for pane in tab.panes if pane in self.panes.by_id]

        def check() -> None:
            for one in panes:
                check_closable(call, one)

        async def act() -> TabResult:
            if set(self.tabs[tab.id].panes) != set(tab.panes):
                changed = " have changed since you asked, so it was not closed."
                raise ChangedError(Sentence("The panes in ", tab.name or Sentence("tab ", tab.id), changed))
            check()
            for dormant in set(tab.panes) - self.panes.by_id.keys():
                self.panes.forget(dormant)
            await self.closer.close(panes, args.grace, tab=tab.id)
            return TabResult.of(tab, "Closed")

        check()
        risk = Risk(amounts_to="close" if panes else None)
        handles = ", ".join(one.handle for one in panes)
        return Plan(f"close {tab.title} and end everything in it", act, handles, risk=risk)


SUBCOMMANDS: list[type[AnyTool]] = [ListTabs, NewTab, OpenTab, RenameTab, MoveTab, TidyTab, CloseTab]
