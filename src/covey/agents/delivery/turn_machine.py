"""The state machine that follows a prompt from Enter to its receipt and its end. It does no I/O.

What the agent does (`HookHeard`, `Reported`, `Judged`) only adds to the turn's `Progress`. Decisions wait for the
next `Looked`, so that news which arrives together is weighed together. `turn_tracker.py` is the driver.
"""

from dataclasses import dataclass, replace
from typing import Literal, Self

from covey.agents.delivery.progress import Progress, Rest
from covey.agents.delivery.snapshot import PaneSnapshot
from covey.agents.delivery.turns import TurnOutcome
from covey.agents.hooks.events import Ended, Event
from covey.agents.status import State, TurnStatus
from covey.terminal.screen.program_status import StatusReport

# How long an agent may sit idle after Enter, with no sign of the prompt, before it counts as unconfirmed.
RECEIPT_SECONDS = 15.0
# The same for a prompt given at launch, as some agents show their input box long before they take it up.
FIRST_RECEIPT_SECONDS = 45.0
# The same for text typed as given, which is often a command that starts no turn.
RAW_RECEIPT_SECONDS = 1.0
# An agent does not report work that is over before its next frame, so a lull this long may be the end too.
LULL_SECONDS = 0.5
# How long an agent may look idle when it is about to take up a prompt, or what its subagents have reported.
GAP_SECONDS = 15.0
# An agent can report that it is done just before its transcript says so, and nothing announces the write.
TRANSCRIPT_RETRIES = (0.0, 0.01, 0.04, 0.15, 0.5, 1.5)
_RESTS: dict[str, Rest] = {"done": "done", "idle": "idle", "error": "error"}

TurnPhase = Literal[
    "typing",  # The paste machine has the turn.
    "resuming",  # The transcript is asked about a turn whose hooks were missed, as when an earlier host typed it.
    "watching",  # The agent is at work or at a dialog, for as long as it likes.
    "lull",  # The agent shows no sign of work.
    "seeking receipt",  # The transcript is asked whether the prompt arrived.
    "seeking end",  # The agent has come to rest, and no hook has said how. The transcript is asked.
    "gap",  # The agent only looks idle, and is expected to go on.
    "seeking reply",  # The hook's answer is empty, as it holds only the very last message. The transcript is asked.
    "ended",
]


@dataclass(frozen=True)
class TurnState:
    """How far a turn has come."""

    progress: Progress
    raw: bool = False
    given_at_launch: bool = False
    phase: TurnPhase = "typing"
    deadline: float | None = None
    entered: bool = False
    """This host has pressed Enter."""
    lulls: int = 0
    overdue: bool = False
    """The agent has been idle for longer than it takes to give a receipt."""
    error: str = ""
    """The message of the agent's latest report of rest."""
    reads: int = 0
    """How often the transcript has been read in this phase."""
    taken: bool = False
    """While the end is worked out: there has been a receipt of some kind."""
    on_record: bool = False
    """While the end is worked out: the transcript has the prompt."""
    ending: Ended | None = None
    """While the end is worked out: how a hook or the transcript says that the turn ended."""
    hook_ending: Ended | None = None
    """During a gap: the end that hooks had reported when the gap began."""
    outcome: TurnOutcome | None = None
    because: str = ""
    """The rule that decided the outcome, for the debug log."""

    def to(self, phase: TurnPhase, deadline: float | None = None) -> Self:
        return replace(self, phase=phase, deadline=deadline, reads=0)

    def is_due(self, pane: PaneSnapshot) -> bool:
        return self.deadline is not None and pane.now >= self.deadline


@dataclass(frozen=True)
class Entered:
    """Enter is pressed. Whatever the agent did before is not this turn."""


@dataclass(frozen=True)
class HookHeard:
    """A hook has told of a turn's start or end."""

    event: Event


@dataclass(frozen=True)
class Reported:
    """The agent has reported its state. A quick turn can come and go between two looks at the screen."""

    report: StatusReport


@dataclass(frozen=True)
class Judged:
    """The pane has been judged again, with this report among the evidence."""

    state: State
    report: StatusReport | None = None


@dataclass(frozen=True)
class Typed:
    """The paste machine is done. With `missed`, the turn began while no host was listening."""

    pane: PaneSnapshot
    missed: bool = False


@dataclass(frozen=True)
class Looked:
    """A look at the pane. The driver looks on entering a phase, after any news and at the deadline."""

    pane: PaneSnapshot


@dataclass(frozen=True)
class TranscriptRead:
    """The answer to `CheckTranscript`: what the agent's own record says of the prompt, if it is there."""

    pane: PaneSnapshot
    found: Progress | None


@dataclass(frozen=True)
class ShowStatus:
    """The effect of showing callers the status of a turn that is still open."""

    status: TurnStatus
    reason: str | None = None


@dataclass(frozen=True)
class CheckTranscript:
    """The effect of reading the transcript, after some seconds."""

    after: float = 0


TurnEvent = Entered | HookHeard | Reported | Judged | Typed | Looked | TranscriptRead
TurnStep = tuple[TurnState, list[ShowStatus | CheckTranscript]]


def step(state: TurnState, event: TurnEvent) -> TurnStep:
    """Return the next state, and what the driver is to do. An event that the phase does not await changes nothing."""
    match state.phase, event:
        case "ended", _:
            return state, []
        case "typing", Entered():
            return replace(state, progress=Progress(state.progress.prompt), entered=True), []
        case _, HookHeard(news):
            return replace(state, progress=state.progress.hear(news)), []
        case _, Reported(report):
            return _after_report(state, report), []
        case _, Judged(pane_state, report):
            return _after_judgement(state, pane_state, report), []
        case "typing", Typed(pane, missed):
            return _begin(state, pane, missed)
        case "watching" | "lull", Looked(pane):
            after, effects = _watch(state, pane)
            return after, [_status(state, pane), *effects]
        case "gap", Looked(pane):
            return _wait_out_gap(state, pane)
        case "resuming", TranscriptRead(pane, found):
            return _resume(state, pane, found or state.progress), []
        case "seeking receipt", TranscriptRead(pane, found):
            return _seek_receipt(state, pane, found)
        case "seeking end", TranscriptRead(pane, found):
            return _seek_end(state, pane, found)
        case "seeking reply", TranscriptRead(pane, found):
            return _seek_reply(state, pane, found)
    return state, []


def folder_search(state: TurnState, pane: PaneSnapshot, is_found: bool) -> Literal["any", "alone"] | None:
    """Return which conversations in the agent's folder may be this turn's, if they are to be searched at all.

    Without hooks, nothing tells of `/clear`, or which of two agents in a folder writes which transcript.
    """
    if pane.hooks_work or state.raw or not _is_lull(state, pane):
        return None
    # A turn can be over before a frame shows it, which leaves only the box that our Enter emptied.
    emptied = state.entered and pane.judgement.box == "empty"
    if is_found or state.progress.was_busy or (emptied and state.overdue):
        return "any"
    return "alone" if emptied else None


def _after_report(state: TurnState, report: StatusReport) -> TurnState:
    if report.state == "working":
        if state.phase == "lull" and not state.progress.was_busy:
            # The pane has yet to be judged by this report, and the lull before it says nothing of the turn's end.
            state = state.to("watching")
        return replace(state, progress=state.progress.busy())
    if report.state in _RESTS:
        return replace(state, progress=state.progress.resting(_RESTS[report.state]), error=report.message)
    return state


def _after_judgement(state: TurnState, pane_state: State, report: StatusReport | None) -> TurnState:
    # A turn can reach its first dialog without a frame in between that shows it working.
    if pane_state == "working" or (pane_state == "blocked" and state.entered):
        return replace(state, progress=state.progress.busy())
    if pane_state == "idle" and (report is None or report.state == "working"):
        return replace(state, progress=state.progress.resting("looks idle"))
    return state


def _is_mute(pane: PaneSnapshot) -> bool:
    """Return whether Covey has no way to read this agent's answers."""
    return pane.agent is not None and pane.agent.transcript is None and not pane.hooks_work


def _is_taken(state: TurnState, pane: PaneSnapshot) -> bool:
    """Return whether there is a receipt: a hook with the prompt in it, or else the agent going to work on our Enter."""
    given = state.entered or _is_mute(pane)
    return state.progress.received or (given and state.progress.was_busy and not pane.hooks_work)


def _is_lull(state: TurnState, pane: PaneSnapshot) -> bool:
    """Return whether the agent shows no sign of work. A command typed as given may also open a menu."""
    return pane.judgement.state == "idle" or (state.raw and state.entered and pane.judgement.box is None)


def _patience(state: TurnState, pane: PaneSnapshot) -> float:
    if state.given_at_launch:
        return FIRST_RECEIPT_SECONDS
    return RAW_RECEIPT_SECONDS if state.raw and pane.judgement.box != "draft" else RECEIPT_SECONDS


def _status(state: TurnState, pane: PaneSnapshot) -> ShowStatus:
    pane_state = pane.judgement.state
    obstacle = f"{pane.handle} {pane.judgement.obstacle}"
    if _is_taken(state, pane):
        return ShowStatus("blocked", obstacle) if pane_state == "blocked" else ShowStatus("submitted")
    # An agent goes to work on our Enter before its hook says so, and that holds nothing up.
    is_held = pane_state != "idle" and not (state.entered and pane_state == "working")
    return ShowStatus("queued", obstacle if is_held else None)


def _end(state: TurnState, because: str, status: TurnStatus, reason: str | None, reply: str | None = None) -> TurnStep:
    return replace(state.to("ended"), outcome=TurnOutcome(status, reason, reply), because=because), []


def _begin(state: TurnState, pane: PaneSnapshot, missed: bool) -> TurnStep:
    agent = pane.agent
    if agent and not (agent.input or agent.hooks or agent.transcript):
        reason = f"Covey gave it to {agent.name} at launch, and cannot follow its turns"
        return _end(state, "the agent cannot be followed", "unconfirmed", reason)
    return (state.to("resuming"), [CheckTranscript()]) if missed else (state.to("watching"), [])


def _resume(state: TurnState, pane: PaneSnapshot, progress: Progress) -> TurnState:
    state = _after_judgement(replace(state, progress=progress.busy()), pane.judgement.state, pane.report)
    if pane.report:
        state = _after_report(state, pane.report)
    return state.to("watching")


def _watch(state: TurnState, pane: PaneSnapshot) -> TurnStep:
    if state.progress.over or pane.agent_is_gone:
        return _conclude(state, pane)
    if not _is_lull(state, pane):
        return state.to("watching"), []
    if state.phase == "watching":
        return state.to("lull", pane.now + LULL_SECONDS), []
    if not state.is_due(pane):
        return state, []
    lulls = state.lulls + 1
    state = replace(state, lulls=lulls, overdue=lulls * LULL_SECONDS >= _patience(state, pane))
    if _is_taken(state, pane):
        return replace(state, progress=state.progress.resting("looks idle")).to("watching"), []
    if state.raw:
        return _seek_receipt(state, pane, None)
    return state.to("seeking receipt"), [CheckTranscript()]


def _seek_receipt(state: TurnState, pane: PaneSnapshot, found: Progress | None) -> TurnStep:
    if found:
        return _resume(state, pane, found), []
    if not state.overdue or _is_taken(state, pane):
        return state.to("watching"), []
    if state.raw and state.entered and pane.judgement.box != "draft":
        note = f"{pane.handle} took it without starting a turn; `read` shows its screen"
        return _end(state, "the text left the box and began no turn", "answered", note, "")
    reason = f"{pane.handle} gave no sign of having taken the prompt; it will not be typed again"
    return _end(state, "no receipt came in time", "unconfirmed", reason)


def _conclude(state: TurnState, pane: PaneSnapshot) -> TurnStep:
    """Begin to work out how the turn ended, now that the agent has come to rest or gone."""
    progress = state.progress
    if state.raw and pane.hooks_work and not progress.received and not pane.agent_is_gone:
        return _watch_again(state, pane)
    state = replace(state, taken=_is_taken(state, pane), on_record=False, ending=progress.ending)
    if progress.ending is None and not pane.agent_is_gone:
        return state.to("seeking end"), [CheckTranscript(TRANSCRIPT_RETRIES[0])]
    return _decide_unless_gap(state, pane)


def _watch_again(state: TurnState, pane: PaneSnapshot) -> TurnStep:
    """Go back to watching, because whatever the agent has just finished was not this prompt."""
    was_busy = state.progress.received or pane.judgement.state == "working"
    return replace(state, progress=replace(state.progress, was_busy=was_busy, rest=None)).to("watching"), []


def _read_again(state: TurnState) -> TurnStep | None:
    reads = state.reads + 1
    if reads == len(TRANSCRIPT_RETRIES):
        return None
    return replace(state, reads=reads), [CheckTranscript(TRANSCRIPT_RETRIES[reads])]


def _seek_end(state: TurnState, pane: PaneSnapshot, found: Progress | None) -> TurnStep:
    progress = state.progress
    ending = progress.ending
    if found:
        progress = replace(progress, joined=progress.joined or found.joined)
        ending = ending or found.ending
    taken = state.taken or _is_taken(state, pane) or found is not None
    state = replace(state, progress=progress, taken=taken, on_record=found is not None, ending=ending)
    # After Esc an agent may record nothing, and its report has said all there is to say.
    if ending or progress.rest == "idle":
        return _decide_unless_gap(state, pane)
    # Work that comes before the receipt takes the rest back.
    is_at_work_again = not progress.over and not pane.agent_is_gone
    if is_at_work_again or (progress.rest == "looks idle" and pane.judgement.state != "idle"):
        return _watch_again(state, pane)
    return _read_again(state) or _decide_unless_gap(state, pane)


def _decide_unless_gap(state: TurnState, pane: PaneSnapshot) -> TurnStep:
    """Decide the outcome, unless this may be a gap in the work that a screen alone cannot tell from the end."""
    progress = state.progress
    if progress.rest != "looks idle" or progress.overtaken or pane.agent is None or pane.ended:
        return _decide(state, pane)
    if progress.ending:
        may_go_on = progress.ending.left_running == "helpers"
    else:
        may_go_on = pane.agent.hooks_end_every_turn and state.ending is None
    if not may_go_on:
        return _decide(state, pane)
    state = replace(state, progress=replace(progress, rest=None), hook_ending=progress.ending)
    return state.to("gap", pane.now + GAP_SECONDS), []


def _wait_out_gap(state: TurnState, pane: PaneSnapshot) -> TurnStep:
    progress = state.progress
    if not _is_lull(state, pane) or progress.ending != state.hook_ending or progress.overtaken or pane.agent_is_gone:
        return _watch_again(state, pane)
    if not state.is_due(pane):
        return state, []
    if pane.has_subagents:
        return _watch_again(state, pane)
    return _decide(replace(state, progress=replace(progress, rest="looks idle")), pane)


def _decide(state: TurnState, pane: PaneSnapshot) -> TurnStep:
    ending = state.ending
    rest = state.progress.rest
    if ending and ending.how == "answered" and rest != "error":
        if reply := ending.text.rstrip():
            return _answer(state, pane, reply)
        return state.to("seeking reply"), [CheckTranscript(TRANSCRIPT_RETRIES[0])]
    if pane.agent_is_gone:
        return _end(state, "the agent is gone", "failed", f"the agent in {pane.handle} ended before it answered")
    stopped = f"the turn was stopped in {pane.handle}, by Esc or a denial"
    if not state.taken and state.entered and pane.stop_requested and rest == "idle":
        # The agent went to work on our Enter, and Covey's key came before its hook, which now never will.
        return _end(state, "Covey stopped it before its receipt", "interrupted", stopped)
    if not state.taken or (state.raw and not state.progress.received and ending is None):
        return _watch_again(state, pane)
    if rest == "error" or (ending and ending.how == "failed"):
        error = ending.text if ending and ending.text else state.error
        return _end(state, "the agent told of an error", "failed", error or f"{pane.handle} reported an error")
    if _is_mute(pane) and rest != "idle":
        note = f"{pane.handle} has finished, but Covey cannot read its answers; `read` shows its screen"
        if rest == "done":
            return _end(state, "the agent reported that it is done", "answered", note, "")
        return _end(state, "only the screen says that the turn is over", "unconfirmed", note)
    if ending or rest == "idle" or (rest == "looks idle" and state.on_record):
        return _end(state, "the agent had the prompt and stopped short of an answer", "interrupted", stopped)
    reason = f"{pane.handle} finished with no answer on record; a hook of its own may have refused it"
    return _end(state, "neither a hook nor the transcript has an end", "unconfirmed", reason)


def _seek_reply(state: TurnState, pane: PaneSnapshot, found: Progress | None) -> TurnStep:
    if found is None:
        return _answer(state, pane, "")
    if found.ending is None:
        return _read_again(state) or _answer(state, pane, "")
    return _answer(state, pane, found.ending.text.rstrip() if found.ending.how == "answered" else "")


def _answer(state: TurnState, pane: PaneSnapshot, reply: str) -> TurnStep:
    note = None
    if state.progress.joined:
        note = "the person added to this turn while it ran, so the answer may be to their words"
    elif not reply:
        note = f"{pane.handle} ended its turn without saying anything"
    elif state.ending and state.ending.left_running:
        note = f"{pane.handle} has a background job that is still running"
    source = "a hook" if state.progress.ending else "the transcript"
    return _end(state, f"{source} told of an answer", "answered", note, reply)
