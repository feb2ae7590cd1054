"""Claims, tasks and notes."""

from concurrent.futures import ThreadPoolExecutor

from tests.lab.waiting import eventually


def holders(covey):
    return [(one["holder"], one["path"].removeprefix(f"{covey.folder}/")) for one in covey.json("claim")["claims"]]


def test_claims_are_by_real_path_all_or_nothing_and_end(covey, member):
    (covey.folder / "src").mkdir()
    (covey.folder / "link").symlink_to("src")
    covey.json("start", cwd=covey.folder / "src")
    ann, bob, cat = member("ann"), member("bob"), member("cat", cwd=covey.folder / "src")
    ann("claim", paths=["link/a.py", "docs"])
    assert "ann holds" in bob.refused("claim", paths=["free.py", "docs/deep/b.md"])
    assert "ann holds" in cat.refused("claim", paths=["."])
    assert "is empty" in bob.refused("claim", paths=[""])
    bob("claim", paths=["docs-2"])
    bob("claim", paths=["docs"], release=True)
    covey.json("restart")
    assert holders(covey) == [("ann", "docs"), ("bob", "docs-2"), ("ann", "src/a.py")]

    covey.json("claim", "--release", "--holder", "bob")
    ann("claim", paths=["src"], release=True)
    cat("claim", paths=["."])
    covey.json("room", "remove", "src", "cat")
    assert holders(covey) == [("ann", "docs")]
    covey.json("send", "ann", "exit", "--enter")
    eventually(lambda: not holders(covey))

    # A claim this short can lapse before its own answer is made, so the first one comes before the setting.
    assert bob("claim", paths=["docs"])["claims"]
    covey.json("settings", "limits.claim_seconds", "0.2")
    bob("claim", paths=["docs"])
    eventually(lambda: not holders(covey))


def test_one_claimer_wins_a_task_and_only_it_or_the_owner_ends_it(covey, member):
    members = [member(f"m{number}") for number in range(5)]
    first = covey.json("task", "add", "Build")["task"]
    second = covey.json("task", "add", "Ship", "--after", first)["task"]
    assert "no task 99" in covey.json("task", "add", "Lost", "--after", 99, code=1)["error"]
    assert f"waits for {first}" in members[0].refused("task", action="claim", task=second)

    def race(one):
        return one.web.request("/api/tools/task", {"action": "claim", "task": first}, one.token)[0]

    with ThreadPoolExecutor(5) as pool:
        statuses = list(pool.map(race, members))
    assert sorted(statuses) == [200, 409, 409, 409, 409]
    winner = members.pop(statuses.index(200))
    for action in "done", "release":
        assert f"{winner.name} holds" in members[0].refused("task", action=action, task=first)
    covey.json("close", winner.name)
    assert members[0]("task", action="claim")["task"] == first
    members[0]("task", action="done", task=first, result="Built")
    assert members[1]("task", action="claim")["task"] == second
    covey.json("task", "done", second, "By hand")
    covey.json("restart")
    assert covey.run("task").stdout.splitlines() == [
        f"2 [done by {members[1].name}] Ship => By hand",
        f"1 [done by {members[0].name}] Build => Built",
    ]

    # An agent gets a long board a page at a time, and the owner gets all of it.
    for number in range(3, 108):
        members[0]("task", action="add", task=f"Job {number}")
    assert (
        members[0]
        .shell.run("covey task")
        .out.endswith("102 [open] Job 102\n5 more are not done; `task list 102` lists the next.\n")
    )
    rest = members[0]("task", task="102")
    assert ([one["task"] for one in rest["tasks"]], rest["more"]) == ([103, 104, 105, 106, 107, 2, 1], 0)
    assert len(covey.json("task")["tasks"]) == 107


def test_a_note_says_who_set_it_and_a_stale_writer_is_refused(covey, member):
    ann, bob = member("ann"), member("bob")
    assert ann("note", key="port", value="80", version=0)["version"] == 1
    assert "ann made version 1" in bob.refused("note", key="port", value="81", version=0)
    bob("note", key="port", value="81", version=1)
    assert [(one["value"], one["set_by"]) for one in covey.json("note")["notes"]] == [("81", "bob")]
    bob("note", key="port", delete=True)
    assert "no note 'port'" in ann.refused("note", key="port")
    covey.json("note", "port", "82")
    assert "owner made version 4" in ann.refused("note", key="port", value="83", version=1)

    # Its text is kept exactly, and is not acted on by a terminal that shows it.
    ann("note", key="trap", value=(trap := "\x1b[2J\x9b1m!"))
    assert covey.run("note", "trap").stdout.endswith(f"{trap}\n")
    assert "⟨U+001B⟩[2J⟨U+009B⟩1m!" in covey.json("run", "bob", "covey note trap")["output"]

    for number in range(100):
        ann("note", key=f"key-{number}", value="x")
    assert covey.run("note").stdout.endswith("2 more, which `note KEY` reads: port, trap\n")
