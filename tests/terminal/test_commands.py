"""Marks, the command log, and cutting text into pages."""

import re
import subprocess

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from covey.base.redact import redact_part
from covey.terminal.pty import journal
from covey.terminal.pty.recent_output import RecentOutput
from covey.terminal.screen.excerpt import excerpt, unmasked
from covey.terminal.screen.reading import OutputWindow
from covey.terminal.screen.screen import Screen
from covey.terminal.shell import command_keys, marks
from covey.terminal.shell.command_log import MAX_BYTES, MAX_COMMANDS, CommandLog
from covey.terminal.shell.command_output import HEAD, TAIL, RawOutput, as_text
from covey.terminal.shell.command_tracker import CommandTracker
from covey.terminal.shell.prompt_detection import PromptEvidence, prompt_state
from covey.terminal.shell.startup import integrate, interactive_shell

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def mark(text, nonce="n"):
    return f"\x1b]633;covey;{nonce};{text}\a".encode()


class Feeder:
    """What a terminal does with each read."""

    def __init__(self):
        self.screen, self.recent = Screen(40, 5), RecentOutput()
        self.track(None)
        self.tracker.belongs_to(7)
        self.feed(mark("hello;7;zsh") + mark("done;0;/"))

    def track(self, saved):
        self.tracker = CommandTracker(self.screen, self.recent, saved)
        self.screen.on_osc = self.tracker.hear

    def restart(self):
        saved = self.tracker.checkpoint()
        self.recent = RecentOutput(self.recent.end, saved[journal.RECENT])
        self.track(saved[journal.LOG])

    def feed(self, data, size=65536):
        for at in range(0, len(data), size):
            self.recent.add(piece := data[at : at + size])
            self.screen.feed(piece)
            if self.recent.end >= self.tracker.due:
                self.tracker.settle(len(piece))

    def outcomes(self):
        log = self.tracker.log
        return [(c.line, c.exit_code, as_text(self.tracker.output(c), 40, 5).text) for c in log.commands]


@pytest.mark.parametrize("kind", [b"", b"done;", b"start;"])
@given(st.binary() | st.lists(st.sampled_from([*";07٣²%- ", "9" * 5000]), max_size=4).map("".join).map(str.encode))
def test_any_mark_is_read_or_ignored(kind, rest):
    found = marks.parse(marks.PREFIX + b"n;" + kind + rest)
    assert found is None or (found.nonce == "n" and found.kind and found.number >= 0)
    if kind:
        assert bool(found) == bool(kind == b"start;" or re.match(rb"\d{1,9}(;|\Z)", rest))


@given(
    st.lists(st.tuples(st.text("ab;é ", min_size=1), st.integers(0, 255), st.text("xé\t\n")), max_size=6),
    st.integers(1, 60),
    st.floats(0, 1),
)
def test_the_log_is_the_same_wherever_reads_end_or_the_host_does(commands, size, where):
    data = b"".join(
        b"$ "
        + mark("ready")
        + mark(f"start;{line}")
        + mark("done;9;/", "forged")
        + output.replace("\n", "\r\n").encode()
        + mark(f"done;{code};/")
        for line, code, output in commands
    )
    feeder, cut = Feeder(), int(where * len(data))
    feeder.feed(data[:cut], size)
    feeder.restart()
    feeder.feed(data[cut:], size)
    assert feeder.outcomes() == commands


@given(st.lists(st.sampled_from(["ready", "more", "start;x", "end", "done;1;/", "hello;7;bash", "typed", "wrapped"])))
def test_any_order_of_marks_leaves_a_sound_log(steps):
    feeder = Feeder()
    for step in steps:
        if step in ("typed", "wrapped"):
            feeder.tracker.typed("y", "/", "w" if step == "wrapped" else None)
        else:
            feeder.feed(b"text\r\n" + mark(step))
    feeder.feed(mark("done;1;/"))
    log = feeder.tracker.log
    assert (log.dialect, log.unfinished) == ("zsh", [])
    assert [command.id for command in log.commands] == list(range(1, log.last_id + 1))
    assert all(set(output.split()) <= {"text"} for *_, output in feeder.outcomes())


def test_the_log_is_bounded():
    feeder = Feeder()
    for size in [10] * (MAX_COMMANDS + 5) + [HEAD + TAIL + 5] * 3:
        feeder.feed(mark("start;x") + b"o" * size + mark("done;0;/"))
    commands = feeder.tracker.log.commands
    assert (len(commands), commands[-1].id) == (MAX_COMMANDS, MAX_COMMANDS + 8)
    assert sum(len(command.output) for command in commands) <= MAX_BYTES
    assert commands[-1].output == RawOutput(b"o" * HEAD, 5, b"o" * TAIL)


@given(st.integers(1, len(TOKEN) + 9), st.sampled_from(["\r\n", " "]))
def test_a_secret_at_the_logs_cut_does_not_leak(at, gap):
    secret, filler = f"password: {TOKEN[4:]}".encode(), f"word{gap}".encode() * 3000
    capture = RawOutput(filler + secret[:at], 100, secret[at:] + gap.encode() + filler)
    head, _, tail = re.split(r"(\[….*…])", excerpt(as_text(capture, 80, 5), redact_part, None).text)
    assert "word" in head
    assert "word" in tail
    assert set(head + tail) <= set("word \n")


@given(st.integers(0, 70), st.integers(0, 70))
def test_no_slice_shows_any_of_a_secret(start, stop):
    text = f"é one {TOKEN} é two"
    assert set(redact_part(text, start, stop).replace("[redacted]", "")) <= set("é one two")
    assert redact_part("é plain", start, stop) == "é plain"[start:stop]


@given(st.lists(st.sampled_from(["word", " x", "é日", "\r\n", "\x1b[31m"]), max_size=60), st.integers(8, 40))
@example(["word", "é日", "word", "\r\n"], 8)
def test_pages_of_new_output_add_up_to_all_of_it(pieces, room):
    recent, cursor, text = RecentOutput(), 0, ""
    recent.add("".join([*pieces, "end"]).encode())
    while cursor < recent.end:
        page, cursor = OutputWindow.at(recent, cursor, recent.end, room).page((20, 5), unmasked)
        text += page
    assert text == "".join([*pieces, "end"]).replace("\x1b[31m", "").replace("\r", "")


@given(st.text("a '\"\\!%$`\n\té-", min_size=1, max_size=300))
def test_any_text_reaches_the_shell_unchanged(text):
    """With `eval` redefined to print its argument."""

    def through(keys):
        script = keys.replace(b"\x1b[200~", b"").replace(b"\x1b[201~", b"").replace(b"\r", b"\n")
        shown = b'eval() { printf "<%s>" "$1"; }; command() { "$@"; }\n'
        return subprocess.run(["bash"], input=shown + script, capture_output=True, check=True).stdout.decode()

    for paste in True, False:
        assert through(command_keys.marked(text, "bash", paste, force_eval=True)) == f"<{text}>"
    assert "<" + text.rstrip("\n") + ">" in through(command_keys.wrapped(text, "n", False, 2, 80))


THEMED = [
    *("➜  api ", "➜  api git:(main) ", "➜  api git:(fix/#7) ✗ ", "➜ ", "~/api » ", "╰─ ", "╰─$ ", "me@far:~> "),
    *(" me \ue0b0 ~/api \ue0b0 ", "me ➜ /api (main) $ "),
]


@pytest.mark.parametrize(
    ("program", "before", "after", "way"),
    [
        ("ssh", "me@far:~$ ", "", "posix"),
        ("ssh", "host1% ", " " * 30 + "12:00", "posix"),
        *(("ssh", prompt, "", "posix") for prompt in THEMED),
        *(("ssh", f"{prompt}rm ", "", None) for prompt in THEMED),
        ("ssh", "➜  api echo $ ", "", None),
        ("ssh", "> ", "", None),
        ("ssh", "quote> ", "", None),
        ("ssh", "$ echo $ ", "", None),
        ("ssh", "$ ", "draft", None),
        ("ssh", ">>> ", "", None),
        ("ssh", "postgres=# ", "", None),
        ("ssh", "copying 50% ", "", None),
        ("ssh", "me@far's password: ", "", None),
        ("gdb", "$ ", "", None),
    ],
)
def test_a_prompt_without_marks_is_known_by_its_look(program, before, after, way):
    assert prompt_state(CommandLog(), PromptEvidence(program, None, True, before, after, True)).way == way


def test_wrapped_shells_are_still_shells_and_other_programs_are_left_alone():
    for name in "bash", "zsh", "fish":
        assert interactive_shell(integrate([f"/bin/{name}"], {})[0]) == name
    for argv in ["dash"], ["bash", "script"], ["python"]:
        assert integrate(argv, {"A": "1"}) == (argv, {"A": "1"})
    assert interactive_shell(["bash", "-c", "read"]) is None
