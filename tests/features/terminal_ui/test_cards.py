"""Being needed in the terminal UI and in `attach`: how it is told, and how cards are decided."""

import pytest

from tests.features.terminal_ui.person import DOWN, ESC, FOCUS_IN, FOCUS_OUT, PREFIX, RIGHT, TAB, Person, pasted
from tests.lab.panes import Shell, busy_agent, only_card, report

YES = "\x19"
ALLOW = TAB + YES


def cards(host):
    return host.json("approvals")["approvals"]


def opened(ui):
    ui.command("g")
    ui.host.advance(0.5)


@pytest.fixture
def shell(host):
    return Shell(host)


def test_a_card_is_announced_takes_no_key_until_asked_and_is_then_allowed(host, shell):
    ui = Person(host, (80, 24))
    finish = shell.begin("covey new --json -- cat")
    host.advance(0.2)
    assert (ui.screen.title, ui.screen.bells) == ("(1) Covey · project", 1)
    assert "Ctrl+B g decides" in ui.status
    ui.type(ALLOW)
    assert host.program(shell.id).typed.endswith(ALLOW.encode())
    opened(ui)
    ui.type(ALLOW)
    assert finish().json["pane"] == 2
    assert ui.screen.title == "Covey · project"


@pytest.mark.parametrize(
    "keys", ["y\r", "yes please\r", "ls\t\t \r", f"{TAB}{TAB} \r", "1 2 ", f"{TAB}x{YES}", YES, pasted(ALLOW) + ALLOW]
)
def test_typing_never_decides_an_open_card(host, shell, keys):
    ui = Person(host)
    shell.begin("covey new -- cat")
    opened(ui)
    for key in [keys] if "200~" in keys else keys:
        ui.type(key, then_wait=0.2)
    assert len(cards(host)) == 1
    assert "not in a pane" in ui.text


def test_keys_that_were_sent_before_a_card_was_seen_never_decide_it(host, shell):
    ui = Person(host)
    shell.begin("covey new -- cat")
    ui.type(f"{PREFIX}g{ALLOW}")
    ui.type(ESC)
    ui.stall()
    ui.type(f"{PREFIX}g", then_wait=3)
    ui.type(ALLOW, then_wait=3)
    ui.catch_up()
    ui.click("[ Allow ]")
    assert len(cards(host)) == 1
    host.advance(0.5)
    ui.click("[ Allow ]")
    assert cards(host) == []


def test_a_card_that_cannot_be_seen_cannot_be_decided(host, shell):
    ui = Person(host, (80, 9))
    shell.begin("covey new -- cat")
    opened(ui)
    ui.type(ALLOW + ESC)
    ui.resize(80, 24)
    ui.stall()
    ui.type(f"{PREFIX}g", then_wait=60)
    ui.type(ALLOW)
    assert len(cards(host)) == 1
    ui.catch_up()
    host.json("notify", "a long notice " * 30)
    host.advance(1)
    assert "[ Allow ]" in ui.text


def test_a_second_press_does_not_decide_the_next_card_and_one_that_goes_keeps_the_keys(host, shell):
    ui = Person(host)
    for name in "abc":
        shell.begin(f"covey new --name {name} -- cat")
    opened(ui)
    assert "1 of 3" in ui.text
    ui.type(ALLOW + ALLOW, then_wait=0.5)
    second, third = cards(host)
    host.json("deny", second["id"])
    typed = host.program(shell.id).typed
    ui.type(ALLOW, then_wait=0.5)
    assert "no longer waits" in ui.text
    assert (cards(host), host.program(shell.id).typed) == ([third], typed)
    ui.type(RIGHT, then_wait=0.5)
    ui.type(f"{TAB}{TAB}{YES}")
    assert cards(host) == []
    assert [pane["handle"] for pane in host.json("panes")["panes"]] == ["shell-1", "a"]


def test_a_long_detail_says_that_there_is_more_and_stays_text(host, shell):
    ui = Person(host, (80, 24))
    other = host.json("new", "--", "cat")["pane"]
    shell.begin(f"covey send {other} '{'word ' * 600}\u202ethe-end'")
    opened(ui)
    assert "more rows" in ui.text
    ui.type("\x1b[6~" * 4)
    assert "⟨U+202E⟩the-end" in ui.text
    assert "[ Allow ]" in ui.text


def test_a_question_is_answered_by_an_option_or_in_words_that_outlast_a_look_away(host, shell):
    ui = Person(host)
    finish = shell.begin("covey ask 'Which one?' Postgres SQLite")
    opened(ui)
    ui.type(f"{DOWN}{DOWN}{YES}")
    assert "SQLite" in finish().out
    finish = shell.begin("covey ask 'And the name?'")
    opened(ui)
    ui.type(f"{TAB}orders{ESC}")
    opened(ui)
    ui.type(f"{TAB} db\r{YES}")
    assert "orders db" in finish().out


def test_one_key_goes_through_the_agents_that_wait_and_a_look_clears_done(host):
    ui = Person(host)
    ui.type(f"{PREFIX}c{FOCUS_IN}")
    first, second = busy_agent(host), busy_agent(host)
    for pane in first, second:
        host.json("move", pane, "--tab", host.json("tab", "new")["tab"])
    host.advance(10)
    ui.command("1")
    report(host, first, "state=done")
    report(host, second, "state=blocked")
    host.advance(2)
    assert "Needs you 2" in ui.text
    assert b"\x1b]9;Covey: 2 updates" in ui.received
    ui.type("\x1ba")
    assert f"━ ! shell-{second} blocked" in ui.rows[1]
    ui.type("\x1ba")
    assert f"shell-{first} idle" in ui.rows[1]
    assert "Needs you 1" in ui.text


def test_a_terminal_out_of_focus_is_notified_of_a_card_and_a_notice(host, shell):
    ui = Person(host)
    ui.type(FOCUS_OUT)
    shell.begin("covey new -- cat")
    host.advance(1)
    assert b"\x1b]9;Covey: shell-1 needs you: shell-1 wants to" in ui.received
    assert shell.run("covey notify 'The build is done'").code == 0
    host.settled()
    assert "shell-1: The build is done" in ui.status
    assert ui.screen.bells == 2


def test_a_full_screen_panel_shows_that_one_is_needed_and_reads_no_mail_unattended(host, shell):
    ui = Person(host, env={"TMUX": "socket"})
    ui.type(f"\x11m{FOCUS_OUT}")
    assert shell.run("covey message owner 'Look at this'").code == 0
    host.advance(1)
    assert [need["kind"] for need in host.json("needs")["needs"]] == ["mail"]
    assert ui.status.endswith("◆ 1")
    ui.type(FOCUS_IN)
    ui.until("Look at this")
    rung = ui.screen.bells
    host.json("notify", "hello")
    host.advance(0.1)
    assert ui.received.endswith(b"\a")
    assert ui.screen.bells > rung


def test_attach_rings_and_says_in_one_line_what_waits_elsewhere(host, shell):
    pane = host.json("new", "--", "cat")["pane"]
    host.print_in_pane(pane, "top\nsecond\n")
    attached = Person(host, argv=("attach", pane))
    shell.begin("covey new -- cat")
    host.advance(1)
    assert "shell-1 wants to" in attached.rows[0]
    attached.type("typed", then_wait=1)
    assert attached.rows[1:3] == ["second", "typed"]
    host.json("deny", only_card(host)["id"])
    host.advance(1)
    assert (attached.rows[0], attached.screen.bells) == ("top", 1)
    assert shell.run("covey notify hello").code == 0
    host.advance(1)
    assert "hello" in attached.rows[0]


def test_attach_passes_on_the_clipboard_and_scrolls_back(host):
    pane = host.json("new", "--", "cat")["pane"]
    attached = Person(host, argv=("attach", pane))
    host.print_in_pane(pane, "".join(f"line {number}\n" for number in range(200)) + "\x1b]52;c;eWVz\x07")
    assert attached.screen.copied == "yes"
    attached.type("\x1b[5;2~")
    assert attached.rows[0] == "line 143"
    attached.type("/line 12\ry")
    assert attached.screen.copied == "line 129"
    attached.type("k")
    assert (attached.rows[-2:], host.program(pane).typed) == (["line 199", "k"], b"k")
