"""The board in `covey ui`."""

import pytest

from covey.features.board.tools.listing import ListTasks
from tests.features.board.bench import Bench
from tests.features.terminal_ui.panel_keys import SHIFT_DOWN, SHIFT_UP, STRAY_TYPING, YES, click_yes, narrow
from tests.features.terminal_ui.person import DOWN, ESC, RIGHT, pasted
from tests.lab.waiting import in_time


@pytest.fixture
def bench(stopped_host):
    return Bench.start(stopped_host)


def at_board(bench):
    ui = narrow(bench.host)
    ui.command("B")
    ui.until("Board of project")
    return ui


def titles(bench):
    return [one["title"] for one in bench.host.json("task", "list")["tasks"]]


def test_tasks_are_added_edited_imported_reordered_filtered_and_deleted(bench):
    ui = at_board(bench)
    assert "There is no task yet" in ui.text
    ui.type("aFirst\rSome\rtext" + ESC)
    ui.type("a\tfour")
    ui.type(YES)
    assert "“After” takes whole numbers" in ui.text
    ui.type("\x15" + YES)
    assert (bench.show(1)["title"], bench.show(1)["body"]) == ("First", "Some\ntext")
    ui.type("i" + pasted("- Second\n- Third 世界 (after 1)\n- Fourth"))
    ui.type(YES)
    ui.until("Added 3 tasks.")
    ui.type(SHIFT_DOWN + SHIFT_DOWN + SHIFT_DOWN + SHIFT_UP)
    assert titles(bench) == ["Second", "Third 世界", "First", "Fourth"]
    assert ui.find("Second")[1] < ui.find("First")[1] < ui.find("Fourth")[1]
    ui.type("e one\t\x15\x7f\x15")
    ui.type(YES)
    assert (bench.show(1)["title"], bench.show(1)["body"]) == ("First one", None)
    ui.type("/four\r")
    assert "Second" not in ui.text
    ui.click("More")
    ui.click("Delete")
    ui.click("[Ctrl+Y]")
    assert "Fourth" in titles(bench)
    click_yes(ui)
    assert "No task has those words." in ui.text
    ui.type(ESC)
    bench.host.json("task", "add", "From \x1b[31moutside")
    ui.until("From ⟨U+001B⟩[31moutside")
    bench.host.crash()
    ui.connect()
    ui.type(ESC)
    ui.until("First one")


def test_a_run_is_started_paused_answered_and_landed(bench):
    bench.add("Write the client", "Write the server", "Later")
    ui = at_board(bench)
    ui.type("R\t\x152")
    ui.type(YES)
    ui.until("coder · 2 at a time · you land on main")
    ui.type("p")
    ui.type(YES)
    ui.until("Paused")
    bench.does(1, {"client.py": "print('client')\n"})
    bench.does(2, {}, "Which port should it use?")
    ui.until("Ready 1")
    ui.until("Stuck 1")
    ui.click("1 stuck")
    ui.type("\r")
    ui.until("Which port should it use?")
    ui.type("rPort 80")
    ui.type(YES + ESC)
    assert "Port 80" in bench.does(2, {"server.py": ""})
    ui.until("Ready 2")
    ui.click("Write the client")
    ui.stall()
    ui.type("l" + YES, then_wait=1)
    ui.catch_up()
    ui.until("Land #1 on main?")
    assert bench.standing()[1] == "ready"
    assert "+print('client')" in ui.text
    assert "Check passed" in ui.text
    ui.type(YES)
    bench.until(1, "done")
    assert "It has landed on main" in ui.text
    ui.type(ESC + "p")
    ui.type(YES)
    bench.until(3, "working")
    ui.click("Later")
    ui.type("x")
    ui.type(YES)
    bench.until(3, "open")
    ui.click("Write the server")
    ui.type("\x07hello")
    assert bench.host.program(bench.attempt(2)["pane"]).typed.endswith(b"hello")


def test_a_need_leads_to_its_task_and_only_the_diff_that_was_shown_lands(bench):
    bench.add("Risky")
    bench.run("--tries", "0")
    bench.does(1, {"bad": "one\n"})
    bench.until(1, "stuck")
    ui = narrow(bench.host)
    ui.command("a")
    ui.until("+one")
    assert "FAILED: a bad file" in ui.text
    ui.type("l")
    bench.coder(1).tree.write({"unseen": "two\n"})
    ui.type(YES)
    ui.until("has changed since you looked, so nothing was landed")
    ui.type("G")
    ui.until("+two")
    assert "The diff has changed since you began" in ui.text
    assert bench.standing() == {1: "stuck"}


def test_typing_that_was_meant_for_a_pane_changes_nothing(bench):
    bench.add("Ready", "Waiting")
    bench.run("1")
    bench.does(1)
    bench.until(1, "ready")
    ui = at_board(bench)
    before = bench.host.json("task", "list"), bytes(bench.host.program(bench.attempt(1)["pane"]).typed)
    for keys in STRAY_TYPING:
        ui.command("B")
        ui.type(keys, then_wait=1)
        ui.type("y\r\t \r", then_wait=1)
    assert (bench.host.json("task", "list"), bench.host.program(bench.attempt(1)["pane"]).typed) == before


def test_the_entries_of_a_race_stand_side_by_side_and_one_is_picked(bench):
    ui = at_board(bench)
    ui.type("VMake it faster")
    ui.type(YES)
    bench.coder(1, 0).answers({"slow": "one\ntwo\n"})
    bench.coder(1, 1).answers({"fast": "quick\n"})
    ui.until("The race has finished")
    ui.type("\r")
    ui.until("+two")
    assert ui.find("1 file, +2 -0")[1] == ui.find("1 file, +1 -0")[1]
    ui.type(RIGHT)
    ui.until("+quick")
    ui.type("l")
    assert "Land race-1-other on main?" in ui.text
    ui.type(YES)
    bench.until(1, "done")
    assert bench.repo.git("ls-files").split() == ["fast", "poem.txt"]


def test_a_long_board_is_not_read_again_for_a_key_or_once_it_is_closed(bench, monkeypatch):
    bench.host.json("task", "import", "--text", "\n".join(f"- Item {number}" for number in range(1, 301)))
    ui = at_board(bench)
    in_time(bench.host, lambda: "1 of 300" in ui.text)
    listings = []
    plan = ListTasks.plan
    monkeypatch.setattr(ListTasks, "plan", lambda *given: listings.append(given) or plan(*given))
    ui.type(DOWN * 5 + "G")
    assert "Item 300" in ui.text
    ui.type(ESC)
    bench.add("More")
    bench.host.advance(60)
    assert listings == []
