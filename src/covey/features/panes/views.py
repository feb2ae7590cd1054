"""Build the views of panes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

from covey.agents.delivery.queue import TypingQueue
from covey.agents.detect.attention import ANSWER_LENGTH, Attention
from covey.agents.detect.watchers import Watchers
from covey.api.views import PaneView, QueuedPrompt, SubagentView
from covey.base.redact import mask, mask_prose
from covey.features.rooms.messages import COVEY
from covey.features.rooms.views import RoomViews
from covey.features.rooms.waking import NOTICE
from covey.git.current_branch import branch_of
from covey.store.settings_file import SettingsFile
from covey.workspace.pane import Pane, Tile
from covey.workspace.tabs import Tabs

LAST_LINE_LENGTH = 120


@dataclass
class PaneViews:
    watchers: Watchers
    queue: TypingQueue
    attention: Attention
    tabs: Tabs
    rooms: RoomViews
    settings: SettingsFile

    def panes(self, tiles: Iterable[Tile], redacted: bool = False) -> list[PaneView]:
        branch = cache(branch_of)
        return [self._view(tile, branch, redacted) for tile in list(tiles)]

    def _view(self, tile: Tile, branch: Callable[[str], str | None], redacted: bool) -> PaneView:
        terminal = self._terminal(tile, redacted) if isinstance(tile, Pane) else {}
        record, tab = tile.record, self.tabs.holding(tile.id)
        fields = {
            "pane": tile.id,
            "handle": tile.handle,
            "name": record.name,
            "address": record.address,
            "kind": record.kind,
            "workspace": record.workspace,
            "tab": tab.id if tab else None,
            "cwd": record.cwd,
            "branch": branch(record.cwd),
            "target": mask(record.target) if redacted and record.target else record.target,
            "line": record.line,
            "unsaved": record.draft is not None,
            "started_by": record.started_by,
            "starter_pane": record.starter_pane,
            "created": record.created,
            "activity": tile.active,
            "since": record.created,
        }
        return PaneView.model_validate(fields | terminal)

    def _terminal(self, pane: Pane, redacted: bool) -> dict[str, object]:
        watcher, history = self.watchers[pane], self.attention[pane]
        verdict = watcher.current()
        # Before anything is cut short, since a secret is recognised only whole.
        shown: Callable[[str], str] = mask_prose if redacted else str
        cols, rows = pane.terminal.screen.size
        agent = watcher.agent.id if watcher.agent else None
        ungated = bool(watcher.agent and watcher.agent.never_asks and not self.settings.current.gate)
        limited = watcher.gauge.usage is not None and watcher.gauge.usage.limited
        return {
            **self.rooms.of_pane(pane, not redacted),
            "agent": agent,
            "skips_approvals": watcher.occupant.skips_approvals or ungated,
            "subagents": [SubagentView(id=key, **vars(child)) for key, child in watcher.subagents.running.items()],
            "usage": watcher.gauge.usage,
            "conversation": watcher.occupant.conversation,
            "has_transcript": bool(watcher.agent and watcher.agent.transcript),
            "chat": pane.record.chat,
            "state": verdict.state,
            "reason": "usage limit" if limited and verdict.state == "idle" else verdict.reason,
            "since": history.since,
            "unseen": watcher.unseen,
            "pid": pane.pid,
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
                    announces_mail=(turn.sender_key, turn.text) == (COVEY.key, NOTICE),
                )
                for turn in self.queue.of(pane)
            ],
        }
