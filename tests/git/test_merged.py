"""Telling whether a branch's changes are in its base."""

import pytest

from covey.git.merged import is_merged
from covey.git.program import Git
from tests.lab.repos import POEM, Repo

LANDINGS = {
    "merge": [["merge", "-q", "--no-edit", "work"]],
    "squash": [["merge", "-q", "--squash", "work"], ["commit", "-qm", "Squashed"]],
    "rebase": [["cherry-pick", "main..work"]],
}


@pytest.fixture
def repo(tmp_path):
    """A repository on main, which has moved on since the branch `work` left it at the tag `start`."""
    repo = Repo.make(tmp_path / "repo", tmp_path, {"poem.txt": POEM, "old.txt": "old\n"})
    repo.git("tag", "start")
    repo.git("switch", "-qc", "work")
    repo.commit({"poem.txt": POEM.replace("line 2\n", "two\n")})
    repo.git("mv", "old.txt", "new.txt")
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.commit({"poem.txt": POEM.replace("line 30\n", "thirty\n")})
    return repo


def merged(repo, work="work"):
    return is_merged(Git.of(str(repo.path), repo.env), *repo.git("rev-parse", work, "main", "start").split())


def land(repo, way):
    for command in LANDINGS[way]:
        repo.git(*command)


@pytest.mark.parametrize("way", LANDINGS)
def test_work_stays_merged_when_the_base_rewrites_its_lines_and_not_when_it_goes_on(repo, way):
    objects = repo.git("count-objects")
    assert (merged(repo), merged(repo, "start"), repo.git("count-objects")) == (False, False, objects)
    land(repo, way)
    assert merged(repo)
    repo.edit("poem.txt", "two\n", "second\n")
    repo.commit()
    assert merged(repo)
    repo.git("switch", "-q", "work")
    repo.commit({"more.txt": "more\n"})
    assert not merged(repo)


def test_squashed_work_stays_merged_when_it_takes_in_the_base(repo):
    land(repo, "squash")
    repo.git("switch", "-q", "work")
    repo.git("merge", "-q", "--no-edit", "main")
    assert merged(repo)


def test_half_of_the_work_and_commits_that_cancel_out_are_not_merged(repo):
    repo.git("cherry-pick", "work^")
    assert not merged(repo)
    repo.git("switch", "-q", "work")
    repo.git("revert", "--no-edit", "start..work")
    assert not merged(repo)


def test_a_driver_that_keeps_the_bases_side_does_not_make_work_merged(repo):
    repo.git("config", "merge.ours.driver", "true")
    repo.write({".git/info/attributes": "* merge=ours\n"})
    repo.git("cherry-pick", "work")
    assert not merged(repo)
