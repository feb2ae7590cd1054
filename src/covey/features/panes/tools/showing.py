"""`focus`, `rename`, `notify` and `action`."""

from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from covey.access.approvals.cards import spelled_out
from covey.access.policy.policy import Group, Risk
from covey.api.arguments import (
    Args,
    PaneRef,
    Word,
)
from covey.api.page_commands import ACTIONS, PageCommands, RunAction, ShowNotice
from covey.api.results import Done, Result, table
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import CoveyError, UsageError
from covey.features.notifications.alerts import Alerts
from covey.features.panes.starter import PaneStarter
from covey.workspace.linked_panes import LinkedPane
from covey.workspace.pane import Tile
from covey.workspace.panes import Panes
from covey.workspace.tabs import Place

Keyboard = Annotated[bool, Field(description="take the person's keyboard too")]


def reveal(places: WorkspaceResolver, stage: PageCommands, tile: Tile, keyboard: bool) -> None:
    workspace = places.showing(tile)
    if not (tile.closed or places.tabs.holding(tile.id)):
        # A linked pane keeps the size that it has, so it gets a whole tab.
        places.tabs.put(tile.id, workspace.id, Place(places.tabs.add(workspace.id).id))
    tab = places.tabs.holding(tile.id)
    places.workspaces.show(workspace)
    if tab:
        places.tabs.show(tab)
    stage.show(workspace.id, tab.id if tab else None, tile.id, tile.record.line, keyboard)


class FocusArgs(Args):
    pane: PaneRef
    keyboard: Keyboard = False


@dataclass
class Focus(Tool[FocusArgs, Done]):
    name = "focus"
    description = "Bring a pane into the person's view."
    group = Group.SHOWING
    positional = ("pane",)

    places: WorkspaceResolver
    stage: PageCommands

    async def plan(self, call: Call, args: FocusArgs) -> Plan[Done]:
        tile = self.places.panes.find_tile(args.pane)

        def act() -> Done:
            reveal(self.places, self.stage, tile, args.keyboard or call.caller.is_owner)
            return Done(done=f"{tile.handle} is in view{'' if self.stage.audience else ', once the app is open'}.")

        return Plan(f"bring {tile.handle} into view", giving(act), "", tile, call.reaching(tile))


class RenameArgs(Args):
    pane: PaneRef
    name: Annotated[Word, Field(description="empty for none")]


@dataclass
class RenamePane(Tool[RenameArgs, Done]):
    name = "rename"
    description = "Name a pane. The name becomes its handle."
    group = Group.SHOWING
    positional = ("pane", "name")

    panes: Panes
    starter: PaneStarter

    async def plan(self, call: Call, args: RenameArgs) -> Plan[Done]:
        tile = self.panes.find_tile(args.pane)
        name = self.starter.pane_name(args.name) if args.name.strip() else None
        self.panes.check_name(name, but=tile)

        async def act() -> Done:
            self.panes.check_name(name, but=tile)
            self.panes.update(tile, replace(tile.record, name=name))
            if isinstance(tile, LinkedPane):
                await tile.show_name()
            return Done(done=f"Pane {tile.id} is now {tile.handle}.")

        sentence = f"rename {tile.handle} to {name or tile.generated_handle}"
        return Plan(sentence, act, "", tile, call.reaching(tile))


class NotifyArgs(Args):
    text: Annotated[str, Field(min_length=1, max_length=500)]


@dataclass
class Notify(Tool[NotifyArgs, Done]):
    name = "notify"
    description = "Show the person a short notice."
    group = Group.SHOWING
    positional = ("text",)
    from_stdin = ("text",)

    stage: PageCommands
    alerts: Alerts

    async def plan(self, call: Call, args: NotifyArgs) -> Plan[Done]:
        caller, text = call.caller, spelled_out(" ".join(args.text.split()))

        def act() -> Done:
            if self.stage.audience or self.stage.links:
                pane = caller.pane.id if caller.pane else None
                self.stage.cued.emit(ShowNotice(type="notice", text=text, sender=caller.name, pane=pane))
                if not self.stage.audience:
                    self.alerts.tell_desktop(caller.name, text)
                return Done(done="Shown." if self.stage.audience else "The app is not open; a linked machine has it.")
            if self.alerts.tell_desktop(caller.name, text):
                return Done(done="The app is not open, so it went to the desktop.")
            raise CoveyError("The app is not open and there is no desktop to notify, so nobody saw it.")

        return Plan("show a notice", giving(act), text)


class ActionArgs(Args):
    name: Annotated[Word, Field(description="omit to list them")] | None = None


class Actions(Result):
    actions: dict[str, str]

    def plain(self) -> str:
        return table([[name, about] for name, about in self.actions.items()])


@dataclass
class Action(Tool[ActionArgs, Actions | Done]):
    name = "action"
    description = "Change what the person's app shows, such as maximising a pane."
    group = Group.ACTING
    positional = ("name",)

    stage: PageCommands

    async def plan(self, call: Call, args: ActionArgs) -> Plan[Actions | Done]:
        if args.name is None:
            listing = Actions(actions={str(name): about for name, about in ACTIONS.items()})
            return Plan("list the actions", giving(lambda: listing), risk=Risk(harmless=True))
        if (action := next((name for name in ACTIONS if name == args.name), None)) is None:
            raise UsageError(f"There is no action {args.name[:40]!r}; choose from {', '.join(ACTIONS)}.")

        def act() -> Done:
            if not self.stage.audience:
                raise CoveyError("The app is not open, so there is no view to change.")
            self.stage.cued.emit(RunAction(type="action", action=action))
            return Done(done=f"Ran {action}.")

        return Plan(ACTIONS[action][0].lower() + ACTIONS[action][1:], giving(act))
