import os
import select
import shutil
import subprocess
import termios
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covey.terminal.ghostty.cells import PLAIN, Style
from covey.terminal.ghostty.engine import Engine
from covey.terminal.screen.screen import Screen

MODES = (1, 5, 6, 7, 12, 25, 66, 69, 1000, 1002, 1003, 1004, 1006, 1007, 2004, 2026, 2027)
EXTRAS = ("scrolling_region", "keyboard", "kitty_keyboard", "style", "hyperlink", "charsets")


def shown(output: str, cols: int = 10, rows: int = 4) -> Screen:
    screen = Screen(cols, rows)
    screen.feed(output.encode())
    return screen


def rebuilt(screen: Screen, history: int | None = None) -> Screen:
    copy = Screen(*screen.size)
    replies: list[bytes] = []
    copy.on_reply = replies.append
    copy.feed(screen.replay(history))
    assert replies == []
    return copy


def looks(engine: Engine, row: int) -> list[tuple[int, str, Style, bytes]]:
    """A space and an empty cell look the same."""
    cells = [(cell.column, cell.text or " ", cell.style, cell.link) for cell in engine.cells(row)]
    return [cell for cell in cells if cell[1:] != (" ", PLAIN, b"")]


def state(screen: Screen) -> dict[str, object]:
    engine = Engine.restore(screen.snapshot())
    return {
        "cells": [looks(engine, row) for row in engine.visible],
        "wraps": [engine.wraps(row) for row in engine.visible[:-1]],
        "cursor": (engine.cursor, engine.pending_wrap, engine.cursor_style()),
        "modes": [mode for mode in MODES if engine.mode(mode)],
        "insert": engine.mode(4, ansi=True),
        "colors": (engine.changed_palette(), engine.changed_colors()),
        "rest": (engine.alternate, engine.title, engine.unfinished(), [engine.extra(name) for name in EXTRAS]),
    }


@pytest.mark.parametrize(
    "output",
    [
        pytest.param("", id="blank"),
        pytest.param("one\r\ntwo" + "\r\n" * 20, id="empty rows"),
        pytest.param("\x1b[44m\x1b[2J\x1b[48;2;1;2;3m\x1b[2;3H\x1b[4X", id="backgrounds"),
        pytest.param("\x1b[4;41ma\x1b[3Cb", id="gap in a style"),
        pytest.param("\x1b[1;3;4:3;9;53;58;5;2;38;2;9;8;7ma\x1b[0;2;7;91mb", id="styles"),
        pytest.param("012345678中文字e\u0301😀" * 5, id="wide"),
        pytest.param("\x1b[?2027h👩‍💻x", id="graphemes"),
        pytest.param("0123456789", id="pending wrap"),
        pytest.param("\x1b[2;3r\x1b[?6h01234567中", id="pending wrap in a region"),
        pytest.param("\x1b]8;;https://example.com\alink\x1b]8;;\a text", id="link"),
        pytest.param("\x1b]2;title\a\x1b]4;1;#102030\a\x1b]11;#405060\a\x1b[5 q", id="title, colours, cursor"),
        pytest.param("\x1b[?1;1002;1006;2004h\x1b[?7;25l\x1b[4h\x1b=\x1b[>4;2m\x1b[>7u", id="modes"),
        pytest.param("\x1b[3g\x1b[4G\x1bH\x1b(0lqk", id="tabs and line drawing"),
        pytest.param("\x1b[?2048h\x1b[?2031h\x1b[?2033h", id="modes that report"),
        pytest.param("text\x1b[3", id="unfinished"),
        pytest.param("a\r\n" * 9 + "\x1b[32m$ \x1b[>1u\x1b[?1049h\x1b[mfull screen", id="alternate"),
    ],
)
def test_a_copy_looks_the_same_and_goes_on_the_same(output: str) -> None:
    screen = shown(output)
    copy = rebuilt(screen)
    for more in (b"", b"1mx\r\tq", b"\x1b[?1049lback" if screen.alternate else b"\n\n\n\n"):
        screen.feed(more)
        copy.feed(more)
        assert state(copy) == state(screen)
        assert copy.tail(100) == screen.tail(100)


def test_the_history_can_be_bounded() -> None:
    screen = shown("\r\n".join(f"\x1b[3{number % 8}m{number}" for number in range(1000)))
    assert rebuilt(screen).tail(2000) == screen.tail(2000)
    for history in (0, 1, 50):
        assert rebuilt(screen, history).tail(2000) == (screen.tail(history + 4)[0], False)


def test_the_screen_is_right_below_a_line_too_long_to_follow() -> None:
    screen = shown("0123456" * 1000)
    assert state(rebuilt(screen)) == state(rebuilt(screen, 2)) == state(screen)


TEXT = ["a", "hello ", "0123456789", "中", "中文字", "e\u0301", "😀", " ", "\r\n", "\n", "\r", "\t", "\b"]
SEQUENCES = [
    *("[m", "[1;31m", "[2m", "[44m", "[48;2;1;2;3m", "[7m", "]8;;https://example.com\a", "]8;;\a"),
    *("[K", "[1K", "[2K", "[J", "[2J", "[2X", "[P", "[@", "[L", "[M", "[S", "M"),
    *("[H", "[2;3H", "[9;99H", "[A", "[3C", "[2;4r", "[r", "[?7l", "[?7h", "[4h", "[4l", "[?1049h", "[?1049l", "c"),
]
STEPS = st.one_of(
    st.sampled_from(TEXT),
    st.sampled_from(SEQUENCES).map("\x1b".__add__),
    st.tuples(st.integers(2, 12), st.integers(2, 7)),
)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(STEPS, min_size=10, max_size=60))
def test_any_output_and_resizes_can_be_rebuilt(steps: list[str | tuple[int, int]]) -> None:
    screen = Screen(8, 5)
    for step in steps:
        if isinstance(step, tuple):
            screen.resize(*step)
        else:
            screen.feed(step.encode())
    expected = state(screen)
    assert state(rebuilt(screen)) == expected


@pytest.mark.parametrize(
    ("command", "quit_keys"),
    [(["vim", "-u", "NONE", "-i", "NONE", "-n", "-N", "+syntax on", "+set number"], b":q\r"), (["less"], b"q")],
    ids=["vim", "less"],
)
def test_a_viewer_can_join_a_real_program_at_any_point(
    tmp_path: Path, system_programs: Path, command: list[str], quit_keys: bytes
) -> None:
    program = shutil.which(command[0], path=system_programs)
    assert program, f"{command[0]} is not installed; run scripts/setup."
    source = tmp_path / "sample.py"
    source.write_text("".join(f'print("中文 {number}")  # {"long " * number}\n' for number in range(60)))
    screen = shown("$ earlier\r\n", 40, 12)
    master, slave = os.openpty()
    termios.tcsetwinsize(slave, (12, 40))
    environment = {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "HOME": str(tmp_path)}
    arguments = [program, *command[1:], source]
    child = subprocess.Popen(
        arguments, stdin=slave, stdout=slave, stderr=slave, env=environment, start_new_session=True
    )
    viewers = []
    try:
        while not (viewers and not screen.alternate):
            assert select.select([master], [], [], 20)[0], screen.text()
            output = os.read(master, 61)
            for each in (screen, *viewers):
                each.feed(output)
            if screen.alternate:
                viewers.append(rebuilt(screen))
            assert all(state(viewer) == state(screen) for viewer in viewers[:: max(1, len(viewers) // 3)])
            if quit_keys and "中文 5" in screen.text():
                os.write(master, quit_keys)
                quit_keys = b""
    finally:
        child.kill()
        child.wait()
        os.close(master)
        os.close(slave)
    assert {viewer.text() for viewer in viewers} == {"$ earlier"}
