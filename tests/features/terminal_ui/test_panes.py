"""Panes, tabs and workspaces in the terminal UI, by keys and by the mouse."""

import base64
import random

import pytest

from covey.features.terminal_ui.actions import ACTIONS
from covey.features.terminal_ui.input.keymap import Keymap
from covey.store.settings import UiSection
from tests.features.terminal_ui.person import DOWN, ESC, FOCUS_IN, FOCUS_OUT, LEFT, PREFIX, RIGHT, UP, Person, pasted
from tests.lab.panes import Shell, busy_agent, listed


def raw_pane(host, *args):
    """A pane whose program only takes in keys."""
    pane = host.json("new", *args, "--", "cat")["pane"]
    host.program(pane).on_keys = lambda keys: None
    return pane


def size(host, pane):
    return listed(host, pane)["cols"], listed(host, pane)["rows"]


def copied(ui):
    return base64.b64decode(ui.received.rpartition(b"\x1b]52;c;")[2].partition(b"\x1b")[0]).decode()


def test_a_first_look_says_what_to_do_and_keys_typed_ahead_reach_the_new_pane(host):
    ui = Person(host, (80, 24))
    assert "Ctrl+B N  Start an agent" in ui.text
    ui.type(f'{PREFIX}cecho one\r{PREFIX}%echo two\r{PREFIX}"echo three\r')
    assert [host.program(pane).typed for pane in (1, 2, 3)] == [b"echo one\r", b"echo two\r", b"echo three\r"]
    assert [size(host, pane) for pane in (1, 2, 3)] == [(29, 21), (28, 10), (28, 10)]
    assert ui.screen.cursor == (ui.find("three")[0] + 2, ui.find("three")[1] + 1)
    ui.command("%")
    assert "no room to split" in ui.text
    ui.type("ls\r")
    assert host.program(3).typed == b"echo three\r"


def test_keys_move_zoom_resize_and_swap(host):
    ui = Person(host, (120, 30))
    ui.type(f'{PREFIX}c{PREFIX}%{PREFIX}"')
    for key, pane in (UP, 2), (LEFT, 1), (RIGHT, 2), (DOWN, 3), ("o", 1), (";", 3):
        ui.type(f"{PREFIX}{key}x")
        assert host.program(pane).typed.endswith(b"x")
        host.program(pane).typed = b""
    before = size(host, 3)
    ui.command("z")
    assert size(host, 3) == (95, 27)
    assert "+2 hidden" in ui.rows[1]
    ui.command("z")
    assert size(host, 3) == before
    ui.command("\x1b[1;5D" * 2)
    assert size(host, 3) == (before[0] + 8, before[1])
    ui.command("{")
    assert ui.find("shell-3")[1] < ui.find("shell-2")[1]


def test_a_small_terminal_shows_one_pane_and_no_sidebar(host):
    ui = Person(host, (120, 30))
    ui.type(f"{PREFIX}c{PREFIX}%{PREFIX}%")
    ui.resize(60, 20)
    assert "Needs you" not in ui.text
    assert size(host, 3) == (60, 17)
    ui.resize(12, 4)
    assert ui.rows[0].strip() == "Covey needs"
    ui.resize(120, 30)
    assert all(f"shell-{pane}" in ui.rows[1] for pane in (1, 2, 3))


def test_tabs_workspaces_and_the_palette(host):
    (other := host.root / "other").mkdir()
    ui = Person(host)
    ui.type(f"{PREFIX}c{PREFIX}c{PREFIX},logs\r{PREFIX}1a")
    assert "1 shell-1  2 logs" in ui.rows[0]
    ui.type(f"{PREFIX}S{other}\r{PREFIX}cb{PREFIX}:logs\rc{PREFIX})d")
    assert [host.program(pane).typed for pane in (1, 2, 3)] == [b"a", b"c", b"bd"]
    assert listed(host, 3)["cwd"] == str(other)
    ui.type(f"{PREFIX}:hide side\r")
    assert "Workspaces" not in ui.text


def test_the_folder_chooses_the_workspace_and_home_stands_for_the_last(host):
    (other := host.root / "other").mkdir()
    assert "other" in Person(host, cwd=other).rows[0]
    assert "other" in Person(host, cwd=host.user_home).rows[0]
    assert "project" in Person(host).rows[0]
    assert len(host.json("workspaces")["workspaces"]) == 2


def test_closing_asks_first_and_can_be_undone(host):
    ui = Person(host)
    ui.type(f"{PREFIX}c{PREFIX}%{PREFIX}xn")
    pid = listed(host, 2)["pid"]
    ui.type(f"{PREFIX}xy")
    assert "shell-2" not in ui.rows[1]
    ui.type(f"{PREFIX}uk")
    assert (listed(host, 2)["pid"], host.program(2).typed) == (pid, b"k")


def test_a_program_gets_keys_pastes_the_mouse_and_the_focus_as_it_asks(host):
    pane = raw_pane(host)
    ui = Person(host)
    host.print_in_pane(pane, "\x1b[?1h\x1b[>1u\x1b[?2004;1003;1006;1004h\x1b[5 q")
    assert ui.screen.picture().mouse == "motion"
    assert ui.screen.picture().cursor_style == 5
    ui.type(f"\x1b[13;2u{PREFIX}{PREFIX}{pasted(PREFIX + 'd')}{FOCUS_OUT}{FOCUS_IN}")
    ui.drag((24, 3), (0, 0))
    assert host.program(pane).typed == (
        b"\x1b[13;2u\x1b[98;5u\x1b[200~\x02d\x1b[201~\x1b[O\x1b[I\x1b[<0;3;2M\x1b[<32;1;1M\x1b[<0;1;1m"
    )


def test_only_the_program_with_the_keyboard_writes_the_clipboard(host):
    first, second = raw_pane(host), raw_pane(host)
    ui = Person(host)
    host.print_in_pane(second, "\x1b]52;c;bm8=\x07")
    assert b"]52" not in ui.received
    host.print_in_pane(first, "\x1b]52;c;eWVz\x07\x1b]52;c;?\x07\a")
    assert (copied(ui), ui.screen.bells, host.program(first).typed) == ("yes", 1, b"")


def test_half_a_frame_is_not_shown_unless_its_program_never_ends_it(host):
    program = host.program(raw_pane(host))
    ui = Person(host)
    program.print("\x1b[?2026hhalf")
    host.advance(0.1)
    assert "half" not in ui.text
    host.advance(0.2)
    assert "half" in ui.text


def test_the_mouse_focuses_resizes_and_switches(host):
    ui = Person(host)
    ui.type(f"{PREFIX}c{PREFIX}c{PREFIX}%")
    line = ui.rows[5].rindex("│")
    ui.drag((line, 5), (line - 10, 9))
    assert ui.rows[5].rindex("│") == line - 10
    ui.mouse(0, 25, 8)
    ui.type("a")
    ui.click("1 shell-1")
    ui.type("b")
    assert [host.program(pane).typed for pane in (1, 2, 3)] == [b"b", b"a", b""]


def test_history_is_searched_and_copied_with_wrapped_lines_whole(host):
    pane = raw_pane(host)
    ui = Person(host, (80, 24))
    long = "the Needle 漢字 " + "word " * 20 + "end"
    host.print_in_pane(pane, "".join(f"{long if number == 7 else f'line {number}'}\n" for number in range(300)))
    ui.command("/needle")
    assert "line 8" in ui.text
    host.print_in_pane(pane, "more\n" * 50)
    ui.type("\rVy")
    assert copied(ui) == long
    assert "more" in ui.text
    ui.command("/NEEDLE\r")
    assert "not found" in ui.rows[1]
    ui.type(f"/line 29\rn0vey{PREFIX}]")
    assert host.program(pane).typed == b"line"


def test_the_wheel_scrolls_back_and_a_drag_or_a_double_click_copies(host):
    pane = raw_pane(host)
    ui = Person(host, (80, 24))
    host.print_in_pane(pane, "".join(f"line {number} of/many\n" for number in range(100)))
    ui.mouse(64, 40, 10)
    assert "3 of 80 rows back" in ui.rows[1]
    ui.mouse(65, 40, 10)
    assert "History" not in ui.text
    x, y = ui.find("line 90")
    ui.drag((x + 5, y), (x + 3, y + 1))
    assert copied(ui) == "90 of/many\nline"
    ui.click("of/many")
    ui.click("of/many")
    assert copied(ui) == "of/many"
    ui.mouse(64, 40, 10)
    ui.type("k")
    host.print_in_pane(pane, "\x1b[?1049h")
    ui.mouse(64, 40, 10)
    assert host.program(pane).typed == b"k" + b"\x1b[A" * 3


def test_an_agent_changes_the_view_only_between_lines(host):
    first = raw_pane(host)
    second = raw_pane(host, "--tab", host.json("tab", "new")["tab"])
    ui = Person(host)
    ui.command("1wor")
    host.json("focus", second)
    ui.type("d", then_wait=2)
    assert "shell-2 is there to be seen" in ui.status
    ui.type("\r")
    host.json("focus", second)
    host.advance(0.1)
    ui.type("x")
    assert (host.program(first).typed, host.program(second).typed) == (b"word\r", b"x")
    # What waited for a pause is dropped once the person has chosen for themselves.
    ui.type(f"x{PREFIX}c{PREFIX}1", then_wait=2)
    ui.type("y")
    assert host.program(first).typed == b"word\ry"


def test_an_agent_is_started_and_prompted_and_a_refused_form_keeps_its_text(host):
    host.install("claude")
    busy = busy_agent(host)
    ui = Person(host)
    ui.command(f"Pfirst line\x1b[13;2u{pasted('second')}{ESC}")
    ui.command("P\r")
    assert [prompt["text"] for prompt in listed(host, busy)["prompts"]] == ["first line\nsecond"]
    assert "1 queued" in ui.text
    host.advance(10)
    assert ui.status.startswith(" A prompt waits: ")
    ui.command(":cancel a prompt\r\r")
    assert listed(host, busy)["prompts"] == []
    host.json("rename", busy, "taken")
    ui.command("NFix it\t\t\t\ttaken\r")
    ui.until("taken")
    assert "Fix it" in ui.text
    assert len(host.json("workspaces")["workspaces"][0]["tabs"]) == 1
    ui.type("2\r")
    ui.until("━ ◌ taken2")
    assert listed(host, busy + 1)["prompts"][0]["text"] == "Fix it"


def test_the_rest_of_a_line_never_goes_to_the_pane_that_takes_anothers_place(host):
    ui = Person(host)
    ui.type(f"{PREFIX}c{PREFIX}%please do not ")
    host.json("close", 2)
    host.advance(0.2)
    ui.type(f"git clean\r{ESC}k")
    assert host.program(1).typed == b"k"
    ui.type(f"{PREFIX}:close this workspace\rx")
    assert (host.program(1).typed, "There is no pane here yet" in ui.text) == (b"k", True)


def test_a_pane_that_is_wider_than_its_area_follows_its_cursor(host):
    pane = raw_pane(host)
    Person(host, (150, 30))
    ui = Person(host, (80, 24))
    host.print_in_pane(pane, "漢" * 40 + "end")
    assert ui.rows[2].endswith("漢end")
    assert ui.screen.cursor == (22 + 83 - 29, 2)


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [("prefix", "a", "needed for typing"), ("prefix", "C-m", "as Enter"), ("keys.zoom", "prefix zz", "not a key")],
)
def test_a_key_that_cannot_work_is_refused_as_a_setting(host, key, value, words):
    assert words in host.run("settings", f"ui.{key}", value).stderr
    assert host.json("settings", "ui.keys.zoom", "M-z")["settings"]["ui"]["prefix"] is None


def test_with_no_agent_installed_it_says_how_to_get_one(host):
    ui = Person(host)
    ui.command("N")
    ui.until("No agent is installed")
    assert "@anthropic-ai/claude-code" in ui.text


def test_keys_are_rebound_at_once_and_a_bad_setting_is_named(host):
    ui = Person(host, (140, 30))
    ui.type(f"{PREFIX}c{PREFIX}%")
    keys = 'zoom = ["M-z", "prefix x"]\nzom = "M-q"\ndetach = "q"\nnext_needing = ""\n'
    (host.home / "config.toml").write_text(f'[ui]\nprefix = "Ctrl+A"\nmouse = false\n[ui.keys]\n{keys}')
    host.settled()
    assert "did you mean `zoom`?" in ui.text
    assert "'q' is needed for typing" in ui.text
    assert ui.screen.picture().mouse == "none"
    ui.type(f"\x1bz{PREFIX}q\x1ba")
    assert "+1 hidden" in ui.text
    ui.type("\x01x\x01d")
    assert (host.program(2).typed, ui.exit_code) == (b"\x02q\x1ba", 0)


def test_the_prefix_shows_hints_after_a_moment_and_differs_inside_tmux(host):
    ui = Person(host, (80, 24), env={"TERM": "tmux-256color"})
    ui.type("\x11")
    assert "zoom" not in ui.text
    host.advance(0.5)
    assert all(hint in ui.text for hint in ("z zoom", "d detach", "1-9 that tab"))
    ui.type("Y")
    assert "Ctrl+Q Y does nothing" in ui.status


def test_no_two_actions_have_one_key():
    keymap = Keymap(ACTIONS, UiSection(), in_tmux=False)
    assert len(keymap.direct) + len(keymap.prefixed) == sum(len(action.keys) for action in ACTIONS)


def test_only_the_owner_has_the_ui(host):
    ran = Shell(host).run("covey ui")
    assert ran.code == 1
    assert "owner" in ran.out


@pytest.mark.parametrize("seed", range(3))
def test_after_any_use_the_terminal_shows_what_a_fresh_drawing_would(host, seed):
    chance = random.Random(seed)
    ui = Person(host)
    commands = [*'c%"zonp12wb:?[/,.x{}E!gaPs', LEFT, UP, "\x1b[1;5C"]
    keys = [ESC, ESC, "\x1b[B", "\t", "漢", "y", "\x1b[5~", pasted("a b")]
    for _ in range(50):
        match chance.randrange(6):
            case 0 | 1:
                ui.command(chance.choice(commands))
            case 2:
                ui.type(chance.choice(keys), chance.choice([0, 0.1]))
            case 3:
                ui.resize(chance.randrange(28, 130), chance.randrange(8, 40))
            case 4:
                spot = chance.randrange(100), chance.randrange(30)
                ui.mouse(chance.choice([0, 0, 32, 64, 65]), *spot, release=chance.random() < 0.3)
            case 5:
                for pane in host.json("panes")["panes"][:3]:
                    host.program(pane["pane"]).print(f"\x1b[3{seed}m{'漢字 text ' * chance.randrange(30)}\x1b[m\n")
        host.advance(0.1)
        shown = ui.rows
        ui.screen.feed(b"\x1b[2J")
        ui.resize(*ui.screen.size)
        assert ui.rows == shown
