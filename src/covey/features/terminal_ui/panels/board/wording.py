"""The board's marks, figures and states as the person reads them."""

from covey.base.text import counted
from covey.features.board.races import RaceStatus
from covey.features.board.views import HERE, AttemptView, BoardTask, RunView
from covey.features.terminal_ui.drawing.text import ACCENT, BAD, DIM, GOOD, WARNING, Part, Span
from covey.features.terminal_ui.panels.board.cards import Card, Stage
from covey.features.terminal_ui.panels.full_screen.full_panel import said

MARKS: dict[Stage, Span] = {
    "stuck": ("✗", BAD),
    "ready": ("◆", GOOD),
    "landing": ("→", ACCENT),
    "review": ("◎", ACCENT),
    "checking": ("◐", ACCENT),
    "working": ("●", ACCENT),
    "backlog": ("○", DIM),
    "done": ("✓", DIM),
}
RACE_WORDS: dict[RaceStatus, str] = {
    "racing": "The entries are at work.",
    "judging": "The judge is comparing the entries.",
    "finished": "The race has finished. Pick the entry to land.",
    "landing": "The picked entry is landing.",
}
_LANDS = {"ask": "you land on", "merge": "merges into", "pr": "pull requests for"}


def numbers(tasks: list[int]) -> str:
    return ", ".join(f"#{task}" for task in tasks)


def cost_of(attempt: AttemptView) -> str:
    """Return an estimate at list prices, or nothing where none is known."""
    cost = attempt.spending.cost if attempt.spending else None
    if cost is None:
        return ""
    return "<$0.01" if cost < 0.005 else f"~${cost:,.2f}"


def standing_of(task: BoardTask) -> str:
    """Return how a task stands that the board is not at work on."""
    if task.status == "claimed":
        return f"claimed by {task.holder or 'an agent'}"
    facts = [task.agent, f"after {numbers(task.waits_for)}" if task.waits_for else "", "queued" if task.queued else ""]
    return " · ".join(filter(None, facts))


def facts_of(card: Card) -> str:
    if card.race:
        return f"race of {len(card.attempts)}"
    if not card.attempts:
        return standing_of(card.task)
    attempt = card.attempts[0]
    who = f"{attempt.agent} on {attempt.machine}" if attempt.machine else attempt.agent
    size = f"+{attempt.added:,} -{attempt.removed:,}" if attempt.changed else ""
    return " · ".join(filter(None, ["asks" if attempt.cause == "question" else "", who, size, cost_of(attempt)]))


def sentence_of(card: Card) -> str:
    if card.race:
        return RACE_WORDS[card.race.status]
    return said(card.attempts[0].sentence) if card.attempts else card.task.result or ""


def run_summary(run: RunView) -> str:
    facts = [", ".join(run.agents), f"{run.parallel} at a time"]
    if any(name != HERE for name in run.machines):
        facts.append(f"on {', '.join(run.machines)}")
    if run.review:
        facts.append(f"{run.review} reviews")
    return " · ".join([*facts, f"{_LANDS[run.land]} {run.base}"])


def run_state(run: RunView | None) -> list[Part]:
    if run and run.paused:
        return [(" ‖ Paused ", f"1;{WARNING}"), run.paused]
    if run and run.is_full:
        return [(" ‖ Full ", f"1;{WARNING}"), f"Nothing new starts while {counted(run.max_waiting, 'task')} can land."]
    if run and run.is_going:
        return [(" ● Running ", ACCENT), (run_summary(run), DIM)]
    return [(" No run is going.", DIM)]
