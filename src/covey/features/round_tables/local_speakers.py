"""This machine's agents, as a round table and `pass` need them."""

import asyncio
import time
from dataclasses import dataclass

from covey.agents import transcripts
from covey.agents.delivery.transcript_lag import MAX_LAG
from covey.agents.detect.attention import Attention
from covey.agents.detect.watcher import Watcher
from covey.agents.detect.watchers import Watchers
from covey.agents.transcripts.conclusions import last_answer
from covey.base.errors import UnsupportedError
from covey.features.round_tables.rules import Seat
from covey.workspace.panes import Panes


@dataclass
class LocalSpeakers:
    """Finds the agents here that can be prompted, and reads their last answers."""

    panes: Panes
    watchers: Watchers
    attention: Attention

    def find(self, address: str) -> Watcher:
        watcher = self.watchers[self.panes.find(address)]
        watcher.judge_now()
        pane = watcher.pane
        agent = watcher.agent
        if pane.ended or agent is None or agent.input is None or pane.record.answer_file:
            raise UnsupportedError(f"{pane.handle} is not running an agent that Covey can prompt.")
        return watcher

    def seat(self, watcher: Watcher) -> Seat:
        pane = watcher.pane
        agent = watcher.agent.name if watcher.agent else ""
        return Seat(pane=pane.id, handle=pane.handle, agent=agent, conversation=pane.record.conversation)

    async def last_answer(self, watcher: Watcher) -> str | None:
        """Return an agent's last answer: from its hook while the transcript may lag, and then from that."""
        running_agent = watcher.running_agent
        agent = running_agent.agent
        group = running_agent.group
        conversation = running_agent.conversation
        history = self.attention[watcher.pane]
        heard = history.whole_answer
        if agent is None or group is None or (heard and time.time() < history.answered + MAX_LAG):
            return heard

        def read() -> str | None:
            transcript = transcripts.transcript_of(agent, group, conversation)
            return last_answer(transcript.rows()) if transcript else None

        return await asyncio.to_thread(read) or heard
