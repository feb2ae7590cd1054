"""The pane of an attempt's agent on this machine: starting it, prompting it, and waiting for its turns.

Each call can be made again, after a crash or a cut link, and never sends a prompt twice.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from covey.access.identity.callers import Caller
from covey.agents.catalog import Catalog
from covey.agents.delivery.failures import Failures
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import BY_ITSELF, COVEY_KEY, Turn, Turns
from covey.agents.detect.watchers import Watchers
from covey.base.errors import CoveyError, NotFoundError
from covey.base.paths import inside
from covey.base.signals import until
from covey.features.limits.going_on import GoingOn
from covey.features.panes.isolation import with_setup_trouble
from covey.features.panes.prose import prose_from
from covey.features.panes.starter import PaneStarter
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.setup_runner import UNDER_WAY, SetupRunner
from covey.features.worktrees.worktrees import Worktree
from covey.workspace.pane import Pane, PaneRecord
from covey.workspace.panes import Panes
from covey.workspace.tabs import Place

SENDER = "the board"


@dataclass(frozen=True)
class Prompt:
    """One prompt of an attempt's."""

    key: str
    """What tells this prompt from any other."""
    agent: str
    pane: int | None
    """The pane that the attempt has used so far."""
    depth: int
    task: str
    """The task itself, which goes first to an agent that has not been given it."""
    text: str


@dataclass
class AgentPanes:
    """Starts and prompts the board's agents."""

    panes: Panes
    starter: PaneStarter
    catalog: Catalog
    queue: TypingQueue
    turns: Turns
    failures: Failures
    going_on: GoingOn
    watchers: Watchers
    agents: WorktreeAgents
    setups: SetupRunner

    async def prompt(self, caller: Caller, worktree: Worktree, prompt: Prompt) -> Turn:
        agent = self.catalog.named(prompt.agent)
        pane = await self._running(worktree, prompt) or await self._start(caller, worktree, prompt)
        if turn := self.turns.sent_by(prompt.key, pane.id):
            return turn
        text = prompt.text
        if not self._knows_task(pane):
            text = "\n\n".join(filter(None, [prompt.task, text]))
            if worktree.setup not in UNDER_WAY and (trouble := self.setups.trouble(worktree)):
                text = with_setup_trouble(text, trouble)
        text = prose_from(caller, text or prompt.task, agent)
        return self.queue.add(pane, SENDER, prompt.key, text, raw=False, retries=pane.id in self.failures.standing)

    def _knows_task(self, pane: Pane) -> bool:
        """Whether a pane's agent has answered a prompt. One whose turn failed may have dropped that prompt."""
        return any(turn.status == "answered" and not turn.is_observed for turn in self.turns.later_in(pane.id, 0))

    async def _running(self, worktree: Worktree, prompt: Prompt) -> Pane | None:
        """Return the attempt's pane. A host that ended before it had stored that has left it in the worktree."""
        await until(lambda: prompt.pane not in self.panes.dormant, self.panes.changed, timeout=None)
        own = [
            pane
            for pane in self.panes
            if pane.record.agent == prompt.agent
            and not (pane.ended or pane.record.answer_file)
            and (pane.id == prompt.pane or inside(pane.record.cwd, worktree.path))
        ]
        return min(own, key=lambda pane: (pane.id != prompt.pane, pane.id), default=None)

    async def _start(self, caller: Caller, worktree: Worktree, prompt: Prompt) -> Pane:
        record = PaneRecord(worktree.workspace, worktree.folder, agent=prompt.agent, depth=prompt.depth)
        with suppress(CoveyError):
            self.panes.check_name(worktree.name)
            record = replace(record, name=self.starter.pane_name(worktree.name))
        launch = await self.starter.prepare(caller, record, [])
        return (await self.starter.start(caller, launch, Place(alone=True)))[0]

    async def turn_end(self, number: int, on_wait: Callable[[str | None], None] = lambda why: None) -> Turn:
        """Return a turn once it has ended, or else the last of those that take it up after a limit or a handoff.

        `on_wait` is told what holds it up meanwhile.
        """
        first = self.turns.get(number)
        turn = await self._end_of(first, on_wait)
        while turn.status == "failed":
            if (sequel := await self.going_on.sequel(turn, first.sender_key, on_wait)) is None:
                break
            turn = await self._end_of(sequel, on_wait)
        return turn

    async def _end_of(self, turn: Turn, on_wait: Callable[[str | None], None]) -> Turn:
        def has_ended() -> bool:
            on_wait(None if turn.ended else turn.reason)
            return turn.ended is not None

        self.turns.set_continued_by_covey(turn, True)
        await until(has_ended, self.turns.changed, timeout=None)
        if pane := self.panes.get(turn.pane):
            self.watchers[pane].seen()
        return turn

    async def next_turn(self, pane: int, after: int) -> int:
        """Wait until someone has given a pane a later prompt, and return that turn. A notice of mail is no prompt."""

        def prompted() -> list[int]:
            later = self.turns.later_in(pane, after)
            return [one.id for one in later if one.typed and one.sender_key != COVEY_KEY and one.sender != BY_ITSELF]

        await until(prompted, self.turns.changed, timeout=None)
        return prompted()[0]

    async def until_at_rest(self, worktree: Worktree) -> None:
        changes = self.watchers.changed, self.turns.changed, self.panes.changed
        await until(lambda: not self.agents.in_turn(worktree), *changes, timeout=None)

    def withdraw(self, number: int | None) -> None:
        """Leave a turn to the person, and take back its prompt unless the agent has that already."""
        try:
            first = self.turns.get(number or 0)
        except NotFoundError:
            return
        self.going_on.stops.change(first.pane, is_unattended=False)
        for turn in [one for one in self.turns.open.values() if one.pane == first.pane]:
            if turn.id != first.id and turn.id not in self.turns.continued_by_covey:
                continue
            self.turns.set_continued_by_covey(turn, False)
            if turn.typed is None:
                self.queue.cancel(turn, "its task was taken off the board")
