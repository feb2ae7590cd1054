"""Which turns there are, and what each is known to have changed."""

import asyncio
import json
import shutil

from covey.features.checkpoints.followed_trees import FollowedTrees
from covey.features.checkpoints.recorder import PATIENCE_SECONDS
from tests.lab.coders import BOX, Coder, files_in, install_coder
from tests.lab.files import write
from tests.lab.panes import Shell, report
from tests.lab.repos import trust, worktree


def test_a_turn_has_what_changed_during_it_and_nothing_from_between_turns(coder, repo):
    repo.write({"mine.txt": "before\n"})
    git_folder = files_in(repo.path / ".git")
    with coder.turn("Tidy\n  up"):
        repo.write({"new/deep/file.txt": "new\n", "build/out": "ignored", ".env": "ignored"})
        repo.edit("poem.txt", "line 3\n", "three\n")
        (repo.path / "src/app.py").unlink()
        (repo.path / "run.sh").chmod(0o755)
        (repo.path / "link").symlink_to("poem.txt")
    repo.write({"mine.txt": "between\n"})
    with coder.turn("Only talk", how="failed"):
        pass
    first, second = coder.turns()
    assert first["files"] == ["link", "new/deep/file.txt", "poem.txt", "run.sh", "src/app.py"]
    assert (first["status"], first["prompt"], first["added"], first["removed"]) == ("answered", "Tidy up", 3, 2)
    assert (second["status"], second["files"], second["problem"]) == ("failed", [], None)
    assert coder.turns("--failed") == [second]
    assert coder.host.json("wait", "--turn", first["turn"])["reply"] == "Done"
    assert files_in(repo.path / ".git") == git_folder

    coder.host.advance(7200)
    assert (coder.turns("--since", "1h"), len(coder.turns("--since", "3h"))) == ([], 2)
    assert "such as 2h" in coder.host.json("turns", "--since", "soon", code=2)["error"]
    assert coder.host.json("turns", "--last", 1) == {"turns": [second], "more": True}
    assert "5 files +3 -2" in coder.host.run("turns").stdout


def test_a_prompt_from_covey_is_one_turn_with_its_own_id(coder, repo):
    host = coder.host
    finish = host.begin("prompt", coder.id, "Write it", "--json")
    host.advance(0.5)
    assert host.program(coder.id).typed.endswith(b"\r")
    # The checkpoint came before the paste, and not with the hook.
    repo.write({"early.txt": "written at once\n"})
    with coder.turn("Write it"):
        repo.write({"late.txt": "written later\n"})
    (turn,) = coder.turns()
    assert f'"turn": {turn["turn"]},' in finish().stdout
    assert (turn["files"], turn["sender"]) == (["early.txt", "late.txt"], "the owner")


def test_a_prompt_at_launch_has_its_checkpoint_before_the_agent_starts(coder, repo):
    other = Coder(coder.host, "--prompt", "Begin")
    repo.write({"early.txt": "written at once\n"})
    with other.turn("Begin"):
        pass
    assert [(turn["turn"], turn["files"]) for turn in other.turns()] == [(other.opened["turn"], ["early.txt"])]


def test_words_added_to_a_turn_belong_to_it(coder, repo):
    with coder.turn("First"):
        repo.write({"a": "a"})
        coder.begin("And also")
        repo.write({"b": "b"})
    assert [(turn["prompt"], turn["files"]) for turn in coder.turns()] == [("First", ["a", "b"])]


def test_a_turn_that_follows_with_no_rest_between_is_its_own(coder, repo):
    coder.begin("First")
    repo.write({"a": "a"})
    coder.hook(event="ended", how="answered", text="Done")
    with coder.turn("Second"):
        repo.write({"b": "b"})
    assert [(turn["status"], turn["files"]) for turn in coder.turns()] == [("answered", ["a"]), ("answered", ["b"])]


def test_an_agent_without_hooks_is_followed_by_its_state(coder, repo):
    host = coder.host
    for state in "working", "idle":
        report(host, coder.id, f"state={state}")
    assert coder.turns() == [], "Work that nobody has asked for is only the agent starting."
    host.json("send", coder.id, "Go", "--enter")
    host.print_in_pane(coder.id, BOX)
    report(host, coder.id, "state=working")
    repo.write({"a": "a"})
    report(host, coder.id, "state=done")
    assert [(turn["status"], turn["prompt"], turn["files"]) for turn in coder.turns()] == [("answered", "", ["a"])]


def test_an_agent_with_only_hooks_ends_its_turn_by_its_hook(coder, repo):
    host = coder.host
    write(host.home, {"agents/coder.toml": 'name = "Coder"\nexecutables = ["coder"]\nhooks = "covey"'})
    host.crash()
    env = host.program(host.json("new", "--agent", "coder")["pane"]).process.env
    for name in "a", "b":
        host.run("hook", stdin=json.dumps({"event": "started", "key": name, "prompt": name}), env=env)
        host.advance(60)
        repo.write({name: name})
        host.run("hook", stdin=json.dumps({"event": "ended", "key": name, "how": "answered"}), env=env)
        host.settled()
    assert [(one["status"], one["files"]) for one in host.json("turns")["turns"]] == [
        ("answered", ["a"]),
        ("answered", ["b"]),
    ]


def test_a_turn_outlasts_a_crash_and_its_diff_outlasts_the_repository(coder, repo):
    host = coder.host
    repo.write({"notes.txt": "uncommitted\n"})
    with coder.turn():
        repo.write({"notes.txt": "first half\n"})
        host.crash()
        host.advance(5)
        repo.edit("poem.txt", "line 1\n", "second half\n")
    turn = coder.last()
    assert (turn["files"], turn["status"], turn["cautions"]) == (["notes.txt", "poem.txt"], "answered", [])
    host.json("close", coder.id)
    shutil.rmtree(repo.path / ".git")
    host.crash()
    assert host.json("turns", coder.handle)["turns"] == [turn]
    shown = host.run("diff", "--turn", turn["turn"]).stdout
    assert "-uncommitted\n+first half" in shown
    assert "-line 1\n+second half" in shown


def test_a_turn_that_ended_while_covey_was_down_says_so(coder, repo):
    coder.begin()
    repo.write({"a": "a"})
    coder.host.cut_power()
    coder.host.start()
    turn = coder.host.json("turns")["turns"][0]
    assert (turn["files"], turn["status"]) == (["a"], "unconfirmed")
    assert "Covey was not running when the turn ended" in coder.undo(code=1)["error"]


def test_a_turn_in_a_worktree_is_apart_from_one_in_the_folder(coder, repo):
    tree = worktree(coder.host, "side")
    other = Coder(coder.host, "--cwd", tree.path)
    with coder.turn(), other.turn():
        repo.write({"here": "1"})
        tree.write({"there": "2"})
    assert [(one.last()["files"], one.last()["cautions"]) for one in (coder, other)] == [
        (["here"], []),
        (["there"], []),
    ]
    turn = other.last()["turn"]
    assert "=== there" in coder.host.run("diff", "side", "--turn", turn).stdout
    assert "not in 'elsewhere'" in coder.host.json("diff", "elsewhere", "--turn", turn, code=1)["error"]
    assert other.undo()["files"] == ["there"]


def test_outside_a_repository_a_turn_is_listed_and_says_why_it_has_no_checkpoints(stopped_host):
    install_coder(stopped_host)
    stopped_host.start()
    coder = Coder(stopped_host)
    with coder.turn():
        pass
    assert "is not in a git repository" in coder.last()["problem"]
    assert "`git init` makes one" in coder.undo(code=1)["error"]
    assert "`git init` makes one" in stopped_host.json("diff", "--turn", 1, code=1)["error"]


def test_an_untrusted_repository_runs_no_filter_and_a_trusted_one_does(coder, repo):
    ran = coder.host.root / "ran"
    repo.git("config", "filter.mark.clean", f": > {ran}; /bin/cat")
    repo.write({".gitattributes": "*.txt filter=mark\n"})
    assert "is not trusted" in coder.writes(repo, {"a.txt": "a"})["problem"]
    assert not ran.exists()
    trust(coder.host, repo)
    assert coder.writes(repo, {"b.txt": "b"})["files"] == ["b.txt"]
    assert ran.exists()


def test_checkpoints_can_be_turned_off(coder, repo):
    coder.host.json("settings", "checkpoints.enabled", "false")
    assert "`checkpoints.enabled`" in coder.writes(repo, {"a": "a"})["problem"]


def test_old_and_surplus_checkpoints_go_and_leave_nothing_on_the_disk(coder, repo):
    host = coder.host
    kept = host.home / "checkpoints"
    coder.writes(repo, {"a": "a"})
    host.advance(10 * 86400)
    coder.writes(repo, {"b": "b"})
    host.advance(5 * 86400)
    assert [turn["can_undo"] for turn in coder.turns()] == [False, True]
    assert "deleted after 14 days" in coder.undo("--turn", 1, code=1)["error"]

    one_turn = sum(path.lstat().st_blocks * 512 for path in [kept / "turns/2", *(kept / "turns/2").rglob("*")])
    host.json("settings", "checkpoints.megabytes", 1.5 * one_turn / (1 << 20))
    coder.writes(repo, {"c": "c"})
    host.advance(2)
    assert [(turn["files"], turn["can_undo"]) for turn in coder.turns()][1:] == [(["b"], False), (["c"], True)]
    assert "too much to keep" in coder.writes(repo, {"d": "d" * 2 * one_turn})["problem"]
    host.json("close", coder.id)
    host.advance(60)
    assert [str(path.relative_to(kept)) for path in kept.glob("*/*")] == ["turns/3"]


def test_an_agent_sees_its_workspace_and_no_secret(coder, repo):
    host = coder.host
    secret = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    with coder.turn(f"Use {secret}"):
        repo.write({"settings.py": "DB_PASSWORD = 'hunter2hunter2'\n", "key.bin": f"\0{secret}"})
    shell = Shell(host)
    for command in "turns", "diff --turn 1", "diff --turn 1 --patch", "diff --patch", "diff --turn 1 --json":
        shown = shell.run(f"covey {command}").out
        assert "[redacted]" in shown
        assert not any(text in shown for text in (secret, "hunter2", "GIT binary patch"))

    (elsewhere := host.root / "elsewhere").mkdir()
    host.json("workspace", "new", elsewhere)
    stranger = Shell(host, "--workspace", "elsewhere")
    assert stranger.run("covey turns --json").json["turns"] == []
    for command in f"turns {coder.id}", "diff --turn 1":
        stranger.begin(f"covey {command}")
    assert [card["tool"] for card in host.json("approvals")["approvals"]] == ["turns", "diff"]
    with coder.turn():
        Coder(host, "--workspace", "project").writes(repo, {"plans.txt": "1"})
    assert "Turn 2 changed 1 file." in Shell(host, "--workspace", "elsewhere").run(f"covey undo {coder.id}").out


def test_an_agent_that_waits_for_a_slow_checkpoint_has_not_ended_its_turn(coder, repo, monkeypatch):
    take = FollowedTrees.take

    async def take_slowly(*args):
        monkeypatch.setattr(FollowedTrees, "take", take)
        await asyncio.sleep(PATIENCE_SECONDS - 0.1)
        return await take(*args)

    coder.writes(repo, {})
    monkeypatch.setattr(FollowedTrees, "take", take_slowly)
    with coder.turn():
        coder.host.advance(1)
        repo.write({"a": "a"})
    assert [(turn["status"], turn["files"]) for turn in coder.turns()[1:]] == [("answered", ["a"])]
