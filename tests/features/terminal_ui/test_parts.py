"""The terminal UI's pure parts: reading keys, laying out splits, fitting text and editing it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covey.features.terminal_ui.drawing.geometry import Rect, arrange
from covey.features.terminal_ui.drawing.text import line, spread, visible, width_of, wrapped_lines
from covey.features.terminal_ui.input.parser import MAX_PASTE, Background, InputParser, RefusedPaste, StatusAnswer
from covey.features.terminal_ui.outer_terminal import OuterTerminal
from covey.features.terminal_ui.panels.text_editor import TextEditor
from covey.terminal.screen.input_events import Focus, Mouse, Paste, Typed
from covey.terminal.screen.keys import Key
from covey.terminal.screen.screen import Screen
from covey.workspace import split_tree

SEQUENCES = {
    "é": Typed("é"),
    "\x02": Key("b", ctrl=True),
    "\n": Key("j", ctrl=True),
    "\x00": Key(" ", ctrl=True),
    "\x1c": Key("\\", ctrl=True),
    "\x7f": Key("backspace"),
    "\x1ba": Key("a", alt=True),
    "\x1bA": Key("a", alt=True, shift=True),
    "\x1b\r": Key("enter", alt=True),
    "\x1b\x1b[A": Key("arrow_up", alt=True),
    "\x1bOD": Key("arrow_left"),
    "\x1b[1;5C": Key("arrow_right", ctrl=True),
    "\x1b[[A": Key("f1"),
    "\x1b[Z": Key("tab", shift=True),
    "\x1b[5;2~": Key("page_up", shift=True),
    "\x1b[24~": Key("f12"),
    "\x1b[27u": Key("escape"),
    "\x1b[13;2u": Key("enter", shift=True),
    "\x1b[27;2;13~": Key("enter", shift=True),
    "\x1b[27;2;37~": Typed("%"),
    "\x1b[27;2;78~": Typed("N"),
    "\x1b[98;133u": Key("b", ctrl=True),
    "\x1b[1080::98;5u": Key("b", ctrl=True),
    "\x1b[49:33;4u": Key("!", alt=True),
    "\x1b[57414u": Key("enter"),
    "\x1b[<0;3;4M": Mouse("press", "left", 2, 3),
    "\x1b[<36;3;4M": Mouse("motion", "left", 2, 3, shift=True),
    "\x1b[<2;3;4m": Mouse("release", "right", 2, 3),
    "\x1b[<65;1;1M": Mouse("press", "wheel_down", 0, 0),
    "\x1b[M#!!": Mouse("release", "left", 0, 0),
    "\x1b[200~a\x02d\x1b[A\x1b[201~": Paste("a\x02d\x1b[A"),
    "\x1b[O": Focus(False),
    "\x1b[0n": StatusAnswer(),
    "\x1b]11;rgb:ffff/fefe/f0f0\x1b\\": Background(True),
    "\x1b]11;rgb:10/10/10\x07": Background(False),
    "\x1b[?62;22c": None,
    "\x1b[99;9u": None,
}
TEXT = st.lists(
    st.sampled_from(["word", " ", "漢", "e\u0301", "👍", "\x1b[2J", "\n", "\t", "\u202e", "x" * 30]), max_size=9
)


def one_by_one(events):
    return [one for event in events for one in (map(Typed, event.text) if isinstance(event, Typed) else [event])]


@given(st.permutations(list(SEQUENCES)), st.integers(1, 9))
@settings(max_examples=30)
def test_keys_are_read_the_same_however_the_bytes_are_split(sequences, size):
    data = "".join(sequences).encode()
    parser = InputParser()
    events = [event for start in range(0, len(data), size) for event in parser.feed(data[start : start + size])]
    assert one_by_one(events) == [SEQUENCES[one] for one in sequences if SEQUENCES[one]]
    assert parser.patience is None


@given(st.lists(st.sampled_from([*(bytes([one]) for one in b"\x1b[]O<;:19Mmu~\xff\x07"), b"\x1b[200~", b"1114112"])))
def test_any_bytes_leave_the_parser_ready_for_the_next_key(junk):
    parser = InputParser()
    parser.feed(b"".join(junk))
    parser.flush()
    assert parser.feed(b"\x02") == [Key("b", ctrl=True)]


def test_escape_alone_is_a_key_after_a_moment_and_half_a_sequence_never_is():
    parser = InputParser()
    assert (parser.feed(b"\x1b"), parser.patience, parser.flush()) == ([], 0.02, [Key("escape")])
    assert (parser.feed(b"\x1b[<0;1"), parser.patience, parser.flush()) == ([], 2, [])


def test_a_paste_over_the_limit_is_refused_whole():
    assert InputParser().feed(b"\x1b[200~%b\x1b[201~a" % (b"x" * (MAX_PASTE + 1))) == [RefusedPaste(), Typed("a")]


@given(st.lists(st.tuples(st.integers(0, 9), st.sampled_from(["left", "right", "up", "down"])), max_size=6), st.data())
def test_panes_and_lines_cover_each_cell_once_and_a_line_goes_where_it_is_dragged(splits, data):
    layout = 1
    for pane, (anchor, side) in enumerate(splits, 2):
        layout = split_tree.beside(layout, anchor % (pane - 1) + 1, pane, side)
    whole = Rect(3, 1, 150, 45)
    found = arrange(layout, whole)
    if found.is_cramped:
        return
    areas = [*found.areas.values(), *(one.rect for one in found.dividers if one.is_vertical)]
    cells = [
        (x, y) for area in areas for x in range(area.x, area.x + area.width) for y in (area.y, area.y + area.height - 1)
    ]
    assert len(set(cells)) == len(cells)
    assert all(whole.holds(*cell) for cell in cells)
    assert sum(area.width * area.height for area in areas) == whole.width * whole.height
    if found.dividers:
        index = data.draw(st.integers(0, len(found.dividers) - 1))
        divider = found.dividers[index]
        moved = arrange(split_tree.resized(layout, divider.path, divider.sizes_at(divider.position + 1)), whole)
        room = (
            divider.pair.x + divider.pair.width - 20
            if divider.is_vertical
            else divider.pair.y + divider.pair.height - 5
        )
        assert moved.dividers[index].position == min(divider.position + 1, room - 1)


@given(TEXT.map("".join), TEXT.map("".join), st.integers(4, 30))
def test_text_stays_text_and_takes_the_width_that_it_says(left, right, width):
    for row in line([left, (right, "1")], width), spread([left], [right], width), line([left], width, "7"):
        screen = Screen(60, 3)
        screen.feed(row.text.encode())
        assert screen.cursor == (row.width, 0)
        assert row.width <= width
    lines = wrapped_lines(left, width)
    assert "".join(lines).replace(" ", "") == visible(left).replace(" ", "")
    assert all(width_of(one.rstrip()) <= width for one in lines)


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        ("Backspace", "one two\nthree "),
        ("Ctrl+W", "one two\nthree "),
        ("Ctrl+U", "one two\n"),
        ("Home Up Ctrl+Right Ctrl+K", "one\nthree e\u0301"),
        ("Alt+B Alt+B Shift+Enter x Space", "one two\n\nx three e\u0301"),
        ("Left Delete Ctrl+A Backspace", "one twothree "),
    ],
)
def test_the_editor_has_the_keys_of_a_shell(keys, text):
    editor = TextEditor("one two\nthree e\u0301", multiline=True)
    assert all(editor.press(key) for key in keys.split())
    assert editor.text == text


def test_each_terminal_is_spoken_to_in_its_own_way():
    assert OuterTerminal({}).notification("4;1", "b\x07") == "\x1b]9;Covey: 4,1: b\ufffd\x1b\\"
    assert OuterTerminal({"TERM": "foot"}).notification("a", "b") == "\x1b]777;notify;Covey: a;b\x1b\\"
    orange = "\x1b[0;38;2;255;135;0m;38;2;1;2;3m"
    assert OuterTerminal({}).encoded(orange) == orange.encode()
    assert OuterTerminal({"TERM_PROGRAM": "Apple_Terminal"}).encoded(orange) == b"\x1b[0;38;5;208m;38;2;1;2;3m"
