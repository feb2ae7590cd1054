"""The text of a card: who asks, what for, any warning, and the whole detail."""

from covey.access.approvals.views import ApprovalView
from covey.features.terminal_ui.drawing.text import (
    ACCENT,
    BAD,
    BOLD,
    DIM,
    GOOD,
    PLAIN,
    WARNING,
    line,
    paragraphs,
    wrapped_lines,
)
from covey.features.terminal_ui.topic_reader import TopicReader
from covey.terminal.screen.rows import Row

_HEADINGS = {"question": "Question from", "settings": "Edit to", "notice": "Notice from"}
_DIFF_STYLES = {"+": GOOD, "-": BAD, "@": ACCENT}


def card_title(card: ApprovalView) -> str:
    return f"{_HEADINGS.get('question' if card.questions else card.kind, 'Request from')} {card.caller}"


def card_rows(card: ApprovalView, topics: TopicReader, width: int) -> list[Row]:
    rows = paragraphs(card.sentence, width, BOLD)
    if card.warning:
        rows += paragraphs(f"! {card.warning}", width, f"1;{WARNING}")
    if target := topics.pane(card.pane):
        runs = f" runs {card.program}" if card.program else ""
        rows += paragraphs(f"{target.handle}{runs} in {target.target or target.cwd}", width, DIM)
    if card.detail:
        # The bar tells the asker's own text from Covey's.
        for text in card.detail.split("\n"):
            style = _DIFF_STYLES.get(text[:1], PLAIN) if card.diff else PLAIN
            rows += [line([(" │ ", DIM), (part, style)], width) for part in wrapped_lines(text, width - 3)]
    return rows
