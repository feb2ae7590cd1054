"""What a diff and a review leave out, and how they say so."""

import os

import psutil
import pytest

from covey.git import program
from tests.lab.callers import Owner
from tests.lab.host import end
from tests.lab.panes import busy_agent
from tests.lab.repos import project


def test_a_git_that_takes_too_long_is_ended_with_all_that_it_started(tmp_path, monkeypatch):
    monkeypatch.setattr(program, "LIMIT_SECONDS", 0.3)
    git = program.Git(str(tmp_path), {"PATH": os.environ["PATH"], "HOME": str(tmp_path)})
    with pytest.raises(program.GitError, match="`git slow` took more than"):
        git.using("alias.slow=!sleep 600; true").run("slow")
    assert end({one for one in psutil.process_iter(["cwd"]) if one.info["cwd"] == str(tmp_path)}) == []


@pytest.mark.linux
def test_what_is_too_large_is_named_and_nothing_is_lost(covey):
    repo, owner = project(covey, {"a": "a\n", "shrunk": "x" * ((8 << 20) + 1)}), Owner(covey)
    repo.write({f"lines-{count}": "x\n" * count for count in (1500, 1501, 20_001)})
    repo.write({"a": f"{'b' * 2000}\n{'c' * 2001}\n", "shrunk": "x\n", "grown": "x" * ((8 << 20) + 1)})
    files = {one["path"]: one for one in owner("diff")["files"]}
    omitted = {path: one["omitted"] for path, one in files.items() if one["omitted"]}
    assert omitted == {"lines-1501": "large", "lines-20001": "huge", "shrunk": "huge", "grown": "huge"}
    assert files["a"]["hunks"][0]["lines"] == ["-a", f"+{'b' * 2000}", f"+{'c' * 2000}…"]
    assert covey.run("diff").stdout.endswith("`diff --file PATH` shows a large file.\n")
    assert len(owner("diff", file="lines-1501")["files"][0]["hunks"][0]["lines"]) == 1501
    assert "grown is larger than 8 MiB" in owner.refused("review", action="add", note="grown:1", text="Why?")

    # Seven of these are more than one prompt.
    for _ in range(7):
        owner("review", action="add", note="a:1", text="𝑥" * 4000)
    agent = busy_agent(covey)
    first, second = (owner("review", action="send", pane=agent)["done"] for _ in range(2))
    assert (first[:14], second[:14]) == ("Queued 6 notes", "Queued 1 note ")
    assert ("no room for the other 1" in first, "no room" in second) == (True, False)

    # Together these names are more than a command line takes. Each is longer than macOS allows.
    folder = "/".join(["f" * 220] * 4)
    repo.commit()
    repo.write({f"{folder}/{number:0200}": "x\n" for number in range(2001)})
    many = owner("diff")
    assert (sum(bool(one["hunks"]) for one in many["files"]), many["more_files"]) == (2000, 1)
