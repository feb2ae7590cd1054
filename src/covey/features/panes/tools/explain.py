"""`explain`: why Covey thinks what it does of a pane, or of a recording."""

import asyncio
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from covey.access.policy.policy import Group
from covey.agents.catalog import Catalog
from covey.agents.delivery.holds import obstacle
from covey.agents.detect import recording
from covey.agents.detect.state import Evidence, Judgement
from covey.agents.detect.watchers import Watchers
from covey.agents.status import State
from covey.api.arguments import AgentName, Args, FilePath, PaneRef
from covey.api.purposes import Purpose
from covey.api.results import Result
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.hints import option
from covey.base.ids import PaneHandle, PaneId, Sentence
from covey.workspace.panes import Panes


class Explanation(BaseModel):
    """A state, with the evidence for it."""

    state: State
    reason: str | None
    can_type: bool
    because: str
    held: str | None
    """Why nothing can be typed."""
    evidence: dict[str, str | None]

    def describe(self) -> str:
        state = f"{self.state} ({self.reason})" if self.reason else self.state
        can_type = "yes" if self.can_type else f"no, {self.held}"
        lines = [f"{state}, because {self.because}", f"  can type: {can_type}"]
        return "\n".join(lines + [f"  {name}: {value}" for name, value in self.evidence.items() if value])


def _explain(evidence: Evidence, verdict: Judgement, held: str | None) -> Explanation:
    reports = (" ".join(filter(None, (r.id, r.state, r.kind))) for r in evidence.reports.values())
    facts = {
        "foreground": evidence.foreground,
        "reports": ", ".join(reports) or None,
        "hook": evidence.hook,
        "title": evidence.look.title if evidence.look else None,
        "input box": verdict.box or ("not visible" if evidence.look else None),
    }
    return Explanation(
        state=verdict.state,
        reason=verdict.reason,
        can_type=held is None,
        because=verdict.because,
        held=held,
        evidence=facts,
    )


class PaneExplanation(Explanation, Result):
    pane: PaneId
    handle: PaneHandle

    def plain(self) -> str:
        return f"{self.handle} is {self.describe()}"

    def source(self) -> str:
        return self.handle


class MarkerExplanation(Explanation):
    """The state at one marker of a recording."""

    time: float
    label: str


class RecordingExplanation(Result):
    markers: list[MarkerExplanation]

    def plain(self) -> str:
        lines = (f"{marker.time:.2f} s, marked {marker.label!r}: {marker.describe()}" for marker in self.markers)
        return "\n".join(lines) or "The recording has no markers."


class ExplainArgs(Args):
    pane: PaneRef | None = None
    agent: Annotated[AgentName, Field(description="the agent in the recording")] | None = None
    cast: Annotated[FilePath, Field(description="an asciicast v2 file with markers")] | None = None

    @model_validator(mode="after")
    def _pane_or_recording(self) -> Self:
        if (self.agent is None) != (self.cast is None) or (self.pane is None) == (self.cast is None):
            raise ValueError(
                Sentence("`explain` needs either a pane, or both ", option("agent"), " and ", option("cast"), ".")
            )
        return self


class Explain(Tool[ExplainArgs, PaneExplanation | RecordingExplanation]):
    name = "explain"
    description = "Show the evidence for a pane's state, or for each marker of a recording."
    group = Group.READING
    positional = ("pane",)
    over_mcp = False
    examples = ("explain builder",)
    known_as = ("why", "inspect", "describe")
    purpose = Purpose.WATCHING

    panes: Panes
    resolver: WorkspaceResolver
    watchers: Watchers
    catalog: Catalog

    async def plan(self, call: Call, args: ExplainArgs) -> Plan[PaneExplanation | RecordingExplanation]:
        if args.pane is None:
            return await self._plan_recording(call, args)
        pane = self.panes.find(args.pane)
        watcher = self.watchers[pane]

        def explain() -> PaneExplanation:
            verdict = watcher.judge_now()
            found = _explain(watcher.evidence, verdict, obstacle(watcher))
            return PaneExplanation(pane=pane.id, handle=pane.handle, **dict(found))

        return Plan(f"see why {pane.handle} is in its state", giving(explain), "", pane, call.reaching(pane))

    async def _plan_recording(self, call: Call, args: ExplainArgs) -> Plan[PaneExplanation | RecordingExplanation]:
        agent = self.catalog.named(args.agent or "")
        path = await asyncio.to_thread(Path(call.cwd or "/", args.cast or "").resolve)

        async def act() -> RecordingExplanation:
            markers = []
            for when, label, evidence, verdict in await asyncio.to_thread(recording.markers, path, agent):
                found = _explain(evidence, verdict, verdict.obstacle and f"it {verdict.obstacle}")
                markers.append(MarkerExplanation(time=when, label=label, **dict(found)))
            return RecordingExplanation(markers=markers)

        return Plan(
            f"read the recording {path}", act, risk=self.resolver.risk(call, self.resolver.workspace(call), str(path))
        )
