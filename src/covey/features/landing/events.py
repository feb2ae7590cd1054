"""The events of the landing queues."""

from dataclasses import dataclass

from covey.features.events.event import Event
from covey.features.events.log import EventLog
from covey.features.events.readers import in_workspace
from covey.features.landing.entries import Entries
from covey.features.landing.entry import Entry, Verdict


class LandingEvent(Event):
    tool = "diff"

    workspace: int
    worktree: str
    into: str


class LandingQueued(LandingEvent):
    """A worktree has joined the queue for its base."""

    kind = "landing.queued"


class LandingEnded(LandingEvent):
    """A worktree has landed, or has left the queue without that."""

    kind = "landing.ended"

    status: Verdict
    commit: str | None
    text: str


@dataclass
class LandingEvents:
    """Records each entry but a dry run's, for its workspace."""

    log: EventLog
    entries: Entries

    def __post_init__(self) -> None:
        self.entries.storing.connect(lambda entry: self._on_ended(entry) if entry.ended else self._on_added(entry))

    def _on_added(self, entry: Entry) -> None:
        event = LandingQueued(workspace=entry.workspace, worktree=entry.name, into=entry.into)
        self.log.record(event, [in_workspace(entry.workspace)])

    def _on_ended(self, entry: Entry) -> None:
        if outcome := entry.outcome:
            event = LandingEnded(
                workspace=entry.workspace,
                worktree=entry.name,
                into=entry.into,
                status=outcome.verdict,
                commit=outcome.commit,
                text=outcome.said,
            )
            self.log.record(event, [in_workspace(entry.workspace)])
