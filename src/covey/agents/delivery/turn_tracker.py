"""Follow a prompt from Enter to its receipt and its end."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from covey.agents.delivery.progress import Progress, Rest
from covey.agents.delivery.turns import Turn, Turns
from covey.agents.detect.watcher import Watcher
from covey.agents.hooks.events import Event
from covey.agents.status import TurnStatus
from covey.agents.transcripts import find_prompt
from covey.base.retry import retry_on_fd_limit
from covey.base.signals import Signal, until
from covey.terminal.screen.program_status import ROOT, StatusReport

# How long an agent may sit idle after Enter, with no sign of the prompt, before it counts as unconfirmed.
RECEIPT_SECONDS = 15.0
# The same for a prompt given at launch, as some agents show their input box long before they take it up.
FIRST_RECEIPT_SECONDS = 45.0
# The same for text typed as given, which is often a command that starts no turn.
RAW_RECEIPT_SECONDS = 1.0
LULL_SECONDS = 0.5
# How long an agent may look idle when it is about to take up a prompt, or what its subagents have reported.
GAP_SECONDS = 15.0
# An agent can report that it is done just before its transcript says so, and nothing announces the write.
TRANSCRIPT_RETRIES = (0.0, 0.01, 0.04, 0.15, 0.5, 1.5)
_RESTS: dict[str, Rest] = {"done": "done", "idle": "idle", "error": "error"}


@dataclass(frozen=True)
class TurnOutcome:
    status: TurnStatus
    reason: str | None = None
    reply: str | None = None


class TurnTracker:
    def __init__(self, watcher: Watcher, turn: Turn, turns: Turns) -> None:
        self._watcher, self._turn, self._turns = watcher, turn, turns
        self._progress = Progress(turn.text)
        self._moved: Signal[()] = Signal()
        self._error = ""
        self._entered = False
        self._overdue = False

    @contextmanager
    def listening(self) -> Iterator[None]:
        watcher = self._watcher
        with (
            watcher.heard.listening(self._heard),
            watcher.changed.listening(self._judged),
            watcher.pane.terminal.reported.listening(self._reported),
        ):
            yield

    def press_enter(self) -> None:
        self._progress, self._entered = Progress(self._turn.text), True
        self._watcher.pane.terminal.write(b"\r")

    async def resume(self) -> None:
        """Pick up a turn whose hooks were missed, as when an earlier host typed it. The transcript has to say."""
        self._progress = await self._transcript() or self._progress
        self._progress.busy()
        self._judged()
        if report := self._watcher.pane.terminal.reports.get(ROOT):
            self._reported(report)

    async def is_on_record(self) -> bool:
        """Whether a hook or the transcript says that the agent has had the prompt."""
        return self._progress.received or await self._transcript() is not None

    def _heard(self, event: Event) -> None:
        self._progress.hear(event)
        self._moved.emit()

    def _reported(self, report: StatusReport) -> None:
        # Reports are taken one by one, as a quick turn can come and go between two looks at the screen.
        if report.id == ROOT:
            if report.state == "working":
                self._progress.busy()
            elif report.state in _RESTS:
                self._error = report.message
                self._progress.resting(_RESTS[report.state])
            self._moved.emit()

    def _judged(self) -> None:
        verdict, report = self._watcher.verdict, self._watcher.evidence.reports.get(ROOT)
        # A turn can reach its first dialog without a frame in between that shows it working.
        if verdict.state == "working" or (verdict.state == "blocked" and self._entered):
            self._progress.busy()
        elif verdict.state == "idle" and (report is None or report.state == "working"):
            self._progress.resting("looks idle")
        self._moved.emit()

    @property
    def _gone(self) -> bool:
        return self._watcher.pane.ended or self._watcher.agent is None

    @property
    def _mute(self) -> bool:
        """Covey has no way to read this agent's answers."""
        agent = self._watcher.agent
        return agent is not None and agent.transcript is None and not self._watcher.hooks_work

    @property
    def _taken(self) -> bool:
        """There is a receipt: a hook with the prompt in it, or else the agent going to work on our Enter."""
        progress = self._progress
        given = self._entered or (self._mute and self._turn.typed is not None)
        return progress.received or (given and progress.was_busy and not self._watcher.hooks_work)

    def _look(self) -> bool:
        """Show the turn's status, and say whether it is time to work out its end."""
        handle, verdict = self._watcher.pane.handle, self._watcher.verdict
        if not self._taken:
            # An agent goes to work on our Enter before its hook says so, and that holds nothing up.
            held = verdict.state != "idle" and not (self._entered and verdict.state == "working")
            self._turns.show(self._turn, "queued", f"{handle} {verdict.obstacle}" if held else None)
        elif verdict.state == "blocked":
            self._turns.show(self._turn, "blocked", f"{handle} {verdict.obstacle}")
        else:
            self._turns.show(self._turn, "submitted")
        return self._progress.over or self._gone

    @property
    def _lull(self) -> bool:
        """The agent shows no sign of work. A command typed as given may also open a menu."""
        verdict = self._watcher.verdict
        return verdict.state == "idle" or (self._turn.raw and self._entered and verdict.box is None)

    @property
    def _patience(self) -> float:
        if (self._turn.typed or 0) < self._turn.created:
            return FIRST_RECEIPT_SECONDS
        return RAW_RECEIPT_SECONDS if self._turn.raw and self._watcher.verdict.box != "draft" else RECEIPT_SECONDS

    async def outcome(self) -> TurnOutcome:
        lulls = 0
        if (agent := self._watcher.agent) and not (agent.input or agent.hooks or agent.transcript):
            return TurnOutcome("unconfirmed", f"Covey gave it to {agent.name} at launch, and cannot follow its turns")
        while True:
            await until(lambda: self._look() or self._lull, self._moved, timeout=None)
            if not await until(lambda: self._look() or not self._lull, self._moved, timeout=LULL_SECONDS):
                # An agent does not report work that is over before its next frame, so a lull may be the end too.
                lulls += 1
                self._overdue = lulls * LULL_SECONDS >= self._patience
                if self._taken:
                    self._progress.resting("looks idle")
                elif not self._turn.raw and await self._transcript():
                    await self.resume()
                elif self._overdue:
                    return self._never_taken()
            elif self._look():
                if outcome := await self._conclude():
                    return outcome
                busy = self._progress.received or self._watcher.verdict.state == "working"
                self._progress.was_busy, self._progress.rest = busy, None

    def _never_taken(self) -> TurnOutcome:
        handle = self._watcher.pane.handle
        if self._turn.raw and self._entered and self._watcher.verdict.box != "draft":
            return TurnOutcome("answered", f"{handle} took it without starting a turn; `read` shows its screen", "")
        return TurnOutcome(
            "unconfirmed", f"{handle} gave no sign of having taken the prompt; it will not be typed again"
        )

    async def _goes_on(self, recorded: bool) -> bool:
        """Wait out a gap in the work that a screen alone cannot tell from the end."""
        progress, watcher, ending = self._progress, self._watcher, self._progress.ending
        if progress.rest != "looks idle" or progress.overtaken or watcher.agent is None or self._gone:
            return False
        if not (ending.left_running == "helpers" if ending else watcher.agent.hooks_end_every_turn and not recorded):
            return False

        def moved() -> bool:
            return not self._lull or progress.ending is not ending or progress.overtaken or self._gone

        progress.rest = None
        if await until(moved, self._moved, timeout=GAP_SECONDS) or watcher.subagents.running:
            return True
        progress.rest = "looks idle"
        return False

    async def _conclude(self) -> TurnOutcome | None:
        """None means that whatever the agent just finished was not this prompt."""
        progress, handle = self._progress, self._watcher.pane.handle
        taken, ending, found = self._taken, progress.ending, None
        if self._turn.raw and self._watcher.hooks_work and not progress.received and not self._gone:
            return None
        if ending is None and not self._gone:
            for delay in TRANSCRIPT_RETRIES:
                await asyncio.sleep(delay)
                found = await self._transcript()
                taken = taken or self._taken or found is not None
                progress.joined |= bool(found and found.joined)
                ending = progress.ending or (found.ending if found else None)
                # After Esc an agent may record nothing, and its report has said all there is to say.
                if ending or progress.rest == "idle":
                    break
                if progress.rest == "looks idle" and self._watcher.verdict.state != "idle":
                    return None
        if await self._goes_on(recorded=ending is not None):
            return None
        if ending and ending.how == "answered" and progress.rest != "error":
            note = f"{handle} has a background job that is still running" if ending.left_running else None
            reply = ending.text.rstrip() or await self._recorded_reply()
            if not reply:
                note = f"{handle} ended its turn without saying anything"
            if progress.joined:
                note = "the person added to this turn while it ran, so the answer may be to their words"
            return TurnOutcome("answered", note, reply)
        if self._gone:
            return TurnOutcome("failed", f"the agent in {handle} ended before it answered")
        if not taken or (self._turn.raw and not progress.received and ending is None):
            return None
        if progress.rest == "error" or (ending and ending.how == "failed"):
            return TurnOutcome(
                "failed", (ending.text if ending else "") or self._error or f"{handle} reported an error"
            )
        if self._mute and progress.rest != "idle":
            note = f"{handle} has finished, but Covey cannot read its answers; `read` shows its screen"
            return TurnOutcome("answered", note, "") if progress.rest == "done" else TurnOutcome("unconfirmed", note)
        if ending or progress.rest == "idle" or (progress.rest == "looks idle" and found):
            return TurnOutcome("interrupted", f"the turn was stopped in {handle}, by Esc or a denial")
        return TurnOutcome(
            "unconfirmed", f"{handle} finished with no answer on record; a hook of its own may have refused it"
        )

    async def _recorded_reply(self) -> str:
        """The transcript's reply, for when a hook has none: a hook reports only the turn's very last message."""
        for delay in TRANSCRIPT_RETRIES:
            await asyncio.sleep(delay)
            found = await self._transcript()
            if found is None:
                break
            if found.ending:
                return found.ending.text.rstrip() if found.ending.how == "answered" else ""
        return ""

    async def _transcript(self) -> Progress | None:
        """What the agent's own record says of this prompt, if it is there."""
        return await retry_on_fd_limit(self._trace)

    async def _trace(self) -> Progress | None:
        agent, pane, turn = self._watcher.agent, self._watcher.pane, self._turn
        if agent is None or turn.typed is None:
            return None
        pid = pane.terminal.foreground or pane.pid
        found = await asyncio.to_thread(find_prompt.in_own, agent, pid, pane.record.conversation, turn.text, turn.typed)
        placed = found and pane.record.conversation
        # A turn can be over before a frame shows it, which leaves only the box that our Enter emptied.
        emptied = self._entered and self._watcher.verdict.box == "empty"
        worked = found is not None or self._progress.was_busy or (emptied and self._overdue)
        if placed or self._watcher.hooks_work or turn.raw or not ((worked or emptied) and self._lull):
            return found
        # Without hooks, nothing tells of `/clear`, or which of two agents in a folder writes which transcript.
        if traced := await asyncio.to_thread(find_prompt.in_folder, agent, pid, turn.text, turn.typed, worked):
            self._watcher.occupant.converses(traced[0])
        return traced[1] if traced else found
