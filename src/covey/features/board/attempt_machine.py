"""The state machine of one attempt at a task: a pure function from a state and an event to the next state.

    prompting ─► working ─► checking ─► review ─► ready ─► landing ─► pull request ─► ending ─► ended
        ▲                      │          │                   │
        └──────────────────────┴──────────┴───────────────────┘  a problem, a bounded number of times

Any step before `ending` can lead to `stuck`. `runner.py` carries out each step, and feeds back its event.
"""

from dataclasses import dataclass, replace
from typing import Literal

from covey.agents.status import TurnStatus
from covey.base.text import counted
from covey.features.board.options import WorkOptions
from covey.features.board.questions import closing_question

Step = Literal[
    "prompting", "working", "checking", "review", "ready", "landing", "pull request", "stuck", "ending", "ended"
]
Stage = Literal["working", "checking", "review", "ready", "landing", "stuck"]
Ending = Literal["landed", "cancelled", "released"]
"""The work is in the base, or it is saved and removed, or its pane and worktree are left to the person."""
Cause = Literal["turn", "question", "no change", "takeover", "problem", "error", "person"]
STAGES: dict[Step, Stage] = {
    "prompting": "working",
    "working": "working",
    "checking": "checking",
    "review": "review",
    "ready": "ready",
    "landing": "landing",
    "pull request": "landing",
    "stuck": "stuck",
}
OPEN_TO_TURNS = ("checking", "review", "ready", "stuck")
"""The steps that give way to a turn which someone else begins in the agent's pane."""
MAX_RESTARTS = 3
_FAILURES = ("turn", "no change", "problem", "error")
GO_ON = "Go on with the task until it is finished."
NO_ANSWER = f"No answer to your question will come, so choose what seems best. {GO_ON}"
_PROMPT_AFTER: dict[Cause | None, str] = {"turn": GO_ON, "takeover": GO_ON, "no change": GO_ON, "question": NO_ANSWER}


@dataclass(frozen=True)
class Problem:
    """What keeps some work from landing."""

    sentence: str
    prompt: str | None = None
    """What to tell the agent, unless only the person can deal with it."""
    is_from_review: bool = False


@dataclass(frozen=True)
class State:
    """How far an attempt has come. A revision is the id of a snapshot of the worktree."""

    step: Step = "prompting"
    serial: int = 1
    """A number that grows with each step, by which a later host knows a prompt or a landing that was begun."""
    prompt: str = ""
    """What to send the agent, apart from the task itself."""
    turn: int | None = None
    """The latest turn of the agent's that the board knows of."""
    answer: str | None = None
    """What the agent said of its work."""
    tries: int = 0
    """How many problems have gone back to the agent."""
    restarts: int = 0
    """How often the files have changed after their check, with no turn to explain that."""
    revision: str | None = None
    """The revision that was last checked, or that is landing."""
    passed: str | None = None
    approved: str | None = None
    """The revisions that have passed the check and the review."""
    handed: str | None = None
    problem: Problem | None = None
    """The revision whose problem went back to the agent last, and that problem."""
    is_steered: bool = False
    """Whether someone else has prompted the agent, so that the end of a turn need not be the end of the task."""
    cause: Cause | None = None
    reason: str | None = None
    """Why the attempt is stuck."""
    ending: Ending | None = None

    @property
    def is_failure(self) -> bool:
        """Whether the attempt is stuck for a reason that the next task may meet too."""
        return self.step == "stuck" and self.cause in _FAILURES


@dataclass(frozen=True)
class Prompted:
    """The prompt is in the agent's queue."""

    turn: int


@dataclass(frozen=True)
class TurnBegan:
    """Someone else has prompted the agent."""

    turn: int


@dataclass(frozen=True)
class TurnEnded:
    """The agent's turn is over."""

    status: TurnStatus
    reason: str | None = None
    reply: str | None = None
    turn: int | None = None
    """The turn that ended, which after a usage limit is a later one than the board began."""


@dataclass(frozen=True)
class Checked:
    """A revision has been merged with the base on trial, and checked."""

    revision: str
    problem: Problem | None = None


@dataclass(frozen=True)
class NothingChanged:
    """The worktree has nothing that its base lacks."""


@dataclass(frozen=True)
class Reviewed:
    """The reviewer has given a verdict."""

    problem: Problem | None = None


@dataclass(frozen=True)
class FilesChanged:
    """The files are no longer those that were checked."""


@dataclass(frozen=True)
class Accepted:
    """The person wants this revision to land."""

    revision: str


@dataclass(frozen=True)
class Refused:
    """The work could not land."""

    problem: Problem


@dataclass(frozen=True)
class PullOpened:
    """The work is in a pull request."""


@dataclass(frozen=True)
class Failed:
    """A step could not be carried out."""

    reason: str
    by_person: bool = False


@dataclass(frozen=True)
class Retried:
    """The person wants the attempt to go on, with words of their own for the agent or without."""

    text: str | None = None


@dataclass(frozen=True)
class OptionsChanged:
    """A later run has taken the attempt over."""


@dataclass(frozen=True)
class Ended:
    """The work has landed, or the attempt is given up."""

    ending: Ending


@dataclass(frozen=True)
class CleanedUp:
    """All that follows from the attempt's end has been done."""


Event = (
    Prompted
    | TurnBegan
    | TurnEnded
    | Checked
    | NothingChanged
    | Reviewed
    | FilesChanged
    | Accepted
    | Refused
    | PullOpened
    | Failed
    | Retried
    | OptionsChanged
    | Ended
    | CleanedUp
)


def advance(state: State, event: Event, options: WorkOptions) -> State:
    """Return the next state. An event that does not fit the step leaves the very same state."""
    after = _next(state, event, options)
    return state if after is None else replace(after, serial=state.serial + 1)


def _next(state: State, event: Event, options: WorkOptions) -> State | None:
    match state.step, event:
        case "ending", CleanedUp():
            return replace(state, step="ended")
        case "ending" | "ended", _:
            return None
        case _, Ended():
            return _go(state, "ending", ending=event.ending)
        case _, Failed():
            return _stuck(state, "person" if event.by_person else _cause_at(state.step), event.reason)
        case "prompting", Prompted():
            return replace(state, step="working", turn=event.turn)
        case "working", TurnEnded():
            return _after_turn(replace(state, turn=event.turn or state.turn), event)
        case "stuck", TurnBegan() if state.cause == "takeover":
            return replace(state, turn=event.turn)
        case step, TurnBegan() if step in OPEN_TO_TURNS:
            return replace(_go(state, "working"), turn=event.turn, is_steered=True)
        case "checking", NothingChanged():
            return _stuck(state, "no change", "Its agent changed nothing.")
        case "checking", Checked():
            return _after_check(replace(state, revision=event.revision), event.problem, options)
        case "review", Reviewed() if event.problem:
            return _hand_back(state, event.problem, options)
        case "review", Reviewed():
            return _after_review(replace(state, approved=state.revision), options)
        case "review" | "landing", FilesChanged():
            return _check_again(state)
        case "ready" | "stuck", Accepted():
            return replace(_go(state, "landing"), revision=event.revision, tries=0, handed=None)
        case "landing", Refused():
            return _hand_back(replace(state, passed=None), event.problem, options)
        case "landing", PullOpened():
            return _go(state, "pull request")
        case "ready" | "stuck", Retried():
            return _retry(state, event.text)
        case "ready", OptionsChanged():
            return replace(_go(state, "checking"), passed=None)
    return None


def _go(state: State, step: Step, ending: Ending | None = None) -> State:
    return replace(state, step=step, cause=None, reason=None, ending=ending)


def _stuck(state: State, cause: Cause, reason: str) -> State:
    return replace(state, step="stuck", cause=cause, reason=reason)


def _cause_at(step: Step) -> Cause:
    return "turn" if step in ("prompting", "working") else "error"


def _after_turn(state: State, ended: TurnEnded) -> State:
    if ended.status == "interrupted":
        return _stuck(state, "takeover", "Its agent was interrupted, so the board leaves it to you.")
    if ended.status != "answered":
        why = f": {ended.reason.rstrip('.')}" if ended.reason else ""
        return _stuck(state, "turn", f"Its agent's turn ended as {ended.status}{why}.")
    if question := closing_question(ended.reply or ""):
        return _stuck(state, "question", f"Its agent asks: {question}")
    # The first answer says what the work is, and later ones only how it was mended.
    answer = state.answer if state.revision and state.answer else ended.reply
    return replace(state, step="checking", answer=answer, restarts=0)


def _after_check(state: State, problem: Problem | None, options: WorkOptions) -> State:
    if problem:
        return _hand_back(replace(state, passed=None), problem, options)
    state = replace(state, passed=state.revision)
    if not options.reviewers or state.approved == state.revision:
        return _after_review(state, options)
    if state.problem and state.problem.is_from_review and state.handed == state.revision:
        # The same files would get the same notes.
        return _hand_back(state, state.problem, options)
    return _go(state, "review")


def _after_review(state: State, options: WorkOptions) -> State:
    return _go(state, "ready" if options.land == "ask" or state.is_steered else "landing")


def _hand_back(state: State, problem: Problem, options: WorkOptions) -> State:
    said = problem.sentence
    if problem.prompt is None or options.tries == 0:
        return _stuck(state, "problem", said)
    if state.handed == state.revision and state.problem and state.problem.is_from_review == problem.is_from_review:
        return _stuck(state, "problem", f"{said} Its agent was asked to mend that, and changed nothing.")
    if state.tries >= options.tries:
        return _stuck(state, "problem", f"{said} Its agent has had {counted(state.tries, 'turn')} to mend its work.")
    handed_back = replace(state, prompt=problem.prompt, tries=state.tries + 1, handed=state.revision, problem=problem)
    return _go(handed_back, "prompting")


def _check_again(state: State) -> State:
    if state.restarts >= MAX_RESTARTS:
        return _stuck(state, "error", "Its files keep changing after their check, although its agent is at rest.")
    return replace(_go(state, "checking"), restarts=state.restarts + 1)


def _retry(state: State, text: str | None) -> State:
    # The agent may never have had the prompt of a turn that failed.
    unanswered = state.prompt if state.cause == "turn" and not state.is_steered else None
    prompt = text or unanswered or _PROMPT_AFTER.get(state.cause)
    anew = replace(state, tries=0, restarts=0, passed=None, handed=None, is_steered=False)
    if state.turn is None:
        return replace(_go(anew, "prompting"), prompt=text or state.prompt)
    return replace(_go(anew, "prompting"), prompt=prompt) if prompt else _go(anew, "checking")
