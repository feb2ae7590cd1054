"""Making worktrees that are ready to use, and removing them without losing work."""

import asyncio
import json
import os
import re
import shutil
import signal
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from covey.store.database import Database, migrations
from tests.lab.clients import call, crash, mcp_over_http
from tests.lab.host import limited
from tests.lab.panes import Shell, listed, only_card
from tests.lab.repos import POEM, Repo, project, trust, worktree, worktree_named
from tests.lab.waiting import eventually


def refusal(covey, *args, code=1):
    return covey.json(*args, code=code)["error"]


def restore(covey, name):
    return Repo(covey.json("worktree", "restore", name)["path"], covey.user_home)


def setups(covey):
    return [one["setup"] for one in covey.json("worktree", "list")["worktrees"]]


def test_ten_at_once_from_a_subfolder_with_a_submodule_and_an_awkward_path(stopped_covey):
    covey = stopped_covey
    library = Repo.make(covey.root / "library", covey.user_home, {"lib.txt": "library\n"})
    files = {".gitignore": ".env\nsecrets/\n", "äpp dir/main.txt": POEM}
    # As an editor on Windows saves it.
    repo = project(covey, files | {".worktreeinclude": "\ufeff.env\r\nsecrets/\r\nlocal.cfg\r\n"}, "my répo 日本")
    repo.git("submodule", "add", "-q", library.path, "third party")
    repo.commit({"äpp dir/.env": "KEY=1\n", "secrets/a b.key": "key\n"})
    repo.write({"local.cfg": "not ignored\n"})
    shutil.rmtree(library.path)
    covey.folder = repo.path / "äpp dir"
    covey.start()

    made = [json.loads(one.communicate()[0]) for one in [covey.popen("worktree", "new", "--json") for _ in range(10)]]
    for fact in "name", "path", "branch", "port":
        assert len({one[fact] for one in made}) == 10
    assert all(re.fullmatch(r"covey/[a-z]+-[a-z]+", one["branch"]) for one in made)
    assert (repo.status(), repo.read(".gitignore")) == ("?? local.cfg", files[".gitignore"])
    first = repo.at(made[0]["path"])
    copied = [first.read(name) for name in ("äpp dir/.env", "secrets/a b.key", "local.cfg", "third party/lib.txt")]
    assert copied == ["KEY=1\n", "key\n", "not ignored\n", "library\n"]
    assert first.at("third party").git("remote", "get-url", "origin") == str(library.path)
    assert covey.json("diff", made[0]["name"])["files"] == []

    opened = covey.json("new", "--worktree", "--name", "Fix the Café", "--", "sh", "-c", "echo on $PORT; cat")
    own = covey.json("worktree", "list")["worktrees"][-1]
    assert (opened["worktree"], opened["cwd"]) == ("fix-the-café", f"{own['path']}/äpp dir")
    assert listed(covey, opened["pane"])["branch"] == "covey/fix-the-café"
    covey.json("wait", opened["pane"], "--text", f"on {own['port']}")
    assert "Fix the Café is still open" in refusal(covey, "worktree", "remove", "Fix the Café")
    covey.json("worktree", "remove", "Fix the Café", "--close")
    assert covey.json("panes")["panes"] == []

    # A submodule's commits live in the worktree's git folder, and would go with it.
    inner = first.at("third party")
    commit = inner.commit({"lib.txt": "better\n"})
    first.commit()
    inner.write({"more.txt": "more\n"})
    assert "third party, third party/more.txt" in refusal(covey, "worktree", "remove", made[0]["name"])
    assert "exists only in" in refusal(covey, "finish", made[0]["name"])
    covey.json("worktree", "remove", made[0]["name"], "--force")
    # With its place taken, it comes back in another.
    first.path.mkdir()
    inner = restore(covey, made[0]["name"]).at("third party")
    assert (inner.status(), inner.git("rev-parse", "HEAD")) == ("?? more.txt", commit)
    first.path.rmdir()

    # They are there even when the folder is not.
    commit = repo.at(made[1]["path"]).at("third party").commit({"lib.txt": "best\n"})
    shutil.rmtree(made[1]["path"])
    assert "Its work is saved in" in covey.json("worktree", "prune")["done"]
    inner = restore(covey, made[1]["name"]).at("third party")
    assert (inner.git("rev-parse", "HEAD"), inner.read("lib.txt"), inner.status()) == (commit, "best\n", "")
    for name in f"{made[0]['name']}-2", made[1]["name"]:
        covey.json("worktree", "remove", name, "--force")

    for one in made[2:]:
        assert covey.json("worktree", "remove", one["name"])["kept_branch"] is None
    assert repo.branches() == [made[0]["branch"], "main"]
    assert os.listdir(covey.user_home / ".covey/worktrees") == []


def test_what_cannot_be_isolated_says_why_and_starts_nothing(covey):
    assert "not in a git repository" in refusal(covey, "new", "--worktree")
    assert "not in a git repository" in refusal(covey, "isolate", "on")
    repo = project(covey, None)
    assert "no commit yet" in refusal(covey, "new", "--worktree")
    first = repo.commit({"a.txt": "one\n"})
    assert "no branch or commit '--all'" in refusal(covey, "worktree", "new", "--base=--all")
    for name in "../up", "a b", "x.lock", ".git":
        assert "A worktree's name" in refusal(covey, "worktree", "new", name, code=2)
    repo.write({".git/hooks/post-checkout": "#!/bin/sh\necho not today >&2; exit 1"})
    (hook := repo.path / ".git/hooks/post-checkout").chmod(0o755)
    trust(covey, repo)
    assert "not today" in refusal(covey, "new", "--worktree")
    assert (covey.json("panes")["panes"], repo.branches(), repo.status()) == ([], ["main"], "")
    hook.unlink()
    repo.write({".worktreeinclude": ".env\n".encode("utf-16")})
    assert "save it as UTF-8" in refusal(covey, "worktree", "new")
    (repo.path / ".worktreeinclude").unlink()

    repo.git("branch", "release")
    repo.commit({"a.txt": "two\n"})
    assert worktree(covey, "old", "--base", "release").read("a.txt") == "one\n"
    assert "already a worktree OLD" in refusal(covey, "worktree", "new", "OLD")
    repo.git("checkout", "-q", "--detach", first)
    loose = worktree(covey, "loose")
    assert [one["base"] for one in covey.json("worktree", "list")["worktrees"]] == ["release", first[:7]]
    loose.write({"b.txt": "new\n"})
    assert "--into" in refusal(covey, "finish", "loose")
    assert covey.json("finish", "loose", "--into", "main")["status"] == "merged"
    assert (repo.git("show", "main:b.txt"), repo.git("show", "main:a.txt")) == ("new", "two")
    assert (repo.git("rev-parse", "HEAD"), repo.status()) == (first, "")

    # Looking at a branch's commits on a detached HEAD does not merge them.
    repo.git("checkout", "-q", "--detach", worktree(covey, "seen").commit({"c.txt": "new\n"}))
    assert covey.json("worktree", "remove", "seen")["kept_branch"] == "covey/seen"


def test_a_repositorys_set_up_command_runs_only_once_its_text_is_approved(covey):
    command = 'echo "$COVEY_PORT $COVEY_ORIGIN" > ready'
    repo = project(covey, {".covey.toml": f"\ufeff[worktree]\r\nsetup = '{command}'\r\n"})
    one, other = worktree(covey, "one"), covey.json("worktree", "new", "other")
    card = only_card(covey)
    assert (card["detail"], setups(covey), one.status()) == (command, ["waiting"] * 2, "")
    assert f"approval {card['id']}" in other["trouble"]
    covey.json("approve", card["id"])
    eventually(lambda: setups(covey) == ["done"] * 2)
    assert Path(other["path"], "ready").read_text() == f"{other['port']} {repo.path}\n"
    assert worktree(covey, "third").status() == "?? ready"

    repo.edit(".covey.toml", "> ready", "> ready; touch more")
    changed = worktree(covey, "changed")
    covey.json("deny", only_card(covey)["id"])
    eventually(lambda: setups(covey)[-1] == "denied")
    assert changed.status() == ""
    repo.write({".covey.toml": "[worktree]\nsteup = 'x'"})
    assert "only a [worktree] table" in covey.json("worktree", "setup", "changed")["trouble"]

    # The owner's own command needs no card. It is not the owner itself, and nothing that it starts is left behind.
    covey.json("isolate", "--setup", f"sleep 600 & {covey.exe} url; echo no luck; exit 3")
    failed = covey.json("worktree", "setup", "changed")
    assert (failed["setup"], "exited with 3" in failed["trouble"]) == ("failed", True)
    assert re.search(r"Only the owner can use `url`.*\nno luck$", failed["setup_output"])


def test_a_command_that_was_approved_before_an_upgrade_stays_approved(stopped_covey):
    covey, command = stopped_covey, 'echo "é" > ready'
    repo = project(covey, {".covey.toml": f"[worktree]\nsetup = '{command}'"})
    covey.home.mkdir()
    with closing(Database(str(covey.home / "covey.db"), migrations()[:7])) as database:
        database.insert("approved_commands", repository=f"{repo.path}/.git", command=command)
    covey.start()
    assert worktree(covey, "one").read("ready") == "é\n"


@pytest.mark.linux
def test_a_set_up_that_ends_when_nothing_can_be_written_is_known_to_have_ended(covey):
    project(covey, {"a.txt": POEM})
    os.mkfifo(gate := covey.root / "gate")
    covey.json("isolate", "--setup", f"cat {gate}")
    host, making = covey.host(), covey.popen("worktree", "new")
    eventually(lambda: setups(covey) == ["running"])
    with limited(host, psutil.RLIMIT_FSIZE, 0):
        gate.write_text("")
        making.communicate()
    eventually(lambda: setups(covey) == ["done"])


def test_removal_never_loses_work(covey):
    files = {"a.txt": POEM, "b.txt": "b\n", ".gitignore": ".env*\nbuild/\n", ".worktreeinclude": ".env*\n"}
    repo = project(covey, files)
    repo.write({".env": "KEY=1\n"})
    repo.git("config", "status.showUntrackedFiles", "no")
    repo.git("worktree", "add", "-q", covey.root / "theirs")
    repo.git("worktree", "add", "-q", covey.root / "theirs-gone")
    shutil.rmtree(covey.root / "theirs-gone")
    assert "no worktree 'theirs'" in refusal(covey, "worktree", "remove", "theirs")

    tree = worktree(covey, "busy")
    commit = tree.commit({"done.txt": "done\n"})
    tree.git("update-index", "--assume-unchanged", "b.txt")
    tree.write({"a.txt": "staged\n"})
    tree.git("add", "a.txt")
    work = {"a.txt": "edited\n", "b.txt": "hidden\n", "né w\n.txt": "new\n", ".env": "KEY=2\n", ".env.test": "T\n"}
    tree.write(work | {"build/out.o": "x"})
    assert "5 uncommitted files (.env, .env.test, a.txt, b.txt, né w" in refusal(covey, "worktree", "remove", "busy")
    (facts,) = (one["work"] for one in covey.json("worktree", "list", "--work")["worktrees"])
    assert (facts["uncommitted_count"], facts["unmerged"], facts["ignored"]) == (5, 1, ["build/"])
    assert "would go with busy: build/" in refusal(covey, "worktree", "remove", "busy", "--force")
    removed = covey.json("worktree", "remove", "busy", "--force", "--ignored")
    assert (removed["kept_branch"], repo.git("rev-parse", "covey/busy")) == ("covey/busy", commit)
    assert not tree.path.exists()
    assert "KEY=2" not in repo.git("cat-file", "--batch-all-objects", "--batch")
    (saved,) = map(Path, removed["saved"])
    assert ((saved / "files/.env").read_text(), saved.stat().st_mode & 0o777) == ("KEY=2\n", 0o700)
    repo.git("gc", "-q", "--prune=now")
    covey.json(*re.search("`covey (.*)`", removed["done"])[1].split())
    assert {name: tree.read(name) for name in work} == work
    assert (tree.git("show", ":a.txt"), tree.git("rev-parse", "HEAD"), saved.exists()) == ("staged", commit, False)
    covey.json("worktree", "remove", "busy", "--force")

    # A rebase that has stopped leaves a clean folder, and the uncommitted changes in a stash that no list shows.
    tree = worktree(covey, "rebasing")
    tree.commit({"done.txt": "done\n"})
    tree.git("update-ref", "refs/worktree/idea", idea := tree.git("commit-tree", "-m", "Idea", "HEAD^{tree}"))
    tree.write({"b.txt": "set aside\n"})
    tree.git("-c", "sequence.editor=echo break >>", "rebase", "-i", "--autostash", "main")
    assert "middle of a rebase" in refusal(covey, "worktree", "remove", "rebasing")
    covey.json("worktree", "remove", "rebasing", "--force")
    repo.git("gc", "-q", "--prune=now")
    restore(covey, "rebasing").git("rebase", "--continue")
    assert (tree.git("rev-parse", "refs/worktree/idea^{commit}"), tree.read("b.txt")) == (idea, "set aside\n")
    covey.json("worktree", "remove", "rebasing", "--force")

    # Git sees nothing in a submodule that is not checked out. An ignored folder is work only if it is listed.
    repo.write({"build/pkg/.env": "P\n", ".worktreeinclude": ".env*\nkeys/\n", ".git/info/exclude": "keys/\n"})
    tree = worktree(covey, "unseen")
    tree.git("update-index", "--add", "--cacheinfo", f"160000,{commit},lib")
    tree.git("commit", "-qm", "Add a submodule")
    tree.write({"lib/new.c": "new\n", "keys/new.pem": "key\n", "build/deps/a.o": "a", "build/deps/b.o": "b"})
    (facts,) = (one["work"] for one in covey.json("worktree", "list", "--work")["worktrees"])
    assert (facts["uncommitted"], facts["ignored"]) == (["keys/new.pem", "lib/new.c"], ["build/deps/"])
    repo.git("worktree", "lock", tree.path)
    assert "is locked" in refusal(covey, "worktree", "remove", "unseen", "--force", "--ignored")
    repo.git("worktree", "remove", "-ff", tree.path)

    # Commits on a detached HEAD are on no branch that could be kept.
    adrift, gone = worktree(covey, "adrift"), worktree(covey, "gone")
    adrift.git("checkout", "-q", "--detach")
    commits = [tree.commit({"x.txt": tree.path.name}) for tree in (adrift, gone)]
    covey.json("worktree", "remove", "adrift")
    repo.git("gc", "-q", "--prune=now")
    gone.write({"x.txt": "only staged"})
    gone.git("add", "x.txt")
    shutil.rmtree(gone.path)
    replaced = worktree(covey, "replaced")
    repo.git("worktree", "remove", replaced.path)
    repo.git("worktree", "add", "-q", "--detach", replaced.path)
    assert "gone from the disk" in refusal(covey, "diff", "gone")
    said = covey.json("worktree", "prune")["done"]
    assert "covey/gone is kept, with 1 unmerged commit" in said
    assert covey.json("worktree", "list")["worktrees"] == []
    known = re.findall(r"^worktree .*/(.*)", repo.git("worktree", "list", "--porcelain"), re.MULTILINE)
    assert set(known) == {"project", "theirs", "theirs-gone", "replaced"}
    assert restore(covey, "adrift").git("rev-parse", "HEAD") == commits[0]
    assert (restore(covey, "gone").status(), gone.read("x.txt")) == ("M  x.txt", "only staged")
    assert repo.git("for-each-ref", "refs/covey") == ""


def test_a_repository_that_git_does_not_list_is_work_too(covey):
    project(covey, {".gitignore": "vendor/\n", "src/a.txt": POEM})
    home = covey.user_home
    library = Repo.make(covey.root / "library", home, {"lib.txt": "library\n", ".gitignore": "*.o\n"})
    library.git("tag", "v1")
    tree = worktree(covey, "tree")
    for *options, name in ["clone"], ["--depth=1", "--branch=v1", "shallow"], ["--mirror", "mirror"]:
        tree.git("clone", "-q", *options, f"file://{library.path}", f"vendor/deep/{name}")
    tree.write({"vendor/stray/.git": "gitdir: ../nowhere", "vendor/empty/.git/HEAD": "", "vendor/deep/clone/a.o": ""})

    def work():
        facts = covey.json("worktree", "list", "--work")["worktrees"][0]["work"]
        return facts["problem"] or (facts["uncommitted"], facts["ignored"])

    assert work() == ([], ["vendor/"])
    clone = tree.at("vendor/deep/clone")
    tagged = clone.commit({"lib.txt": "only under a tag\n"})
    clone.git("tag", "-a", "-m", "Idea", "idea")
    clone.git("reset", "-q", "--hard", "HEAD^")
    clone.write({"lib.txt": "edited\n"})
    begun = Repo.make(tree.path / "src", home).commit()
    tree.git("clone", "-q", "--bare", "src", "vendor/bare.git")
    assert work() == (["src", "vendor/bare.git", "vendor/deep/clone", "vendor/deep/clone/lib.txt"], ["vendor/"])
    assert "vendor/deep/clone/lib.txt" in refusal(covey, "worktree", "remove", "tree", "--ignored")
    # None of it would be part of a merge.
    tree.write({"b.txt": "new\n"})
    assert covey.json("finish", "tree")["status"] == "merged"
    shallow = tree.at("vendor/deep/shallow").commit({"lib.txt": "on a shallow history\n"})
    covey.json("worktree", "remove", "tree", "--ignored", "--force")
    restore(covey, "tree")
    heads = [tree.at(path).git("rev-parse", "HEAD") for path in ("src", "vendor/bare.git", "vendor/deep/shallow")]
    assert heads == [begun, begun, shallow]
    assert (clone.git("rev-parse", "idea^{commit}"), clone.read("lib.txt")) == (tagged, "edited\n")


def test_a_bare_clone_is_work_unless_its_commits_are_seen_elsewhere(covey):
    repo, home = project(covey, {".gitignore": "vendor/\n*.pack\n"}), covey.user_home
    library = Repo.make(covey.root / "library", home, {"lib.txt": "library\n"})
    tree = worktree(covey, "tree")
    for name in "same", "own", "pushed", "far", "cached":
        tree.git("clone", "-q", "--mirror", library.path, f"vendor/{name}")
    repo.git("clone", "-q", "--mirror", library.path, "vendor/cached")
    for name in "far", "cached":
        tree.at(f"vendor/{name}").git("config", "remote.origin.url", "example.invalid:library")
    mirror = tree.at("vendor/own")
    own = mirror.git("commit-tree", "-m", "Idea", "-p", "main", "main^{tree}")
    mirror.git("branch", "idea", own)
    mirror.git("gc", "-q")
    mirror.git("push", "-q", "../pushed", "idea:refs/remotes/origin/idea")
    # Each would otherwise count on the other.
    tree.git("clone", "-q", "--mirror", "vendor/own", "vendor/second")
    # Its source still holds this commit, but only until `git gc`.
    library.git("branch", "old", old := library.git("commit-tree", "-m", "Old", "main^{tree}"))
    tree.git("clone", "-q", "--mirror", library.path, "vendor/backup")
    library.git("branch", "-D", "old")
    said = refusal(covey, "worktree", "remove", "tree", "--ignored")
    assert "nowhere else, in vendor/backup, vendor/far, vendor/own, vendor/pushed, vendor/second;" in said

    # Git lists this one's files, but for the one that has its commits.
    library.commit({"lib.txt": "later\n"})
    tree.git("clone", "-q", "--bare", f"file://{library.path}", "half.git")
    later = library.git("rev-parse", "HEAD")
    shutil.rmtree(library.path)
    covey.json("worktree", "remove", "tree", "--ignored", "--force")
    restore(covey, "tree")
    for path, commit in ("vendor/own", own), ("vendor/backup", old), ("half.git", later):
        assert commit in tree.at(path).git("rev-list", "--all")


def test_a_repository_with_the_other_object_format_is_saved_too(covey):
    repo = project(covey, {"a.txt": POEM})
    tree = worktree(covey, "tree")
    tree.git("init", "-q", "--object-format=sha256", "other")
    (other := tree.at("other")).commit({"b.txt": "b\n"})
    tree.write({"c.txt": "c\n"})
    assert [file["path"] for file in covey.json("diff", "tree")["files"]] == ["c.txt"]
    covey.json("worktree", "remove", "tree", "--force")
    restore(covey, "tree")
    assert other.git("show", "HEAD:b.txt") == "b"

    other.git("clone", "-q", "--bare", ".", remote := covey.root / "remote.git")
    other.git("remote", "add", "-f", "origin", remote)
    assert covey.json("finish", "tree")["status"] == "merged"
    assert repo.git("ls-files").split() == ["a.txt", "c.txt"]
    covey.json("worktree", "remove", "tree", "--force")
    assert not tree.path.exists()


def test_a_worktree_is_not_lost_with_the_host_that_was_making_it(covey):
    files = {".gitattributes": "slow filter=slow", "slow": "slow\n", ".worktreeinclude": "local.cfg"}
    repo, gate, began = project(covey, files), covey.root / "gate", covey.root / "began"
    repo.write({"local.cfg": "mine\n"})
    covey.json("isolate", "--setup", "touch ready")
    os.mkfifo(gate)
    repo.git("config", "filter.slow.smudge", f"ln -s $$ {began}; cat {gate} -")
    trust(covey, repo)

    def interrupt(name):
        """Kill the host while git checks the files out. It gives git's process group."""
        making = covey.popen("worktree", "new", name)
        eventually(began.is_symlink)
        group = os.getpgid(int(os.readlink(began)))
        began.unlink()
        crash(covey)
        making.communicate()
        eventually(lambda: covey.run("status").returncode == 0)
        return group

    os.killpg(interrupt("half"), signal.SIGKILL)
    eventually(lambda: repo.branches() == ["main"])
    interrupt("whole")
    assert setups(covey) == []
    gate.write_text("")
    eventually(lambda: setups(covey) == ["done"])
    whole = worktree_named(covey, "whole")
    assert (os.listdir(whole.path.parent), whole.read("local.cfg")) == (["whole"], "mine\n")
    assert [file["path"] for file in covey.json("diff", "whole")["files"]] == ["ready"]


def test_an_agent_asks_first_and_git_is_asked_again_when_the_owner_agrees(covey):
    project(covey, {"a.txt": POEM, ".gitignore": "*.log\n"})
    token = Shell(covey).token

    async def agent():
        async with mcp_over_http(covey, token) as session:
            (tool,) = (one for one in (await session.list_tools()).tools if one.name == "worktree")
            assert len(tool.model_dump_json(by_alias=True, exclude_none=True)) <= 720

            async def allowed(meanwhile=dict, **arguments):
                asking = asyncio.create_task(call(session, "worktree", **arguments))
                card = await asyncio.to_thread(only_card, covey)
                meanwhile()
                covey.run("approve", card["id"])
                return card, await asking

            assert "no worktrees" in await call(session, "worktree")
            assert "covey/mine" in (await allowed(action="new", name="mine"))[1]
            assert await call(session, "worktree", action="conflicts") == "No worktrees conflict."
            (log := worktree_named(covey, "mine").path / "a.log").touch()
            late, removal = log.with_name("late.txt"), {"action": "remove", "name": "mine", "ignored": True}
            card, answer = await allowed(late.touch, error=True, **removal)
            assert (card["detail"], "late.txt" in answer) == ("Ignored, and deleted:\n  a.log", True)
            late.unlink()
            assert "and its branch" in (await allowed(**removal))[1]

    asyncio.run(agent())
