"""`task run --machines`: agents work on another machine, through a real sshd, and their work lands here."""

from tests.features.board.bench import CHECK
from tests.features.landing.finishing import Gate
from tests.features.machines.conftest import other_machine  # noqa: F401
from tests.features.machines.links import BOX, until_link
from tests.lab import stand_in_coder
from tests.lab.clients import crash
from tests.lab.repos import POEM, Repo, project, worktree_named
from tests.lab.waiting import eventually


def test_work_comes_back_once_although_the_link_is_cut_and_both_hosts_are_killed(stopped_covey, other_machine):  # noqa: F811
    near = stopped_covey
    sshd = other_machine(near, "box.test")
    far = sshd.far
    repo = project(near, {"poem.txt": POEM})
    for covey in near, far:
        stand_in_coder.install(covey)
        covey.start()
    near.json("machine", "add", "box", "box.test", "--as", "laptop")
    near.json("isolate", "--check", CHECK)
    gate = Gate(near)
    (near.root / "spec.txt").write_text("from the spec\n")

    def add(title, *lines):
        return near.json("task", "add", title, "--body", "\n".join(lines))["task"]

    def shown(task):
        return near.json("task", "show", task)

    add("Slow", f"$ {gate.command}; cp .covey-task/spec.txt slow; git rm -q old; git commit -qm Mine; rm poem-2.txt")
    near.json("task", "edit", 1, "--attach", near.root / "spec.txt")
    add("Fails once", "$ touch bad", "then$ mv bad good")
    add(
        "Conflicts",
        f"$ {gate.command}; echo far > shared",
        "then$ git add -A; git commit -qm Far; git merge -X ours covey-laptop/main",
    )
    run = "task", "run", "--machines", "box", "--agents", "coder", "--land", "merge", "--no-wait"
    assert "No workspace is a clone of this repository" in near.json(*run, code=1)["error"]
    clone = Repo.make(far.folder, far.user_home)
    clone.git("pull", "-q", repo.path, "main")
    repo.commit({"old": "", "poem-2.txt": POEM}, "Not on the far machine")
    near.json(*run)

    assert all(folder.startswith(str(far.root)) for _, folder in gate.arrivals(2))
    eventually(lambda: shown(2)["status"] == "done")
    assert shown(1)["attempts"][0]["pane"] > BOX
    repo.commit({"shared": "near\n"}, "Meanwhile")
    sshd.cut()
    until_link(near, "down")
    gate.open()
    eventually(lambda: [one["status"] for one in far.json("turns")["turns"]] == ["answered"] * 4)
    for covey in near, far:
        crash(covey)
        covey.start()
    eventually(lambda: shown(1)["reason"] == "It waits for the link to box.")
    sshd.mend()
    near.json("machine", "reconnect", "box")

    assert [one["status"] for one in near.json("task", "wait")["tasks"]] == ["done"] * 3
    assert (len(gate.arrivals()), [len(shown(task)["attempts"]) for task in (1, 2, 3)]) == (2, [1, 1, 1])
    assert repo.git("ls-files").split() == ["good", "poem.txt", "shared", "slow"]
    assert (repo.read("slow"), repo.read("shared")) == ("from the spec\n", "far\n")
    assert {"Mine", "Slow", "Far", "Fails once"} < set(repo.git("log", "--format=%s").split("\n"))
    for covey, its_repo in (near, repo), (far, clone):
        assert (covey.json("worktree", "list")["worktrees"], its_repo.branches()) == ([], ["main"])
    assert (near.json("panes")["panes"], near.json("approvals")["approvals"]) == ([], [])

    # What the person sees and lands of a stuck task is its latest work, and their own edits are never written over.
    asks = add("Asks", "$ echo one > asked; echo Which one?", "then$ echo two > asked; echo Sure?", "then$ touch more")
    near.json(*run)
    for answer in "one", "two":
        near.json("task", "wait", code=1)
        eventually(lambda answer=answer: f"+{answer}" in near.run("task", "diff", asks).stdout)
        if answer == "two":
            worktree_named(near, "task-4-asks").write({"poem.txt": "mine\n"})
        near.json("task", "retry", asks, "Yes")
    assert "has been edited here" in near.json("task", "wait", code=1)["tasks"][-1]["reason"]
    assert near.json("task", "land", asks)["status"] == "done"
    assert (repo.read("asked"), repo.read("poem.txt")) == ("two\n", "mine\n")
    assert worktree_named(far, far.json("worktree", "list")["worktrees"][0]["name"]).read("more") == ""
