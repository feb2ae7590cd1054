"""The end of a turn whose start no hook told of. There is only the agent's state to go by, and its transcript."""

import asyncio
from collections.abc import Callable

from covey.agents import transcripts
from covey.agents.delivery.progress import Progress
from covey.agents.delivery.turn_machine import LULL_SECONDS
from covey.agents.delivery.turns import Turn, TurnOutcome, Turns
from covey.agents.detect.state import SUBAGENT
from covey.agents.detect.watcher import Watcher
from covey.agents.hooks.events import Ended, Started
from covey.base.retry import retry_on_fd_limit
from covey.base.signals import until
from covey.terminal.screen.program_status import ROOT


def is_resting(watcher: Watcher) -> bool:
    """Whether a pane's agent has gone, or is idle with no subagent at work."""
    is_idle = watcher.judgement.state == "idle" and watcher.judgement.reason != SUBAGENT
    return not watcher.runs_agent or is_idle or rests_unseen(watcher)


def rests_unseen(watcher: Watcher) -> bool:
    """Whether a hook has told of a turn's end, and the agent has no input box or report that could show it idle."""
    has_ended = watcher.evidence.hook in ("finished", "jobs")
    return has_ended and watcher.shape is None and watcher.judgement.state == "unknown"


async def until_rest(watcher: Watcher, turns: Turns, is_overtaken: Callable[[], bool]) -> None:
    """Wait until the agent has rested for a moment, since a screen can look idle between two steps of the work."""
    signals = (watcher.changed, turns.changed)
    while watcher.runs_agent and not is_overtaken():
        await until(lambda: is_resting(watcher) or is_overtaken(), *signals, timeout=None)
        if not await until(lambda: not is_resting(watcher), *signals, timeout=LULL_SECONDS):
            return


async def from_transcript(watcher: Watcher, turn: Turn) -> tuple[str, Ended | None]:
    """Return a turn's prompt and its end, as far as the agent's own record has them."""
    agent = watcher.agent
    pane = watcher.pane
    if agent is None or agent.transcript is None or pane.ended:
        return "", None
    asked = (agent, pane.terminal.foreground or pane.pid, pane.record.conversation, turn.created)
    for events in await retry_on_fd_limit(lambda: asyncio.to_thread(transcripts.conversations_since, *asked)):
        if start := next((one for one in events if isinstance(one, Started) and not one.automatic), None):
            return start.prompt, Progress.replay(start.prompt, events).ending
    return "", None


def outcome_by_state(watcher: Watcher, ending: Ended | None) -> TurnOutcome:
    """Return how a turn ended, from what a hook or the transcript says, or else from what the agent reports."""
    handle = watcher.pane.handle
    report = watcher.evidence.reports.get(ROOT)
    if ending and ending.how == "answered":
        return TurnOutcome("answered", reply=ending.text.rstrip())
    if ending:
        return TurnOutcome(ending.how, ending.text or None)
    if not watcher.runs_agent:
        return TurnOutcome("failed", f"the agent in {handle} ended before it answered")
    if report and report.state == "done":
        return TurnOutcome("answered", f"{handle} reported that it is done; `read` shows its screen", "")
    if report and report.state == "error":
        return TurnOutcome("failed", report.message or f"{handle} reported an error")
    if report and report.state == "idle":
        return TurnOutcome("interrupted", f"the turn was stopped in {handle}, by Esc or a denial")
    return TurnOutcome("unconfirmed", f"only the screen of {handle} says that the turn is over")
