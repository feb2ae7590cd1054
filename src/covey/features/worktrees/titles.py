"""A worktree's title, which is the first line of its first task and its default commit message."""

from collections import deque

from covey.agents.delivery.prompt_text import without_label
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import COVEY_KEY, Turn, Turns
from covey.agents.detect.watchers import Watchers
from covey.agents.hooks.events import Event, Started
from covey.base.redact import redact
from covey.base.text import one_line, shortened, valid
from covey.features.worktrees.worktrees import Worktrees
from covey.store.database import Database
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

MAX_TITLE = 72
_REMEMBERED_ERRANDS = 200
_KEY_LENGTH = 300


def title_of(task: str | None) -> str | None:
    """Return the title for a task or prompt. It is redacted before it is cut, so that no part of a secret is left."""
    first_line = redact(without_label(valid(task or ""))).strip().partition("\n")[0]
    return shortened(one_line(first_line).lstrip("# "), MAX_TITLE) or None


def _key(prompt: str) -> int:
    """Return what a prompt is recognised by. A helper's first prompt gets more text at its end."""
    return hash(prompt.rstrip()[:_KEY_LENGTH])


class WorktreeTitles:
    """Gives a worktree that has no title that of the first prompt in it, whether Covey or the person types that."""

    def __init__(
        self,
        worktrees: Worktrees,
        panes: Panes,
        watchers: Watchers,
        turns: Turns,
        queue: TypingQueue,
        database: Database,
    ) -> None:
        self._worktrees = worktrees
        self._panes = panes
        self._queue = queue
        self._database = database
        self._errands = deque[int](maxlen=_REMEMBERED_ERRANDS)
        turns.added.connect(self._on_turn)
        panes.opened.connect(lambda pane: watchers[pane].heard.connect(lambda event: self._on_hook(pane, event)))

    def disregard(self, prompt: str) -> None:
        """Note a prompt that is about the work and does not describe it, such as review notes."""
        self._errands.append(_key(prompt))

    def _on_turn(self, turn: Turn) -> None:
        pane = self._panes.get(turn.pane)
        if pane and not (turn.raw or turn.sender_key == COVEY_KEY or _key(turn.text) in self._errands):
            self._offer(pane, turn.text)

    def _on_hook(self, pane: Pane, event: Event) -> None:
        if not isinstance(event, Started) or event.automatic or event.prompt.startswith(("/", "[from ")):
            return
        if all(turn.typed is None for turn in self._queue.of(pane)):
            self._offer(pane, event.prompt)

    def _offer(self, pane: Pane, prompt: str) -> None:
        cwd = pane.record.cwd

        def store() -> None:
            worktree = self._worktrees.holding(cwd)
            if worktree and worktree.title is None and (title := title_of(prompt)):
                self._worktrees.update(worktree, title=title)

        self._database.write_behind.add(store)
