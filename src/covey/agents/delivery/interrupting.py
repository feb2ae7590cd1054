"""Stop an agent's turn with its own key, and see that it has stopped."""

import asyncio
from typing import Literal

from covey.agents.detect.watcher import Watcher
from covey.agents.hooks.events import Ended, Event
from covey.base.signals import until
from covey.terminal.screen.keys import parse_key

# Two escapes in one read are taken for one key with Alt.
PRESS_PAUSE = 0.1
# How long an agent gets to stop before the key is pressed again. The first press may only leave a mode, as in Claude's
# vim mode. It is longer than a double press, which opens a menu in an agent that has stopped meanwhile.
RETRY_SECONDS = 1.0
ATTEMPTS = 3
# An agent can be at work a frame before the prompt has left its input box.
EMPTYING_SECONDS = 0.5
_BUSY = ("working", "blocked")

Interruption = Literal["stopped", "still working", "has a draft", "nothing to stop"]


def draft_refusal(handle: str) -> str:
    """Return what to tell the person about an agent that was left working for the sake of their draft."""
    return (
        f"{handle} was not stopped, because its key would delete the unsent text in its input box. "
        "Send or clear that text, and try again."
    )


def _key_would_clear_draft(watcher: Watcher) -> bool:
    return bool(watcher.agent and watcher.agent.interrupt_clears_draft and watcher.judgement.box == "draft")


async def interrupt(watcher: Watcher) -> Interruption:
    """Stop the turn that a pane's agent is in."""
    if not watcher.pane.ended and watcher.judge_now().state in _BUSY:
        await until(lambda: not _key_would_clear_draft(watcher), watcher.changed, timeout=EMPTYING_SECONDS)
    if watcher.pane.ended or watcher.judgement.state not in _BUSY or watcher.agent is None:
        return "nothing to stop"
    if _key_would_clear_draft(watcher):
        return "has a draft"
    # At these dialogs there is no turn, and the same key would quit the agent.
    if watcher.judgement.reason in ("trust", "auth"):
        return "nothing to stop"
    watcher.stop_requested = True
    if await _Interrupter(watcher).run():
        return "stopped"
    watcher.stop_requested = False
    return "still working"


class _Interrupter:
    """Presses an agent's key until its turn is over, and never after that: the next turn may begin at once."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self._stopped = asyncio.Event()
        self._told_of_end = False

    async def run(self) -> bool:
        watcher = self._watcher
        terminal = watcher.pane.terminal
        with watcher.changed.listening(self._check_stopped), watcher.heard.listening(self._on_turn_event):
            for _ in range(ATTEMPTS):
                output_before = terminal.recent.end
                if watcher.judgement.state in _BUSY and not _key_would_clear_draft(watcher):
                    await self._press()
                if await self._stops_within(RETRY_SECONDS):
                    return True
                # An agent that has drawn nothing since may not have read the key yet.
                if terminal.recent.end == output_before and await self._stops_within(RETRY_SECONDS):
                    return True
            return False

    async def _press(self) -> None:
        watcher = self._watcher
        agent = watcher.agent
        if agent is None:
            return
        # An agent with no screen reads no keys, and stops on the terminal's signal.
        key = parse_key("C-c" if watcher.is_headless else agent.interrupt)
        presses = agent.interrupt_presses if watcher.judgement.state == "working" and not watcher.is_headless else 1
        for press in range(presses):
            if press and await self._stops_within(PRESS_PAUSE):
                return
            watcher.pane.terminal.write(watcher.pane.terminal.screen.encode_key(key))
            watcher.pane.touch()

    async def _stops_within(self, seconds: float) -> bool:
        try:
            await asyncio.wait_for(self._stopped.wait(), seconds)
        except TimeoutError:
            if not self._watcher.pane.ended:
                self._watcher.judge_now()
            self._check_stopped()
        return self._stopped.is_set()

    def _check_stopped(self) -> None:
        watcher = self._watcher
        if not self._stopped.is_set() and (watcher.judgement.state == "idle" or not watcher.runs_agent):
            self._stopped.set()
            if not self._told_of_end:
                watcher.turn_ended("interrupted")

    def _on_turn_event(self, event: Event) -> None:
        if isinstance(event, Ended):
            self._told_of_end = True
            if event.how == "interrupted":
                self._stopped.set()
