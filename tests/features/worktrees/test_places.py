"""Where worktrees lie, what they are called, and that they still belong to their workspace."""

import pytest

from tests.lab.panes import Shell, listed
from tests.lab.repos import POEM, project, trust, worktree


@pytest.fixture
def repo(host):
    return project(host, {"a.txt": POEM})


def refusal(host, *args, code=1):
    return host.json(*args, code=code)["error"]


def test_a_new_one_lies_outside_the_repository_and_the_state_folder(host, repo):
    tree = worktree(host, "one")
    assert tree.path.parent.parent == host.user_home / ".covey/worktrees"
    assert tree.path.parent.stat().st_mode & 0o777 == 0o700
    tree.write({"work.txt": "work\n"})
    repo.git("clean", "-qffdx")
    assert (tree.read("work.txt"), sorted(one.name for one in repo.path.iterdir())) == ("work\n", [".git", "a.txt"])


def test_the_setting_moves_only_new_ones(host, repo):
    first = worktree(host, "first")
    host.json("settings", "worktree_folder", ".covey/worktrees")
    assert (worktree(host, "inside").path, repo.status()) == (repo.path / ".covey/worktrees/inside", "")
    host.json("settings", "worktree_folder", "..")
    beside = worktree(host, "beside")
    assert (beside.path.parent.parent, list(beside.path.parent.iterdir())) == (host.root, [beside.path])
    assert host.json("diff", "first")["path"] == str(first.path)
    assert "must be a folder's path" in host.run("settings", "worktree_folder", "").stderr
    for setting, said in (".git/trees", "change the setting"), ("a.txt/trees", "Not a directory"):
        host.json("settings", "worktree_folder", setting)
        assert said in refusal(host, "worktree", "new")


def test_it_counts_as_inside_its_workspace(host, repo):
    tree = worktree(host, "one")
    tree.edit("a.txt", "line 1\n", "one\n")
    shell = Shell(host, "--cwd", tree.path)
    host.json("start", cwd=host.user_home)
    assert host.json("diff", cwd=tree.path)["path"] == str(tree.path)
    assert listed(host, host.json("new", cwd=tree.path)["pane"])["workspace"] == 1
    assert "+one" in shell.run("covey diff").out
    assert host.json("approvals")["approvals"] == []


def test_a_filter_starts_in_the_persons_own_folder(host, repo):
    repo.commit({".gitattributes": "*.txt filter=where\n"})
    tree = worktree(host, "one")
    repo.git("config", "filter.where.clean", "pwd")
    trust(host, repo)
    tree.write({"new.txt": "new\n"})
    (new,) = host.json("diff", "one", "--file", "new.txt")["files"]
    assert new["hunks"][0]["lines"] == [f"+{repo.path}"]


def test_a_given_name_is_kept_and_a_panes_handle_names_its_worktree(host, repo):
    made = [host.json("new", "--worktree", "--name", name) for name in ("a", "fix-the-bug", "Über uns")]
    assert [one["worktree"] for one in made] == ["a", "fix-the-bug", "über-uns"]
    host.json("rename", "a", "builder")
    assert host.json("diff", "builder")["path"] == made[0]["cwd"]
    assert host.json("worktree", "setup", made[1]["pane"])["name"] == "fix-the-bug"
    assert host.json("new", "--worktree", "--name", "a")["worktree"] == "a-2"
    assert "the pane shell-5 is in none" in refusal(host, "worktree", "remove", host.json("new")["handle"])


def test_an_existing_branch_is_worked_on_and_never_deleted(host, repo):
    start = repo.git("rev-parse", "HEAD")
    repo.git("checkout", "-q", "-b", "fix/login")
    commit = repo.commit({"b.txt": "b\n"})
    repo.git("checkout", "-q", "main")
    repo.git("remote", "add", "origin", "example.invalid:project")
    repo.git("update-ref", "refs/remotes/origin/theirs", start)
    made = host.json("worktree", "new", "--branch", "fix/login")
    assert (made["name"], made["branch"], made["base"]) == ("fix-login", "fix/login", "main")
    assert [one["path"] for one in host.json("diff", "fix-login", "--against", "base")["files"]] == ["b.txt"]
    assert worktree(host, "far", "--branch", "theirs").git("rev-parse", "--abbrev-ref", "@{u}") == "origin/theirs"
    for branch, said in ("main", "is checked out in"), ("none", "no branch 'none'"), ("--all", "no branch"):
        assert said in refusal(host, "worktree", "new", f"--branch={branch}")
    repo.git("merge", "-q", "fix/login")
    assert host.json("worktree", "remove", "--merged")["kept_branch"] == "fix/login"
    assert repo.git("rev-parse", "fix/login") == commit


def test_the_second_to_claim_a_file_is_told_who_else_is_changing_it(host, repo):
    repo.commit({"README.md": "Hello\n"})
    trees = [worktree(host, name) for name in ("one", "two")]
    ann = Shell(host, "--name", "ann", "--cwd", trees[0].path)
    bob = Shell(host, "--name", "bob", "--cwd", trees[1].path)
    assert "conflict" not in ann.run("covey claim README.md").out
    told = bob.run("covey claim README.md")
    assert (told.code, told.out.splitlines()[1]) == (0, "ann has claimed README.md in the worktree one.")
    trees[0].edit("a.txt", "line 1\n", "one\n")
    assert Shell(host).run("covey claim a.txt --json").json["overlaps"] == ["The worktree one (ann) has changed a.txt."]
