"""The panes and agents that work in a working tree, and whether they can be sent a prompt."""

from dataclasses import dataclass

from pydantic import BaseModel

from covey.access.identity.callers import Caller
from covey.agents.delivery.holds import obstacle
from covey.agents.delivery.queue import TypingQueue
from covey.agents.detect.watchers import Watchers
from covey.base.errors import AmbiguousError, NotFoundError, UnsupportedError, WrongStateError
from covey.base.hints import advised, option
from covey.base.ids import PaneHandle, PaneId, Sentence, SentenceField
from covey.base.paths import inside
from covey.features.panes.prose import prose_from
from covey.features.worktrees.titles import WorktreeTitles
from covey.features.worktrees.worktrees import Worktree
from covey.git.discovery import checkout_of
from covey.git.names import name_list
from covey.git.program import off_loop
from covey.workspace.pane import AnyPane, Pane
from covey.workspace.panes import Panes


class Recipient(BaseModel):
    """An agent that review notes or a conflict could be sent to, with the reasons why they cannot be."""

    pane: PaneId
    handle: PaneHandle
    cannot_submit: SentenceField | None
    cannot_paste: SentenceField | None


@dataclass
class WorktreeAgents:
    """Finds who works where."""

    panes: Panes
    watchers: Watchers
    queue: TypingQueue
    titles: WorktreeTitles

    def panes_in(self, worktree: Worktree) -> list[AnyPane]:
        """Return the panes that are open in a worktree, apart from terminals whose program has ended."""
        panes = [pane for pane in self.panes.by_id.values() if inside(pane.record.cwd, worktree.path)]
        return [pane for pane in panes if not (isinstance(pane, Pane) and pane.ended)]

    def running(self) -> list[Pane]:
        """Return every pane in which an agent runs."""
        terminals = (pane for pane in self.panes.by_id.values() if isinstance(pane, Pane))
        return [pane for pane in terminals if not pane.ended and self.watchers[pane].agent]

    def in_turn(self, worktree: Worktree) -> list[Pane]:
        """Return the agents that may be changing a worktree's files just now."""
        return [pane for pane in self.panes_in(worktree) if isinstance(pane, Pane) and self._is_in_turn(pane)]

    def _is_in_turn(self, pane: Pane) -> bool:
        watcher = self.watchers[pane]
        verdict = watcher.judge_now()
        if watcher.agent is None:
            return False
        # The question whether to trust the folder comes before any turn.
        is_at_dialog = verdict.state == "blocked" and verdict.reason != "trust"
        has_prompt = any(turn.status == "submitted" for turn in self.queue.of(pane))
        return verdict.state == "working" or is_at_dialog or has_prompt or watcher.is_headless

    def recipient(self, pane: Pane) -> Recipient:
        cannot_submit = self._cannot_submit(pane)
        cannot_paste = cannot_submit or self._cannot_paste(pane)
        return Recipient(pane=pane.id, handle=pane.handle, cannot_submit=cannot_submit, cannot_paste=cannot_paste)

    def _cannot_submit(self, pane: Pane) -> str | None:
        watcher = self.watchers[pane]
        if pane.record.answer_file:
            return f"{pane.handle} runs one task and takes no prompts"
        return obstacle(watcher) if watcher.agent is None or watcher.agent.input is None else None

    def _cannot_paste(self, pane: Pane) -> str | None:
        watcher = self.watchers[pane]
        # A paste waits out the pause after the person's last key, and nothing would say when that had ended.
        is_ready = watcher.refresh().can_type and not pane.composed
        if not is_ready and (why := obstacle(watcher)):
            return why
        return f"{pane.handle} has a prompt to finish" if self.queue.of(pane) else None

    async def choose(self, top: str, address: str | None) -> Pane:
        """Return the agent that is named, or else the only one in the working tree at `top`. It must take prompts."""
        pane = await self._only_one_in(top) if address is None else self.panes.find(address)
        self.check_takes_prompts(pane)
        return pane

    async def working_in(self, top: str) -> list[Pane]:
        """Return the agents that run in the working tree at `top`."""
        candidates = [pane for pane in self.running() if inside(pane.record.cwd, top)]
        return [pane for pane in candidates if await off_loop(checkout_of, pane.record.cwd) == top]

    async def _only_one_in(self, top: str) -> Pane:
        agents = await self.working_in(top)
        if not agents:
            raise NotFoundError(
                advised(
                    f"No agent is working in {top}",
                    "start one there, or name a pane with ",
                    option("pane"),
                    in_page="start one there",
                )
            )
        if len(agents) > 1:
            handles = name_list([pane.handle for pane in agents])
            raise AmbiguousError(
                advised(f"Several agents work there ({handles})", "choose with ", option("pane"), in_page="choose one")
            )
        return agents[0]

    def check_takes_prompts(self, pane: Pane) -> None:
        pane.check_running()
        self.watchers[pane].judge_now()
        if why := self._cannot_submit(pane):
            raise UnsupportedError(Sentence("Nothing was sent: ", why, "."))

    def prompt_from(self, caller: Caller, pane: Pane, text: str, advice: str) -> str:
        """Return text as a caller's prompt for an agent. If that is the caller itself, raise with the `advice`."""
        agent = self.watchers[pane].agent
        if agent is None or pane is caller.pane:
            raise WrongStateError(f"{pane.handle} is your own pane; {advice}.")
        prompt = prose_from(caller, text, agent)
        self.titles.disregard(prompt)
        return prompt
