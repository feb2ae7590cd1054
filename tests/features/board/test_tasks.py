"""Writing, ordering and importing tasks."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covey.base.errors import UsageError
from covey.features.board.markdown_list import read_list
from covey.features.board.prompts import MAX_TEXT_BYTES
from tests.lab.callers import Device
from tests.lab.clients import Web
from tests.lab.panes import Shell, only_card

BACKLOG = """\
# Backlog

Some notes:

- a remark, which has no box
- [x] Set up the project
- [ ] Write the parser,
  with care (agent: other)

  It reads **this**:

  - [ ] a step of its own
  ```
  - [ ] not an item
  ```
- Later
  1. [ ] Use the parser (after 1, 2)
  2. [ ] Tidy up

> - [ ] quoted

* [ ] Tidy up (After: 3)
"""


def titles(host):
    return [one["title"] for one in host.json("task", "list")["tasks"]]


@pytest.mark.parametrize("saved", [BACKLOG.encode(), BACKLOG.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_markdown_list_is_imported_once(bench, saved):
    host = bench.host
    (file := host.folder / "TODO.md").write_bytes(saved)
    first = host.json("task", "import", "TODO.md")
    assert [(one["title"], one["after"], one["agent"]) for one in first["tasks"]] == [
        ("Write the parser, with care", [], "other"),
        ("Use the parser", [1], None),
        ("Tidy up", [], None),
        ("Tidy up", [2], None),
    ]
    assert bench.show(1)["body"] == "It reads **this**:\n\n- [ ] a step of its own\n```\n- [ ] not an item\n```"
    host.json("task", "edit", 1, "--title", "Renamed")
    host.json("task", "done", 3)
    file.write_text(BACKLOG.replace("* [ ] Tidy", "* [ ] New\n* [ ] Tidy"))
    again = host.json("task", "import", file, "TODO.md")
    assert (again["known"], again["ticked"], again["unboxed"], len(titles(host))) == ([1, 2, 3, 4], 1, 1, 5)
    bench.repo.write({"web/TODO.md": "- Tidy up"})
    assert host.json("task", "import", "web/TODO.md")["known"] == []
    assert host.json("task", "import", "--text", "-", stdin="1. Plain\n2. Items")["known"] == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Only prose.", "has no Markdown list"),
        ("- One\n- Two (after 2)", "line 2: item 2 can follow only earlier items"),
        ("- One\n- Two (agent: nobody)", "line 2: There is no agent 'nobody'"),
        ("- One\n".encode("utf-16").decode("latin-1"), "it is not UTF-8"),
    ],
)
def test_a_list_with_a_mistake_adds_nothing(host, text, said):
    (host.folder / "todo.md").write_bytes(text.encode("latin-1"))
    assert (said in host.run("task", "import", "todo.md").stderr, titles(host)) == (True, [])


@given(st.lists(st.sampled_from(["- ", "1. ", "[ ] ", "[x]", "a", "  ", "\n", "\r\n", "```", "> ", "(after 1)", "\t"])))
def test_any_text_gives_items_or_a_reason(pieces):
    try:
        items = read_list("".join(pieces), "todo.md")
    except UsageError as error:
        assert str(error).startswith("todo.md")
    else:
        assert len({item.line for item in items}) == len(items)
        assert all(number < place for place, item in enumerate(items, 1) for number in item.after)


def test_tasks_are_edited_and_ordered_and_never_wait_for_themselves(bench):
    host = bench.host
    bench.add(*"abcd")
    for move in (4, "--first"), (1, "--last"), (3, "--before", 2):
        host.json("task", "move", *move)
    bench.add("e")
    assert titles(host) == list("dcbae")
    assert [one["title"] for one in host.json("task", "list", 2)["tasks"]] == ["a", "e"]
    assert host.json("task", "claim")["title"] == "d"

    host.json("task", "edit", 1, "--after", 2, "--body", "Text", "--agent", "Other")
    host.json("task", "edit", 2, "--after", "3,5")
    host.json("task", "done", 5)
    assert host.json("task", "claim")["title"] == "c"
    assert "would then wait for itself" in host.json("task", "edit", 3, "--after", "4,1", code=2)["error"]
    edited = host.json("task", "edit", 1, "--body", "", "--clear", "after")
    assert (edited["status"], edited["body"], edited["agent"]) == ("open", "Text", "other")
    host.json("task", "remove", 3)
    assert [host.json("task", "claim")["title"] for _ in range(2)] == ["b", "a"]


def test_attachments_are_copies_that_go_with_their_task(bench):
    host = bench.host
    for folder in "one", "two":
        bench.repo.write({f"{folder}/shot.png": folder})
    long = "é" * MAX_TEXT_BYTES
    added = host.json("task", "add", "Look", "--body", long, "--attach", "one/shot.png,two/shot.png")
    assert added["attachments"] == ["shot.png", "shot-2.png"]
    assert "There is no file" in host.run("task", "add", "Lost", "--attach", "none.png").stderr
    host.json("task", "edit", 1, "--detach", "shot.png")
    (host.folder / "two/shot.png").unlink()
    bench.run()
    assert "read it in .covey-task/task.md" in bench.does(1)
    tree = bench.coder(1).tree
    assert (tree.read(".covey-task/shot-2.png"), tree.read(".covey-task/task.md")) == ("two", f"Look\n\n{long}")
    assert bench.until(1, "ready")["attempts"][0]["files"] == ["file-1"]
    assert "are left as they are" in host.json("task", "remove", 1)["done"]
    host.settled()
    assert (list(host.home.glob("board/*/*")), bench.worktrees(), titles(host)) == ([], ["task-1-look"], [])

    (host.root / "private.txt").write_text("")
    Shell(host).begin(f"covey task add Leak --attach {host.root}/private.txt")
    assert only_card(host)["detail"].endswith("private.txt")


def test_only_a_device_with_the_right_to_the_board_sets_agents_to_work_and_lands(bench):
    web = Web(bench.host)
    chatting, directing = Device(web, "chatting", "rooms"), Device(web, "directing", "board")
    bench.host.json("policy", "off")
    bench.add("First")
    bench.run()
    queued = [device.call("task", action="add", task="More")["queued"] for device in (chatting, directing)]
    assert queued == [False, True]
    bench.does(1)
    bench.until(1, "ready")
    assert chatting.call("task", action="show", task=1)["attempts"] == []
    assert all(chatting.refused("task", action=action, task=1) for action in ("diff", "land", "done", "remove"))
    assert directing.refused("task", action="run")
    seen = directing.call("task", action="diff", task=1)["revision"]
    assert directing.call("task", action="land", task=1, seen=seen)["status"] == "done"
