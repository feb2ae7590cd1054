"""The Gitea client against a real Gitea: repositories, pull requests, checks and issues."""

import subprocess

import pytest

from covey.base.errors import ForgeRefusedError, NotFoundError, NotSignedInError
from covey.features.pull_requests.forges.gitea import details
from covey.features.pull_requests.forges.interface import ByBranch, ByNumber, Check, NewPull, PullEdit, Repository
from tests.features.pull_requests.gitea_clients import TOKEN, Client, branch, poem_repo, signed_in
from tests.lab.forges import AUTHOR, MAINTAINER, STRANGER
from tests.lab.forges.gitea_runner import workflow
from tests.lab.waiting import eventually


@pytest.fixture
def repo(tmp_path):
    return poem_repo(tmp_path)


def test_a_pull_request_is_opened_edited_and_found_after_its_merge(gitea, repo):
    hosted, forge = gitea.host(repo), signed_in(gitea)
    name = hosted.name
    assert forge.repository(name.upper()) == Repository(name, "main", True, None)
    commit = branch(repo, "fix/ten")
    hosted.push(repo, "refs/heads/*:refs/heads/*")
    hosted.api("POST", "/branches", new_branch_name="stable")
    question = ByBranch(name.upper(), name, "fix/ten")
    assert forge.pull(question) is None

    new = NewPull(name, "fix/ten", "stable", "Ten", "Why", is_draft=True)
    pull = forge.open(name, new)
    assert (pull.title, pull.is_draft, pull.head, pull.author) == ("Ten", True, commit, AUTHOR)
    assert (pull.has_conflicts, pull.review, pull.activity, pull.checks) == (False, "none", "", ())
    assert forge.pull(question) == pull
    with pytest.raises(ForgeRefusedError, match="already exists"):
        forge.open(name, new)
    with pytest.raises(NotFoundError, match="the branches unpushed and main"):
        forge.open(name, NewPull(name, "unpushed", "main", "Ten", "", False))

    with pytest.raises(NotFoundError, match="the branch nowhere"):
        forge.edit(name, 1, PullEdit(title="Lost", base_branch="nowhere"))
    assert hosted.pulls()[1]["title"] == "Ten"
    assert forge.edit(name, 1, PullEdit(title="Better")).is_draft
    assert not forge.edit(name, 1, PullEdit(is_draft=False, base_branch="main")).is_draft
    head = f"{MAINTAINER}:fix/ten"
    edited = {"title": "Better", "body": "Why", "draft": False, "state": "open", "head": head, "base": "main"}
    assert hosted.pulls() == {1: edited}

    hosted.merge(1, "squash")
    assert "fix/ten" not in hosted.branches()
    merged = forge.pull(question)
    assert (merged.status, merged.head, merged.head_branch) == ("merged", commit, "fix/ten")

    # Gitea now gives the new branch's commit as the head of what it merged.
    repo.commit({"later": "work"})
    hosted.push(repo, "fix/ten")
    assert signed_in(gitea).pull(question).head == commit

    hosted.api("PATCH", "", name=f"renamed-{commit[:8]}")
    assert forge.repository(name).name == f"{MAINTAINER}/renamed-{commit[:8]}"
    assert forge.edit(name, 1, PullEdit(title="Last")).title == "Last"
    missing = [ByNumber(name, 7), ByNumber("no/such", 1), ByBranch("no/such", "no/such", "b"), ByNumber("../x", 1)]
    answers = forge.pulls([question, *missing])
    assert [pull and pull.number for pull in answers.values()] == [1, None, None, None, None]


def test_a_reader_forks_pushes_with_the_token_and_opens_a_pull_request(gitea, repo):
    hosted, forge = gitea.host(repo, author_can_push=False), signed_in(gitea)
    assert not forge.repository(hosted.name).can_push
    made = forge.fork(hosted.name)
    assert (made.parent, made.can_push) == (hosted.name, True)
    gitea.api("PATCH", f"/repos/{made.name}", AUTHOR, name=f"my-{made.name.partition('/')[2]}")
    fork = forge.fork(hosted.name)
    assert fork.name.startswith(f"{AUTHOR}/my-")

    commit = branch(repo, "a/b")
    login = forge.forge.git_login
    assert gitea.env["GITEA_TOKEN"] not in login.helper
    repo.env |= login.variables
    repo.git("-c", f"credential.helper={login.helper}", "push", f"{gitea.url}/{fork.name}.git", "a/b")
    pull = forge.open(hosted.name, NewPull(fork.name, "a/b", "main", "From a fork", "", False))
    assert (pull.head_repository, pull.head) == (fork.name, commit)
    ours, theirs = ByBranch(hosted.name, fork.name.upper(), "a/b"), ByBranch(hosted.name, hosted.name, "a/b")
    assert forge.pulls([ours, theirs]) == {ours: pull, theirs: None}

    hosted.comment(1, "Trusted")
    hosted.comment(1, "My own", AUTHOR)
    assert [comment.can_write for comment in forge.comments(hosted.name, 1)] == [True, False]
    hosted.merge(1, "rebase")
    assert (forge.pull(ours).status, forge.pull(ours).head) == ("merged", commit)


@pytest.mark.parametrize(
    ("protocol", "host", "is_given"),
    [("https", "Forge.invalid:443", True), ("https", "other.invalid", False), ("http", "forge.invalid", False)],
)
def test_git_is_given_the_token_only_for_the_logins_origin(repo, protocol, host, is_given):
    login = Client("https://forge.invalid/sub").forge.git_login
    done = subprocess.run(
        ["git", "-c", f"credential.helper={login.helper}", "credential", "fill"],
        input=f"protocol={protocol}\nhost={host}\n\n",
        env=repo.env | dict(login.variables) | {"GIT_TERMINAL_PROMPT": "0"},
        cwd=repo.path,
        capture_output=True,
        text=True,
    )
    assert (f"password={TOKEN}\n" in done.stdout) == is_given


def test_only_a_lasting_failure_to_merge_is_a_conflict(gitea, repo, monkeypatch):
    hosted, forge = gitea.host(repo), signed_in(gitea)
    branch(repo, "ours")
    hosted.push(repo, "ours")
    question = ByNumber(hosted.name, hosted.open_pull("ours", "Ours"))
    assert forge.pull(question).has_conflicts is False
    branch(repo, "theirs", new="TEN\n")
    hosted.push(repo, "theirs:main")
    assert [forge.pull(question).has_conflicts for _ in range(2)] == [None, None]
    monkeypatch.setattr(details, "CONFLICT_SECONDS", 0)
    assert forge.pull(question).has_conflicts is True
    assert forge.edit(hosted.name, 1, PullEdit(is_draft=True)).has_conflicts is None
    assert forge.pull(question).has_conflicts is None
    hosted.close(1)
    assert forge.pull(question).status == "closed"


def test_checks_and_the_logs_of_real_jobs(gitea, repo):
    hosted, forge = gitea.host(repo), signed_in(gitea)
    repo.git("checkout", "-qb", "work")
    commit = repo.commit({".gitea/workflows/ci.yml": workflow("push", "build", "lint", "unit")})
    hosted.push(repo, "work")
    question = ByNumber(hosted.name, hosted.open_pull("work", "Work"))
    assert [check.status for check in forge.pull(question).checks] == ["pending"] * 3
    for status, log in [("passed", "built"), ("cancelled", "stopped"), ("failed", "one\n  two")]:
        hosted.runner.run(status, log)
    eventually(lambda: all(check.status != "pending" for check in forge.pull(question).checks))
    build, lint, unit = forge.pull(question).checks
    assert (build.name, build.status, build.has_verdict) == ("CI / build (push)", "passed", True)
    assert (lint.status, lint.has_verdict, unit.status, unit.has_verdict) == ("failed", False, "failed", True)
    assert unit.url.startswith(f"{gitea.url}/{hosted.name}/actions/runs/")
    assert forge.log(hosted.name, unit) == b"one\n  two\n"

    elsewhere = f"http://127.0.0.1:1/{hosted.name}/actions/runs/1/jobs/0"
    hosted.api("POST", f"/statuses/{commit}", context="other", state="error", target_url=elsewhere)
    hosted.set_check(commit, "plain", "failed")
    hosted.set_check(commit, "plain", "passed", "Fine")
    *_, other, plain = forge.pull(question).checks
    assert (other.status, other.url, forge.log(hosted.name, other), forge.cost) == ("failed", elsewhere, b"", 0)
    assert plain == Check("plain", "passed", summary="Fine")

    # In a second repository, the number of a run is not its id.
    second = gitea.host(repo)
    branch(repo, "more")
    second.push(repo, "more")
    question = ByNumber(second.name, second.open_pull("more", "More"))
    second.set_check(repo.git("rev-parse", "more"), "tests", "failed", log="went wrong")
    (check,) = forge.pull(question).checks
    assert forge.log(second.name, check) == b"went wrong\n"
    second.api("PATCH", "", private=True)
    assert Client(gitea.url, gitea.token(MAINTAINER)).log(second.name, check) == b"went wrong\n"
    assert forge.log(second.name, check) == b""


def test_issues_and_tokens_that_will_not_do(gitea, repo):
    hosted, forge = gitea.host(repo), signed_in(gitea)
    issue = forge.issue(hosted.name, hosted.open_issue("Broken", "Badly"))
    assert (issue.title, issue.body, issue.author, issue.can_write) == ("Broken", "Badly", MAINTAINER, True)
    assert not forge.issue(hosted.name, hosted.open_issue("Run this", user=STRANGER)).can_write
    with pytest.raises(NotFoundError, match="issue 9 of"):
        forge.issue(hosted.name, 9)
    assert forge.pull(ByNumber(hosted.name, issue.number)) is None
    with pytest.raises(NotSignedInError, match="does not accept the token"):
        Client(gitea.url).pulls([ByNumber(hosted.name, 1)])
    with pytest.raises(NotSignedInError, match="lacks a scope; make one with write:repository"):
        Client(gitea.url, gitea.token(AUTHOR, ["read:user"])).pulls([ByNumber(hosted.name, 1)])
