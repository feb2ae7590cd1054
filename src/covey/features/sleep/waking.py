"""One pane's way from sleep to an agent that has been given all that was typed for it."""

import asyncio
import time
from dataclasses import dataclass, field

from covey.agents.delivery.paste_machine.preparing import START_SECONDS
from covey.agents.delivery.paste_machine.states import REACTION_SECONDS
from covey.agents.delivery.pasting import is_starting
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import COVEY_KEY
from covey.agents.detect.watcher import Watcher
from covey.base.errors import CoveyError, WrongStateError
from covey.base.signals import Signal, background, until
from covey.features.sleep.failures import FailedWakes
from covey.features.sleep.held_keys import HeldKeys, as_text, first_stroke
from covey.features.sleep.resumer import Resumer
from covey.terminal.shell.typed_input import without_reports
from covey.terminal.terminal import bracketed

# An agent that shows neither its input box nor a dialog that Covey knows by now has failed to resume.
READY_SECONDS = 60.0
# A key is meant for a dialog only if that has been up for this long, with no key typed meanwhile.
DIALOG_PAUSE = 1.0
# A key such as an arrow may change nothing on the screen.
KEY_SECONDS = 0.1


@dataclass
class PaneWaking:
    """Holds the person's keys, resumes the agent, and types them into its input box and nowhere else."""

    watcher: Watcher
    resumer: Resumer
    held: HeldKeys
    failures: FailedWakes
    queue: TypingQueue
    _task: asyncio.Task[None] | None = None
    _changed: Signal[()] = field(default_factory=Signal[()])
    _trouble: str | None = None
    _dialog_since: float | None = None
    _last_held: float = 0
    _has_typed: bool = False
    _prompts: list[str] = field(default_factory=list)
    """The prompts that waited as the agent was started. The queue drops them if it exits."""

    def begin(self) -> None:
        if self._task is None:
            self._trouble = None
            self._task = background(self._run())

    def holds(self, keys: bytes) -> bool:
        pane = self.watcher.pane
        keys = without_reports(keys)
        if not keys:
            return pane.asleep
        now = time.monotonic()
        self.watcher.judge_now()
        if self._dialog_since is not None and now - max(self._dialog_since, self._last_held) >= DIALOG_PAUSE:
            return False
        self.held.add(pane.id, keys)
        self._last_held = now
        pane.note_person_typing()
        self.begin()
        return True

    async def until_started(self) -> None:
        self.begin()
        await until(lambda: self._task is None or not self.watcher.pane.asleep, self._changed, timeout=None)
        self._check()

    async def until_ready(self) -> None:
        if self._dialog_since is not None:
            # The caller has seen the dialog, and means to answer it.
            return
        self.begin()
        await until(lambda: self._task is None or self._dialog_since is not None, self._changed, timeout=None)
        self._check()
        if self._task:
            raise WrongStateError(f"{self.watcher.pane.handle} woke with a dialog, so nothing was typed.")

    def _check(self) -> None:
        if self._trouble:
            raise WrongStateError(self._trouble)

    async def _run(self) -> None:
        pane = self.watcher.pane
        try:
            if pane.record.agent is None:
                raise WrongStateError("it runs a shell now.")
            with self.watcher.changed.listening(self._note_dialog):
                try:
                    if pane.asleep:
                        await self.resumer.start(pane)
                finally:
                    self._prompts = [turn.text for turn in self.queue.of(pane) if turn.sender_key != COVEY_KEY]
                self._note_dialog()
                await self._until_box()
                await self._type_held()
            self.failures.woke(pane.id)
        except (CoveyError, OSError) as error:
            self._fail(str(error))
        finally:
            if not pane.asleep:
                pane.waking = None
            self._task = self._dialog_since = None
            self._changed.emit()

    def _note_dialog(self) -> None:
        judgement = self.watcher.judgement
        # Before its first box, an agent that is idle is only starting. Later, the keys have opened a menu.
        has_overlay = self._has_typed and judgement.state == "idle" and judgement.box is None
        if judgement.state != "blocked" and not has_overlay:
            self._dialog_since = None
        elif self._dialog_since is None:
            self._dialog_since = time.monotonic()
        self._changed.emit()

    def _has_box(self) -> bool:
        judgement = self.watcher.refresh()
        return judgement.box is not None and judgement.state in ("idle", "working")

    async def _until_box(self) -> None:
        """Wait until the agent has an input box that stays. A dialog may take as long as the person likes."""
        watcher = self.watcher
        pane = watcher.pane
        signals = (watcher.changed, pane.changed)
        while True:
            await until(lambda: self._dialog_since is None or pane.ended, *signals, timeout=None)
            has_come = await until(
                lambda: self._has_box() or self._dialog_since is not None or pane.ended, *signals, timeout=READY_SECONDS
            )
            if pane.ended:
                raise WrongStateError("it was closed." if pane.closed else f"it exited with code {pane.exit_code}.")
            if not has_come:
                raise WrongStateError(f"it showed no input box in {READY_SECONDS:g} s.")
            await until(
                lambda: not (self._has_box() and is_starting(watcher)), pane.terminal.output, timeout=START_SECONDS
            )
            settle = watcher.shape.settle if watcher.shape else 0
            if not await until(lambda: not self._has_box(), *signals, timeout=settle):
                return

    async def _type_held(self) -> None:
        pane = self.watcher.pane
        while self.held.of(pane.id):
            async with pane.keyboard():
                while self.held.of(pane.id) and self.watcher.judge_now() and self._has_box():
                    await self._type_stroke()
            if self.held.of(pane.id):
                await self._until_box()

    async def _type_stroke(self) -> None:
        """Type one stroke, and let the agent draw it. An Enter on the heels of text would count as part of a paste."""
        watcher = self.watcher
        pane = watcher.pane
        stroke, is_text = first_stroke(self.held.of(pane.id))
        before = watcher.box
        text = stroke.decode(errors="replace")
        is_burst = is_text and len(text) > 1 and pane.terminal.screen.bracketed_paste
        pane.type_as_tool(bracketed(text) if is_burst else stroke)
        self.held.drop(pane.id, len(stroke))
        self._has_typed = True
        if not self.held.of(pane.id):
            return

        def is_drawn() -> bool:
            watcher.judge_now()
            return pane.ended or (watcher.box != before and not watcher.drawing)

        await until(is_drawn, pane.terminal.output, timeout=REACTION_SECONDS if as_text(stroke) else KEY_SECONDS)
        await asyncio.sleep(watcher.shape.enter_delay if watcher.shape else 0)

    def _fail(self, cause: str) -> None:
        pane = self.watcher.pane
        self._trouble = f"{pane.handle} did not wake: {cause}"
        if not pane.closed:
            # An agent that is only slow still gets its prompts.
            prompts = "".join(f"{prompt}\n" for prompt in self._prompts) if pane.asleep or pane.ended else ""
            self.failures.tell(pane.id, self._trouble, prompts + as_text(self.held.of(pane.id)))
            self.held.drop(pane.id)
            # Otherwise each would try again, and be told of again.
            if pane.asleep:
                self.queue.cancel_waiting(pane, self._trouble)
