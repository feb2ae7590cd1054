"""`open`."""

import asyncio
import os
import re
from dataclasses import dataclass, replace
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import (
    DEFAULT_WAIT,
    MAX_WAIT,
    NOT_MCP,
    Args,
    FilePath,
    PaneIdRef,
    WorkspaceRef,
)
from covey.api.page_commands import PageCommands
from covey.api.results import Waited
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import CoveyError, UsageError
from covey.base.signals import until
from covey.base.text import valid
from covey.features.editor import documents
from covey.features.panes.starter import PaneStarter, record_for
from covey.features.panes.tools.showing import Keyboard, reveal
from covey.workspace.pane import PaneRecord, Tile
from covey.workspace.tabs import Place
from covey.workspace.workspaces import real_folder

_LOCAL = {"localhost", "127.0.0.1", "::1"}
_LINE = re.compile(r"(.*?):(\d{1,9})(?::\d+)?", re.DOTALL)


class OpenArgs(Args):
    target: Annotated[FilePath, Field(min_length=1, description="FILE, FILE:LINE, folder or URL")]
    keyboard: Keyboard = False
    wait: Annotated[bool, Field(description="return when the pane is closed", json_schema_extra=NOT_MCP)] = False
    beside: Annotated[PaneIdRef, Field(description="as seen from this pane", json_schema_extra=NOT_MCP)] | None = None
    workspace: Annotated[WorkspaceRef, Field(json_schema_extra=NOT_MCP)] | None = None

    @property
    def timeout(self) -> float:
        return MAX_WAIT if self.wait else DEFAULT_WAIT


class Opened(Waited):
    pane: int
    handle: str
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


@dataclass
class Open(Tool[OpenArgs, Opened]):
    name = "open"
    description = "Show the person a file in an editor, a folder in a terminal, or a URL in a preview."
    group = Group.SHOWING
    positional = ("target",)

    places: WorkspaceResolver
    starter: PaneStarter
    stage: PageCommands

    async def plan(self, call: Call, args: OpenArgs) -> Plan[Opened]:
        near = self.places.panes.find_tile(str(args.beside)) if args.beside else call.caller.pane
        workspace = self.places.showing(near) if near and args.beside else self.places.workspace(call, args.workspace)
        here = near.record.cwd if near and args.beside else self.places.here(call) or workspace.folder
        record, risk = record_for(call.caller, workspace.id, workspace.folder), self.places.risk(call, workspace)
        if re.match(r"[a-zA-Z][\w+.-]*://", args.target):
            risk = Risk(elsewhere=_host_of(args.target) not in _LOCAL or risk.elsewhere)
            record = replace(record, kind="web", target=args.target)
        else:
            record = await asyncio.to_thread(
                _record_for_path, record, os.path.join(here, os.path.expanduser(args.target))
            )
            risk = self.places.risk(call, workspace, record.target or record.cwd)
        launch = await self.starter.prepare(call.caller, record, []) if record.kind == "terminal" else None
        place = Place(anchor=near.id if near else None)

        async def act() -> Opened:
            tile = (await self.starter.start(call.caller, launch, place))[0] if launch else self._show(record, place)
            reveal(self.places, self.stage, tile, args.keyboard or args.wait or call.caller.is_owner)
            return Opened(pane=tile.id, handle=tile.handle)

        what = {"terminal": "a terminal", "editor": "an editor", "web": "a preview"}[record.kind]
        return Plan(
            f"open {what}", act, record.target or record.cwd, risk=replace(risk, amounts_to="new" if launch else None)
        )

    def _show(self, record: PaneRecord, place: Place) -> Tile:
        panes = self.places.panes
        for tile in panes.tiles.values():
            if (tile.record.workspace, tile.record.target) == (record.workspace, record.target):
                if tile.record.line != record.line:
                    panes.update(tile, replace(tile.record, line=record.line))
                return tile
        return panes.open_tile(record, place)

    async def follow(self, call: Call, args: OpenArgs, result: Opened, seconds: float) -> Opened:
        if args.wait and (tile := self.places.panes.tiles.get(result.pane)):
            if tile.record.target:
                call.on_loss(["open", "--wait", "--workspace", str(tile.record.workspace), tile.record.target])
            result.timed_out = not await until(lambda: tile.closed, tile.changed, timeout=seconds)
            result.waited = True
        return result


def _record_for_path(record: PaneRecord, path: str) -> PaneRecord:
    """Return the record of a pane that shows a file or a folder. This blocks."""
    line = None
    if not os.path.exists(path) and (found := _LINE.fullmatch(path)):
        path, line = found[1], int(found[2])
    if os.path.isdir(path):
        return replace(record, cwd=real_folder(path, "/"))
    if not os.path.exists(path := os.path.realpath(path)):
        raise CoveyError(f"There is no file {path}.")
    if valid(path) != path:
        raise CoveyError(f"The name of the file {path!a} is not UTF-8; rename it.")
    documents.load(path)
    return replace(record, kind="editor", target=path, line=line, cwd=os.path.dirname(path))
