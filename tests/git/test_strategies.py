"""Building a merge, a squash or a rebase without a working tree."""

import pytest

from covey.git.program import Git
from covey.git.strategies import Built, build
from tests.lab.repos import POEM, Repo


@pytest.fixture
def repo(tmp_path):
    repo = Repo.make(tmp_path / "repo", tmp_path, {"poem.txt": POEM})
    repo.git("switch", "-qc", "work")
    return repo


def built(repo, strategy, message="Message"):
    tip, head = repo.git("rev-parse", "main", "work").split()
    return build(Git.of(str(repo.path), repo.env), strategy, tip, head, message, replayed={}, signed=True)


def on_main(repo, files):
    repo.git("switch", "-q", "main")
    repo.commit(files)
    repo.git("switch", "-q", "work")


def test_a_rebase_gives_the_commits_that_git_would(repo):
    repo.git("mv", "poem.txt", "verse.txt")
    repo.git("commit", "-qm", "Rename\n\nIt is verse.", "--author", "Émile <e@example.com>", "--date", "@86400 +0530")
    repo.commit({"same.txt": "same\n"}, "The base has this too")
    repo.commit({"b.txt": "b\n"}, "Add b")
    on_main(repo, {"poem.txt": POEM.replace("line 3\n", "three\n"), "same.txt": "same\n"})
    ours = built(repo, "rebase").commit
    repo.git("rebase", "-q", "main")
    logs = [repo.git("log", "--date=raw", "--format=%T %an %ae %ad %B", f"main..{head}") for head in (ours, "work")]
    assert (logs[0], logs[0].count("@example.com")) == (logs[1], 2)


def test_a_rebase_that_would_drop_what_a_merge_commit_changed_is_a_conflict(repo):
    repo.commit({"a.txt": "a\n"})
    on_main(repo, {"b.txt": "b\n"})
    repo.git("merge", "-q", "--no-commit", "main")
    repo.commit({"only in the merge": "x\n"})
    assert built(repo, "rebase") == Built(conflicts=["only in the merge"])
    assert built(repo, "merge").commit == repo.git("rev-parse", "work")


def test_one_commit_on_the_tip_is_its_own_squash_unless_the_message_differs(repo):
    head = repo.commit({"a.txt": "a\n"}, "Add a")
    assert [built(repo, "squash", "Add a").commit, built(repo, "rebase").commit] == [head, head]
    assert repo.git("log", "--format=%s", built(repo, "squash").commit) == "Message\nChange"


@pytest.mark.parametrize("strategy", ["squash", "rebase"])
def test_changes_that_cancel_out_bring_nothing(repo, strategy):
    repo.commit({"a.txt": "a\n"})
    repo.git("revert", "--no-edit", "HEAD")
    on_main(repo, {"b.txt": "b\n"})
    assert built(repo, strategy) == Built()
