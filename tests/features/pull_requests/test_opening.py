"""Opening and updating a pull request."""

import os

import pytest

from covey.features.pull_requests.opening.publisher import Publisher
from covey.features.pull_requests.transfer import Transfer
from tests.features.landing.finishing import hook
from tests.features.pull_requests.hosted_project import TOKEN, HostedProject
from tests.lab.coders import Coder, PromptedCoder
from tests.lab.panes import Shell, only_card
from tests.lab.repos import worktree
from tests.lab.waiting import in_time


def test_a_worktree_is_committed_checked_pushed_and_then_updated(here):
    tree = here.worktree()
    before = here.state(tree)
    preview = here.pr("one", "--preview")
    assert (preview["status"], preview["preview"]["uncommitted"]) == ("ready", ["one.txt"])
    failed = here.pr("one", "--check", "echo not yet; exit 3", code=1)
    assert (failed["status"], failed["output"], here.pr("log", "one")["log"]) == ("check failed", "not yet", "not yet")
    assert (here.state(tree), here.cards()) == (before, [])

    opened = here.pr("one", "--draft", "--title", "Add one", "--check", "test -f one.txt")
    assert (opened["number"], opened["url"]) == (1, f"http://github.localhost/{here.hosted.name}/pull/1")
    assert (here.tip(), tree.status()) == (tree.git("rev-parse", "HEAD"), "")
    assert tree.git("log", "-1", "--format=%s") == "Add one"
    assert here.pr("one")["status"] == "unchanged"

    tree.write({"more": "more\n"})
    assert here.pr("one", "--ready", "--body", "-", stdin="\ufeffWhy:\r\nbecause")["status"] == "updated"
    assert here.tip() == tree.git("rev-parse", "HEAD")
    facts = {"title": "Add one", "body": "Why:\nbecause", "draft": False, "state": "open", "base": "main"}
    assert here.hosted.pulls() == {1: facts | {"head": "maintainer:covey/one"}}


def test_the_description_comes_from_the_task_the_turns_and_the_template(stopped_host, direct_github):
    template = "\ufeff---\r\nname: x\r\n---\r\n## Summary\r\n<!-- Say what. -->\r\n\r\n## Checklist\r\n- [ ] Tests\r\n"
    here = HostedProject.start(stopped_host, direct_github, {".GitHub/PULL_REQUEST_TEMPLATE.MD": template})
    host = here.covey
    issue = here.hosted.open_issue("The poem is too short", "Add a verse.")
    (task,) = host.json("task", "import", issue)["tasks"]
    tree = worktree(host, "one")
    coder = Coder(host, "--cwd", tree.path)
    host.json("task", "claim", task["task"], env=coder.env)
    for files, answer in ({"a": "a"}, f"Wrote {tree.path}/a with {TOKEN}, see {host.user_home}/x."), ({}, "Just chat."):
        coder.begin("A private remark")
        tree.write(files)
        coder.end(answer=answer)
    here.pr("one")
    pull = here.hosted.pulls()[2]
    assert pull["title"] == "The poem is too short"
    summary = f"Wrote a with [redacted], see ~/x.\n\nCloses {task['url']}"
    assert pull["body"] == f"## Summary\n<!-- Say what. -->\n\n{summary}\n\n## Checklist\n- [ ] Tests"


def test_own_commits_are_replaced_and_other_peoples_never(here):
    tree = here.opened()
    tree.git("commit", "--amend", "-qm", "Reworded")
    assert [line[8:] for line in here.pr("one", "--preview")["preview"]["replaced"]] == ["One"]
    assert "replaced 1 commit of yours" in here.pr("one")["done"]
    assert here.tip() == tree.git("rev-parse", "HEAD")

    theirs = here.colleague_pushes({"theirs": "x"})
    assert here.pr("one")["status"] == "unchanged"
    tree.write({"mine": "x"})
    refused = here.pr("one", "--force", code=1)
    assert (refused["status"], "1 commit by Colleague" in refused["done"]) == ("diverged", True)
    assert here.pr("one", "--preview", code=1)["preview"]["replaced"] == []
    # Having had their commit here does not make it ours to drop.
    tree.git("merge", "-q", theirs)
    tree.git("reset", "-q", "--hard", "HEAD^")
    assert (here.pr("one", code=1)["status"], here.tip()) == ("diverged", theirs)
    tree.git("merge", "-q", theirs)
    here.pr("one")
    assert tree.git("rev-parse", "HEAD^") == theirs == tree.git("rev-parse", f"{here.tip()}^")


@pytest.mark.parametrize("is_rewritten", [False, True])
def test_a_push_that_arrives_during_the_check_is_not_overwritten(here, is_rewritten):
    tree = here.opened()
    theirs = here.colleague_pushes({"theirs": "x"}, branch="aside", onto="covey/one")
    if is_rewritten:
        tree.git("commit", "--amend", "-qm", "Reworded")
    tree.write({"mine": "x"})
    meanwhile = f"git --git-dir {here.hosted.bare.path} update-ref refs/heads/covey/one {theirs}"
    assert here.pr("one", "--check", meanwhile, code=1)["code"] == "changed"
    assert (here.tip(), tree.status()) == (theirs, "?? mine")


def test_a_branch_of_the_same_name_by_someone_else_is_left_alone_with_its_pull_request(here):
    theirs = here.colleague_pushes({"theirs": "x"}, onto="main")
    here.hosted.open_pull("covey/one", "Theirs", user="maintainer")
    here.repo.git("fetch", "-q", "origin")
    here.worktree()
    assert here.pr("list")["pulls"] == []
    refused = here.pr("one", "--title", "Mine", code=1)
    assert (refused["status"], refused["number"]) == ("diverged", None)
    assert here.pr("one", "--branch", "mine")["number"] == 2
    assert (here.tip(), here.hosted.pulls()[1]["title"]) == (theirs, "Theirs")


def test_what_must_not_be_published_stops_it_with_nothing_changed(here):
    tree = here.worktree(files={})
    assert here.pr("one", code=1)["status"] == "nothing"
    tree.commit({"key": TOKEN})
    tree.commit({"key": "gone"})
    before = here.state(tree)
    refused = here.pr("one", code=1)
    assert (refused["status"], refused["files"], TOKEN in str(refused)) == ("secret", ["key"], False)
    assert "would be no pull request" in here.pr("one", "--branch", "main", code=2)["error"]
    assert "cannot be the name of a branch" in here.pr("one", "--branch", "a:b", code=2)["error"]
    assert "no branch nope" in here.pr("one", "--base", "nope", code=1)["error"]
    coder = Coder(here.covey, "--cwd", tree.path)
    with coder.turn():
        assert here.pr("one", "--allow", "key", code=1)["status"] == "in a turn"
    assert here.state(tree) == before

    here.pr("one", "--allow", "key")
    tree.write({"more": "x"})
    assert here.pr("one")["status"] == "updated"


def test_a_refused_pull_request_leaves_no_branch_and_a_lost_answer_opens_only_one(here):
    tree = here.worktree()
    before = here.state(tree)
    here.forge.fail_next_create("refusal")
    assert here.pr("one", code=1)["code"] == "forge_refused"
    assert here.state(tree) == before
    here.forge.fail_next_create("502")
    assert (here.pr("one")["status"], list(here.hosted.pulls())) == ("opened", [1])


def test_an_agent_gets_a_card_and_only_what_that_shows_is_pushed(here):
    tree = here.worktree()
    tree.commit(message="The first step")
    tree.write({"loose": "x"})
    shell = Shell(here.covey, "--cwd", tree.path)

    def ask():
        answer = shell.begin("covey pr one --json")
        return answer, in_time(here.covey, here.cards)[0]

    answer, card = ask()
    assert f"to covey/one of {here.hosted.name} on github.localhost, and open a pull request" in card["sentence"]
    for shown in f"Remote: origin ({here.hosted.url})", "Branch: covey/one, into main", " The first step", "  loose":
        assert shown in card["detail"]
    assert [choice["id"] for choice in card["choices"]] == ["deny", "allow"]
    tree.write({"smuggled": "x"})
    here.covey.json("approve", card["id"], code=1)
    assert (answer().json["code"], here.tip()) == ("changed", None)
    here.pr("cancel", "one")

    answer, card = ask()
    here.covey.json("deny", card["id"])
    assert (answer().json["status"], here.tip()) == ("denied", None)
    answer, card = ask()
    here.covey.json("approve", card["id"])
    assert (answer().json["number"], here.tip()) == (1, tree.git("rev-parse", "HEAD"))


def test_a_fork_is_made_on_request_and_then_used(stopped_host, direct_github):
    here = HostedProject.start(stopped_host, direct_github, author_can_push=False)
    tree = here.worktree()
    with_token = here.hosted.url.replace("//", f"//{TOKEN}@")
    here.repo.git("remote", "set-url", "origin", with_token)
    here.repo.git("config", "--global", "--add", f"url.{here.hosted.bare.path}.insteadOf", with_token)
    assert "covey pr fork" in here.pr("one", code=1)["error"]
    assert [here.pr("fork")["remote"] for _ in range(2)] == ["fork", "fork"]
    fork = direct_github.redirected(here.hosted.fork())
    assert here.repo.git("config", "remote.fork.url") == fork.url
    here.pr("one")
    assert (here.hosted.pulls()[1]["head"], here.tip()) == ("author:covey/one", None)
    assert fork.branches()["covey/one"] == tree.git("rev-parse", "HEAD")


def test_a_clone_of_a_fork_asks_once_where_its_work_goes_unless_it_has_an_upstream(here):
    fork = here.forge.redirected(here.hosted.fork())
    here.repo.git("remote", "set-url", "origin", fork.url)
    for name in "one", "two", "three":
        here.worktree(name)
    assert here.pr("one", code=1)["code"] == "ambiguous"
    assert here.pr("one", "--preview", code=1)["repositories"] == [here.hosted.name, fork.name]
    here.pr("one", "--repo", fork.name)
    here.pr("two")
    here.add_remote("upstream", here.hosted)
    here.pr("three")
    assert [pull["head"] for pull in fork.pulls().values()] == ["author:covey/one", "author:covey/two"]
    assert [pull["head"] for pull in here.hosted.pulls().values()] == ["author:covey/three"]


def test_a_push_that_nobody_waits_for_needs_the_person_when_it_stops(here):
    here.worktree()
    os.mkfifo(gate := here.covey.root / "gate")
    held = os.open(gate, os.O_RDWR)
    assert here.pr("one", "--no-wait", "--check", f"read _ < {gate}; echo broken; false")["status"] == "running"
    for command in "pr", "finish":
        assert "is being pushed" in here.covey.json(command, "one", code=1)["error"]
    os.write(held, b"\n")
    in_time(here.covey, here.cards)
    os.close(held)
    here.covey.crash()
    card = only_card(here.covey)
    assert ("The check exited with 1" in card["sentence"], card["detail"]) == (True, "broken")
    here.pr("cancel", "one")
    here.covey.settled()
    assert (here.cards(), here.pr("list")["pushes"]) == ([], [])


@pytest.mark.parametrize("is_done", [False, True])
@pytest.mark.parametrize(("kind", "step"), [(Transfer, "push"), (Publisher, "_open")])
def test_the_next_host_goes_on_from_any_step_and_opens_one_pull_request(here, monkeypatch, kind, step, is_done):
    tree = here.worktree()
    real = getattr(kind, step)
    reached = []

    async def stall(*args):
        if is_done:
            await real(*args)
        reached.append(True)
        # A host that ends does not unwind.
        await here.covey._clock.loop.create_future()

    with monkeypatch.context() as patch:
        patch.setattr(kind, step, stall)
        here.pr("one", "--no-wait")
        in_time(here.covey, lambda: reached)
    here.covey.crash()
    assert (here.pr("wait", "one")["status"], list(here.hosted.pulls())) == ("opened", [1])
    assert (here.tip(), tree.status()) == (tree.git("rev-parse", "HEAD"), "")


def test_work_after_a_merge_gets_a_new_pull_request(here):
    tree = here.opened()
    coder = PromptedCoder(here.covey, tree)
    here.hosted.merge(1, "squash")
    assert here.pr("one", code=1)["status"] == "nothing"
    coder.writes(tree, {"later": "x"})
    refused = here.pr("one", code=1)
    assert refused["status"] == "merged before"
    tree.git(*refused["done"].split("`")[1].split()[1:])
    assert (here.pr("one")["number"], tree.git("show", "--format=", "--name-only", here.tip())) == (2, "later")
    assert [(pull["number"], pull["state"]) for pull in here.pr("list")["pulls"]] == [(2, "open")]


def test_unpushed_commits_of_the_base_and_a_secret_in_a_message_go_only_when_asked(here):
    here.repo.commit({"private": "x"}, "Local only")
    here.worktree().commit(message=f"Add one\n\nWith {TOKEN}")
    refused = here.pr("one", code=1)
    assert (refused["status"], "1 commit of main that no remote has" in refused["done"]) == ("unpushed base", True)
    assert "secret at commit-message:3 in the commit" in here.pr("one", "--with-base", code=1)["done"]
    assert here.tip() is None
    assert here.pr("one", "--with-base", "--allow", "commit-message")["status"] == "opened"


def test_a_branch_that_someone_pushed_meanwhile_is_not_taken_back(here):
    tree = here.worktree()
    tree.commit()
    answer = Shell(here.covey).begin("covey pr one --json")
    (card,) = in_time(here.covey, here.cards)
    here.hosted.push(tree, "HEAD:refs/heads/covey/one")
    here.forge.fail_next_create("refusal")
    here.covey.json("approve", card["id"], code=1)
    assert (answer().json["code"], here.tip()) == ("forge_refused", tree.git("rev-parse", "HEAD"))


def test_only_the_forge_is_pushed_to_of_a_remotes_several_addresses(here):
    tree = here.worktree()
    here.repo.git("init", "-q", "--bare", mirror := here.covey.root / "mirror.git")
    here.repo.git("remote", "set-url", "--add", "--push", "origin", mirror)
    assert "does not push to github.localhost" in here.pr("one", code=1)["error"]
    here.repo.git("remote", "set-url", "--add", "--push", "origin", here.hosted.url)
    here.pr("one")
    assert (here.tip(), here.repo.git("ls-remote", mirror)) == (tree.git("rev-parse", "HEAD"), "")


def test_a_renamed_branch_keeps_its_pull_request_and_another_branch_gets_its_own(here):
    tree = here.opened()
    tree.git("branch", "-m", "renamed")
    pushed = tree.commit({"more": "x"})
    assert (here.pr("one")["number"], here.tip()) == (1, pushed)
    tree.git("switch", "-qc", "other", "main")
    tree.git("branch", "-D", "renamed")
    tree.write({"unrelated": "x"})
    assert (here.pr("one")["number"], here.tip()) == (2, pushed)


@pytest.mark.parametrize("name", ["mine", "fix"])
def test_a_branch_that_was_made_from_a_colleagues_does_not_take_that_over(here, name):
    theirs = here.colleague_pushes({"theirs": "x"}, branch="team/fix", onto="main")
    here.hosted.open_pull("team/fix", "Theirs", user="maintainer")
    here.repo.git("fetch", "-q", "origin")
    here.repo.git("branch", name, "origin/team/fix")
    worktree(here.covey, "one", "--branch", name).commit({"mine": "x"})
    assert here.pr("list")["pulls"] == []
    assert here.pr("one", "--title", "Mine")["number"] == 2
    assert (here.hosted.branches()["team/fix"], here.hosted.pulls()[1]["title"]) == (theirs, "Theirs")


def test_a_secret_that_a_commit_hook_brings_is_not_pushed(here):
    here.worktree()
    hook(here.covey, here.repo, "pre-commit", f"echo {TOKEN} > key; git add key")
    assert (here.pr("one", code=1)["status"], here.tip()) == ("secret", None)


def test_a_branch_that_is_a_part_of_the_base_is_not_rewound(here):
    here.worktree()
    theirs = here.colleague_pushes({"theirs": "x"}, branch="main")
    here.hosted.push(here.repo.at(here.covey.root / "colleague"), "HEAD:refs/heads/staging")
    assert here.pr("one", "--branch", "staging", code=1)["status"] == "diverged"
    assert here.hosted.branches()["staging"] == theirs


def test_a_number_names_a_pull_request_unless_it_could_be_a_pane_elsewhere(here):
    here.opened("one")
    Shell(here.covey, "--cwd", here.opened("two").path)
    assert [here.pr("show", name)["name"] for name in ("2", "#1", "shell-1")] == ["two", "one", "two"]
    assert here.pr("1", code=1)["code"] == "ambiguous"
    assert "has no action 'shwo'" in here.pr("shwo", "one", code=2)["error"]
