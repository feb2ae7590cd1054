"""The text of a task and of one attempt at it, and the entries of a race side by side."""

from collections.abc import Sequence

from covey.base.text import dated
from covey.features.board.races import Verdict
from covey.features.board.views import AttemptDetail, BoardTask, spent
from covey.features.terminal_ui.drawing.text import BAD, BOLD, DIM, GOOD, INVERSE, PLAIN, WARNING, Span, joined, line
from covey.features.terminal_ui.panels.board.cards import Card
from covey.features.terminal_ui.panels.board.wording import MARKS, RACE_WORDS, cost_of, numbers, standing_of
from covey.features.terminal_ui.panels.full_screen.scroller import Block, one_row, text_blocks
from covey.terminal.screen.rows import Row

_RESULT_STYLES = {"passed": GOOD, "failed": BAD, "conflict": BAD}
# The title bar of a narrow terminal has room for so much of a title.
_TITLE_IN_BAR = 40


def _section(heading: str, text: str | None, style: str = BOLD) -> list[Block]:
    return [one_row(), *text_blocks(heading, style), *(text_blocks(text, PLAIN, "   ") if text else [])]


def _attempt_blocks(attempt: AttemptDetail) -> list[Block]:
    mark, style = MARKS[attempt.stage or ("done" if attempt.ending == "landed" else "backlog")]
    where = f" on {attempt.machine}" if attempt.machine else ""
    facts = f"{attempt.name} · {attempt.agent}{where} · {attempt.seconds:,.0f} s of work · {spent(attempt.spending)}"
    state = (attempt.stage or attempt.ending or "").capitalize()
    blocks = [
        *text_blocks(f"{mark} {state}. {attempt.sentence}", style if attempt.stage else PLAIN),
        *text_blocks(facts, DIM),
    ]
    if attempt.answer and attempt.answer not in attempt.sentence:
        asks = attempt.stage == "stuck" and attempt.cause == "question"
        blocks += _section("Its agent asks" if asks else "Its agent says", attempt.answer, WARNING if asks else BOLD)
    if (check := attempt.check_result) and check.command:
        output = None if check.status == "passed" else check.output
        blocks += _section(f"Check {check.status}: {check.command}", output, _RESULT_STYLES.get(check.status, BOLD))
    if review := attempt.review_result:
        blocks += _section(f"Review by {review.agent}: {review.status}", review.text)
    return blocks


def _own_blocks(task: BoardTask) -> list[Block]:
    facts = [f"added by {task.added_by}", f"follows {numbers(task.after)}" if task.after else "", task.url]
    blocks = text_blocks(" · ".join(filter(None, facts)), DIM)
    if task.body:
        blocks += text_blocks(task.body)
    if task.attachments:
        blocks += _section("Attachments", "\n".join(task.attachments))
    return blocks + _section("Result", task.result) if task.result else blocks


def task_blocks(card: Card, attempt: AttemptDetail | None, with_history: bool) -> list[Block]:
    """Return all that comes before the diff, with what may wait for the person first."""
    task = card.task
    blocks = text_blocks(task.title, BOLD) if len(task.title) > _TITLE_IN_BAR else []
    if card.race:
        blocks += text_blocks(RACE_WORDS[card.race.status], WARNING)
    if attempt is None:
        standing = " · ".join(filter(None, [f"{MARKS[card.stage][0]} {card.stage.capitalize()}", standing_of(task)]))
        return [*blocks, *text_blocks(standing), *_own_blocks(task)]
    blocks += _attempt_blocks(attempt)
    if card.race and (verdict := card.race.verdict):
        blocks += _section(f"The judge, {card.race.judge}, chose {verdict.winner or 'none'}", verdict.text)
    if with_history:
        blocks += _section("History", "\n".join(f"{dated(one.time)}  {one.text}" for one in attempt.history))
    if task.body or task.attachments or task.url:
        blocks += [*_section("The task", None), *_own_blocks(task)]
    return [*blocks, one_row()]


def _entry_cells(entry: AttemptDetail, verdict: Verdict | None) -> list[Span]:
    mark, style = MARKS[entry.stage or "done"]
    chosen = " ★ judge's" if verdict and verdict.winner == entry.name else ""
    return [
        (entry.name, BOLD),
        (f"{mark} {entry.stage or entry.ending}{chosen}", style),
        (f"check {entry.check or 'not run'}", _RESULT_STYLES.get(entry.check or "", DIM)),
        (entry.size(), PLAIN),
        (f"{entry.seconds:,.0f} s {cost_of(entry)}", DIM),
    ]


def entry_rows(entries: Sequence[AttemptDetail], chosen: int, verdict: Verdict | None, column: int) -> list[Row]:
    """Return attempts side by side, each in a column of some width."""
    columns = []
    for entry in entries:
        (name, _), *cells = _entry_cells(entry, verdict)
        is_chosen = entry.attempt == chosen
        heading = line([" ▸ " if is_chosen else "   ", (name, BOLD)], column - 1, INVERSE if is_chosen else PLAIN)
        columns.append([heading, *(line(["   ", cell], column - 1) for cell in cells)])
    return [joined(cells, [column] * len(columns)) for cells in zip(*columns, strict=True)]
