"""What the page's editor and explorer need."""

import asyncio
import os
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import Field

from covey.access.outcomes import RAN, Report
from covey.access.policy.policy import Group
from covey.api.arguments import (
    Args,
    FilePath,
    PaneIdRef,
)
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import CoveyError
from covey.features.editor import documents
from covey.workspace.panes import Panes
from covey.workspace.workspaces import real_folder


class DocumentArgs(Args):
    pane: PaneIdRef
    action: Literal["load", "draft", "discard", "save"]
    text: str = ""
    version: Annotated[str, Field(description="the version that the text was edited from", max_length=200)] = ""


class DocumentResult(Result):
    text: str | None = None
    """The file's text, for `load`. Lines end in a line feed; any carriage return is part of the text."""
    version: str | None = None
    """Of the file on disk. None after `draft` and `discard`."""
    encoding: str | None = None
    crlf: bool = False
    draft: str | None = None
    """Unsaved text, for `load`, and the version that it was edited from."""
    draft_version: str | None = None
    conflict: bool = False
    """Nothing was saved, because the file has changed on disk."""

    def report(self) -> Report:
        return Report("conflict", "the file had changed on disk, so nothing was saved") if self.conflict else RAN


@dataclass
class EditDocument(Tool[DocumentArgs, DocumentResult]):
    name = "document"
    description = "Load or save an editor's file, or keep or discard its unsaved text."
    group = Group.PAGE
    over_mcp = False

    panes: Panes

    async def plan(self, call: Call, args: DocumentArgs) -> Plan[DocumentResult]:
        tile = self.panes.find_tile(str(args.pane))
        if tile.record.kind != "editor" or (path := tile.record.target) is None:
            raise CoveyError(f"{tile.handle} is not an editor.")

        def keep(draft: str | None) -> None:
            self.panes.update(tile, replace(tile.record, draft=draft, draft_version=args.version))

        async def act() -> DocumentResult:
            if args.action == "load":
                found, record = await asyncio.to_thread(documents.load, path), tile.record
                return DocumentResult(
                    **{name: getattr(found, name) for name in ("text", "version", "encoding", "crlf")},
                    draft=record.draft,
                    draft_version=record.draft_version,
                )
            # Kept first, so that a save that fails loses nothing.
            keep(None if args.action == "discard" else args.text)
            if args.action != "save":
                return DocumentResult()
            saved = await asyncio.to_thread(documents.save, path, args.text, args.version)
            if saved and tile.record.draft == args.text and not tile.closed:
                keep(None)
            return DocumentResult(version=saved.version if saved else None, conflict=saved is None)

        return Plan(f"{args.action} {path}", act, recorded=args.action == "save")


class FolderArgs(Args):
    path: FilePath


class FolderResult(Result):
    path: str
    """Absolute, with `~` expanded."""
    folders: list[str]
    files: list[str]
    more: bool


MAX_ENTRIES = 5000


@dataclass
class Folder(Tool[FolderArgs, FolderResult]):
    name = "folder"
    description = "List a folder, for the explorer and for completion."
    group = Group.PAGE
    over_mcp = False

    async def plan(self, call: Call, args: FolderArgs) -> Plan[FolderResult]:
        return Plan("list a folder", lambda: asyncio.to_thread(_list_folder, args.path))


def _list_folder(path: str) -> FolderResult:
    path = real_folder(path, os.path.expanduser("~"))
    try:
        names = sorted(filter(str.isprintable, os.listdir(path)), key=str.casefold)
    except OSError as error:
        raise CoveyError(f"{path} cannot be listed: {error.strerror}.") from error
    kinds = {name: os.path.isdir(os.path.join(path, name)) for name in names[:MAX_ENTRIES]}
    folders, files = ([name for name, is_folder in kinds.items() if is_folder == wanted] for wanted in (True, False))
    return FolderResult(path=path, folders=folders, files=files, more=len(names) > MAX_ENTRIES)
