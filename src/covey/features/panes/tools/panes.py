"""`panes`: list the panes, with each one's program, state and last line."""

from typing import Annotated

from pydantic import Field

from covey.access.identity.device_rights import may_look
from covey.access.policy.policy import Group, Risk
from covey.agents.delivery.accounts import local_time
from covey.api.arguments import NOT_MCP, Args, WorkspaceRef, only_in_help
from covey.api.linked_machines import LinkedMachines
from covey.api.purposes import Purpose
from covey.api.redaction_kinds import Prose
from covey.api.results import tab_separated, table
from covey.api.scope import NOWHERE
from covey.api.tool import Call, Plan, Tool
from covey.api.views import PaneView
from covey.base.hints import use
from covey.base.ids import PaneId, Sentence
from covey.features.panes.topics import PANES
from covey.features.panes.views import PaneViews
from covey.workspace.pane import AnyPane
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspaces

Tsv = Annotated[bool, Field(description="tab-separated, for status bars", json_schema_extra=NOT_MCP)]
_TSV_FIELDS = ("pane", "handle", "workspace", "tab", "state", "unseen", "program", "created", "activity", "cwd")


class PanesArgs(Args):
    all: Annotated[bool, only_in_help("every workspace, not just yours")] = False
    workspace: WorkspaceRef | None = None
    tsv: Tsv = False


class PanesResult(Prose):
    """A list of panes."""

    panes: list[PaneView]
    you: PaneId | None
    tsv: bool = Field(default=False, exclude=True)
    unlisted: list[str] = Field(default_factory=list, exclude=True)
    """The machines whose panes are not among these."""

    def plain(self) -> str:
        if self.tsv:
            return tab_separated([[getattr(pane, name) for name in _TSV_FIELDS] for pane in self.panes])
        heading = ["PANE", "HANDLE", "TAB", "PROGRAM", "STATE", "SIZE", "FOLDER", "LAST"]
        listed = "There are no panes; `new` opens one."
        if self.panes:
            listed = table([heading, *map(self._row, self.panes)], cut=("SIZE", "FOLDER", "TAB", "LAST", "PROGRAM"))
        others = (
            Sentence("\n", use("panes", workspace=f"{name}:"), f" lists those on the machine {name}.")
            for name in self.unlisted
        )
        return listed + "".join(others)

    def source(self) -> str | None:
        return "the panes" if any(pane.last_line or pane.last_answer for pane in self.panes) else None

    def _row(self, pane: PaneView) -> list[str]:
        state: str = pane.state
        notes = [pane.reason, "done" if pane.unseen else None]
        if pane.state == "idle" and (pane.failure or pane.reason in ("error", "usage limit")):
            state = "failed"
            notes = ["idle", "unseen" if pane.unseen else None]
        if pane.limit:
            notes.append(f"usage limit until {local_time(pane.limit.resets)}" if pane.limit.resets else "usage limit")
        if pane.asleep:
            notes.append("asleep")
        if pane.unsaved:
            notes.append("unsaved")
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
            f"{pane.handle} (you)" if pane.pane == self.you else pane.handle,
            str(pane.tab or "-"),
            pane.program or pane.kind,
            f"{state} ({', '.join(filter(None, notes))})" if any(notes) else state,
            f"{pane.cols}x{pane.rows}" if pane.cols else "-",
            pane.cwd,
            pane.target or (pane.last_answer or pane.last_line)[:60],
        ]


class ListPanes(Tool[PanesArgs, PanesResult]):
    name = "panes"
    description = "List the panes: id, handle, program, state and last line."
    group = Group.READING
    for_devices = (may_look("watch", "all", "workspace"),)
    examples = ("panes", "panes --all")
    known_as = ("ls", "list", "ps", "top", "list-panes", "sessions")
    purpose = Purpose.WATCHING

    panes: Panes
    workspaces: Workspaces
    views: PaneViews
    linked: LinkedMachines

    async def plan(self, call: Call, args: PanesArgs) -> Plan[PanesResult]:
        own = call.caller.pane
        named = None if args.workspace is None else self.workspaces.named(args.workspace)
        everywhere = args.all or call.workspace == NOWHERE
        owner = call.caller.acts_for_owner

        def chosen() -> list[AnyPane]:
            open_panes = sorted(self.panes.by_id.values(), key=lambda pane: pane.id)
            if named:
                return [pane for pane in open_panes if pane.record.workspace == named.id]
            return [pane for pane in open_panes if everywhere or pane is own or not call.reaching(pane).elsewhere]

        async def listing() -> PanesResult:
            await self.views.read_branches(chosen())
            panes = self.views.panes(chosen(), not owner)
            if not named:
                panes += self.linked.shown_to(call, PANES)
            unlisted = [] if owner or call.relayed else self.linked.names()
            return PanesResult(panes=panes, you=own.id if own else None, tsv=args.tsv, unlisted=unlisted)

        which = ""
        if named:
            which = f" of {named.name}"
        elif everywhere:
            which = " of every workspace"
        elsewhere = bool(which) and any(call.reaching(pane).elsewhere for pane in chosen())
        return Plan(f"list the panes{which}", listing, risk=Risk(elsewhere=elsewhere))
