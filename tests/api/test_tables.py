"""Tables fit a terminal, and are whole anywhere else."""

import os
import pty
import subprocess
import termios

from hypothesis import given
from hypothesis import strategies as st
from wcwidth import wcswidth

from covey.api.results import table
from covey.base.readers import Reader, writing_for

ROWS = [
    ["ID", "NAME", "FOLDER", "LAST"],
    ["1", "日本語", "/home/someone/code/company/shop", "日本語の長い行がここにあります"],
    ["22", "builder", "/srv", "a last line that is rather long"],
]
CUT = ("FOLDER", "LAST")


def at(columns, rows=ROWS, is_owner=True, **how):
    with writing_for(Reader(is_owner=is_owner, columns=columns)):
        return table(rows, **how).split("\n")


def test_with_no_terminal_nothing_is_cut_and_wide_characters_line_up():
    assert at(None, cut=CUT)[1:] == [
        "1   日本語   /home/someone/code/company/shop  日本語の長い行がここにあります",
        "22  builder  /srv                             a last line that is rather long",
    ]


def test_the_least_important_column_is_shortened_first_and_then_left_out():
    assert at(64, cut=CUT)[1] == "1   日本語   …code/company/shop  日本語の長い行がここにあります"
    assert at(48, cut=CUT)[1] == "1   日本語   …de/company/shop  日本語の長い行が…"
    assert at(40, cut=CUT)[2] == "22  builder  a last line that is rather…"
    assert at(5, cut=CUT) == ["ID  NAME", "1   日本語", "22  builder"]


def test_a_column_that_wraps_loses_nothing():
    rows = [["one", "Wait for the turn to end, or add --no-wait."]]
    assert at(26, rows, wrap=True) == ["one  Wait for the turn to", "     end, or add", "     --no-wait."]


def test_a_cut_shows_an_agent_no_part_of_a_secret():
    rows = [["1", f"it is ghp_{'a1B2c3' * 6} now"]]
    assert at(25, rows, is_owner=False, cut=(1,)) == ["1  it is [redacted] now"]


CELLS = st.text("ab /日é😀", max_size=60)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.integers(24, 130), st.booleans())
def test_every_line_fits_and_keeps_its_id(cells, columns, wrap):
    rows = [[f"id-{index}", *row] for index, row in enumerate(cells)]
    lines = at(columns, rows, cut=(1,) if wrap else (1, 2), wrap=wrap)
    assert max(map(wcswidth, lines)) <= columns
    assert [line.split()[0] for line in lines if line.startswith("id")] == [row[0] for row in rows]


def test_the_command_tells_the_host_of_its_terminal_and_of_no_pipe(covey):
    pane = covey.json("new", "--", "sh", "-c", f"echo {'long ' * 11}end; cat")["pane"]
    covey.json("wait", pane, "--text", "end")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 70))
    subprocess.run([covey.exe, "panes"], stdout=theirs, env=covey.env, cwd=covey.folder, check=True)
    lines = os.read(ours, 4096).decode().splitlines()
    os.close(ours)
    os.close(theirs)
    assert (len(lines), max(map(len, lines)), lines[1][-1]) == (2, 70, "…")
    assert covey.run("panes").stdout.endswith("long end\n")
