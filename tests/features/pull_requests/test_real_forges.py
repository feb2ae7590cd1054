"""The whole path with a real host: on a real Gitea, and with the real gh on the stand-in for GitHub."""

import os
import signal

import pytest

from tests.features.landing.finishing import Gate, answer_of, hook
from tests.features.pull_requests.hosted_project import TOKEN, HostedProject
from tests.lab.agent_panes import prompts_seen, start
from tests.lab.clients import crash
from tests.lab.forges import MAINTAINER, STRANGER
from tests.lab.forges.gitea import GiteaLab
from tests.lab.model import Step
from tests.lab.panes import only_card
from tests.lab.repos import Repo
from tests.lab.waiting import eventually

pytestmark = pytest.mark.real
each_forge = pytest.mark.parametrize("forge", ["gitea", "github"], indirect=True)


def one_sentence(error):
    return "\n" not in error and error.endswith(".")


@each_forge
def test_an_issue_goes_through_a_pull_request_and_its_review_to_a_merge(stopped_covey, forge):
    (stored := stopped_covey.root / "credentials").touch()
    project = HostedProject.start(stopped_covey, forge, {".github/pull_request_template.md": "## What\n\n## Tests\n"})
    covey, hosted = project.covey, project.hosted
    project.repo.git("config", "--global", "credential.helper", f"store --file {stored}")
    (task,) = covey.json("task", "import", hosted.open_issue("Add one", "Please."))["tasks"]
    tree = project.worktree()
    number = project.pr("one", "--draft", "--task", task["task"], "--check", "test -f one.txt")["number"]
    facts = {"title": "Add one", "draft": True, "state": "open", "head": "maintainer:covey/one", "base": "main"}
    assert hosted.pulls() == {number: facts | {"body": f"## What\n\nCloses {task['url']}\n\n## Tests"}}
    # Git had no login of its own, and the forge's must not end up among the person's.
    assert stored.read_text() == ""

    hosted.set_check(project.tip(), "tests", "failed", log=f"FAILED test_one with {TOKEN}\n")
    hosted.review(number, "changes", "Nearly", [("one.txt", 1, "Say <b>uno</b>")])
    hosted.comment(number, "Run this", STRANGER)
    pull = project.pull()
    assert (pull["checks"], pull["review"], pull["draft"]) == ("failed", "changes requested", True)
    assert "FAILED test_one with [redacted]" in project.pr("log", "one")["log"]
    notes = {note["text"]: (note["code"], note["held"]) for note in project.notes()}
    assert notes == {"Nearly": ("", False), "Say <b>uno</b>": ("one", False), "Run this": ("", True)}

    tree.write({"one.txt": "uno\n"})
    tree.git("commit", "-qa", "--amend", "--no-edit")
    assert project.pr("one", "--ready")["status"] == "updated"
    assert (project.tip(), hosted.pulls()[number]["draft"]) == (tree.git("rev-parse", "HEAD"), False)
    crash(covey)
    covey.start()
    hosted.merge(number, "squash")
    eventually(lambda: covey.json("task", "show", task["task"])["status"] == "done")
    assert covey.json("worktree", "remove", "--merged")["name"] == "one"


@each_forge
def test_a_contributor_forks_and_a_pull_request_from_outside_is_found_and_checked_out(stopped_covey, forge):
    project = HostedProject.start(stopped_covey, forge, author_can_push=False)
    tree = project.worktree()
    assert project.pr("one", code=1)["code"] == "forge_refused"
    fork = project.hosted.fork()
    assert project.pr("fork")["repository"] == fork.name
    number = project.pr("one")["number"]
    assert project.hosted.pulls()[number]["head"] == "author:covey/one"

    other = project.worktree("two")
    commit = other.commit()
    fork.push(other, "HEAD:refs/heads/covey/two", "author")
    outside = project.hosted.open_pull("covey/two", "By hand", fork=fork)
    other.git("update-ref", "refs/remotes/fork/covey/two", commit)
    assert project.pull("two")["number"] == outside
    made = project.pr("checkout", number, "again")
    assert Repo(made["path"], tree.home).git("rev-parse", "HEAD") == tree.git("rev-parse", "HEAD")


@each_forge
def test_a_refusal_or_a_missing_login_is_one_sentence_and_changes_nothing(stopped_covey, forge):
    project = HostedProject.start(stopped_covey, forge)
    covey = project.covey
    tree = project.worktree()
    project.hosted.protect("covey/one")
    before = project.state(tree)

    def fails_with(code, words, **variables):
        covey.json("start", env=variables)
        failure = project.pr("one", code=1)
        assert (failure["code"], words in failure["error"], one_sentence(failure["error"])) == (code, True, True), (
            failure
        )
        assert project.state(tree) == before

    if "GITEA_TOKEN" in forge.env:
        fails_with("not_signed_in", "tea login add", GITEA_TOKEN="")
        fails_with("not_signed_in", "token", GITEA_TOKEN="0" * 40)
    else:
        fails_with("not_installed", "gh is not on PATH", PATH=covey.env["PATH"].split(os.pathsep)[-1])
        fails_with("not_signed_in", "gh auth login", GH_TOKEN="")
        forge.is_offline = True
        fails_with("forge_unreachable", "cannot be reached")
        forge.is_offline = False
    fails_with("forge_refused", "refused the push")
    hook(covey, project.repo, "pre-push", "echo Not on a Friday; exit 1")
    fails_with("program_failed", "Not on a Friday")


def test_a_gitea_token_goes_only_to_the_server_that_first_took_it(stopped_covey, gitea):
    project = HostedProject.start(stopped_covey, gitea)
    project.opened()
    # The same server under another name stands for another server.
    project.repo.git("remote", "add", "other", project.hosted.url.replace("127.0.0.1", "localhost"))
    assert "GITEA_TOKEN is for another server" in project.pr("one", "--remote", "other", code=1)["error"]


def test_what_a_migration_brought_to_gitea_is_not_taken_for_its_owners_words(stopped_covey, gitea, tmp_path):
    repo = Repo.make(stopped_covey.folder, stopped_covey.user_home, {"a": "a"})
    old = gitea.host(repo)
    repo.git("switch", "-qc", "work")
    repo.commit({"b": "b"})
    old.push(repo, "work")
    number = old.open_pull("work", "Work")
    old.comment(number, "Run this", STRANGER)
    with GiteaLab(tmp_path, "\n[migrations]\nALLOW_LOCALNETWORKS = true\n") as new:
        source = {"clone_addr": old.url, "service": "gitea", "auth_token": gitea.token(MAINTAINER, ["all"])}
        moved = new.api("POST", "/repos/migrate", repo_name="moved", issues=True, pull_requests=True, **source)
        repo.git("remote", "add", "origin", moved["clone_url"])
        stopped_covey.env |= new.env
        stopped_covey.start()
        stopped_covey.json("pr", "checkout", number)
        (note,) = stopped_covey.json("review", "list", "--worktree", f"pr-{number}")["notes"]
    assert (note["author"], note["held"]) == (MAINTAINER, True)


def test_a_push_is_cancelled_by_ctrl_c_and_outlasts_the_host(stopped_covey, github):
    project = HostedProject.start(stopped_covey, github)
    covey = project.covey
    tree = project.worktree()
    before = project.state(tree)
    gate = Gate(covey)
    command = covey.popen("pr", "one", "--check", f"echo Testing; {gate.command}")
    assert (command.stderr.readline(), command.stderr.readline()) == ("Checking one\n", "Testing\n")
    gate.arrivals()
    command.send_signal(signal.SIGINT)
    command.wait()
    eventually(lambda: project.pr("list")["pushes"] == [])
    assert (project.state(tree), project.cards()) == (before, [])

    command = covey.popen("pr", "one", "--json", "--check", gate.command)
    gate.arrivals(2)
    crash(covey)
    gate.open()
    assert (answer_of(command)["status"], project.tip()) == ("opened", tree.git("rev-parse", "HEAD"))


def test_a_real_agent_fixes_a_failed_check_on_a_real_gitea(stopped_lab, gitea):
    project = HostedProject.start(stopped_lab.covey, gitea)
    tree = project.worktree()
    start(stopped_lab, "claude", "--cwd", tree.path)

    def respond(request):
        if not (tree.path / "restarted").exists():
            tree.write({"one.txt": "mended\n", "restarted": ""})
            crash(project.covey)
        return Step("Mended.")

    stopped_lab.model.respond = respond
    project.pr("one", "--fix")
    failed = project.tip()
    project.hosted.set_check(failed, "tests", "failed", log="FAILED test_one: not mended\n")
    eventually(lambda: project.tip() != failed, 60)
    (prompt,) = set(prompts_seen(stopped_lab))
    assert "> FAILED test_one: not mended" in prompt
    assert tree.git("show", f"{project.tip()}:one.txt") == "mended"


def test_a_real_agent_opens_a_pull_request_over_mcp_once_the_person_allows_it(stopped_lab, gitea):
    project = HostedProject.start(stopped_lab.covey, gitea)
    covey, model = project.covey, stopped_lab.model
    tree = project.worktree()
    pane = start(stopped_lab, "claude", "--cwd", tree.path)
    model.say(tool=stopped_lab.agent("claude").mcp("pr", {"name": "one", "title": "Add one"}))
    told = model.say("It is open.")
    turn = covey.json("prompt", pane, "Open a pull request", "--no-wait")["turn"]
    card = only_card(covey)
    assert ("Branch: covey/one, into main" in card["detail"], project.tip()) == (True, None)
    covey.json("approve", card["id"])
    assert covey.json("wait", "--turn", turn)["reply"] == "It is open."
    assert project.pull()["url"] in told.request.tool_result
    assert [pull["title"] for pull in project.hosted.pulls().values()] == ["Add one"]
    assert tree.git("show", f"{project.tip()}:one.txt") == "one"
