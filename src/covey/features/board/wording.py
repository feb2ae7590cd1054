"""The sentences that say what an attempt is doing."""

from covey.base.text import counted
from covey.features.board.attempts import Attempt
from covey.git.names import short_ref

_CHECKED = {"passed": "Its check has passed", "none": "No check is set"}


def _who(attempt: Attempt) -> str:
    return f"{attempt.agent} on {attempt.far.machine_name}" if attempt.far else attempt.agent


def _working(attempt: Attempt) -> str:
    state = attempt.state
    if state.is_steered and state.step == "working":
        return f"{_who(attempt)} is working on a prompt from someone else."
    if state.problem and state.prompt == state.problem.prompt:
        count = f"{state.tries} of {attempt.options.tries}"
        return f"{state.problem.sentence} That goes back to {_who(attempt)}, as try {count}."
    return f"{_who(attempt)} is working on it."


def _ready(attempt: Attempt) -> str:
    facts = [_CHECKED.get(attempt.check.status if attempt.check else "", "It has been checked")]
    if attempt.review and attempt.state.approved == attempt.state.revision:
        facts.append(f"{attempt.review.agent} has approved it")
    size = f"It changes {counted(attempt.changes.count, 'file')}. " if attempt.changes else ""
    steered = attempt.state.is_steered and attempt.options.land != "ask"
    why = " It waits for you, since its agent has had other prompts than the board's." if steered else ""
    return f"{size}{', and '.join(facts)}.{why}"


def _ended(attempt: Attempt) -> str:
    if attempt.state.ending == "released":
        return "It was taken off the board, which leaves its pane and its worktree alone."
    if attempt.state.ending == "cancelled":
        return f"It was given up. {attempt.cleared}".rstrip()
    if attempt.pull:
        return f"Its pull request was merged: {attempt.pull}"
    base = short_ref(attempt.options.base)
    return f"It has landed on {base}, at {attempt.commit[:7]}." if attempt.commit else f"{base} has its work already."


def describe(attempt: Attempt) -> str:
    """Return what an attempt is doing, why it is stuck, or how it has ended."""
    match attempt.state.step:
        case "prompting" | "working":
            return _working(attempt)
        case "checking":
            return "Its work is being checked."
        case "review":
            return f"{attempt.options.reviewer_for(attempt.agent)} is reviewing it."
        case "ready":
            return _ready(attempt)
        case "landing":
            return "Its pull request is being opened." if attempt.needs_pull_request else "It is in the landing queue."
        case "pull request":
            return f"It waits for its pull request to be merged: {attempt.pull}"
        case "stuck":
            return attempt.state.reason or ""
        case "ending" | "ended":
            return _ended(attempt)
