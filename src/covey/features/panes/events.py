"""The events of panes."""

from covey.agents.detect.watchers import Watchers
from covey.agents.status import State
from covey.features.events.event import Event
from covey.features.events.log import EventLog
from covey.features.events.readers import within_reach_of
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes


class PaneEvent(Event):
    tool = "panes"

    handle: str
    workspace: int


class PaneOpened(PaneEvent):
    """A terminal has been opened, or its closing has been undone."""

    kind = "pane.opened"


class PaneState(PaneEvent):
    """A pane has come to a state, or has another reason for it."""

    kind = "pane.state"

    state: State
    before: State | None
    reason: str | None
    agent: str | None
    exit_code: int | None


class PaneClosed(PaneEvent):
    """A terminal has been closed."""

    kind = "pane.closed"


class PaneEvents:
    """Records each pane's changes of state, and at a host's start those that came while there was none."""

    def __init__(self, log: EventLog, panes: Panes, watchers: Watchers) -> None:
        self._log = log
        self._panes = panes
        self._watchers = watchers
        self._latest: dict[int, tuple[PaneState, list[str]]] = {}
        """What was last recorded of each pane, and for whom."""

    def resume(self) -> None:
        for event, readers in self._log.standing(PaneState):
            place = {name: event[name] for name in ("pane", "handle", "workspace")}
            self._latest[event["pane"]] = PaneState(**place, **event["details"]), readers
        for number in self._latest.keys() - self._panes.by_id.keys() - self._panes.dormant.keys():
            self._on_forgotten(number, self._latest[number][0].handle)
        for pane in self._panes:
            self._follow(pane)
        self._panes.opened.connect(self._on_opened)
        self._panes.forgotten.connect(self._on_forgotten)

    def _on_opened(self, pane: Pane) -> None:
        if pane.id not in self._latest:
            opened = PaneOpened(pane=pane.id, handle=pane.handle, workspace=pane.record.workspace)
            self._log.record(opened, within_reach_of(pane))
        self._follow(pane)

    def _follow(self, pane: Pane) -> None:
        self._watchers[pane].changed.connect(lambda: self._record_state(pane))
        self._record_state(pane)

    def _record_state(self, pane: Pane) -> None:
        if pane.closed:
            return
        watcher = self._watchers[pane]
        judgement = watcher.judgement
        before = self._latest[pane.id][0] if pane.id in self._latest else None
        if before and (before.state, before.reason) == (judgement.state, judgement.shown_reason):
            return
        event = PaneState(
            pane=pane.id,
            handle=pane.handle,
            workspace=pane.record.workspace,
            state=judgement.state,
            before=before.state if before else None,
            reason=judgement.shown_reason,
            agent=watcher.agent.id if watcher.agent else None,
            exit_code=pane.exit_code,
        )
        readers = within_reach_of(pane)
        self._latest[pane.id] = event, readers
        self._log.record(event, readers, f"pane {pane.id}")

    def _on_forgotten(self, number: int, handle: str) -> None:
        if number in self._latest:
            latest, readers = self._latest.pop(number)
            closed = PaneClosed(pane=number, handle=handle, workspace=latest.workspace)
            self._log.record(closed, readers, f"pane {number}", is_last=True)
