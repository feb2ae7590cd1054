"""Reading pull requests from GitHub: their state, checks and reviews, and what that costs."""

from dataclasses import replace

import pytest

from covey.base.errors import ForgeUnreachableError
from covey.features.pull_requests.forges.interface import ByBranch, ByNumber, Check, Pull
from tests.lab.forges import AUTHOR, MAINTAINER, STRANGER
from tests.lab.forges.github.scene import scene as scene
from tests.lab.repos import POEM


def copies(scene, count, **changes):
    """Add pull requests like the first without the work of git, and return their numbers."""
    numbered = scene.hosted.numbered
    numbers = range(len(numbered) + 1, len(numbered) + count + 1)
    numbered |= {number: replace(numbered[1], number=number, **changes) for number in numbers}
    return numbers


@pytest.mark.real
async def test_one_query_answers_across_repositories_whatever_is_missing(scene):
    name = scene.hosted.name
    scene.open()
    other, secret = scene.lab.host(scene.repo), scene.lab.host(scene.repo)
    other.push(scene.repo, "work")
    other.open_pull("work", "Elsewhere", user=None)
    secret.needs_sso = True
    missing = [ByNumber(name, 7), ByNumber(name, 2**40), ByNumber("no/such", 1), ByNumber(secret.name, 1)]
    missing += [ByBranch(name, name, "other"), ByBranch(name, "no/such", "work"), ByBranch("no/such", name, "work")]
    answers = await scene.forge.pulls([ByNumber(name.upper(), 1), *missing, ByNumber(other.name, 1)])
    first, *nothing, last = answers.values()
    url = f"http://github.localhost/{name}/pull/1"
    assert first == Pull(1, url, "Work", AUTHOR, "open", False, scene.head, name, "work", "main", has_conflicts=False)
    assert nothing == [None] * len(missing)
    assert (last.title, last.author) == ("Elsewhere", "ghost")
    assert await scene.forge.pulls([]) == {}
    assert len(scene.lab.requests) == 1


@pytest.mark.real
async def test_fifty_pull_requests_cost_three_points(scene):
    scene.open()
    scene.hosted.set_check(scene.head, "tests", "passed")
    answers = await scene.forge.pulls([ByNumber(scene.hosted.name, number) for number in [1, *copies(scene, 49)]])
    assert [pull.number for pull in answers.values()] == list(range(1, 51))
    assert (len(scene.lab.requests), scene.lab.points_used, scene.forge.quota.spent) == (1, 3, 3)


async def test_a_query_that_times_out_is_halved_and_stays_so(scene):
    scene.open()
    questions = [ByNumber(scene.hosted.name, number) for number in copies(scene, 40)]
    scene.lab.most_points = 1
    for _ in range(2):
        assert all((await scene.forge.pulls(questions)).values())
    assert [request.status for request in scene.lab.requests] == [502, 200, 200, 200, 200]


async def test_a_passing_fault_in_one_answer_is_not_taken_for_a_missing_pull_request(scene):
    errors = [{"type": "SERVICE_UNAVAILABLE", "path": ["q0"], "message": "Try later"}]
    scene.lab.answer_next(200, {"data": {"q0": None}, "errors": errors})
    with pytest.raises(ForgeUnreachableError):
        await scene.pull()


@pytest.mark.real
async def test_a_branch_is_found_behind_hundreds_of_namesakes_which_are_read_once(scene):
    mine, theirs = scene.hosted.fork(), scene.hosted.fork(STRANGER)
    scene.hosted.open_pull("work", "Mine", fork=mine)
    copies(scene, 120, source=theirs)
    copies(scene, 120, source=None)
    assert (await scene.pull_from(mine)).title == "Mine"
    assert await scene.pull_from(scene.hosted) is None
    scene.lab.requests.clear()
    assert (await scene.pull_from(mine)).title == "Mine"
    assert await scene.pull_from(scene.hosted) is None
    assert [request.points for request in scene.lab.requests] == [1, 1]


async def test_a_branch_gives_its_open_pull_request_or_else_its_newest(scene):
    assert await scene.pull_from(scene.hosted) is None
    scene.open()
    copies(scene, 2, state="CLOSED")
    assert (await scene.pull_from(scene.hosted)).number == 1
    scene.hosted.close(1)
    assert (await scene.pull_from(scene.hosted)).number == 3


async def test_a_branch_is_found_by_its_repositorys_old_name(scene):
    scene.open()
    question = ByBranch(scene.hosted.name, scene.hosted.name, "work")
    scene.hosted.rename("maintainer/renamed")
    assert (await scene.forge.pulls([question]))[question].head_repository == "maintainer/renamed"


@pytest.mark.parametrize(("how", "parents"), [("merge", 2), ("squash", 1), ("rebase", 1)])
async def test_a_merge_is_seen_after_the_branch_has_gone(clock, scene, how, parents):
    scene.hosted.merge(scene.open(), how)
    pull = await scene.pull_from(scene.hosted)
    assert (pull.status, pull.head, pull.has_conflicts) == ("merged", scene.head, None)
    assert list(scene.hosted.branches()) == ["main"]
    merged = scene.hosted.fetch(scene.repo, "main")
    assert merged != scene.head
    assert scene.repo.git("diff", merged, scene.head) == ""
    assert len(scene.repo.git("log", "-1", "--format=%P", merged).split()) == parents


async def test_a_conflict_is_seen(scene):
    scene.open()
    scene.repo.git("switch", "-q", "main")
    scene.repo.commit({"poem": POEM.replace("line 3\n", "line drei\n")})
    scene.hosted.push(scene.repo, "main")
    assert (await scene.pull()).has_conflicts is True


@pytest.mark.real
async def test_later_pages_of_checks_share_a_query_and_a_repeat_replaces_its_run(scene):
    scene.open()
    for index in range(210):
        scene.hosted.set_check(scene.head, f"job {index:03}", "failed")
    scene.hosted.set_check(scene.head, "job 000", "pending")
    answers = await scene.forge.pulls([ByNumber(scene.hosted.name, number) for number in copies(scene, 2)])
    for pull in answers.values():
        assert [check.status for check in pull.checks] == ["pending"] + ["failed"] * 209
    assert len(scene.lab.requests) == 3


async def test_each_kind_of_check_has_its_status(scene):
    scene.open()
    for conclusion in "SUCCESS", "SKIPPED", "NEUTRAL", "FAILURE", "TIMED_OUT", "CANCELLED", "ACTION_REQUIRED":
        scene.hosted.add_run(scene.head, conclusion, conclusion)
    for state in "ERROR", "EXPECTED":
        scene.hosted.add_status(scene.head, state, state)
    scene.hosted.add_run(scene.head, "test", "FAILURE", event="push")
    scene.hosted.add_run(scene.head, "test", "SUCCESS")
    assert {check.name: (check.status, check.has_verdict) for check in (await scene.pull()).checks} == {
        **dict.fromkeys(["SUCCESS", "SKIPPED", "NEUTRAL", "CI / test (pull_request)"], ("passed", True)),
        **dict.fromkeys(["FAILURE", "TIMED_OUT", "ERROR", "CI / test (push)"], ("failed", True)),
        **dict.fromkeys(["CANCELLED", "ACTION_REQUIRED"], ("failed", False)),
        "EXPECTED": ("pending", True),
    }


@pytest.mark.real
async def test_a_token_that_may_not_read_checks_gets_the_rest_and_no_false_pass(scene):
    scene.hosted.set_check(scene.head, "tests", "failed")
    scene.hosted.add_status(scene.head, "deploy", "SUCCESS", "Live")
    scene.lab.may_read_checks = False
    opened = await scene.forge.open(scene.hosted.name, scene.new_pull())
    assert opened == await scene.pull()
    seen, hidden = opened.checks
    assert seen == Check("deploy", "passed", "http://ci.localhost/build", "Live")
    assert (hidden.name, hidden.status, hidden.has_verdict) == ("All checks", "failed", False)


async def test_reviews_count_where_none_is_required(scene):
    scene.open()
    scene.hosted.review(1, "approve", user=STRANGER)
    assert (await scene.pull()).review == "none"
    scene.hosted.numbered[1].requested_reviewers.append(MAINTAINER)
    assert (await scene.pull()).review == "requested"
    scene.hosted.review(1, "changes")
    scene.hosted.review(1, "comment", "And another thing")
    assert (await scene.pull()).review == "changes requested"
    scene.hosted.review(1, "approve")
    assert (await scene.pull()).review == "approved"
    scene.hosted.required_approvals = 2
    assert (await scene.pull()).review == "requested"


async def test_activity_follows_comments_and_not_checks(scene):
    hosted = scene.hosted
    scene.open()
    seen = [(await scene.pull()).activity]
    assert seen == [""]

    async def has_changed():
        seen.append((await scene.pull()).activity)
        return seen[-1] != seen[-2]

    oldest, *_ = [hosted.comment(1, "Hello") for _ in range(30)]
    assert await has_changed()
    hosted.set_check(scene.head, "tests", "passed")
    assert not await has_changed()
    hosted.edit_comment(oldest, "Goodbye")
    assert await has_changed()
    hosted.edit_comment(oldest, None)
    assert await has_changed()
    (thread,) = hosted.review(1, "comment", lines=[("poem", 3, "Why?")])
    assert await has_changed()
    hosted.reply(1, thread, "Because")
    assert await has_changed()
    thread.comments.pop()
    assert await has_changed()
    thread.is_resolved = True
    assert await has_changed()
