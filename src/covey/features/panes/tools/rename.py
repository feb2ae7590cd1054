"""`rename`: name a pane."""

from dataclasses import replace
from typing import Annotated

from covey.access.policy.policy import Group
from covey.api.arguments import Args, PaneRef, Word, only_in_help
from covey.api.purposes import Purpose
from covey.api.results import Done
from covey.api.tool import Call, Plan, Tool
from covey.base.ids import Sentence
from covey.features.panes.starter import PaneStarter
from covey.workspace.linked_panes import LinkedPane
from covey.workspace.panes import Panes


class RenameArgs(Args):
    pane: PaneRef
    name: Annotated[Word, only_in_help("its new name; empty takes its name away")]


class RenamePane(Tool[RenameArgs, Done]):
    name = "rename"
    description = "Give a pane a name as its handle."
    group = Group.SHOWING
    positional = ("pane", "name")
    examples = ("rename 3 builder",)
    known_as = ("name", "label")
    purpose = Purpose.ARRANGING

    panes: Panes
    starter: PaneStarter

    async def plan(self, call: Call, args: RenameArgs) -> Plan[Done]:
        pane = self.panes.find_any(args.pane)
        name = self.starter.pane_name(args.name) if args.name.strip() else None
        self.panes.check_name(name, but=pane)

        async def act() -> Done:
            self.panes.check_name(name, but=pane)
            self.panes.update(pane, replace(pane.record, name=name))
            if isinstance(pane, LinkedPane):
                await pane.show_name()
            return Done(done=Sentence("Pane ", pane.id, f" is now {pane.handle}."))

        sentence = f"rename {pane.handle} to {name or pane.generated_handle}"
        return Plan(sentence, act, "", pane, call.reaching(pane))
