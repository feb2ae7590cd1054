"""Undoing and redoing turns."""

import asyncio
import os
import shutil
from contextlib import suppress

import pytest

from covey.features.checkpoints import undoer
from covey.features.checkpoints.retention import DAY
from covey.git.snapshots.snapshots import LARGEST
from tests.lab.coders import Coder, files_in, install_coder
from tests.lab.panes import Shell, only_card
from tests.lab.repos import POEM, Repo, worktree


def change_everything(repo):
    repo.write({"new/deep/file.txt": "new\n", "image.bin": bytes(range(256)), "notes.txt": b"caf\xe9 au lait\n"})
    repo.write({':odd "name"\n*.txt': "odd", os.fsdecode(b"caf\xe9"): "no line break"})
    repo.edit("poem.txt", "line 3\n", "three\r\n")
    (repo.path / "run.sh").chmod(0o755)
    (repo.path / "link").symlink_to("poem.txt")
    shutil.rmtree(repo.path / "src")
    repo.write({"src": "a file where a folder was\n"})
    (repo.path / "draft").unlink()
    repo.write({"draft/one.txt": "a folder where a file was\n"})


def test_an_undo_and_a_redo_are_exact_and_leave_git_alone(coder, repo):
    repo.write({"notes.txt": b"caf\xe9\n", "draft": "mine\n", "staged.txt": "staged\n"})
    (repo.path / "notes.txt").chmod(0o600)
    repo.git("add", "staged.txt")
    before = files_in(repo.path)
    with coder.turn():
        change_everything(repo)
    after = files_in(repo.path)
    git_folder = files_in(repo.path / ".git")
    for _ in range(2):
        undone = coder.undo()
        assert (undone["status"], undone["files"]) == ("undone", coder.last()["files"])
        assert (files_in(repo.path), coder.last()["undone"]) == (before, True)
        assert "is undone already" in coder.undo("--turn", 1, code=1)["error"]
        assert coder.undo("--redo")["status"] == "undone"
        assert (files_in(repo.path), coder.last()["undone"]) == (after, False)
    assert files_in(repo.path / ".git") == git_folder
    assert "no turn that has been undone" in coder.undo("--redo", code=1)["error"]


@pytest.mark.parametrize("of_turn", [["--turn", 1], []])
def test_git_applies_the_patch(coder, repo, of_turn):
    repo.commit({"notes.txt": b"caf\xe9\n", "draft": "mine\n"})
    copy = Repo(shutil.copytree(repo.path, coder.host.root / "copy"), repo.home)
    with coder.turn():
        change_everything(repo)
    printed = coder.host.run("diff", *of_turn, "--patch")
    assert printed.stderr == ""
    (patch := coder.host.root / "turn.patch").write_bytes(printed.stdout.encode())
    copy.git("apply", patch)
    assert files_in(copy.path) == files_in(repo.path)
    stat = coder.host.run("diff", *of_turn, "--stat", "--file", "poem.txt").stdout
    assert stat == "poem.txt  modified  +1 -1\n1 file, +1 -1\n"
    assert "either --stat or --patch" in coder.host.json("diff", *of_turn, "--stat", "--patch", code=2)["error"]


def test_later_edits_stay_and_a_conflict_changes_nothing(coder, repo):
    with coder.turn():
        repo.edit("poem.txt", "line 3\n", "the agent's\n")
        repo.write({"new.txt": "new\n"})
    repo.edit("poem.txt", "the agent's\n", "the person's\n")
    repo.edit("poem.txt", "line 30\n", "thirty\n")
    edited = files_in(repo.path)
    refused = coder.undo(code=1)
    assert (refused["status"], refused["files"], files_in(repo.path)) == ("conflict", ["poem.txt"], edited)
    assert coder.host.json("activity", "--last", 1)["activity"][0]["outcome"] == "conflict"

    repo.edit("poem.txt", "the person's\n", "the agent's\n")
    assert coder.undo()["files"] == ["new.txt", "poem.txt"]
    assert repo.read("poem.txt") == POEM.replace("line 30\n", "thirty\n")
    repo.edit("poem.txt", "line 20\n", "twenty\n")
    coder.undo("--redo")
    assert all(line in repo.read("poem.txt") for line in ("the agent's", "twenty", "thirty"))


def test_undo_goes_back_turn_by_turn_and_redo_comes_forward(coder, repo):
    for text in "one", "two":
        coder.writes(repo, {"a": text})
    coder.writes(repo, {})
    assert [coder.undo()["turn"], coder.undo()["turn"]] == [2, 1]
    assert "no turn that changed files" in coder.undo(code=1)["error"]
    assert "changed no file" in coder.undo("--turn", 3, code=1)["error"]
    assert [coder.undo("--redo")["turn"], coder.undo("--redo")["turn"], repo.read("a")] == [1, 2, "two"]


def test_commits_stay_and_an_undo_outlasts_rewritten_history(coder, repo):
    repo.commit({"poem.txt": "only in this commit\n"})
    with coder.turn():
        repo.write({"poem.txt": "the agent's\n"})
        repo.git("commit", "-qa", "--amend", "-m", "Amended")
    head = repo.git("rev-parse", "HEAD")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    assert coder.writes(repo, {"run.sh": "false\n"})["files"] == ["run.sh"]
    assert "That stays" in coder.undo("--turn", 1)["notes"][0]
    assert (repo.read("poem.txt"), repo.git("rev-parse", "HEAD")) == ("only in this commit\n", head)
    assert repo.status() == " M poem.txt\n M run.sh"


def test_another_agent_in_the_folder_is_named_before_anything_changes(coder, repo):
    other = Coder(coder.host)
    other.writes(repo, {"earlier": "1"})
    with coder.turn():
        repo.write({"mine": "1"})
        other.writes(repo, {"theirs": "2"})
    assert coder.undo(code=1)["error"].startswith(f"{other.handle} also worked in this folder during the turn")
    assert repo.read("theirs") == "2"
    assert [bool(turn["cautions"]) for turn in other.turns()] == [False, True]

    coder.host.json("policy", "set", "undo", "allow")
    Shell(coder.host).begin(f"covey undo {coder.id} --force")
    assert other.handle in only_card(coder.host)["warning"]
    with other.turn():
        assert "is in turn" in other.undo(code=1)["error"]
        assert coder.undo("--force")["files"] == ["mine", "theirs"]
    assert "An undo changed this folder during the turn" in other.last()["cautions"][0]


def test_an_agents_undo_needs_a_card_and_the_turns_agent_is_told(coder, repo):
    coder.writes(repo, {"a.txt": "a"})
    shell = Shell(coder.host)
    finish = shell.begin(f"covey undo {coder.id} --json")
    card = only_card(coder.host)
    assert (card["tool"], card["detail"], repo.read("a.txt")) == ("undo", "a.txt", "a")
    coder.host.json("approve", card["id"])
    assert finish().json["status"] == "undone"
    assert "undid the changes of one of your turns (turn 1), in: a.txt" in coder.hook(event="listening")
    coder.undo("--redo")
    assert "The owner brought back the undone changes" in coder.hook(event="listening")


def test_an_ignored_file_is_never_taken_for_the_turns(coder, repo):
    repo.write({".env": "the person's\n", "notes.txt": "the person's too\n"})
    assert coder.writes(repo, {".gitignore": "notes.txt\n"})["files"] == [".gitignore"]
    coder.undo()
    with coder.turn():
        repo.git("add", "-f", ".env")
        repo.commit({".gitignore": "build/\n.env\nmore\n"})
    assert coder.undo()["files"] == [".gitignore"]
    assert (repo.read(".env"), repo.read("notes.txt")) == ("the person's\n", "the person's too\n")


def test_a_huge_file_is_named_and_left_alone(coder, repo):
    huge = b"x" * (LARGEST + 1)
    turn = coder.writes(repo, {"huge": huge, "small": "small"})
    assert (turn["files"], turn["left_out"]) == (["huge", "small"], ["huge"])
    for of_turn in ["--turn", 1], []:
        assert "A patch cannot hold huge" in coder.host.json("diff", *of_turn, "--patch", code=1)["error"]
    repo.write({"small": huge})
    assert coder.undo(code=1)["files"] == ["small"]
    repo.write({"small": "small"})
    undone = coder.undo()
    assert (undone["files"], repo.status()) == (["small"], "?? huge")
    assert "Left alone" in undone["notes"][0]


def test_nothing_is_written_through_a_link_or_over_a_folder(coder, repo):
    (outside := coder.host.root / "outside").mkdir()
    with coder.turn():
        shutil.rmtree(repo.path / "src")
        (repo.path / "run.sh").unlink()
    (repo.path / "src").symlink_to(outside)
    repo.write({"run.sh/inner": "the person's"})
    assert coder.undo(code=1)["files"] == ["run.sh", "src/app.py"]
    assert not any(outside.iterdir())


def test_a_file_that_is_saved_during_an_undo_is_kept(coder, repo, monkeypatch):
    coder.writes(repo, {"a": "a", "poem.txt": "the agent's", "z": "z"})
    write_out = undoer.write_out

    def save_meanwhile(*args):
        repo.write({"poem.txt": "saved just now"})
        return write_out(*args)

    monkeypatch.setattr(undoer, "write_out", save_meanwhile)
    expected = files_in(repo.path) | {"poem.txt": (0o644, b"saved just now")}
    assert "poem.txt changed during the undo" in coder.undo(code=1)["error"]
    assert (files_in(repo.path), coder.last()["undone"]) == (expected, False)


def test_line_ends_come_back_as_a_checkout_writes_them(coder, repo):
    repo.commit({".gitattributes": "*.bat text eol=crlf\n", "go.bat": "one\r\ntwo\r\n"})
    assert coder.writes(repo, {"go.bat": "one\r\nthree\r\n"})["added"] == 1
    coder.undo()
    assert (repo.path / "go.bat").read_bytes() == b"one\r\ntwo\r\n"


def test_an_undo_waits_for_the_end_of_a_merge(coder, repo):
    coder.writes(repo, {"a": "a"})
    repo.write({".git/MERGE_HEAD": repo.git("rev-parse", "HEAD")})
    assert "in the middle of a merge" in coder.undo(code=1)["error"]


def test_a_repository_with_no_commit_and_long_object_ids(stopped_host):
    repo = Repo(stopped_host.folder, stopped_host.user_home)
    repo.git("init", "-q", "--object-format=sha256")
    install_coder(stopped_host)
    stopped_host.start()
    coder = Coder(stopped_host)
    coder.writes(repo, {"first.txt": "first\n"})
    assert (coder.undo()["files"], files_in(repo.path)) == (["first.txt"], {})


def test_work_that_lands_during_a_turn_is_not_undone_without_a_warning(coder, repo):
    worktree(coder.host, "fix").commit({"landed.txt": "another agent's\n"})
    with coder.turn():
        repo.write({"mine.txt": "1"})
        coder.host.json("finish", "fix")
    assert "came from commits" in coder.undo(code=1)["error"]
    with coder.turn():
        repo.git("switch", "-qc", "topic")
        repo.commit({"mine.txt": "2"})
        repo.git("reset", "-q")
    assert coder.last()["cautions"] == []
    with coder.turn():
        repo.git("switch", "-q", "main")
    assert "came from commits" in coder.last()["cautions"][0]


def test_a_file_that_no_checkpoint_held_is_not_deleted_without_a_warning(coder, repo):
    repo.write({".env": "the only copy", "data/.gitignore": "*\n", "data/results": "a month's work"})
    for name in ".env", "data/results", "run.sh":
        os.utime(repo.path / name, (1, 1))
    with coder.turn():
        (repo.path / ".env").rename(repo.path / "settings")
        (repo.path / "data/.gitignore").unlink()
        (repo.path / "run.sh").rename(repo.path / "start.sh")
    assert "only copy of data/results, settings," in coder.undo(code=1)["error"]


def test_a_turn_that_ends_during_an_undo_is_warned_of_it(coder, repo, monkeypatch):
    coder.writes(repo, {"a": "a"})
    other = Coder(coder.host)
    other.begin()
    carry_out = undoer.Undoer._carry_out

    async def end_the_turn_first(self, *args):
        self.recorder.end(self.lookup.turns.get(2))
        await asyncio.sleep(0)
        await carry_out(self, *args)

    monkeypatch.setattr(undoer.Undoer, "_carry_out", end_the_turn_first)
    coder.undo()
    assert other.last()["files"] == ["a"]
    assert "An undo changed this folder" in "".join(other.last()["cautions"])


def test_an_undo_follows_its_worktree_and_keeps_out_of_a_later_one(coder, repo):
    tree = worktree(coder.host, "fix")
    inside = Coder(coder.host, "--cwd", tree.path)
    inside.writes(tree, {"a": "a"})
    moved = tree.at(tree.path.parent / "moved")
    with inside.turn():
        tree.write({"b": "b"})
        repo.git("worktree", "move", tree.path, moved.path)
        coder.host.json("worktree", "list")
    assert [inside.undo()["files"], inside.undo()["files"], moved.status()] == [["b"], ["a"], ""]

    tree = worktree(coder.host, "again")
    inside = Coder(coder.host, "--cwd", tree.path)
    inside.writes(tree, {"c": "c"})
    coder.host.json("close", inside.id)
    coder.host.json("finish", "again", "--remove")
    assert "`diff --turn ID` still shows" in inside.undo(code=1)["error"]
    coder.host.advance(1)
    assert worktree(coder.host, "again").path == tree.path
    assert "`diff --turn ID` still shows" in inside.undo(code=1)["error"]


def test_one_file_under_two_spellings_is_not_deleted(coder, repo):
    with coder.turn():
        repo.git("mv", "poem.txt", "Poem.txt")
    # Where case does not count, both names lead to the file already.
    with suppress(FileExistsError):
        os.link(repo.path / "Poem.txt", repo.path / "poem.txt")
    assert coder.undo(code=1)["files"] == ["Poem.txt", "poem.txt"]


def test_a_redo_is_possible_for_as_long_as_an_undo_was(coder, repo):
    coder.writes(repo, {"a": "a"})
    coder.host.json("close", coder.id)
    coder.host.advance(13 * DAY)
    coder.undo()
    coder.host.advance(2 * DAY)
    assert coder.undo("--redo")["files"] == ["a"]


def test_an_undo_keeps_the_line_ends_that_git_does_not_store(coder, repo):
    repo.commit({".gitattributes": "* text=auto\n", "table.csv": "one\r\ntwo\r\n"})
    coder.writes(repo, {"table.csv": "one\r\nthree\r\n"})
    coder.undo()
    assert (repo.path / "table.csv").read_bytes() == b"one\r\ntwo\r\n"


def test_a_mode_is_no_change_where_git_ignores_modes(coder, repo):
    repo.git("config", "core.fileMode", "false")
    for name in "run.sh", "poem.txt":
        (repo.path / name).chmod(0o755)
    before = files_in(repo.path)
    assert coder.writes(repo, {"run.sh": "false\n", "poem.txt": POEM})["files"] == ["run.sh"]
    coder.undo()
    assert files_in(repo.path) == before
