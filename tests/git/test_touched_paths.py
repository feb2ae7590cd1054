"""Changes whose paths do not meet never conflict."""

import itertools
import subprocess

from covey.git.program import Git
from covey.git.touched_paths import TouchedPaths
from covey.git.trial_merge import trial_merge
from tests.lab.repos import POEM, Repo

FILES = ["top", "a/one", "a/two", "b/one", "b/c/one", "d/one"]
PLACES = ["new", "a/new", "b/c/new", "d/new", "e", "e/new", "top/new", "d"]


def put(path, text):
    return f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"


def test_git_finds_no_conflict_between_changes_that_do_not_meet(tmp_path):
    repo = Repo.make(tmp_path / "repo", tmp_path, {name: POEM.replace("line", name) for name in FILES})
    changes = [
        *(put(path, f"by {number}") for number, path in enumerate([*FILES, *PLACES])),
        *(f"D {path}\n" for path in FILES),
        *(f"R {old} {new}\n" for old, new in [("a", "e"), ("d", "e"), ("b/c", "a/c"), ("top", "new"), ("b", "f")]),
    ]
    names = [f"refs/heads/side-{number}" for number in range(len(changes))]
    script = "".join(
        f"commit {name}\ncommitter Test <> 0 +0000\ndata 0\nfrom main^0\n{change}"
        for name, change in zip(names, changes, strict=True)
    )
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repo.path, env=repo.env, input=script.encode(), check=True)
    git = Git.of(str(repo.path), repo.env)
    paths = {name: TouchedPaths.between(git, "main", name) for name in names}
    pairs = list(itertools.combinations(names, 2))
    apart = [(one, other) for one, other in pairs if not paths[one].meet(paths[other])]
    assert len(apart) > len(pairs) / 2
    assert [pair for pair in apart if trial_merge(git, *pair).conflicts] == []
