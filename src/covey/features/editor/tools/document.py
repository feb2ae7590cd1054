"""`document`: load and save the file of an editor pane, and keep its unsaved text."""

import asyncio
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from covey.access.outcomes import RAN, Report
from covey.access.policy.policy import Group
from covey.api.arguments import Args, PaneIdRef
from covey.api.results import Done, Result
from covey.api.tool import A, AnyTool, Call, Plan, R, Tool, giving
from covey.base.errors import UnsupportedError
from covey.features.editor import documents
from covey.workspace.pane import AnyPane
from covey.workspace.panes import Panes


class DocumentArgs(Args):
    pane: PaneIdRef


class DocumentTextArgs(DocumentArgs):
    text: str
    version: Annotated[str, Field(description="the version that the text was edited from", max_length=200)]


class LoadedDocument(Result):
    """An editor's file as it is on disk, and its unsaved text."""

    text: str
    """The file's text. Lines end in a line feed; any carriage return is part of the text."""
    version: str
    encoding: str
    crlf: bool
    draft: str | None
    """The unsaved text."""
    draft_version: str | None
    """The version that the unsaved text was edited from."""


class SavedDocument(Result):
    """The outcome of saving an editor's file."""

    version: str | None
    """The file's new version, if it was saved."""
    conflict: bool
    """Whether nothing was saved, because the file has changed on disk."""

    def report(self) -> Report:
        return Report("conflict", "the file had changed on disk, so nothing was saved") if self.conflict else RAN


class DocumentTool(Tool[A, R]):
    """What the subcommands of `document` share."""

    name = "document"
    description = "Load or save an editor's file, or keep or discard its unsaved text."
    group = Group.PAGE
    over_mcp = False

    panes: Panes

    def editor(self, args: DocumentArgs) -> tuple[AnyPane, str]:
        """Return the editor pane that a call names, and the path of its file."""
        pane = self.panes.find_any(str(args.pane))
        if pane.record.kind != "editor" or pane.record.target is None:
            raise UnsupportedError(f"{pane.handle} is not an editor.")
        return pane, pane.record.target

    def set_draft(self, pane: AnyPane, draft: str | None, version: str) -> None:
        self.panes.update(pane, replace(pane.record, draft=draft, draft_version=version))


class LoadDocument(DocumentTool[DocumentArgs, LoadedDocument]):
    action = "load"
    summary = "Read the file, and the unsaved text."

    async def plan(self, call: Call, args: DocumentArgs) -> Plan[LoadedDocument]:
        pane, path = self.editor(args)

        async def act() -> LoadedDocument:
            found = await asyncio.to_thread(documents.load, path)
            return LoadedDocument(**vars(found), draft=pane.record.draft, draft_version=pane.record.draft_version)

        return Plan(f"load {path}", act)


class KeepDocumentDraft(DocumentTool[DocumentTextArgs, Done]):
    action = "draft"
    summary = "Keep the unsaved text."

    async def plan(self, call: Call, args: DocumentTextArgs) -> Plan[Done]:
        pane, path = self.editor(args)

        def act() -> Done:
            self.set_draft(pane, args.text, args.version)
            return Done(done="Kept the unsaved text.")

        return Plan(f"draft {path}", giving(act))


class DiscardDocumentDraft(DocumentTool[DocumentArgs, Done]):
    action = "discard"
    summary = "Discard the unsaved text."

    async def plan(self, call: Call, args: DocumentArgs) -> Plan[Done]:
        pane, path = self.editor(args)

        def act() -> Done:
            self.set_draft(pane, None, "")
            return Done(done="Discarded the unsaved text.")

        return Plan(f"discard {path}", giving(act))


class SaveDocument(DocumentTool[DocumentTextArgs, SavedDocument]):
    action = "save"
    summary = "Save the text, unless the file has changed on disk."

    async def plan(self, call: Call, args: DocumentTextArgs) -> Plan[SavedDocument]:
        pane, path = self.editor(args)

        async def act() -> SavedDocument:
            # Kept first, so that a save that fails loses nothing.
            self.set_draft(pane, args.text, args.version)
            saved = await asyncio.to_thread(documents.save, path, args.text, args.version)
            if saved and pane.record.draft == args.text and not pane.closed:
                self.set_draft(pane, None, args.version)
            return SavedDocument(version=saved.version if saved else None, conflict=saved is None)

        return Plan(f"save {path}", act, recorded=True)


SUBCOMMANDS: list[type[AnyTool]] = [LoadDocument, KeepDocumentDraft, DiscardDocumentDraft, SaveDocument]
