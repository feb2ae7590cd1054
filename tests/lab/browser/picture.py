"""What a terminal looks like, cell by cell."""

from tests.lab.browser.app import App, Pane
from tests.lab.waiting import eventually

# A blank cell has no ink, and rows are not padded alike, so those differences are left out.
PICTURE = r"""rows => rows.map(row => [...row.children].flatMap(span => {
    const { color, backgroundColor, fontWeight, fontStyle, textDecorationLine } = getComputedStyle(span);
    const paper = `${backgroundColor} ${textDecorationLine} ${span.classList.contains('xterm-cursor')}`;
    const isBare = paper === 'rgba(0, 0, 0, 0) none false';
    return [...span.textContent].map(char =>
        char.trim() ? `[${char} ${color} ${fontWeight} ${fontStyle} ${paper}]` : isBare ? ' ' : `[${paper}]`);
}).join('').trimEnd())"""


def expect_a_reload_to_change_nothing(app: App, pane: Pane) -> None:
    """The text, the colours, the styles and the cursor all come back."""
    # A program can redraw at any moment: Claude takes a hint away after ten seconds. So the measure is another tab,
    # which is given the screen as a reloaded one is, and not a picture from earlier.
    with app.page.context.new_page() as tab:
        tab.goto(app.page.url)
        restored = Pane(tab, pane.id)
        restored.keyboard.focus()
        _expect_alike(pane, restored)
        app.page.reload()
        _expect_alike(pane, restored)


def _expect_alike(pane: Pane, other: Pane) -> None:
    def are_alike() -> bool:
        picture = pane.rows.evaluate_all(PICTURE)
        return any(picture) and picture == other.rows.evaluate_all(PICTURE)

    pane.keyboard.focus()
    try:
        eventually(are_alike)
    except AssertionError:
        assert pane.rows.evaluate_all(PICTURE) == other.rows.evaluate_all(PICTURE)
        raise
