"""Conflict markers and secrets stop a finish."""

import pytest

from covey.features.landing.screening import new_marker, new_secret
from tests.features.landing.finishing import agent_in, hook, last_record, state
from tests.lab.repos import project, worktree

TOKEN = "ghp_" + "Zq7Lm2Xv9" * 4
MARKED = f"one\n{'<' * 7} HEAD\nmine\n{'=' * 7}\ntheirs\n{'>' * 7} main\n"
KEY = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *["MIIEvQIBADANBgkq" * 4] * 3, "-----END " + "PRIVATE KEY-----"])


@pytest.fixture
def repo(covey):
    return project(covey, {"a.txt": "a\n", "fixture.txt": f"{MARKED}{TOKEN}\n"})


@pytest.fixture
def tree(covey, repo):
    return worktree(covey, "one")


def test_committed_conflict_markers_stop_it_until_they_are_resolved(covey, repo, tree):
    tree.commit({"a.txt": MARKED})
    before = state(repo, tree)
    for options in ("--dry-run",), ("--force", "--no-check"):
        stopped = covey.json("finish", "one", *options, code=1)
        assert (stopped["status"], stopped["findings"]) == ("conflict markers", ["a.txt:2: conflict markers"])
    assert (state(repo, tree), last_record(covey)[0]) == (before, "conflict")
    tree.commit({"a.txt": "both\n"})
    assert covey.json("finish", "one")["status"] == "merged"


def test_conflict_markers_can_be_handed_back_to_the_agent(covey, tree):
    tree.commit({"a.txt": MARKED})
    agent_in(covey, tree)
    assert covey.json("finish", "one", "--hand-over")["status"] == "handed over"


def test_a_new_secret_stops_it_before_it_is_in_the_repository_unless_its_file_is_allowed(covey, repo, tree):
    tree.write({"nötes/token.txt": f"\n{TOKEN}\n", "a.txt": f"a\n{KEY}\n"})
    objects = repo.git("count-objects")
    stopped = covey.json("finish", "one", "--force", code=1)
    assert (stopped["status"], stopped["findings"]) == ("secret", ["a.txt:2: secret", "nötes/token.txt:2: secret"])
    assert (TOKEN in str(stopped), "--allow FILE" in stopped["done"]) == (False, True)
    assert repo.git("count-objects") == objects
    assert covey.json("finish", "one", "--allow", "./a.txt", code=1)["files"] == ["nötes/token.txt"]
    assert covey.json("finish", "one", "--allow", "a.txt", "--allow", "nötes/token.txt")["status"] == "merged"


def test_a_secret_that_only_the_branchs_history_has_stops_it(covey, repo, tree):
    leak = tree.commit({"a.txt": TOKEN})
    tree.commit({"a.txt": "clean\n"})
    stopped = covey.json("finish", "one", code=1)
    assert f"a.txt:1 in the commit {leak[:7]}" in stopped["done"]
    assert "`git reset $(git merge-base HEAD main)`" in stopped["done"]
    tree.git("reset", "-q", tree.git("merge-base", "HEAD", "main"))
    covey.json("finish", "one")
    assert repo.git("log", "-p", "a.txt").count(TOKEN) == 0


def test_a_secret_that_a_commit_hook_adds_stops_it(covey, repo, tree):
    tree.write({"a.txt": "changed\n"})
    hook(covey, repo, "pre-commit", f"echo {TOKEN} > generated.txt && git add generated.txt")
    assert covey.json("finish", "one", code=1)["files"] == ["generated.txt"]


def test_markers_and_secrets_that_the_base_already_has_do_not_stop_it(covey, tree):
    tree.git("mv", "fixture.txt", "moved.txt")
    tree.write({"moved.txt": f"added\n{MARKED}{TOKEN}\n"})
    assert covey.json("finish", "one")["status"] == "merged"


@pytest.mark.parametrize(
    "text",
    [
        "Heading\n=======\n",
        ">>> print(1)\n>>>>>>>>>> banner\n",
        f'MARKER = "{"<" * 7} HEAD"',
        'password = "hunter2hunter2"\nAPI_TOKEN=get_token()\npassword: String!',
        "DATABASE_URL=postgres://postgres:postgres@localhost/test",
        "aws_access_key_id = AKIA" + "IOSFODNN7EXAMPLE",
        "GITHUB_TOKEN=ghp_" + "x" * 36,
        '"integrity": "sha512-' + "Zq7Lm2Xv9+/a" * 7 + '=="',
    ],
)
def test_ordinary_code_has_neither_markers_nor_secrets(text):
    assert (new_marker(b"", text.encode()), new_secret(b"", text.encode())) == (None, None)


@pytest.mark.parametrize("text", [MARKED.replace("\n", "\r\n"), f"kept\n{'>' * 7} main\n"])
def test_markers_are_found_with_any_line_ends_and_when_only_one_is_left(text):
    assert text[new_marker(b"", text.encode()) :].startswith(("<" * 7, ">" * 7))
