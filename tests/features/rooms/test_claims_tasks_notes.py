"""Claims, tasks and notes."""

from tests.lab.callers import Member
from tests.lab.clients import Web


def holders(covey):
    return [(one["holder"], one["path"].removeprefix(f"{covey.folder}/")) for one in covey.json("claim")["claims"]]


def test_claims_are_by_real_path_all_or_nothing_and_end(host, member):
    (host.folder / "src").mkdir()
    (host.folder / "link").symlink_to("src")
    host.json("start", cwd=host.folder / "src")
    ann, bob, cat = member("ann"), member("bob"), member("cat", cwd=host.folder / "src")
    ann("claim", paths=["link/a.py", "docs"])
    assert "ann holds" in bob.refused("claim", paths=["free.py", "docs/deep/b.md"])
    assert "ann holds" in cat.refused("claim", paths=["."])
    assert "is empty" in bob.refused("claim", paths=[""])
    bob("claim", paths=["docs-2"])
    bob("claim", paths=["docs"], release=True)
    host.json("restart")
    assert holders(host) == [("ann", "docs"), ("bob", "docs-2"), ("ann", "src/a.py")]

    host.json("claim", "--release", "--holder", "bob")
    ann("claim", paths=["src"], release=True)
    cat("claim", paths=["."])
    host.json("room", "remove", "src", "cat")
    assert holders(host) == [("ann", "docs")]
    host.json("send", "ann", "exit", "--enter")
    host.settled()
    assert not holders(host)


def test_a_claim_lapses_unless_it_is_made_again(host, member):
    bob = member("bob")
    host.json("settings", "limits.claim_seconds", 60)
    assert bob("claim", paths=["docs"])["claims"]
    host.advance(50)
    bob("claim", paths=["docs"])
    host.advance(59)
    assert holders(host) == [("bob", "docs")]
    host.advance(2)
    assert not holders(host)


def test_one_claimer_wins_a_task_and_only_it_or_the_owner_ends_it(host, member):
    members = [member(f"m{number}") for number in range(5)]
    first = host.json("task", "add", "Build")["task"]
    second = host.json("task", "add", "Ship", "--after", first)["task"]
    assert "no task 99" in host.json("task", "add", "Lost", "--after", 99, code=1)["error"]
    assert f"waits for {first}" in members[0].refused("task", action="claim", task=second)

    racing = [one.web.open("/api/tools/task", {"action": "claim", "task": first}, one.token) for one in members]
    statuses = [request.getresponse().status for request in racing]
    assert sorted(statuses) == [200, 409, 409, 409, 409]
    winner = members.pop(statuses.index(200))
    for action in "done", "release":
        assert f"{winner.name} holds" in members[0].refused("task", action=action, task=first)
    host.json("close", winner.name)
    assert members[0]("task", action="claim")["task"] == first
    members[0]("task", action="done", task=first, result="Built")
    assert members[1]("task", action="claim")["task"] == second
    host.json("task", "done", second, "By hand")
    host.json("restart")
    assert host.run("task").stdout.splitlines() == [
        f"2 [done by {members[1].name}] Ship => By hand",
        f"1 [done by {members[0].name}] Build => Built",
    ]


def test_an_agent_gets_a_long_board_a_page_at_a_time_and_the_owner_all_of_it(host, member):
    ann = member("ann")
    for title in "Build", "Ship":
        host.json("task", "done", host.json("task", "add", title)["task"])
    for number in range(3, 108):
        ann("task", action="add", task=f"Job {number}")
    assert ann.shell.run("covey task").out.endswith(
        "102 [open] Job 102\n5 more are not done; `task list 102` lists the next.\n"
    )
    rest = ann("task", task="102")
    assert ([one["task"] for one in rest["tasks"]], rest["more"]) == ([103, 104, 105, 106, 107, 2, 1], 0)
    assert len(host.json("task")["tasks"]) == 107


def test_a_note_says_who_set_it_and_a_stale_writer_is_refused(host, member):
    ann, bob = member("ann"), member("bob")
    assert ann("note", key="port", value="80", version=0)["version"] == 1
    assert "ann made version 1" in bob.refused("note", key="port", value="81", version=0)
    bob("note", key="port", value="81", version=1)
    assert [(one["value"], one["set_by"]) for one in host.json("note")["notes"]] == [("81", "bob")]
    bob("note", key="port", delete=True)
    assert "no note 'port'" in ann.refused("note", key="port")
    host.json("note", "port", "82")
    assert "owner made version 4" in ann.refused("note", key="port", value="83", version=1)


def test_a_note_is_kept_exactly_and_a_terminal_that_shows_it_does_not_act_on_it(covey):
    ann = Member(Web(covey), "ann")
    ann("note", key="trap", value=(trap := "\x1b[2J\x9b1m!"))
    assert covey.run("note", "trap").stdout.endswith(f"{trap}\n")
    assert "⟨U+001B⟩[2J⟨U+009B⟩1m!" in covey.json("run", "ann", "covey note trap")["output"]


def test_a_long_list_of_notes_names_the_rest(host, member):
    ann = member("ann")
    for key in "port", "trap", *(f"key-{number}" for number in range(100)):
        ann("note", key=key, value="x")
    assert host.run("note").stdout.endswith("2 more, which `note KEY` reads: port, trap\n")
