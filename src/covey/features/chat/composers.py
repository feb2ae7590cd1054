"""The text that the person is writing in each chat, which holds that pane's queue of prompts."""

from dataclasses import dataclass, field

from covey.agents.delivery.turns import Turn, Turns
from covey.agents.detect.watchers import Watchers
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes


@dataclass
class _Composer:
    """One chat's unsent text, and the messages that it has sent which still wait in the queue."""

    draft: str = ""
    sent: list[Turn] = field(default_factory=list)


class Composers:
    """The composers of all chats."""

    def __init__(self, panes: Panes, watchers: Watchers, turns: Turns) -> None:
        self._watchers = watchers
        self._by_pane: dict[Pane, _Composer] = {}
        turns.changed.connect(self._hold_queues)
        panes.closed.connect(self._hold_queues)

    def draft(self, pane: Pane) -> str:
        return self._by_pane.get(pane, _Composer()).draft

    def update(self, pane: Pane, *, draft: str | None = None, sent: Turn | None = None) -> None:
        """Note a chat's unsent text, a message that it has sent, or both."""
        composer = self._by_pane.setdefault(pane, _Composer())
        if draft is not None:
            composer.draft = draft
        if sent:
            composer.sent.append(sent)
        self._hold_queues()

    def _hold_queues(self, *_: object) -> None:
        """Let unsent text hold its pane's queue, except while a message from the same composer waits in it."""
        for pane, composer in list(self._by_pane.items()):
            composer.sent = [turn for turn in composer.sent if turn.typed is None and turn.ended is None]
            was_held = bool(pane.composed)
            pane.composed = "" if composer.sent or pane.closed else composer.draft.strip()
            if pane.closed or not (composer.draft or composer.sent):
                self._by_pane.pop(pane, None)
            if was_held != bool(pane.composed) and not pane.closed:
                self._watchers[pane].changed.emit()
