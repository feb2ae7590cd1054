"""Sleeping and waking, with a stand-in that draws Claude Code's screens."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covey.agents.detect.watchers import Watchers
from covey.agents.hooks.events import Subagent
from covey.api.viewers import Viewers
from covey.base import processes
from covey.features.sleep import offer
from covey.features.sleep.held_keys import as_text, first_stroke
from covey.features.sleep.resumer import Resumer
from covey.workspace.panes import Panes
from tests.features.terminal_ui.person import Person
from tests.lab import transcript_samples
from tests.lab.page import open_page
from tests.lab.panes import listed

CONVERSATION = transcript_samples.IDS["claude"]
RULE = "─" * 40
TRUST = "\x1b[2J\x1b[H❯ 1. Yes, I trust this folder\n  2. No\nEnter to confirm"
HALF_HOUR = 1801


class Claude:
    """The program that now runs in a pane, once it has drawn its input box."""

    def __init__(self, host, pane, footer="? for shortcuts", above=""):
        self.program = host.program(pane)
        self.program.on_keys = self.read
        self.footer = footer
        self.box = ""
        self.prompts = []
        self.program.print(f"{above}\x1b[?2004h\x1b]2;✳ Claude\a")
        self.draw()
        host.settled()

    def draw(self):
        box = self.box.replace("\n", "\n  ")
        self.program.print(f"\x1b[2J\x1b[HAn answer\n{RULE}\n❯ {box}\x1b7\n{RULE}\n  {self.footer}\x1b8")

    def read(self, keys):
        if keys == b"\r":
            self.prompts.append(self.box)
            self.box = ""
        else:
            self.box += as_text(keys)
        self.draw()


def open_agent(host, **looks):
    host.install("claude")
    transcript_samples.install("claude", host.user_home, host.folder)
    pane = host.json("new", "--agent", "claude", "--resume", CONVERSATION, "--name", "builder")["pane"]
    return pane, Claude(host, pane, **looks)


@pytest.fixture
def pane(host):
    """A pane that is asleep."""
    number, _ = open_agent(host, above="long ago\n" * 60)
    host.json("sleep", number)
    return number


def press(host, pane, keys):
    async def type_keys():
        host.services[Viewers].type(object(), host.services[Panes].get(pane), keys)

    host.wait_for(type_keys())
    host.settled()


def is_asleep(host, pane):
    return listed(host, pane)["asleep"]


def reboot(host):
    host.cut_power()
    host.start()


def cards(host):
    return host.json("approvals")["approvals"]


def test_a_sleeping_pane_keeps_all_but_its_processes_through_a_crash_and_a_reboot(host):
    pane, claude = open_agent(host, above="long ago\n" * 60)
    host.json("message", pane, "The schema has moved")
    kept = ("pane", "handle", "tab", "room", "unread", "conversation", "state", "agent")
    before = [listed(host, pane)[name] for name in kept], host.json("read", pane, "--lines", 100)["text"]
    assert "long ago" in before[1]
    host.json("sleep", pane)
    assert not claude.program.process.alive
    for upset in (host.settled, host.crash, lambda: reboot(host), lambda: (host.json("stop"), host.start())):
        upset()
        view = listed(host, pane)
        assert (view["asleep"], view["pid"]) == (True, None)
        assert ([view[name] for name in kept], host.json("read", pane, "--lines", 100)["text"]) == before
    assert "idle (asleep, 1 unread)" in host.run("panes").stdout
    host.json("wait", pane, "--state", "idle")
    host.json("interrupt", pane)
    assert is_asleep(host, pane)


def test_focus_the_mouse_and_a_resize_do_not_wake_it(host, pane):
    for report in (b"\x1b[I", b"\x1b[<0;3;4M\x1b[<0;3;4m", b"\x1b[<64;3;4M"):
        press(host, pane, report)

    async def resize():
        host.services[Viewers].fit(object(), host.services[Panes].get(pane), (90, 30))

    host.wait_for(resize())
    host.settled()
    assert (is_asleep(host, pane), listed(host, pane)["cols"]) == (True, 90)


def test_an_alternate_screen_loses_nothing_in_a_small_window(host):
    pane, _ = open_agent(host, above="\x1b[?1049h\x1b[?1000h")
    before = host.json("read", pane)["text"]
    host.json("sleep", pane)

    async def shrink_and_grow():
        for size in (20, 5), (120, 40):
            host.services[Panes].get(pane).terminal.resize(*size)

    for upset in host.settled, host.crash:
        upset()
        host.wait_for(shrink_and_grow())
        assert host.json("read", pane, "--lines", 100)["text"] == before


@pytest.mark.parametrize("crashes", [False, True])
def test_keys_wait_for_the_input_box(host, pane, crashes):
    press(host, pane, b"g")
    press(host, pane, b"o on\rnext")
    program = host.program(pane)
    assert CONVERSATION in program.process.argv
    assert program.typed == b""
    if crashes:
        host.crash()
    claude = Claude(host, pane)
    host.advance(1)
    assert (claude.prompts, claude.box) == (["go on"], "next")
    assert "long ago" in host.json("read", pane, "--lines", 200)["text"]
    press(host, pane, b"!")
    assert claude.box == "next!"


def test_a_new_line_does_not_become_an_enter_while_the_agent_wakes(host):
    pane, _ = open_agent(host, above="\x1b[?1049h\x1b[>1u")
    host.json("sleep", pane)
    press(host, pane, b"one\x1b\r")
    screen = host.services[Panes].get(pane).terminal.screen
    assert (is_asleep(host, pane), screen.kitty_flags, screen.bracketed_paste) == (False, 1, True)
    press(host, pane, b"two\x1b[13;2u\x1b[200~three\rfour\x1b[201~")
    claude = Claude(host, pane)
    host.advance(10)
    assert (claude.prompts, claude.box) == ([], "one\ntwo\nthree\nfour")


def test_keys_skip_a_dialog_which_the_person_can_still_answer(host, pane):
    press(host, pane, b"1")
    host.print_in_pane(pane, TRUST)
    host.advance(600)
    assert (listed(host, pane)["state"], host.program(pane).typed) == ("blocked", b"")
    press(host, pane, b"\x1b[B")
    assert host.program(pane).typed == b"\x1b[B"
    assert Claude(host, pane).box == "1"


def test_typing_that_runs_on_while_a_dialog_comes_up_stays_out_of_it(host, pane):
    async def type_on():
        for key in b"yes 1\r":
            host.services[Viewers].type(object(), host.services[Panes].get(pane), bytes([key]))
            await asyncio.sleep(0.4)

    press(host, pane, b"oh ")
    host.program(pane).print(TRUST)
    host.wait_for(type_on())
    assert host.program(pane).typed == b""
    assert Claude(host, pane).prompts == ["oh yes 1"]


@pytest.mark.parametrize(
    ("words", "typed"),
    [
        (("prompt", "builder", "go on", "--no-wait"), "go on"),
        (("send", "builder", "go on", "--enter"), "go on"),
        (("key", "builder", "x", "Enter"), "x"),
        (("message", "builder", "The schema has moved", "--wake"), "You have mail"),
    ],
)
def test_a_command_wakes_it(host, pane, words, typed):
    host.begin(*words)
    host.settled()
    claude = Claude(host, pane)
    host.advance(1)
    assert [typed in prompt for prompt in claude.prompts] == [True]


async def never(*_):
    await asyncio.Event().wait()


def test_a_host_that_is_killed_as_the_agent_falls_asleep_leaves_the_rest_to_the_next(host, monkeypatch):
    pane, claude = open_agent(host)
    with monkeypatch.context() as slow:
        slow.setattr(processes, "end", never)
        host.begin("sleep", pane)
        host.settled()
        press(host, pane, b"go")
        assert (claude.program.process.alive, claude.box) == (True, "")
    host.crash()
    host.settled()
    assert not claude.program.process.alive
    assert Claude(host, pane).box == "go"


def test_a_prompt_that_an_earlier_host_queued_wakes_it(host, pane, monkeypatch):
    with monkeypatch.context() as slow:
        slow.setattr(Resumer, "start", never)
        host.begin("prompt", pane, "go on")
        host.settled()
        assert listed(host, pane)["prompts"][0]["held"] == "builder is waking"
    host.crash()
    host.settled()
    claude = Claude(host, pane)
    host.advance(1)
    assert claude.prompts == ["go on"]


def test_send_types_nothing_into_a_dialog_that_comes_with_waking(host, pane):
    finish = host.begin("send", pane, "1", "--enter")
    host.settled()
    host.print_in_pane(pane, TRUST)
    assert "woke with a dialog, so nothing was typed" in finish().stderr
    assert host.program(pane).typed == b""
    host.json("key", pane, "Enter")
    assert host.program(pane).typed == b"\r"


def test_an_agent_that_cannot_be_started_stays_asleep_and_a_card_keeps_the_text(host, pane):
    (host.root / "bin/claude").unlink()
    press(host, pane, b"half a thoughx\x7ft\r")
    assert "not installed" in host.run("prompt", pane, "go on").stdout
    host.crash()
    [card] = cards(host)
    assert card["detail"] == "half a thought\ngo on\n"
    assert "builder did not wake: Claude Code is not installed" in host.json("needs")["needs"][0]["detail"]
    host.install("claude")
    press(host, pane, b"x")
    assert Claude(host, pane).box == "x"


@pytest.mark.parametrize(("exits", "cause"), [(True, "exited with code 1"), (False, "no input box in 60 s")])
def test_an_agent_that_does_not_come_up_is_told_of(host, pane, exits, cause):
    press(host, pane, b"go on")
    if exits:
        host.program(pane).on_exit(1)
    host.advance(61)
    [card] = cards(host)
    assert (cause in card["sentence"], card["detail"]) == (True, "go on")


def test_a_prompt_goes_on_waiting_for_a_slow_agent_and_is_not_on_the_card(host, pane):
    host.json("prompt", pane, "go on", "--timeout", 0, code=4)
    host.advance(61)
    assert [card["detail"] or "" for card in cards(host)] == [""]
    claude = Claude(host, pane)
    host.advance(3)
    assert claude.prompts == ["go on"]


def test_a_shell_that_replaces_a_waking_agent_takes_keys_at_once_and_none_of_the_agents(host, pane):
    press(host, pane, b"remove it\r")
    host.json("switch", pane, "shell")
    press(host, pane, b"ls")
    assert (host.program(pane).typed, [card["detail"] for card in cards(host)]) == (b"ls", ["remove it\n"])


def test_each_refusal_says_what_would_be_lost(host):
    pane, claude = open_agent(host)

    def refusal(box="", footer="? for shortcuts"):
        claude.box = box
        claude.footer = footer
        claude.draw()
        return host.json("sleep", pane, code=1)["error"]

    assert "a draft in its input box" in refusal(box="half")
    assert "a background job" in refusal(footer="1 shell")
    assert "is working" in refusal(footer="esc to interrupt")
    host.print_in_pane(pane, TRUST)
    assert "a dialog (trust)" in host.json("sleep", pane, code=1)["error"]
    turn = host.json("prompt", pane, "later", "--no-wait")["turn"]
    press(host, pane, b"\x1b[B")
    assert "a prompt queued" in refusal()
    host.json("prompt", pane, "--cancel", turn)
    host.advance(5)
    transcript_samples.path_of("claude", host.user_home, host.folder, CONVERSATION).unlink()
    assert "no record of a conversation" in refusal()
    host.services[Watchers].get(pane).subagents.hear(Subagent("one"))
    assert "a subagent" in refusal()
    assert "not running an agent" in host.json("sleep", host.json("new")["pane"], code=1)["error"]
    assert claude.program.process.alive


@pytest.mark.parametrize("grace", [0, 10])
def test_a_sleeping_pane_is_closed_and_brought_back(host, pane, grace):
    host.json("close", pane, "--grace", grace)
    host.json("close", pane, "--undo")
    host.crash()
    assert is_asleep(host, pane) == bool(grace)


def test_switch_replaces_a_sleeping_agent_for_good(host, pane):
    host.json("switch", pane, "shell")
    host.crash()
    assert (is_asleep(host, pane), listed(host, pane)["agent"]) == (False, None)


def test_the_terminal_ui_puts_it_to_sleep_marks_it_and_wakes_it(host):
    pane, _ = open_agent(host)
    ui = Person(host)
    ui.command(":to sleep\r")
    ui.until("☾")
    assert "An answer" in ui.text
    ui.type("hello")
    host.settled()
    Claude(host, pane)
    ui.until("❯ hello")
    assert "☾" not in ui.text


def test_with_the_setting_an_agent_sleeps_after_resting_unwatched_and_after_a_reboot(host):
    pane, _ = open_agent(host)
    host.advance(2 * HALF_HOUR)
    assert not is_asleep(host, pane)
    host.json("settings", "sleep.enabled", "true")
    with open_page(host) as page:
        page.look(pane)
        host.advance(2 * HALF_HOUR)
        assert not is_asleep(host, pane)
    host.advance(HALF_HOUR - 60)
    assert not is_asleep(host, pane)
    host.advance(60)
    assert is_asleep(host, pane)
    press(host, pane, b"x")
    Claude(host, pane)
    host.advance(2 * HALF_HOUR)
    assert not is_asleep(host, pane), "It has a draft."
    reboot(host)
    assert is_asleep(host, pane)
    press(host, pane, b"y")
    assert Claude(host, pane).box == "y"


def test_the_setting_is_offered_once_when_idle_agents_hold_much_memory(host, monkeypatch):
    measured = []
    monkeypatch.setattr(offer, "memory_of", lambda searches: measured.append(1) or held)
    held = offer.MUCH_MEMORY - 1
    pane, _ = open_agent(host)
    host.advance(10 * HALF_HOUR)
    assert (cards(host), len(measured)) == ([], 1)
    held += 1
    host.crash()
    host.advance(HALF_HOUR)
    [card] = cards(host)
    host.json("decide", card["id"], "allow")
    host.advance(HALF_HOUR)
    assert is_asleep(host, pane)
    host.json("settings", "sleep.enabled", "false")
    host.json("switch", pane)
    Claude(host, pane)
    host.crash()
    host.advance(10 * HALF_HOUR)
    assert cards(host) == []


@given(st.lists(st.sampled_from([b"\x1b[200~", b"\x1b[201~", b"\x1b", b"[", b"A", b"\r", b"\x7f", b"\xc3", b"1;"])))
def test_any_keys_come_apart_into_strokes_with_nothing_lost(parts):
    keys = b"".join(parts)
    while keys:
        stroke, _ = first_stroke(keys)
        assert stroke
        assert keys.startswith(stroke)
        keys = keys.removeprefix(stroke)
