"""What a model is spared of a screen."""

from covey.features.panes.frames import without_frames

SCREEN = """\
╭─── Coder 2.1 ────────────╮
│ Welcome                  │
│                          │
│   Tips │ none            │
╰──────────────────────────╯

● Done.
▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄▄
> Type
▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀"""


def test_rules_sides_and_blank_rows_go():
    assert without_frames(SCREEN) == "╭─── Coder 2.1 ──╮\nWelcome\n  Tips │ none\n● Done.\n> Type"


def test_trees_diffs_and_progress_bars_stay():
    text = "├── src\n│   └── a.py\n--- a/a.py\n---\n| a | b |\n    indented\n████░░░░"
    assert without_frames(text) == text
