"""A screen's rows for viewers with no emulator, and the input that such viewers send."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covey.api.picture_stream import PictureChange
from covey.terminal.ghostty.cells import PLAIN
from covey.terminal.screen.input_encoding import encode_input
from covey.terminal.screen.input_events import Focus, Mouse, Paste, Typed
from covey.terminal.screen.keys import Key
from covey.terminal.screen.rows import Row, clipped, glyphs_of
from covey.terminal.screen.screen import Screen

PIECES = [
    *("word ", "x" * 13, "漢字", "e\u0301", "👍", "\r\n", "\r", "\t", "\b", "\x1b[K", "\x1b[2J", "\x1b[3X", "\x1b[2P"),
    *("\x1b[H", "\x1b[3;5H", "\x1b[4C", "\x1b[L", "\x1b[M", "\x1b[S", "\x1bM", "\x1b[2;3r", "\x1b[r", "\x1b[2@"),
    *("\x1b[0m", "\x1b[1;31m", "\x1b[44m", "\x1b[93;101m", "\x1b[38;2;1;2;3m", "\x1b[48;5;200m", "\x1b[4:3;58;5;2m"),
    *("\x1b[7m", "\x1b]8;;https://example.org\x1b\\", "\x1b]8;;\x1b\\", "\x1b[?1049h", "\x1b[?1049l", "\x1bc"),
]


def looks(screen):
    """Each visible cell that shows anything."""
    engine = screen._engine
    cells = [(y, cell) for y, row in enumerate(engine.visible) for cell in engine.cells(row)]
    plain_space = (" ", PLAIN, b"")
    return [
        (y, cell.column, cell.text or " ", cell.style, cell.link)
        for y, cell in cells
        if (cell.text or " ", cell.style, cell.link) != plain_space
    ]


def drawn(picture):
    screen = Screen(picture.cols + 1, len(picture.rows))
    screen.feed("".join(f"\x1b[?7l\x1b[{y + 1}H{row.text}" for y, row in enumerate(picture.rows)).encode())
    return screen


STEPS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.sampled_from(["resize", "replay", "compress"])


@settings(max_examples=150)
@given(st.lists(STEPS, max_size=8))
def test_a_picture_draws_what_the_screen_shows_here_and_across_a_link(steps):
    screen = Screen(12, 4)
    sent = received = None
    for step in steps:
        if step == "resize":
            screen.feed(b"\x1b[?1049l")
            screen.resize(26 - screen.size[0], 9 - screen.size[1])
        elif step == "replay":
            screen.replay()
        elif step == "compress":
            screen.compress()
        else:
            screen.feed(step.encode())
        picture = screen.picture()
        change = PictureChange.model_validate_json(PictureChange.between(sent, picture, None).model_dump_json())
        sent, received = picture, change.applied_to(received)
        assert looks(drawn(picture)) == looks(screen) == looks(drawn(received))
        assert [row.width for row in picture.rows] == [row.width for row in received.rows]
        assert picture.cursor == screen.cursor


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a\x1b[2Jb\r\n\x07", Row("a[2Jb", 5)),
        ("\x1b]52;c;aGk=\x07", Row("]52;c;", 6)),
        ("\x1b[31mabcde漢", Row("\x1b[31mabcde\x1b[0m", 5)),
        ("\x9b6n", Row("6n", 2)),
    ],
)
def test_a_row_from_another_machine_stays_text_within_its_width(text, kept):
    assert clipped(text, 6) == kept


def test_history_keeps_styles_across_rows_and_knows_which_wrap():
    screen = Screen(6, 3)
    screen.feed("\x1b[31mabcdefgh\x1b[0m\r\n\r\n漢字漢\r\nx漢字漢\r\n".encode())
    history = screen.history()
    rows = [glyphs_of(row) for row in history.rows]
    assert ["".join(glyph.text for glyph in row) for row in rows] == ["abcdef", "gh", "", "漢字漢", "x漢字", "漢", ""]
    assert history.wrapped == [0, 4]
    assert rows[1][0].style == rows[0][0].style != rows[3][0].style


@pytest.mark.parametrize(
    ("modes", "event", "sent"),
    [
        ("", Key("enter", shift=True), "\x1b\r"),
        ("\x1b[>1u", Key("enter", shift=True), "\x1b[13;2u"),
        ("\x1b[>4;2m", Key("enter", shift=True), "\x1b[27;2;13~"),
        ("", Key("enter", ctrl=True), "\r"),
        ("", Key("a", ctrl=True, shift=True), "\x01"),
        ("\x1b[>1u", Key("escape"), "\x1b[27u"),
        ("\x1b[?1h", Key("arrow_up"), "\x1bOA"),
        ("\x1b[>1u", Typed("aé"), "aé"),
        ("\x1b[>8u", Typed("aB"), "\x1b[97u\x1b[98;2u"),
        ("", Paste("a\r\nb\n"), "a\rb\r"),
        ("\x1b[?2004h", Paste("a\x1b[201~\n"), "\x1b[200~a␛[201~\r\x1b[201~"),
        ("", Mouse("press", "left", 1, 2), ""),
        ("\x1b[?1000h", Mouse("press", "left", 1, 2), '\x1b[M "#'),
        ("\x1b[?1000;1006h", Mouse("motion", "left", 1, 2), ""),
        ("\x1b[?1002;1006h", Mouse("release", "right", 99, -3), "\x1b[<2;20;1m"),
        ("\x1b[?1003;1006h", Mouse("motion", None, 1, 2, ctrl=True), "\x1b[<51;2;3M"),
        ("", Focus(True), ""),
        ("\x1b[?1004h", Focus(False), "\x1b[O"),
    ],
)
def test_input_is_encoded_as_the_program_has_asked(modes, event, sent):
    screen = Screen(20, 5)
    screen.feed(modes.encode())
    assert encode_input(screen, event) == sent.encode()
