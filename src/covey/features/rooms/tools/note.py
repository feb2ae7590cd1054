"""`note`: read, set and list a workspace's notes."""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import Field, model_validator

from covey.access.identity.device_rights import may_act, may_look
from covey.access.policy.policy import Group, Risk
from covey.api.arguments import NOT_MCP, Args, WorkspaceRef, briefly, only_in_help
from covey.api.redaction_kinds import Prose
from covey.api.scope import WorkspaceResolver
from covey.api.streaming import StreamedResult
from covey.api.tool import Call, Plan, Tool
from covey.base.hints import option, use
from covey.base.ids import Sentence
from covey.base.text import dated
from covey.base.time_slices import paced
from covey.features.rooms.listing import PAGE, Text, abridged
from covey.features.rooms.membership import Membership
from covey.features.rooms.notes import Note, Notes


class NoteArgs(Args):
    key: (
        Annotated[str, Field(min_length=1, max_length=200), only_in_help("the note's name; with none, all are listed")]
        | None
    ) = None
    value: Annotated[Text, only_in_help("its new text; with none, it is shown")] | None = None
    delete: Annotated[bool, only_in_help("delete the note")] = False
    version: (
        Annotated[int, Field(ge=0), briefly("change it only if still at this version; 0 if new", "expected; 0 if new")]
        | None
    ) = None
    workspace: Annotated[WorkspaceRef, Field(json_schema_extra=NOT_MCP)] | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        changes = self.value is not None or self.delete
        if (changes and self.key is None) or (self.value is not None and self.delete):
            raise ValueError(Sentence("`note` needs a key, and then either a value or ", option("delete"), "."))
        if self.version is not None and not changes:
            raise ValueError(
                Sentence("`note` takes ", option("version"), " only with a value or ", option("delete"), ".")
            )
        if self.key and not self.key.isprintable():
            raise ValueError("A note's key is one line of printable characters.")
        return self


class NoteView(Prose):
    key: str
    value: str | None
    version: int
    set_by: str
    at: float

    def facts(self) -> str:
        return f"version {self.version}, by {self.set_by} at {dated(self.at)}"

    def plain(self) -> str:
        return f"Deleted {self.key}." if self.value is None else f"{self.key} ({self.facts()}):\n{self.value}"

    def source(self) -> str:
        return self.set_by


class NoteList(StreamedResult, Prose):
    bulk = "notes"

    notes: list[NoteView]

    def lines(self) -> Iterator[str]:
        yield from (f"{note.key} ({note.facts()}): {abridged(note.value or '')}" for note in self.notes[:PAGE])
        if rest := [note.key for note in self.notes[PAGE:]]:
            yield Sentence(f"{len(rest)} more, which ", use("note", "KEY"), f" reads: {', '.join(rest)}")
        if not self.notes:
            yield Sentence("There are no notes; ", use("note", "KEY", "VALUE"), " sets one.")

    def pieces(self) -> list[NoteView]:
        return self.notes

    def characters(self) -> int:
        return sum(len(note.value or "") for note in self.notes)

    def source(self) -> str | None:
        return "the notes" if self.notes else None


def _note_view(note: Note) -> NoteView:
    return NoteView(**vars(note))


class ManageNotes(Tool[NoteArgs, NoteList | NoteView]):
    name = "note"
    description = "List, read or set shared notes."
    overview = "List, read or set the notes that a workspace's agents share."
    group = Group.TALKING
    positional = ("key", "value")
    from_stdin = ("value",)
    for_devices = (
        may_look("rooms", "key", "workspace"),
        may_act("rooms", "key", "value", "delete", "version", "workspace"),
    )
    examples = ("note database 'Postgres 16, on port 5433'",)

    notes: Notes
    membership: Membership
    resolver: WorkspaceResolver

    async def plan(self, call: Call, args: NoteArgs) -> Plan[NoteList | NoteView]:
        workspace = self.resolver.workspace(call, args.workspace)
        key = args.key
        changes = args.value is not None or args.delete

        async def act() -> NoteList | NoteView:
            self.membership.enrol(call)
            if key is None:
                return NoteList(notes=[_note_view(note) async for note in paced(self.notes.of(workspace.id))])
            if args.value is None:
                note = self.notes.get(workspace.id, key)
            if changes:
                note = self.notes.set(
                    workspace.id, key, args.value, self.membership.sender(call.caller).name, args.version
                )
            return _note_view(note)

        verb = "delete" if args.delete else "set"
        sentence = f"{verb} the note {key}" if changes else "read the notes"
        risk = Risk(elsewhere=call.leaves(workspace.id), reads=not changes)
        return Plan(sentence, act, args.value or "", risk=risk)
