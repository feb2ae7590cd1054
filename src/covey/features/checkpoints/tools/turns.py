"""`turns`: list agents' turns, with the files that each changed."""

import time
from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, Field

from covey.access.policy.policy import Group, Risk
from covey.agents.delivery.prompt_text import as_written
from covey.agents.delivery.turns import Turn, Turns
from covey.agents.status import TurnStatus
from covey.api.arguments import NOT_MCP, Args, PaneRef, briefly, only_in_help
from covey.api.purposes import Purpose
from covey.api.results import Result, table
from covey.api.tool import Call, Plan, Tool
from covey.base.durations import seconds_in
from covey.base.hints import use
from covey.base.ids import PaneHandle, PaneId, Sentence, TurnId
from covey.base.redact import mask_part
from covey.base.text import counted, dated, first_few, printable, shortened
from covey.features.checkpoints.lookup import TurnLookup
from covey.features.checkpoints.recorder import Recorder
from covey.features.checkpoints.records import Changes, TurnRecord, TurnRecords

PROMPT_LENGTH = 200


class TurnsArgs(Args):
    pane: PaneRef | None = None
    since: (
        Annotated[str, Field(max_length=20), briefly("only those of the last while, such as 2h", "such as 2h")] | None
    ) = None
    failed: Annotated[bool, only_in_help("only those that ended without an answer")] = False
    last: Annotated[int, Field(ge=1, le=500, description="the newest N, default 50", json_schema_extra=NOT_MCP)] = 50


class TurnView(BaseModel):
    """One turn, and what it changed."""

    turn: TurnId
    pane: PaneId
    handle: PaneHandle
    sender: str
    prompt: str
    """The start of the prompt, as one line. It is empty if an agent without hooks was prompted in its pane."""
    status: TurnStatus
    began: float
    ended: float | None
    files: list[str]
    more_files: int
    added: int
    removed: int
    left_out: list[str]
    """The changed files that were too large or unreadable, so that an undo leaves them alone."""
    undone: bool
    can_undo: bool
    """Whether the changes are kept, for a diff, an undo and a redo."""
    problem: str | None
    """Why the turn has no checkpoints."""
    cautions: list[str]
    """Why some of the changes may not be the turn's own."""

    def changed(self) -> str:
        """Return what the turn changed, in a few words."""
        if not self.files:
            return "no checkpoint" if self.problem else "-"
        names = first_few(self.files, 2) if len(self.files) <= 2 else counted(len(self.files) + self.more_files, "file")
        marks = [mark for mark, holds in (("undone", self.undone), ("expired", self.problem)) if holds]
        return f"{shortened(names, 40)} +{self.added} -{self.removed}{''.join(f' ({mark})' for mark in marks)}"


class TurnsResult(Result):
    turns: list[TurnView]
    """The turns, oldest first."""
    more: bool
    """Whether there are earlier ones."""

    def plain(self) -> str:
        if not self.turns:
            return "There is no such turn. A turn begins when an agent is prompted, in its pane or by `prompt`."
        rows = [["TURN", "BEGAN", "PANE", "STATUS", "CHANGED", "PROMPT"]]
        notes: dict[str, list[str]] = {}
        for one in self.turns:
            prompt = shortened(one.prompt, 50)
            rows.append([str(one.turn), dated(one.began), one.handle, one.status, one.changed(), prompt])
            for note in filter(None, [one.problem, *(one.cautions if one.files else [])]):
                notes.setdefault(note, []).append(str(one.turn))
        lines = [
            table(rows, cut=("BEGAN", "PROMPT", "CHANGED")),
            *(f"Turn {first_few(numbers, 8)}: {note}" for note, numbers in notes.items()),
        ]
        if self.more:
            lines.append(Sentence("There are earlier turns; ", use("turns", last="N"), " lists more."))
        return printable("\n".join(lines))

    def source(self) -> str | None:
        return "agents' prompts" if self.turns else None


def _view(turn: Turn, record: TurnRecord | None, is_masked: bool) -> TurnView:
    changes = record.changes if record and record.changes else Changes()
    text = as_written(turn.text).strip()
    # Masked before it is cut, since half a secret is not recognised.
    start = mask_part(text, 0, PROMPT_LENGTH) if is_masked else text[:PROMPT_LENGTH]
    problem = record.problem if record else None
    return TurnView(
        turn=turn.id,
        pane=turn.pane,
        handle=turn.handle,
        sender=turn.sender,
        prompt=" ".join(start.split()),
        status=turn.status,
        began=record.began if record else turn.created,
        ended=turn.ended,
        files=changes.files,
        more_files=changes.count - len(changes.files),
        added=changes.added,
        removed=changes.removed,
        left_out=changes.left_out,
        undone=bool(record and record.undone),
        can_undo=changes.commits is not None and problem is None,
        problem=problem,
        cautions=list(record.cautions) if record else [],
    )


class ListTurns(Tool[TurnsArgs, TurnsResult]):
    name = "turns"
    description = "List agents' turns and their files."
    overview = "List agents' turns, with the files that each changed."
    group = Group.READING
    positional = ("pane",)
    examples = ("turns builder --since 2h",)
    known_as = ("history", "checkpoints")
    purpose = Purpose.WATCHING

    turns: Turns
    records: TurnRecords
    recorder: Recorder
    lookup: TurnLookup

    async def plan(self, call: Call, args: TurnsArgs) -> Plan[TurnsResult]:
        since = time.time() - seconds_in(args.since) if args.since else 0.0
        pane = None
        risk = Risk()
        sentence = "list the turns"
        if args.pane:
            pane, handle = self.lookup.pane(args.pane)
            risk = self.lookup.reaching(call, pane, self.records.latest(pane))
            sentence = f"list the turns of {handle}"

        async def act() -> TurnsResult:
            await self.recorder.settled()
            found: list[TurnView] = []
            for number, its_pane in self.turns.newest_first(pane, since, args.failed):
                record = self.records.get(number)
                # Without a pane, the list is of what the caller can see with no card.
                if pane is None and self.lookup.reaching(call, its_pane, record).elsewhere:
                    continue
                if len(found) == args.last:
                    return TurnsResult(turns=found[::-1], more=True)
                found.append(_view(self.turns.get(number), record, not call.caller.acts_for_owner))
            return TurnsResult(turns=found[::-1], more=False)

        return Plan(sentence, act, risk=replace(risk, reads=True))
