from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covey.base.errors import UsageError
from covey.terminal.screen.keys import Key, parse_key
from covey.terminal.screen.screen import Screen


def press(name: str, modes: bytes = b"") -> bytes:
    with closing(Screen(20, 5)) as screen:
        screen.feed(modes)
        return screen.encode_key(parse_key(name))


@pytest.mark.parametrize(
    ("names", "sent"),
    [
        ("C-c c-C Ctrl+C ctrl-c CONTROL+c ^C ^c", b"\x03"),
        ("M-x Alt+X alt-x Meta+x Option+x", b"\x1bx"),
        ("M-X Alt+Shift+x", b"\x1bX"),
        ("C-M-a Alt+Ctrl+A", b"\x1b\x01"),
        ("Alt+Enter M-Enter C-M-m", b"\x1b\r"),
        ("S-Tab BTab shift+tab", b"\x1b[Z"),
        ("Escape esc C-[ ^[", b"\x1b"),
        ("Enter RETURN C-m", b"\r"),
        ("Tab C-i", b"\t"),
        ("C-j", b"\n"),
        ("Down ArrowDown arrow_down", b"\x1b[B"),
        ("C-Left Ctrl+ArrowLeft", b"\x1b[1;5D"),
        ("PgUp PPage PageUp page-up", b"\x1b[5~"),
        ("PgDn NPage", b"\x1b[6~"),
        ("Home", b"\x1b[H"),
        ("BSpace Backspace", b"\x7f"),
        ("DC Delete del", b"\x1b[3~"),
        ("IC Insert", b"\x1b[2~"),
        ("F1 f1", b"\x1bOP"),
        ("F12", b"\x1b[24~"),
        ("Space", b" "),
        ("C-Space C-@", b"\x00"),
        ("C-_ C-- Ctrl+-", b"\x1f"),
        ("C-\\", b"\x1c"),
        ("M-+ Alt++", b"\x1b+"),
        ("A S-a Shift+A", b"A"),
    ],
)
def test_spellings(names: str, sent: bytes) -> None:
    assert {name: press(name) for name in names.split()} == dict.fromkeys(names.split(), sent)


def test_a_character_is_sent_as_itself() -> None:
    for character in [*map(chr, range(0x20, 0x7F)), *"éÉß中😀"]:
        assert press(character) == character.encode()


def test_a_capital_after_ctrl_is_not_shift() -> None:
    assert parse_key("Ctrl+C") == Key("c", ctrl=True)
    assert parse_key("Ctrl+Shift+C") == Key("c", ctrl=True, shift=True)


def test_cursor_keys_follow_the_mode() -> None:
    assert press("Up", b"\x1b[?1h") == b"\x1bOA"


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        ("C-c", b"\x1b[99;5u"),
        ("C-i", b"\x1b[105;5u"),
        ("Escape", b"\x1b[27u"),
        ("S-Enter", b"\x1b[13;2u"),
        ("S-Tab", b"\x1b[9;2u"),
        ("Enter", b"\r"),
        ("Space", b" "),
        ("y", b"y"),
        ("Y", b"Y"),
        ("?", b"?"),
    ],
)
@pytest.mark.parametrize("flags", [1, 7])
def test_the_kitty_protocol(flags: int, name: str, sent: bytes) -> None:
    assert press(name, b"\x1b[>%du" % flags) == sent


@pytest.mark.parametrize("name", ["", "hello", "C-", "Ctrl+", "F13", "Hyper+a", "\x03", "\n", "C-\n", "\ud800", "a b"])
def test_anything_else_is_refused(name: str) -> None:
    with pytest.raises(UsageError, match="is not a key: give one character"):
        parse_key(name)


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from(["C-", "^", "M-", "Shift+", "-", "+", "F"]), max_size=3).map("".join),
    st.sampled_from([*"-+1aZİ\0\x7f\x9b\ud800", "Tab", "F1", "page up"]) | st.text(),
)
def test_any_name_is_a_key_that_sends_something_or_is_refused(start: str, end: str) -> None:
    with suppress(UsageError):
        assert press(start + end)
        assert end.isprintable()
