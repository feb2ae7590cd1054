"""Finishing a worktree."""

import shutil

from tests.lab.files import stamps
from tests.lab.panes import only_card
from tests.lab.repos import POEM, project, trust, worktree


def test_finish_merges_what_was_checked_or_changes_nothing(covey):
    check = "test ! -e broken && date > report.txt || { echo it is broken; exit 1; }"
    files = {"a.txt": POEM, "b.txt": POEM, "old.txt": "old\n", ".covey.toml": f"[worktree]\ncheck = '{check}'"}
    repo = project(covey, files | {".worktreeinclude": "local.cfg"})
    remote = covey.root / "remote.git"
    repo.git("clone", "-q", "--bare", ".", remote)
    repo.git("remote", "add", "origin", remote)
    repo.write({"local.cfg": "secret\n"})
    one, two, pushed = worktree(covey, "one"), worktree(covey, "two"), stamps(remote)

    def state():
        return [repo.git("for-each-ref"), *(tree.status() for tree in (repo, one, two)), two.read("a.txt")]

    def unchanged(*args, code=1):
        before, answer = state(), covey.json("finish", *args, code=code)
        assert state() == before
        return answer

    assert unchanged("one", code=0)["status"] == "nothing"
    one.edit("a.txt", "line 3\n", "three\n")
    (one.path / "old.txt").unlink()
    one.write({"nëw file.txt": "new\n", "broken": ""})
    two.edit("a.txt", "line 3\n", "drei\n")
    assert unchanged("one", code=4)["status"] == "pending"
    covey.json("approve", only_card(covey)["id"])
    assert unchanged("one", "--follow")["output"] == "it is broken"
    assert unchanged("one")["output"] == "it is broken"
    (one.path / "broken").unlink()
    assert "changed while the check ran" in unchanged("one", "--check", "echo more >> a.txt")["error"]

    repo.write({"b.txt": "moved on\n"})
    repo.git("commit", "-qam", "Move on")
    repo.edit("a.txt", "line 20\n", "mine\n")
    assert "overwrite uncommitted changes" in unchanged("one")["error"]
    repo.git("checkout", "a.txt")
    repo.write({"nëw file.txt/mine": "mine\n"})
    assert "(nëw file.txt/mine)" in unchanged("one")["error"]
    shutil.rmtree(repo.path / "nëw file.txt")
    # Git calls that working tree detached, and an abort would take the merge away again.
    repo.git("-c", "sequence.editor=echo break >>", "rebase", "-i", "HEAD^")
    assert "main is in the middle of a rebase" in unchanged("one")["error"]
    repo.git("rebase", "--abort")
    repo.write({"b.txt": "mine\n", ".git/hooks/pre-commit": "#!/bin/sh\necho lint failed; exit 1"})
    (hook := repo.path / ".git/hooks/pre-commit").chmod(0o755)
    trust(covey, repo)
    assert "lint failed" in unchanged("one", "--no-check")["error"]
    hook.unlink()
    assert unchanged("one", "--dry-run", code=0)["status"] == "ready"

    done = covey.json("finish", "one", "--message", "Spell out three")
    assert (done["status"], done["commit"]) == ("merged", repo.git("rev-parse", "main"))
    assert repo.git("log", "-1", "--format=%s by %an", "main^2") == "Spell out three by Test"
    merged = repo.git("-c", "core.quotePath=false", "diff", "--name-status", "main^", "main")
    assert merged == "M\ta.txt\nA\tnëw file.txt\nD\told.txt"
    assert (repo.status(), "three\n" in repo.read("a.txt")) == (" M b.txt\n?? local.cfg", True)
    assert one.status() == "?? local.cfg"

    conflict = unchanged("two")
    assert (conflict["status"], conflict["files"]) == ("conflict", ["a.txt"])
    assert "No agent is working" in unchanged("two", "--hand-over")["error"]
    assert stamps(remote) == pushed


def test_only_the_files_that_were_seen_land(covey):
    repo = project(covey, {"a.txt": POEM})
    one = worktree(covey, "one")

    def revision():
        return covey.json("diff", "one", "--against", "base", "--stat")["revision"]

    one.write({"b.txt": "seen\n"})
    seen, refs = revision(), repo.git("for-each-ref")
    one.write({"b.txt": "unseen\n"})
    assert covey.json("finish", "one", "--seen", seen, code=1)["code"] == "changed"
    assert repo.git("for-each-ref") == refs
    assert "only with one worktree" in covey.json("finish", "one", "two", "--seen", seen, code=2)["error"]
    assert covey.json("finish", "one", "--seen", revision())["status"] == "merged"
    assert repo.read("b.txt") == "unseen\n"
