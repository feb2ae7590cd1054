"""`open`: show a file in an editor, a folder in a terminal, or a URL in a preview."""

import asyncio
import os
import re
from dataclasses import replace
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import DEFAULT_WAIT, MAX_WAIT, NOT_MCP, Args, FilePath, PaneIdRef, WorkspaceRef, only_in_help
from covey.api.results import Waited
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import FileError, NotFoundError, UsageError
from covey.base.ids import PaneHandle, PaneId
from covey.base.signals import until
from covey.base.text import valid
from covey.base.waits import awaiting
from covey.features.editor import documents
from covey.features.panes.revealer import PaneRevealer
from covey.features.panes.starter import PaneStarter, record_for
from covey.features.panes.tools.focus import Keyboard
from covey.workspace.pane import AnyPane, PaneRecord
from covey.workspace.panes import Panes
from covey.workspace.tabs import Place
from covey.workspace.workspaces import real_folder

_LOCAL = {"localhost", "127.0.0.1", "::1"}
_LINE = re.compile(r"(.*?):(\d{1,9})(?::\d+)?", re.DOTALL)


class OpenArgs(Args):
    target: Annotated[FilePath, Field(min_length=1), only_in_help("FILE, FILE:LINE, folder or URL")]
    keyboard: Keyboard = False
    wait: Annotated[bool, Field(description="return when the pane is closed", json_schema_extra=NOT_MCP)] = False
    beside: Annotated[PaneIdRef, Field(description="as seen from this pane", json_schema_extra=NOT_MCP)] | None = None
    workspace: Annotated[WorkspaceRef, Field(json_schema_extra=NOT_MCP)] | None = None

    @property
    def timeout(self) -> float:
        return MAX_WAIT if self.wait else DEFAULT_WAIT


class OpenResult(Waited):
    """The pane that shows what was opened."""

    pane: PaneId
    handle: PaneHandle
    waited: bool = Field(default=False, exclude=True)

    def plain(self) -> str:
        return "" if self.waited else f"Opened pane {self.pane} ({self.handle})."


def _host_of(url: str) -> str:
    try:
        parts = urlsplit(url)
        # A browser reads a backslash as a slash, and would then see another host than this does.
        if parts.scheme in ("http", "https") and parts.hostname and not re.search(r"[\\\s@]", parts.netloc):
            return parts.hostname
    except ValueError:
        pass
    raise UsageError("A preview needs a plain http or https URL.")


class Open(Tool[OpenArgs, OpenResult]):
    name = "open"
    description = "Show the person a FILE[:LINE], folder or URL."
    overview = "Show a file in an editor, a folder in a terminal, or a URL in a preview."
    group = Group.SHOWING
    positional = ("target",)
    examples = ("open src/cart.py:42", "open http://localhost:3000")
    known_as = ("edit", "view", "browse")

    resolver: WorkspaceResolver
    starter: PaneStarter
    panes: Panes
    revealer: PaneRevealer

    async def plan(self, call: Call, args: OpenArgs) -> Plan[OpenResult]:
        near = self.panes.find_any(str(args.beside)) if args.beside else call.caller.pane
        if near and args.beside:
            workspace = self.resolver.showing(near)
            here = near.record.cwd
        else:
            workspace = self.resolver.workspace(call, args.workspace)
            here = self.resolver.here(call) or workspace.folder
        record = record_for(call.caller, workspace.id, workspace.folder)
        if re.match(r"[a-zA-Z][\w+.-]*://", args.target):
            risk = Risk(elsewhere=_host_of(args.target) not in _LOCAL or call.leaves(workspace.id))
            record = replace(record, kind="web", target=args.target)
        else:
            path = os.path.join(here, os.path.expanduser(args.target))
            record = await asyncio.to_thread(_record_for_path, record, path)
            risk = self.resolver.risk(call, workspace, record.target or record.cwd)
        launch = await self.starter.prepare(call.caller, record, []) if record.kind == "terminal" else None
        place = Place(anchor=near.id if near else None)

        async def act() -> OpenResult:
            pane: AnyPane
            if launch:
                pane, _ = await self.starter.start(call.caller, launch, place)
            else:
                pane = self._editor_or_preview(record, place)
            self.revealer.reveal(pane, args.keyboard or args.wait or call.caller.is_owner)
            return OpenResult(pane=pane.id, handle=pane.handle)

        what = {"terminal": "a terminal", "editor": "an editor", "web": "a preview"}[record.kind]
        risk = replace(risk, amounts_to="new" if launch else None)
        return Plan(f"open {what}", act, record.target or record.cwd, risk=risk)

    def _editor_or_preview(self, record: PaneRecord, place: Place) -> AnyPane:
        """Return the pane that shows this target already, or else open one."""
        for pane in self.panes.by_id.values():
            if (pane.record.workspace, pane.record.target) == (record.workspace, record.target):
                if pane.record.line != record.line:
                    self.panes.update(pane, replace(pane.record, line=record.line))
                return pane
        return self.panes.open_without_terminal(record, place)

    async def follow(self, call: Call, args: OpenArgs, result: OpenResult, seconds: float) -> OpenResult:
        pane = self.panes.by_id.get(result.pane)
        if args.wait and pane:
            if pane.record.target:
                call.on_loss(
                    self.name, {"target": pane.record.target, "wait": True, "workspace": pane.record.workspace}
                )
            with awaiting(f"Waiting for {pane.handle} to be closed"):
                result.timed_out = not await until(lambda: pane.closed, pane.changed, timeout=seconds)
            result.waited = True
        return result


def _record_for_path(record: PaneRecord, path: str) -> PaneRecord:
    """Return the record of a pane that shows a file or a folder. This blocks."""
    line = None
    found = _LINE.fullmatch(path)
    if found and not os.path.exists(path):
        path = found[1]
        line = int(found[2])
    if os.path.isdir(path):
        return replace(record, cwd=real_folder(path, "/"))
    path = os.path.realpath(path)
    if not os.path.exists(path):
        raise NotFoundError(f"There is no file {path}.")
    if valid(path) != path:
        raise FileError(f"The name of the file {path!a} is not UTF-8; rename it.")
    documents.load(path)
    return replace(record, kind="editor", target=path, line=line, cwd=os.path.dirname(path))
