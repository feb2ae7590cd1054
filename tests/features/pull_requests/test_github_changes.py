"""Changing things on GitHub: forks, pushes, and opening and editing pull requests."""

import json

import pytest

from covey.base.errors import ForgeRefusedError, ForgeUnreachableError
from covey.features.pull_requests.forges.interface import ByBranch, PullEdit, Repository
from tests.lab.forges import AUTHOR
from tests.lab.forges.github.scene import scene as scene
from tests.lab.repos import Repo

HOSTILE = '@/etc/hostname "} mutation { $id {owner} :repo --input $(false) `false` \\u0041 \\ é🐦'


@pytest.mark.real
async def test_a_pull_request_is_opened_and_edited_and_its_text_stays_text(scene):
    name = scene.hosted.name
    scene.hosted.push(scene.repo, "main:refs/heads/next")
    body = f"{HOSTILE}\r\n\r\nHTTP/1.1 500 No\n" * 500
    pull = await scene.forge.open(name, scene.new_pull(HOSTILE, body, is_draft=True))
    assert (pull.number, pull.title, pull.is_draft, pull.head) == (1, HOSTILE, True, scene.head)
    pull = await scene.forge.edit(name, 1, PullEdit(title="true", base_branch="next", is_draft=False))
    assert (pull.title, pull.base_branch, pull.is_draft) == ("true", "next", False)
    assert scene.hosted.pulls()[1]["body"] == body
    await scene.forge.edit(name, 1, PullEdit(body="", is_draft=True))
    assert scene.hosted.pulls() == {
        1: {"title": "true", "body": "", "draft": True, "state": "open", "head": "maintainer:work", "base": "next"}
    }
    scene.hosted.comment(1, body)
    assert [comment.text for comment in await scene.comments()] == [body]
    question = ByBranch(HOSTILE, name, HOSTILE)
    assert await scene.forge.pulls([question]) == {question: None}
    assert not any("hostname" in json.dumps([sent.path, sent.body["query"]]) for sent in scene.lab.requests)


@pytest.mark.real
async def test_a_reader_forks_pushes_with_ghs_login_and_opens(scene):
    name = scene.hosted.name
    scene.hosted.writers.remove(AUTHOR)
    assert await scene.forge.repository(name.upper()) == Repository(name, "main", False, None)
    assert await scene.forge.fork(name) == Repository("author/project-1", "main", True, name)
    fork = scene.hosted.fork()
    head = scene.repo.commit({"new": "file"})

    login = scene.forge.git_login
    assert scene.lab.token not in login.helper
    git = Repo(scene.repo.path, scene.repo.home)
    git.env |= {name: value for name, value in scene.env.items() if "proxy" in name.lower()}
    git.env |= {"GIT_TERMINAL_PROMPT": "0", **login.variables}
    push = ["-c", f"credential.helper={login.helper}", "push"]
    with pytest.raises(AssertionError, match="could not read Username"):
        git.git("push", fork.url, "work")
    with pytest.raises(AssertionError, match="denied to author"):
        git.git(*push, scene.hosted.url, "work")
    fork.protect("closed")
    with pytest.raises(AssertionError, match="GH006"):
        git.git(*push, fork.url, "work:closed")
    git.git(*push, fork.url, "work")

    pull = await scene.forge.open(name, scene.new_pull(source=fork))
    assert (pull.head_repository, pull.head) == (fork.name, head)
    head = scene.repo.commit({"new": "text"})
    git.git(*push, fork.url, "work")
    git.git("fetch", scene.hosted.url, "refs/pull/1/head")
    assert git.git("rev-parse", "FETCH_HEAD") == head


async def test_a_fork_is_waited_for_but_not_for_ever(scene):
    scene.lab.fork_delay = 9
    with pytest.raises(ForgeUnreachableError, match="still making the fork"):
        await scene.forge.fork(scene.hosted.name)
    scene.hosted.fork().rename("author/mine")
    assert (await scene.forge.fork(scene.hosted.name)).name == "author/mine"
    assert scene.hosted.fork().unready_looks < 0


async def test_a_fork_with_the_same_owner_is_told_from_its_parent(scene):
    fork = scene.hosted.fork()
    fork.rename("maintainer/fork")
    assert (await scene.forge.open(scene.hosted.name, scene.new_pull(source=fork))).head_repository == fork.name


@pytest.mark.real
async def test_only_a_change_that_was_not_made_is_called_refused(scene):
    name = scene.hosted.name
    scene.lab.fail_next_create("refusal")
    with pytest.raises(ForgeRefusedError, match="limited to collaborators"):
        await scene.forge.open(name, scene.new_pull())
    assert scene.hosted.pulls() == {}
    scene.lab.fail_next_create("502")
    with pytest.raises(ForgeUnreachableError, match="HTTP 502"):
        await scene.forge.open(name, scene.new_pull())
    with pytest.raises(ForgeRefusedError, match="already exists"):
        await scene.forge.open(name, scene.new_pull())
    with pytest.raises(ForgeRefusedError, match="'nowhere' was not found"):
        await scene.forge.edit(name, 1, PullEdit(base_branch="nowhere"))
    with pytest.raises(ForgeUnreachableError, match="now a draft, but the rest failed"):
        await scene.forge.edit(name, 1, PullEdit(base_branch="nowhere", is_draft=True))
