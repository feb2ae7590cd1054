"""Diffs, and the notes on their lines."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from covey.features.review.line_anchors import follow
from covey.git.diff import hunks_in
from tests.lab.repos import POEM, Repo, project, worktree


def test_every_kind_of_change_is_shown_and_a_waiting_call_hears_of_the_next(covey):
    assert "not in a git repository" in covey.json("diff", code=1)["error"]
    repo = project(covey, None)
    repo.write({"a.txt": POEM})
    assert [(one["change"], one["added"]) for one in covey.json("diff")["files"]] == [("untracked", 40)]
    library = Repo.make(covey.root / "library", covey.user_home, {"lib.txt": "one\n"})
    repo.git("submodule", "add", "-q", library.path, "lib")
    start = {"old näme.txt": POEM.upper(), "gone.txt": "gone\n", "run.sh": "true\n", "link": "text\n", "dos": "a\r\n"}
    repo.commit(start | {".gitignore": "*.log\n"})
    for setting in "diff.noprefix=true", "color.ui=always", "diff.external=false", "diff.suppressBlankEmpty=true":
        repo.git("config", *setting.split("="))

    repo.edit("a.txt", "line 3\n", "diff --git a/x b/x\n\n@@ -1 +1 @@\n")
    (repo.path / "old näme.txt").rename(repo.path / 'new "name".txt')
    (repo.path / "gone.txt").unlink()
    (repo.path / "run.sh").chmod(0o755)
    (repo.path / "link").unlink()
    (repo.path / "link").symlink_to("/etc/passwd")
    os.mkfifo(repo.path / "pipe")
    repo.at("lib").commit({"lib.txt": "two\n"})
    # macOS refuses a name that is not UTF-8.
    latin = os.fsdecode(b"latin\xe9") if sys.platform == "linux" else "latin\ufffd"
    odd = {latin: b"caf\xe9", "*.txt": "x" * 5000 + "\n", "dos": "a\r\nb\r\n", "x.log": "ignored"}
    repo.write(odd | {"picture.png": b"\x89PNG\0\1", "large.txt": "x\n" * 3000, "huge.txt": "x" * (9 << 20)})
    answer = covey.json("diff")
    files = {one["path"]: one for one in answer["files"]}
    assert {path: (one["change"], one["omitted"]) for path, one in files.items()} == {
        **dict.fromkeys(["a.txt", "dos", "lib", "link", "run.sh"], ("modified", None)),
        **dict.fromkeys(["*.txt", "latin\ufffd"], ("untracked", None)),
        'new "name".txt': ("renamed", None),
        "gone.txt": ("deleted", None),
        "picture.png": ("untracked", "binary"),
        "large.txt": ("untracked", "large"),
        "huge.txt": ("untracked", "huge"),
    }

    def lines(path):
        return [line for hunk in files[path]["hunks"] for line in hunk["lines"]]

    assert lines("a.txt")[2:6] == ["-line 3", "+diff --git a/x b/x", "+", "+@@ -1 +1 @@"]
    assert (lines("link")[:2], lines("dos")) == (["-text", "+/etc/passwd"], [" a\r", "+b\r"])
    assert (len(lines("*.txt")[0]), lines("lib")[1][:18]) == (2002, "+Subproject commit")
    assert (files["run.sh"]["new_mode"], files['new "name".txt']["old_path"]) == ("100755", "old näme.txt")
    assert len(covey.json("diff", "--file", "large.txt")["files"][0]["hunks"][0]["lines"]) == 3000
    assert "=== picture.png (untracked, binary, 6 bytes)" in covey.run("diff").stdout

    waiting = covey.popen("diff", "--json", "--since", answer["revision"])
    repo.write({"deep/er/late.txt": "late\n"})
    assert "deep/er/late.txt" in [one["path"] for one in json.loads(waiting.communicate()[0])["files"]]
    assert [one["path"] for one in covey.json("diff", "--file", "deep")["files"]] == ["deep/er/late.txt"]
    assert "no file deeep" in covey.json("diff", "--file", "deeep", code=1)["error"]


def test_notes_follow_their_lines_through_edits_commits_renames_and_a_restart(covey):
    repo = project(covey, {"a.txt": POEM})
    tree = worktree(covey, "one")
    tree.edit("a.txt", "line 10\n", "ten\n")
    tree.commit()
    repo.commit({"later.txt": "The base moves on.\n"})
    assert covey.json("diff", "one")["files"] == []
    assert [one["path"] for one in covey.json("diff", "--against", "base", cwd=tree.path)["files"]] == ["a.txt"]

    def review(*args, **options):
        return covey.json("review", *args, cwd=tree.path, **options)

    def places():
        return [(one["path"], one["line"], one["code"], one["outdated"]) for one in review("list")["notes"]]

    review("add", "a.txt:10", "Why a word?")
    review("add", "a.txt:20", "Keep this")
    review("add", "a.txt:30", "Drop this")
    assert "no line 41" in review("add", "a.txt:41", "x", code=1)["error"]
    assert "no file b.txt" in review("add", "b.txt:1", "x", code=1)["error"]
    assert "is not in" in review("add", "../../../a.txt:1", "x", code=1)["error"]
    tree.write({"a.txt": "new\nnew\n" + tree.read("a.txt").replace("line 30\n", "").replace("line 20", "  line 20")})
    tree.git("mv", "a.txt", "b.txt")
    tree.commit()
    covey.json("restart")
    assert places() == [("b.txt", 12, "ten", False), ("b.txt", 22, "line 20", False), ("b.txt", 32, "line 30", True)]
    assert covey.json("review")["notes"] == []
    assert "No agent is working" in review("send", code=1)["error"]
    review("edit", 1, "Better")
    review("remove", 2)
    assert [one["text"] for one in review("list")["notes"]] == ["Better", "Drop this"]
    review("clear")
    assert places() == []


@given(st.lists(st.sampled_from(["keep", "drop", "insert", "indent", "move"]), min_size=1, max_size=25))
def test_a_line_that_is_still_there_is_found(fates):
    old, new, moved = [f"line {number}" for number in range(len(fates))], [], []
    for line, fate in zip(old, fates, strict=True):
        new += {"keep": [line], "insert": [f"before {line}", line], "indent": [f"  {line}"]}.get(fate, [])
        moved += [line] * (fate == "move")
    new += moved
    with tempfile.TemporaryDirectory() as folder:
        for name, lines in ("old", old), ("new", new):
            Path(folder, name).write_text("".join(f"{line}\n" for line in lines))
        command = ["git", "diff", "--no-index", "-U0", "old", "new"]
        patch = subprocess.run(command, cwd=folder, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)
    hunks = next(iter(hunks_in(patch.stdout).values()), [])
    for number, (line, fate) in enumerate(zip(old, fates, strict=True), 1):
        place, same = follow(number, hunks)
        assert same == (fate != "drop")
        assert new[place - 1].strip() == line if same else 1 <= place <= len(new) + 1
