"""The line that stands for an answer in the sidebar, a notification and `panes`."""

import pytest

from covey.agents.markdown_summary import summary_line


@pytest.mark.parametrize(
    ("markdown", "plain"),
    [
        ("## Done\n\n> It is **there** *now*, ~~not~~ ***here***.", "Done It is there now, not here."),
        ("**Fixed `a.py`:** see [the **log**](https://example.test/a).", "Fixed a.py: see the log."),
        ("Run\n```sh\n# all\nls **/*.py `pwd`\n```\n---\n`**this**`", "Run # all ls **/*.py `pwd` **this**"),
        ("| File | Size |\n|---|---:|\n| `a` | 0 |", "| File | Size | | a | 0 |"),
    ],
)
def test_the_marks_go(markdown, plain):
    assert summary_line(markdown) == plain


@pytest.mark.parametrize(
    "text",
    ["2 * 3 * 4 and a*b*c", "__init__.py, *args, **kwargs", "*.py and src/**/*.ts", "#7 calls[0](x)", "**Cut of"],
)
def test_what_only_looks_like_a_mark_stays(text):
    assert summary_line(text) == text
