"""The conflict radar, and the snapshots that it works from."""

import base64
import hashlib
import shutil
import time

from covey.git.checkout import locate
from covey.git.snapshots.snapshots import Snapshots
from tests.lab.files import stamps
from tests.lab.page import open_page
from tests.lab.panes import Shell
from tests.lab.repos import POEM, Repo, project, trust, worktree
from tests.lab.waiting import eventually


def test_the_radar_hears_of_real_conflicts_and_touches_nothing(covey):
    covey.json("settings", "worktree_folder", ".covey/worktrees")
    repo = project(covey, {"pöem one.txt": POEM, "other.txt": POEM, ".gitignore": "*.log\n"})
    one, two = worktree(covey, "one"), worktree(covey, "two")
    shell = Shell(covey, "--cwd", two.path)

    def heard():
        """`digest` says only what the radar has found by itself."""
        return {" ".join(found["worktrees"]): found["files"] for found in covey.json("digest")["conflicts"]}

    # An agent's git holds these for a moment, and the radar must neither wait for them nor take them.
    locks = [repo.path / ".git" / name for name in ("index.lock", "worktrees/one/index.lock", "packed-refs.lock")]
    for lock in locks:
        lock.touch()
    before = stamps(repo.path / ".git")
    one.edit("pöem one.txt", "line 3\n", "three\n")
    two.edit("pöem one.txt", "line 30\n", "thirty\n")
    one.write({"same.txt": "same\n", "a.log": "one"})
    two.write({"same.txt": "same\n", "a.log": "two"})
    assert covey.json("worktree", "conflicts")["conflicts"] == []
    two.edit("pöem one.txt", "line 3\n", "drei\n")
    eventually(lambda: heard() == {"one two": ["pöem one.txt"]})
    assert "(yours is two):\n  one and two: pöem one.txt" in shell.run("covey digest").out
    two.edit("pöem one.txt", "drei\n", "line 3\n")
    eventually(lambda: heard() == {})

    # Untracked, in folders that did not exist; then a file against a folder, and an edit against a deletion.
    one.write({"new/deep/file.txt": "one\n"})
    two.write({"new/deep/file.txt": "two\n"})
    eventually(lambda: heard() == {"one two": ["new/deep/file.txt"]})
    two.write({"new/deep/file.txt": "one\n"})
    eventually(lambda: heard() == {})
    shutil.rmtree(two.path / "new")
    two.write({"new": "a file\n"})
    (two.path / "other.txt").unlink()
    one.edit("other.txt", "line 9\n", "nine\n")
    eventually(lambda: heard() == {"one two": ["new", "other.txt"]})
    assert stamps(repo.path / ".git") == before
    for lock in locks:
        lock.unlink()

    # What a later worktree only inherits is the base's conflict, and not its own.
    covey.json("worktree", "remove", "two", "--force", "--ignored", "--close")
    assert heard() == {}
    repo.edit("other.txt", "line 9\n", "neun\n")
    eventually(lambda: heard() == {"one main": ["other.txt"]})
    repo.commit()
    worktree(covey, "later").write({"later.txt": "later\n"})
    repo.git("checkout", "-q", "-b", "elsewhere", "HEAD^")
    assert covey.run("worktree", "conflicts").stdout == "one and main: other.txt\n"
    covey.json("restart")
    eventually(lambda: heard() == {"one main": ["other.txt"]})
    repo.git("branch", "-f", "main", "HEAD")
    eventually(lambda: heard() == {"one later": ["other.txt"]})
    repo.git("stash", "--all")
    covey.json("worktree", "conflicts")
    repo.git("stash", "pop")
    repo.git("clean", "-qfdx")
    eventually(lambda: repo.status() == "")
    assert one.read("new/deep/file.txt") == "one\n"
    repo.write({".git/worktrees/one/index": "damaged"})
    assert f"cannot see one: `git status` failed: the index of {one.path}" in covey.run("worktree", "conflicts").stdout


def test_looking_runs_nothing_that_was_written_in_a_worktree_and_shows_an_agent_no_secret(covey):
    attributes = "*.up filter=upper\n*.txt merge=ti=dy\nlog merge=union\n"
    files = {".gitattributes": attributes, "upper.sh": "tr a-z A-Z", "a.txt": POEM, "b.txt": POEM, "log": "log\n"}
    repo, ran = project(covey, files | {"c.txt": POEM}), covey.root / "ran"
    rows = [base64.b64encode(hashlib.sha384(bytes([number])).digest()).decode() for number in range(3)]
    key = "\n".join(["-----BEGIN PRIVATE KEY-----", *rows, "-----END PRIVATE KEY-----", "DB_PASSWORD=abc;defghi", ""])
    for name, script in {"filter.upper.clean": "upper", "merge.ti=dy.driver": "tidy", "core.fsmonitor": "mon"}.items():
        repo.git("config", name, f"sh {script}.sh")
    trust(covey, repo)
    one, two = worktree(covey, "one"), worktree(covey, "two")
    for tree in one, two:
        tree.write({f"{script}.sh": f"echo {script} >> {ran}" for script in ("upper", "tidy", "mon")})
        tree.edit("a.txt", "line 3\n", f"{tree.path.name}\n")
        tree.edit("b.txt", "line 3\n" if tree is one else "line 30\n", "apart\n")
        tree.write({"log": f"log\n{tree.path.name}\n", "new.up": "quiet\n", "key.pem": key})
    with open_page(covey) as page:
        page.state(lambda view: ", unless a merge driver settles it." in str(view["alert"]))
        # An edit against a deletion never gets to a driver.
        one.edit("c.txt", "line 3\n", "three\n")
        (two.path / "c.txt").unlink()
        page.state(lambda view: "In c.txt. In a.txt, unless" in str(view["alert"]))
    lines = covey.run("worktree", "conflicts").stdout.splitlines()
    assert lines == ["one and two: c.txt", "one and two: a.txt, unless a merge driver settles it"]
    found = covey.json("digest")["conflicts"]
    assert [(conflict["files"], conflict["undecided"]) for conflict in found] == [(["c.txt"], False), (["a.txt"], True)]
    repo.git("config", "merge.ti=dy.driver", "true")
    assert covey.run("worktree", "conflicts").stdout == "one and two: c.txt\n"
    repo.git("config", "merge.ti=dy.driver", "sh tidy.sh")
    repo.edit("a.txt", "line 3\n", "drei\n")
    repo.edit("b.txt", "line 20\n", "twenty\n")
    repo.git("-c", "core.fsmonitor=false", "commit", "-qam", "Move on")

    agent = {"COVEY_TOKEN": Shell(covey).token}
    tried = covey.json("finish", "one", "--dry-run", "--allow", "key.pem", env=agent)
    assert (tried["status"], "if the merge driver settles a.txt" in tried["done"]) == ("ready", True)
    shown = {file["path"]: file["hunks"][0]["lines"] for file in covey.json("diff", "one", env=agent)["files"]}
    assert (shown["new.up"], shown["key.pem"]) == (["+QUIET"], ["+[redacted]"] * 5 + ["+DB_PASSWORD=[redacted]"])
    assert rows[1] in covey.run("diff", "one").stdout
    inner = Repo.make(two.path / "inner", covey.user_home, {".gitattributes": "* filter=own", "a": "a"})
    inner.git("config", "filter.own.clean", f"echo inner >> {ran}")
    inner.write({"a": "b"})
    assert "inner/a" in covey.json("worktree", "list", "--work", env=agent)["worktrees"][1]["work"]["uncommitted"]
    repo.git("config", "core.hooksPath", "hooks")
    one.write({"hooks/post-checkout": f"#!/bin/sh\necho hook >> {ran}"})
    (one.path / "hooks/post-checkout").chmod(0o755)
    worktree(covey, "third", cwd=one.path)
    assert not ran.exists(), ran.read_text()


def test_a_file_made_in_the_second_of_a_look_is_seen_by_a_later_one(stopped_covey):
    """Git knows a folder to be unchanged by its time in whole seconds, unless the index is from that second too."""
    repo, snapshots = project(stopped_covey, {"poem.txt": POEM}), Snapshots(str(stopped_covey.root / "snapshots"))
    checkout = locate(str(repo.path), stopped_covey.env)
    time.sleep(1.01 - time.time() % 1)
    repo.write({"first.txt": "first\n", "poem.txt": POEM})
    snapshots.take(checkout)
    repo.write({"second.txt": "second\n"})
    time.sleep(1.01 - time.time() % 1)
    assert snapshots.ignored(checkout) == []
    assert [entry.path for entry in snapshots.take(checkout).status.entries] == ["first.txt", "second.txt"]
