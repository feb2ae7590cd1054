import random
import resource
from collections.abc import Callable

import pytest

from covey import __version__
from covey.terminal.screen.render import RENDER_CHUNK_BYTES, render
from covey.terminal.screen.screen import HISTORY_ROWS, Screen, ScreenError
from covey.terminal.screen.styles import has_solid_text

Make = Callable[..., Screen]


def shown(output: str, cols: int = 10, rows: int = 4) -> Screen:
    screen = Screen(cols, rows)
    screen.feed(output.encode())
    return screen


def restored(output: str, cols: int = 10, rows: int = 4) -> Screen:
    screen = Screen.restore(Screen(cols, rows).snapshot())
    screen.feed(output.encode())
    return screen


def numbered(count: int) -> str:
    return "".join(f"{number}\r\n" for number in range(count))


new_or_restored = pytest.mark.parametrize("make", [shown, restored])


def test_rows_keep_wraps_and_text_joins_them() -> None:
    screen = shown("\r\n012345678 ab  ")
    assert screen.rows() == ["", "012345678", "ab", ""]
    assert screen.text() == "\n012345678 ab"


def test_a_blank_screen() -> None:
    screen = shown("   \r\n  ")
    assert (screen.rows(), screen.text(), screen.tail(3)) == ([""] * 4, "", ("", False))


def test_a_wide_character_that_wraps_early_adds_no_space() -> None:
    assert shown("012345678中文").text() == "012345678中文"


def test_text_starts_where_its_first_line_does_within_a_bound() -> None:
    assert shown("gone\r\n" + "x" * 65).text() == "x" * 65
    assert 40 < len(shown("x" * 50_000).text()) < 2_000


def test_tail_counts_lines_and_says_whether_there_are_more() -> None:
    long = "x" * 300
    screen = shown(f"a\r\n\r\n{long}\r\nb" + "\r\n" * 40)
    assert screen.tail(0) == ("", True)
    assert screen.tail(1) == ("b", True)
    assert screen.tail(2) == (f"{long}\nb", True)
    assert screen.tail(3) == (f"\n{long}\nb", True)
    assert screen.tail(4) == screen.tail(10**9) == (f"a\n\n{long}\nb", False)


@new_or_restored
@pytest.mark.parametrize("cols", [40, 120, 250])
def test_the_history_holds_about_its_rows_at_any_width(make: Make, cols: int) -> None:
    text, _ = make(numbered(3 * HISTORY_ROWS), cols, 40).tail(3 * HISTORY_ROWS)
    assert 0.85 * HISTORY_ROWS < text.count("\n") < 1.25 * HISTORY_ROWS


@pytest.mark.parametrize(
    "more", [b"", b"\x1b[6nkey", b"\x1b[3J", b"\x1b[?1049hfull", (b"x" * 100 + b"\r\n") * 1000], ids=len
)
def test_output_after_compressing_joins_the_whole_history_and_is_answered_once(more: bytes) -> None:
    screens, replies = [shown(numbered(5000), 120, 40) for _ in range(2)], []
    screens[0].compress()
    screens[0].on_reply = replies.append
    for screen in screens:
        screen.feed(more)
    for view in Screen.text, lambda screen: screen.tail(100), lambda screen: screen.tail(9000), Screen.replay:
        assert view(screens[0]) == view(screens[1])
    assert len(replies) == more.count(b"[6n")


def test_compressing_loses_nothing() -> None:
    screen = shown(numbered(5000), 120, 40)
    before = screen.tail(6000)
    screen.compress()
    assert Screen.restore(screen.snapshot()).tail(6000) == screen.tail(6000) == before


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("> ", False),
        ("> \xa0 ", False),
        ("> \x1b[47m \x1b[m\u200b", False),
        ("> \x1b[2mhint", False),
        ("> \x1b[1;2;31mhint\x1b[m \x1b[90mtoo", False),
        ("> \x1b[38;5;8mhint", False),
        ("> \x1b[7m \x1b[m\x1b[44m\x1b[K", False),
        ("> draft", True),
        ("> \x1b[2mhint\x1b[22m!", True),
        ("> \x1b[38;2;2;2;2mrgb", True),
        ("> \x1b[38;5;88mred", True),
        ("> \x1b[48;5;8m中", True),
    ],
)
def test_solid_tells_a_draft_from_a_hint(row: str, expected: bool) -> None:
    assert has_solid_text(shown(f"{numbered(9)}{row}\x1b[m\r\nbelow"), 2, 2) is expected


@pytest.mark.parametrize(("row", "start"), [(-1, 0), (-4, 0), (4, 0), (0, 10)])
def test_nothing_is_solid_outside_the_screen(row: int, start: int) -> None:
    assert not has_solid_text(shown("x" * 40), row, start)


def test_state() -> None:
    def state(screen: Screen) -> tuple[object, ...]:
        flags = screen.cursor_visible, screen.alternate, screen.bracketed_paste, screen.synchronizing
        return screen.size, screen.cursor, screen.title, flags

    assert state(shown("")) == ((10, 4), (0, 0), "", (True, False, False, False))
    screen = shown("\x1b]2;✳ busy\a\x1b[?25l\x1b[?1049;2004;2026h\x1b[2;5H")
    assert state(screen) == ((10, 4), (4, 1), "✳ busy", (False, True, True, True))
    assert state(Screen.restore(screen.snapshot())) == state(screen)


@new_or_restored
@pytest.mark.parametrize(
    ("query", "reply"),
    [
        ("[c", "[?62;22c"),
        ("[>c", "[>1;0;0c"),
        ("[6n", "[1;3R"),
        ("[?2026$p", "[?2026;2$y"),
        ("[>q", f"P>|covey {__version__}\x1b\\"),
        ("[?u", "[?0u"),
        ("]10;?\a", "]10;rgb:e5e5/e5e5/e5e5\a"),
        ("]11;?\x1b\\", "]11;rgb:0f0f/1111/1515\x1b\\"),
        ("[18t", "[8;4;10t"),
        ("[14t", "[4;64;80t"),
        ("[?996n", "[?997;1n"),
        ("[21t", None),
        ("]52;c;?\a", None),
        ("_Gi=1,a=q,s=1,v=1,f=24;AAAA\x1b\\", None),
    ],
)
@pytest.mark.parametrize("before", ["", "\x1b[?1049h", "\x1bc"], ids=["primary", "alternate", "reset"])
def test_queries(make: Make, before: str, query: str, reply: str | None) -> None:
    screen = make(f"{before}\x1b]2;title\aab\x1b[6n")
    replies: list[bytes] = []
    screen.on_reply = replies.append
    screen.feed(f"\x1b{query}".encode())
    assert replies == ([f"\x1b{reply}".encode()] if reply else [])


@new_or_restored
def test_unknown_oscs_arrive_whole_with_the_cursor_of_that_moment(make: Make) -> None:
    screen = make("")
    seen: list[tuple[bytes, tuple[int, int]]] = []
    screen.on_osc = lambda body: seen.append((body, screen.cursor))
    long = b"633;E;" + b"x" * 60_000
    screen.feed(b"ab\x1b]7501;sta")
    screen.feed(b"te=idle\x1b\\cd\x1b]" + long + b"\a\x1b]" + long * 2 + b"\a\x1b_apc\x1b\\ef")
    assert seen == [(b"7501;state=idle", (2, 0)), (long, (4, 0))]


def test_a_listener_that_fails_costs_no_output() -> None:
    screen = shown("")
    screen.on_osc = lambda body: print(int(body))
    with pytest.raises(ValueError, match="7501"):
        screen.feed(b"a\x1b]7501;x\ab")
    screen.feed(b"c")
    assert screen.text() == "abc"


def test_a_snapshot_can_be_taken_at_any_byte() -> None:
    output = "a中\x1b[1;31mb\x1b]2;t\a\x1b[?1049hc".encode()
    unfinished = ""
    for cut in range(len(output)):
        first = Screen(10, 4)
        first.feed(output[:cut])
        second = Screen.restore(first.snapshot())
        assert second.unfinished == first.unfinished
        unfinished += str(first.unfinished)
        second.feed(output[cut:])
        assert second.replay() == shown(output.decode()).replay()
    assert unfinished == "0" + "012" + "0123456" + "0" + "012345" + "01234567" + "0"


@pytest.mark.parametrize("snapshot", [b"", b"nonsense", shown("text").snapshot()[:-9]], ids=["empty", "other", "cut"])
def test_a_bad_snapshot_is_refused(snapshot: bytes) -> None:
    with pytest.raises(ScreenError):
        Screen.restore(snapshot)


@pytest.mark.parametrize("autowrap", ["h", "l"])
def test_resizing_reflows(autowrap: str) -> None:
    screen = shown(f"中文中文\r\n\x1b[?7{autowrap}")
    screen.resize(5, 4)
    assert Screen.restore(screen.snapshot()).rows() == ["中文", "中文", "", ""]
    screen.feed(b"abcdefg")
    assert screen.rows()[2] == ("abcde" if autowrap == "h" else "abcdg")


@pytest.mark.parametrize("widths", [[5], [5, 10]])
@pytest.mark.parametrize(("after", "text"), [("", "中文"), ("\x1b[?1049l", "shell")])
def test_cutting_a_wide_character_on_the_alternate_screen(widths: list[int], after: str, text: str) -> None:
    screen = shown(f"shell\r\n\x1b[?1049h\x1b[H中文中文\r\n{after}")
    for cols in widths:
        screen.resize(cols, 4)
    copy = Screen.restore(screen.snapshot())
    assert (copy.text(), copy.cursor) == (text, (0, 1))


@pytest.mark.parametrize("size", [(0, 4), (10, -1), (70_000, 4)])
def test_an_impossible_size_is_refused(size: tuple[int, int]) -> None:
    with pytest.raises(ScreenError):
        Screen(*size)
    with pytest.raises(ScreenError):
        shown("").resize(*size)


def test_a_closed_screen_fails_cleanly() -> None:
    screen = shown("text")
    screen.close()
    screen.close()
    screen.feed(b"late")
    for read in (screen.rows, screen.snapshot, screen.replay, screen.compress):
        with pytest.raises(ScreenError):
            read()


@pytest.mark.parametrize(
    ("output", "text"),
    [
        ("", ""),
        ("hi  \r\n\r\n", "hi"),
        ("\x1b[31m10%\r100%\x1b[m\r\ndone", "100%\ndone"),
        ("0123456789abc", "0123456789abc"),
        ("a\x1b[?1049hpager\x1b[?1049lb", "ab"),
        (numbered(9000) + "\x1b[H\x1b[2J\x1b[3Jcleared", "cleared"),
    ],
    ids=["empty", "trimmed", "overwritten", "wrapped", "pager", "cleared"],
)
def test_render(output: str, text: str) -> None:
    assert render(output.encode(), 10, 4) == text


@pytest.mark.parametrize("seed", range(5))
def test_render_loses_nothing_however_long_the_output(seed: int) -> None:
    choose = random.Random(seed)
    lines = [
        "".join(choose.choices(["a", " ", "中", "e\u0301", "long word "], k=choose.choice([0, 0, 3, 40])))
        for _ in range(2 * HISTORY_ROWS)
    ]
    lines[1000:1000] = [""] * RENDER_CHUNK_BYTES + ["x" * 3 * RENDER_CHUNK_BYTES]
    output = "".join(f"\x1b[32m{line}\x1b[m\r\n" for line in lines)
    assert render(output.encode(), 11, 4).split("\n") == "\n".join(map(str.rstrip, lines)).rstrip().split("\n")


def test_redrawing_in_ever_new_styles_does_not_keep_copying_the_page():
    frames = (f"\x1b[{n % 40 + 1};{n // 40 % 2 * 9 + 1}H\x1b[38;2;{n % 256};{n // 256};0mword" for n in range(20_000))
    screen, output = Screen(120, 40), f"\x1b[?1049h{''.join(frames)}".encode()
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    screen.feed(output)
    # Each copy is fresh memory: without room for the styles, this is over 8,000.
    assert resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before < 500
