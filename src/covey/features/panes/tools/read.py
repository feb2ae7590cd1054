"""`read`: read a pane's screen, its last lines, or what is new since a cursor."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from covey.access.identity.device_rights import may_look
from covey.access.policy.policy import Group
from covey.agents.detect.watcher import SYNC_LIMIT
from covey.agents.detect.watchers import Watchers
from covey.api.arguments import Args, PaneRef, briefly, only_in_help
from covey.api.purposes import Purpose
from covey.api.redaction_kinds import Masked
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import NotFoundError
from covey.base.hints import advised, option, use
from covey.base.ids import PaneHandle, PaneId, Sentence, SentenceField
from covey.base.readers import Door
from covey.base.redact import mask_part
from covey.base.signals import until
from covey.features.panes.frames import without_frames
from covey.terminal.screen import reading
from covey.terminal.screen.excerpt import Show, unmasked
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

Cursor = Annotated[int, Field(ge=0), briefly("an earlier answer's cursor: only newer output", "a cursor")]


def shown_to(call: Call) -> Show:
    """Return the function that masks output for this caller."""
    return unmasked if call.caller.acts_for_owner else mask_part


def checked_cursor(pane: Pane, cursor: int) -> int:
    if cursor > pane.terminal.recent.end:
        raise NotFoundError(advised(f"{cursor} is not a cursor of {pane.handle}", "take one from ", use("read")))
    return cursor


class ReadArgs(Args):
    pane: PaneRef
    lines: (
        Annotated[int, Field(ge=1, le=100_000), briefly("the last N lines, history included", "the last N")] | None
    ) = None
    skip: Annotated[int, Field(ge=0, le=100_000), only_in_help("with --lines: leave off the last N")] = 0
    since: Cursor | None = None
    exact: Annotated[bool, briefly("over MCP, keep the frames and blank rows", "keep blank rows")] = False

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if self.lines is not None and self.since is not None:
            raise ValueError(Sentence("`read` takes ", option("lines"), " or ", option("since"), ", not both."))
        if self.skip and self.lines is None:
            raise ValueError(Sentence("`read` takes ", option("skip"), " only with ", option("lines"), "."))
        return self


class ReadResult(Masked):
    """Text from a pane, and the cursor at which it ends."""

    pane: PaneId
    handle: PaneHandle
    text: str
    cursor: int
    note: SentenceField | None
    more: bool
    """Whether the answer is full. The note says how to get the rest."""

    @classmethod
    def of(cls, pane: Pane, found: reading.Reading, **fields: object) -> Self:
        return cls.model_validate({"pane": pane.id, "handle": pane.handle, **vars(found), **fields})

    def plain(self) -> str:
        note = f"{self.note} " if self.note else ""
        return f"{self.text}\n[{note}cursor {self.cursor}]".lstrip("\n")

    def source(self) -> str:
        return self.handle


class Read(Tool[ReadArgs, ReadResult]):
    name = "read"
    description = "Read a pane's screen, its last lines, or what is new since a cursor."
    group = Group.READING
    positional = ("pane",)
    for_devices = (may_look("watch", "pane", "lines", "skip", "since"),)
    examples = ("read builder --lines 100",)
    known_as = ("logs", "log", "tail", "cat", "show", "output", "capture-pane")
    purpose = Purpose.WATCHING

    panes: Panes
    watchers: Watchers

    async def plan(self, call: Call, args: ReadArgs) -> Plan[ReadResult]:
        pane = self.panes.find(args.pane)
        watcher = self.watchers[pane]

        async def act() -> ReadResult:
            terminal = pane.terminal
            show = shown_to(call)
            if args.since is not None:
                found = await reading.since(terminal, checked_cursor(pane, args.since), show)
            elif args.lines is not None:
                found = await reading.last_lines(terminal, args.lines, args.skip, show)
            else:
                await until(lambda: not watcher.drawing, terminal.output, timeout=SYNC_LIMIT)
                found = await reading.screen(terminal, show)
            if call.door is Door.MCP and not args.exact:
                return ReadResult.of(pane, found, text=without_frames(found.text))
            return ReadResult.of(pane, found)

        return Plan(f"read {pane.handle}", act, target=pane, risk=call.reaching(pane))
