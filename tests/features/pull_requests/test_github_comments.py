"""Reading comments, issues and logs from GitHub, and who is taken for a writer."""

import pytest

from covey.base.errors import ForgeRefusedError, LimitError, NotFoundError
from covey.features.pull_requests.forges.github.writers import MAX_INQUIRIES, REMEMBERED_SECONDS
from covey.features.pull_requests.forges.interface import MAX_COMMENTS, MAX_LOG_BYTES, Issue
from tests.lab.clock import advance
from tests.lab.forges import AUTHOR, MAINTAINER, STRANGER
from tests.lab.forges.github import BOT, MEMBER
from tests.lab.forges.github.scene import scene as scene


async def trusted(scene):
    return {comment.text: comment.can_write for comment in await scene.comments()}


async def logs(scene):
    checks = (await scene.pull()).checks
    return {check.name: await scene.forge.log(scene.hosted.name, check) for check in checks}


@pytest.mark.real
async def test_all_three_kinds_of_comment_come_in_order_across_pages(scene):
    hosted = scene.hosted
    scene.open()
    assert await scene.comments() == []
    scene.lab.page_size = 2
    hosted.comment(1, "one")
    lines = [("poem", 3, "added"), ("poem", -3, "removed"), ("poem", None, "file"), ("poem", 9, "resolved")]
    added, *_, resolved = hosted.review(1, "changes", "review", lines)
    resolved.is_resolved = True
    scene.repo.commit({"poem": "All new\n"})
    hosted.push(scene.repo, "work")
    hosted.reply(1, added, "reply")
    hosted.comment(1, "two")
    hosted.reply(1, added, "last word")
    hosted.review(1, "pending", "unsent", [("poem", 1, "unsent")], user=AUTHOR)
    hosted.comment(1, "spam")
    hosted.numbered[1].comments[-1].is_minimized = True
    comments = await scene.comments()
    assert [(one.text, one.path, one.line, one.commit, one.is_removed_line) for one in comments] == [
        ("one", None, None, None, False),
        ("review", None, None, None, False),
        ("added", "poem", 3, scene.head, False),
        ("removed", "poem", 3, scene.head, True),
        ("file", "poem", None, scene.head, False),
        ("reply", "poem", 3, scene.head, False),
        ("two", None, None, None, False),
        ("last word", "poem", 3, scene.head, False),
    ]
    assert len({comment.key for comment in comments}) == len(comments)


async def test_only_the_newest_comments_are_kept_and_few_strangers_are_asked_about(scene):
    scene.open()
    scene.hosted.writers.add("colleague")
    for index in range(MAX_COMMENTS + 5):
        scene.hosted.comment(1, str(index), "colleague" if index == 5 else f"stranger-{index}")
    comments = await scene.comments()
    assert [comment.text for comment in comments] == [str(index + 5) for index in range(MAX_COMMENTS)]
    assert [comment.author for comment in comments if comment.can_write] == ["colleague"]
    assert sum(request.method == "GET" for request in scene.lab.requests) == MAX_INQUIRIES


@pytest.mark.real
async def test_only_those_who_can_push_are_writers(scene):
    hosted = scene.hosted
    scene.open()
    hosted.writers |= {"colleague", BOT}
    for user in MAINTAINER, "colleague", MEMBER, STRANGER, BOT, None:
        hosted.comment(1, str(user), user)
    hosted.edit_comment(hosted.comment(1, ""), "rewritten by an app", BOT)
    hosted.edit_comment(hosted.comment(1, "", STRANGER), "tidied by a writer", MAINTAINER)
    comments = await scene.comments()
    assert [comment.text for comment in comments if comment.can_write] == [MAINTAINER, "colleague"]
    assert [comment.author for comment in comments[4:6]] == [BOT, "ghost"]
    assert scene.forge.quota.spent == scene.lab.points_used == 4


async def test_a_login_that_cannot_push_knows_writers_by_their_reviews(scene):
    hosted = scene.hosted
    scene.open()
    hosted.writers = {MAINTAINER, "reviewer", "colleague"}
    hosted.review(1, "comment", lines=[("poem", 3, "reviewer's line")], user="reviewer")
    hosted.review(1, "comment", "member's review", user=MEMBER)
    for user in "reviewer", "colleague":
        hosted.comment(1, user, user)
    expected = {"reviewer's line": True, "member's review": False, "reviewer": True, "colleague": False}
    assert await trusted(scene) == expected
    assert len(scene.lab.requests) == 1


async def test_a_permission_is_remembered_briefly_and_never_guessed(scene):
    scene.open()
    scene.hosted.writers.add("colleague")
    scene.hosted.comment(1, "Hello", "colleague")
    scene.lab.set_quota(0, reset_in=60, resource="core")
    with pytest.raises(LimitError):
        await scene.comments()
    # GraphQL has a limit of its own.
    assert (await scene.pull()).number == 1
    await advance(61)
    assert await trusted(scene) == {"Hello": True}
    scene.hosted.writers.remove("colleague")
    assert await trusted(scene) == {"Hello": True}
    await advance(REMEMBERED_SECONDS)
    assert await trusted(scene) == {"Hello": False}


@pytest.mark.real
async def test_an_issue_is_read_and_a_pull_request_is_not_one(scene):
    name = scene.hosted.name
    scene.open()
    scene.hosted.open_issue("Broken", "It is", AUTHOR)
    scene.hosted.open_issue("Wish", user=MEMBER)
    url = f"http://github.localhost/{name}/issues/2"
    assert await scene.forge.issue(name, 2) == Issue(2, url, "Broken", "It is", AUTHOR, True, True)
    assert not (await scene.forge.issue(name, 3)).can_write
    with pytest.raises(ForgeRefusedError, match="is a pull request"):
        await scene.forge.issue(name, 1)
    for number in 9, 2**40:
        with pytest.raises(NotFoundError, match=f"no issue {number} in {name}"):
            await scene.forge.issue(name, number)


@pytest.mark.real
async def test_each_kind_of_check_gives_what_log_github_has(scene):
    hosted = scene.hosted
    scene.open()
    log = b"\x1b[31mFAILED\x1b[0m \xff\n\n  at 2026-01-02T03:04:05.0Z it broke\n"
    hosted.set_check(scene.head, "job", "failed", log=log)
    hosted.add_run(scene.head, "expired", "FAILURE", log="Old", has_expired=True, text="Unused")
    hosted.add_run(scene.head, "report", "FAILURE", text="2 failed")
    hosted.add_run(scene.head, "app", "FAILURE", workflow=None, text="Lint", annotations=[("poem", 3, "No rhyme")])
    hosted.add_status(scene.head, "status", "FAILURE")
    assert await logs(scene) == {
        "job": log,
        "expired": b"",
        "report": b"2 failed\n",
        "app": b"Lint\npoem:3: No rhyme\n",
        "status": b"",
    }


@pytest.mark.real
async def test_a_huge_log_gives_its_end(scene):
    scene.open()
    log = b"".join(b"%d %s\n" % (index, b"x" * 1000) for index in range(20_000))
    scene.hosted.set_check(scene.head, "job", "failed", log=log)
    is_the_end = (await logs(scene))["job"] == log[-MAX_LOG_BYTES:]
    assert is_the_end
