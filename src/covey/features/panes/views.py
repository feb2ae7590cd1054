"""Build the views of panes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Protocol, TypedDict

from covey.agents.delivery.accounts import AccountLimits
from covey.agents.delivery.failures import Failures
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turn
from covey.agents.detect.attention import ANSWER_LENGTH, Attention
from covey.agents.detect.watchers import Watchers
from covey.api.views import Arrival, FailedTurn, Held, PaneLimit, PaneView, QueuedPrompt, SubagentView
from covey.base.redact import mask, mask_prose, redact
from covey.base.signals import Signal
from covey.git.discovery import FolderCheckouts
from covey.store.settings_file import SettingsFile
from covey.workspace.pane import AnyPane, Pane
from covey.workspace.tabs import Tabs

LAST_LINE_LENGTH = 120


def folders_of(panes: Iterable[AnyPane]) -> set[str]:
    return {pane.record.cwd for pane in panes}


class MailFields(TypedDict):
    """The fields of a pane's view that are about its room and its mail."""

    room: str | None
    unread: int
    held: Held | None
    arrival: Arrival | None


class PaneMail(Protocol):
    """The extension point through which rooms add to the view of a pane."""

    changed: Signal[()]

    def of_pane(self, pane: Pane, for_owner: bool) -> MailFields: ...

    def announces_mail(self, turn: Turn) -> bool:
        """Whether a turn is Covey's own notice of mail."""


@dataclass
class PaneViews:
    """Builds the views of panes."""

    watchers: Watchers
    queue: TypingQueue
    failures: Failures
    limits: AccountLimits
    attention: Attention
    tabs: Tabs
    mail: PaneMail
    settings: SettingsFile
    checkouts: FolderCheckouts
    changed: Signal[()] = field(default_factory=Signal[()])
    """Emitted when anything in a pane's view may have changed, other than its mail."""

    async def read_branches(self, panes: Iterable[AnyPane]) -> None:
        """Bring these panes' branches up to date. Without this, their views have the last that were known."""
        await self.checkouts.refreshed(folders_of(panes))

    def panes(self, panes: Iterable[AnyPane], redacted: bool = False) -> list[PaneView]:
        return [self._view(pane, redacted) for pane in list(panes)]

    def _view(self, pane: AnyPane, redacted: bool) -> PaneView:
        terminal = self._terminal(pane, redacted) if isinstance(pane, Pane) else {}
        record = pane.record
        tab = self.tabs.holding(pane.id)
        fields = {
            "pane": pane.id,
            "handle": pane.handle,
            "name": record.name,
            "address": record.address,
            "kind": record.kind,
            "workspace": record.workspace,
            "tab": tab.id if tab else None,
            "cwd": record.cwd,
            "branch": self.checkouts.known(record.cwd).branch,
            "target": mask(record.target) if redacted and record.target else record.target,
            "line": record.line,
            "unsaved": record.draft is not None,
            "started_by": record.started_by,
            "starter_pane": record.starter_pane,
            "created": record.created,
            "activity": pane.active,
            "since": record.created,
        }
        return PaneView.model_validate(fields | terminal)

    def _failure(self, pane: Pane) -> FailedTurn | None:
        if (failure := self.failures.standing.get(pane.id)) is None:
            return None
        held = sum(map(self.failures.holds, self.queue.of(pane)))
        return FailedTurn(turn=failure.turn, reason=redact(failure.reason)[:ANSWER_LENGTH], held=held)

    def _terminal(self, pane: Pane, redacted: bool) -> dict[str, object]:
        watcher = self.watchers[pane]
        history = self.attention[pane]
        judgement = watcher.judge_for_listing()
        # Before anything is cut short, since a secret is recognised only whole.
        shown: Callable[[str], str] = mask_prose if redacted else str
        cols, rows = pane.terminal.screen.size
        agent = watcher.agent.id if watcher.agent else None
        ungated = bool(watcher.agent and watcher.agent.never_asks and not self.settings.current.gate)
        limit = self.limits.on(watcher) if watcher.runs_agent else None
        return {
            "failure": self._failure(pane),
            "limit": limit and PaneLimit(account=limit.account, reason=limit.sentence(), resets=limit.resets),
            **self.mail.of_pane(pane, not redacted),
            "agent": agent,
            "skips_approvals": watcher.running_agent.skips_approvals or ungated,
            "subagents": [SubagentView(id=key, **vars(child)) for key, child in watcher.subagents.running.items()],
            "usage": watcher.usage_tracker.usage,
            "conversation": watcher.running_agent.conversation,
            "has_transcript": bool(watcher.agent and watcher.agent.transcript),
            "chat": pane.record.chat,
            "state": judgement.state,
            "reason": judgement.shown_reason,
            "since": history.since,
            "unseen": watcher.unseen,
            "asleep": pane.asleep,
            "pid": None if pane.asleep else pane.pid,
            "exit_code": pane.exit_code,
            "cols": cols,
            "rows": rows,
            "program": agent or pane.program,
            # An agent's last line is only its footer.
            "last_line": "" if agent else pane.last_line(redacted)[:LAST_LINE_LENGTH],
            "last_answer": history.answer and shown(history.answer)[:ANSWER_LENGTH],
            "prompts": [
                QueuedPrompt(
                    turn=turn.id,
                    sender=turn.sender,
                    status=turn.status,
                    held=turn.reason,
                    text=shown(turn.text[: 4 * ANSWER_LENGTH])[:ANSWER_LENGTH],
                    cancellable=turn.typed is None,
                    held_by_chat=turn.held_by_chat,
                    announces_mail=self.mail.announces_mail(turn),
                )
                for turn in self.queue.of(pane)
            ],
        }
