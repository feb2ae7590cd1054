"""Workspaces, tabs and splits by tool, undo, and what comes back after a reboot."""

import subprocess

import psutil
import pytest

from tests.lab.host import running
from tests.lab.panes import Shell, listed, only_card
from tests.lab.waiting import eventually


def sketch(node):
    """A layout as text: `[a b]` side by side, `(a b)` one above the other."""
    if not isinstance(node, dict):
        return str(node)
    return ("[{}]" if node["direction"] == "right" else "({})").format(" ".join(map(sketch, node["children"])))


def layouts(covey):
    return {
        workspace["name"]: {tab["name"] or tab["tab"]: sketch(tab["layout"]) for tab in workspace["tabs"]}
        for workspace in covey.json("workspaces")["workspaces"]
    }


def add(covey, *args):
    return covey.json("new", *args, "--", "cat")["pane"]


def test_panes_with_no_place_make_an_even_grid_and_then_another_tab(host):
    for _ in range(4):
        add(host)
    assert layouts(host) == {"project": {1: "([1 2] [3 4])"}}
    for _ in range(6):
        add(host)
    host.json("close", 5)
    assert layouts(host) == {"project": {1: "([1 2 3] [4 6 7] [8 9])", 2: "10"}}
    host.json("close", 10)
    assert list(layouts(host)["project"]) == [1]


def test_splitting_moving_and_tabs(host):
    add(host)
    add(host, "--beside", 1)
    add(host, "--beside", 1, "--split", "down")
    assert layouts(host)["project"] == {1: "[(1 3) 2]"}
    host.json("move", 3, "--beside", 2, "--split", "up")
    host.json("move", 1, "--beside", 2, "--swap")
    assert layouts(host)["project"] == {1: "[2 (3 1)]"}

    assert host.json("tab", "new", "logs")["tab"] == 2
    add(host, "--tab", "LOGS")
    host.json("move", 3, "--tab", "logs")
    host.json("tab", "rename", 1, "main")
    host.json("tab", "move", "logs", "--position", 1)
    assert list(layouts(host)["project"].items()) == [("logs", "[4 3]"), ("main", "[2 1]")]
    host.json("tab", "open", "main")
    assert listed(host, add(host))["tab"] == 1
    host.json("focus", 4)
    assert host.json("tab", "list")["workspaces"][0]["current_tab"] == 2

    assert "already a tab named" in host.json("tab", "new", "Main", code=1)["error"]
    assert "no tab 'nope'" in host.json("new", "--tab", "nope", code=1)["error"]
    assert "beside itself" in host.json("move", 1, "--beside", 1, code=2)["error"]
    host.json("tab", "close", "logs")
    assert list(layouts(host)["project"]) == ["main"]


def test_closing_a_tab_ends_its_programs(covey):
    doomed = psutil.Process(listed(covey, add(covey))["pid"])
    covey.json("tab", "close", 1)
    assert not running(doomed)


def test_a_pane_opens_beside_its_starter_and_listing_forms_do_not_ask(host):
    add(host)
    host.json("tab", "new", "mine")
    shell = Shell(host, "--tab", "mine")
    host.json("policy", "set", "new", "allow")
    assert shell.run("covey new --split down -- cat && covey tab list && covey workspace list").code == 0
    assert layouts(host)["project"] == {1: "1", "mine": "(2 3)"}
    assert shell.run("covey rename 3 helper && covey focus helper").code == 0
    assert "shell-2 (you)" in shell.run("covey panes").out
    assert "is your own pane" in shell.run("covey tab close mine").out
    shell.begin("covey tab new extra")
    assert only_card(host)["sentence"] == "shell-2 wants to make a tab named extra in project."


def test_no_other_tool_does_the_work_of_one_that_is_off(host):
    shell = Shell(host)
    host.json("tab", "new", "other")
    add(host, "--tab", "other")
    for tool, rule in ("new", "off"), ("close", "off"), ("tab", "allow"):
        host.json("policy", "set", tool, rule)
    for command, off in ("open .", "new"), ("team start x shell", "new"), ("tab close other", "close"):
        assert f"has turned `{off}` or" in shell.run(f"covey {command}").out
    assert len(host.json("panes")["panes"]) == 2


def test_a_yes_neither_replaces_the_owners_environment_nor_loses_a_pane(host):
    shell = Shell(host)
    finish = shell.begin("MINE=1 covey workspace new .")
    host.json("approve", only_card(host)["id"])
    assert (finish().code, Shell(host).run("echo $MINE").out) == (0, "\n")

    for command in "move 2 --workspace gone", "new --workspace gone", "tab new --workspace gone":
        host.json("workspace", "new", "/usr", "gone")
        finish, card = shell.begin(f"covey {command}"), only_card(host)
        host.json("workspace", "remove", "gone")
        assert "has been removed" in host.json("approve", card["id"], code=1)["error"]
        assert (finish().code, layouts(host)) == (1, {"project": {1: "[1 2]"}})


def test_a_large_team_keeps_to_its_own_tab(host):
    add(host)
    host.json("team", "start", "many", "10 shell")
    assert [len(tab["panes"]) for tab in host.json("workspaces")["workspaces"][0]["tabs"]] == [1, 10]


def test_renaming_keeps_the_generated_handle_working(host):
    add(host)
    add(host, "--name", "taken")
    host.json("rename", 1, "<b>build</b>")
    assert {host.json("read", name)["handle"] for name in ("shell-1", "<B>build</b>")} == {"<b>build</b>"}
    assert "already named" in host.json("rename", 1, "Taken", code=1)["error"]
    assert host.json("rename", 1, "")["done"] == "Pane 1 is now shell-1."


def test_a_workspace_is_made_renamed_moved_closed_and_removed(host):
    (host.root / "2024").mkdir()
    assert host.json("workspace", "new", "../2024")["name"] == "2024-2"
    host.json("workspace", "rename", "2024-2", "other")
    shell = Shell(host, "--workspace", "other")
    assert listed(host, shell.id)["cwd"] == str(host.root / "2024")
    host.json("workspace", "move", "other", "--position", 1)
    host.json("workspace", "close", "other")
    assert [(one["name"], one["closed"]) for one in host.json("workspaces")["workspaces"]] == [
        ("other", True),
        ("project", False),
    ]
    assert shell.run("echo still here").out == "still here\n"
    assert host.json("panes", "--workspace", "project")["panes"] == []
    assert "already a workspace" in host.json("workspace", "rename", "other", "PROJECT", code=1)["error"]
    assert "still has panes" in host.json("workspace", "remove", "other", code=1)["error"]
    host.json("move", shell.id, "--workspace", "project")
    host.json("workspace", "remove", "other")
    assert layouts(host) == {"project": {2: "1"}}


def test_listings_show_program_size_last_line_branch_and_times(covey):
    subprocess.run(["git", "init", "-q", "-b", "fix/<b>", covey.folder], check=True)
    (folder := covey.folder / "a\tb").mkdir()
    shell = Shell(covey, "--cwd", folder)
    covey.json("send", shell.id, "echo la''st; sleep 600", "--enter")
    pane = eventually(lambda: (pane := listed(covey, shell.id))["program"] == "sleep" and pane)
    assert (pane["cols"], pane["rows"], pane["last_line"], pane["branch"]) == (120, 40, "last", "fix/<b>")
    *fields, created, activity, cwd = covey.run("panes", "--tsv").stdout.rstrip("\n").split("\t")
    assert (fields, cwd) == (["1", "shell-1", "1", "1", "working", "0", "sleep"], f"{covey.folder}/a b")
    assert (int(created), int(activity)) == (int(pane["created"]), int(pane["activity"]))
    rows = [line.split("\t") for line in covey.run("workspaces", "--tsv").stdout.splitlines()]
    assert [(*row[:3], row[4:7]) for row in rows] == [
        ("W", "1", "project", [activity, "1", "1"]),
        ("T", "1", "", [activity, "1", "1"]),
    ]


@pytest.mark.parametrize("line", ["read -t 0.3; sleep 600", "sh -c 'sleep 0.5; exec sleep 600'"])
def test_listings_show_a_program_that_started_without_any_output(covey, line):
    shell = Shell(covey)
    covey.json("run", shell.id, line, "--no-wait")
    eventually(lambda: listed(covey, shell.id)["program"] == "sleep")


def test_undo_brings_back_the_place_the_text_and_within_the_grace_the_process(covey):
    add(covey)
    add(covey, "--beside", 1)
    shell = Shell(covey, "--name", "work", "--beside", 1, "--split", "down")
    covey.json("send", "work", "kept=yes; cd /usr; echo some''thing", "--enter")
    eventually(lambda: listed(covey, shell.id)["cwd"] == "/usr")
    before, first = layouts(covey), psutil.Process(listed(covey, shell.id)["pid"])

    covey.json("close", "work", "--grace", 30)
    assert covey.run("read", "work").returncode == 1
    covey.json("close", "work", "--undo")
    assert layouts(covey) == before
    assert shell.run("echo $kept; covey status").out.startswith("yes\nYou are work (pane 3")

    covey.json("close", "work")
    assert not running(first)
    covey.json("close", 3, "--undo")
    assert layouts(covey) == before
    assert "\nsomething\n" in covey.json("read", "work", "--lines", 100)["text"]
    assert shell.run("echo $kept $PWD; covey status").out.startswith("/usr\nYou are work (pane 3")
    assert "No pane '3' was closed" in covey.json("close", 3, "--undo", code=1)["error"]

    covey.json("close", "work", "--grace", 30)
    covey.json("restart")
    covey.json("close", "shell-3", "--undo")
    assert (layouts(covey), shell.run("echo $PWD").out) == (before, "/usr\n")

    last = psutil.Process(listed(covey, shell.id)["pid"])
    covey.json("close", "work", "--grace", 0.1)
    eventually(lambda: not running(last))
    covey.json("close", 1, "--grace", 60)  # The fixture fails if `stop` leaves it running.


@pytest.mark.parametrize("how", ["reboot", "stop"])
def test_workspaces_layout_names_and_folders_come_back(covey, how):
    (gone := covey.folder / "gone").mkdir()
    (covey.folder / "notes.txt").touch()
    shell = Shell(covey, "--name", "builder")
    covey.json(
        "new", "--beside", 1, "--split", "down", "--cwd", gone, "--", "sh", "-c", "echo x >>../ran; echo up; cat"
    )
    covey.json("open", "notes.txt")
    covey.json("tab", "rename", 1, "main")
    covey.json("workspace", "new", "/usr", "system")
    add(covey, "--workspace", "system")
    covey.json("send", shell.id, "cd /etc", "--enter")
    eventually(lambda: listed(covey, shell.id)["cwd"] == "/etc")
    covey.json("wait", 2, "--text", "up")
    before = layouts(covey)

    if how == "stop":
        covey.stop()
    else:
        covey.cut_power()
    gone.rmdir()
    covey.json("start", env={"FRESH": "1"})

    assert layouts(covey) == before
    assert [(pane["handle"], pane["cwd"]) for pane in covey.json("panes")["panes"]] == [
        ("builder", "/etc"),
        ("shell-2", str(covey.folder)),
        ("editor-3", str(covey.folder)),
        ("shell-4", "/usr"),
    ]
    assert shell.run("echo $FRESH $PWD $COVEY_PANE").out == "1 /etc 1\n"
    assert (covey.folder / "ran").read_text() == "x\n"
