"""The pure parts of pull requests: remotes' addresses, the description, the rules for fixing, and the quota."""

import time
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covey.features.landing.entry import Asker
from covey.features.pull_requests.fixing.rules import MAX_TRIES, HandOver, NeedPerson, Wait, next_step
from covey.features.pull_requests.followed import Fixing, FollowedPull, failure_of
from covey.features.pull_requests.forges.addresses import REPOSITORY_NAME, RemoteAddress, with_repository
from covey.features.pull_requests.forges.interface import Check, Pull
from covey.features.pull_requests.forges.quota import HOUR, Quota
from covey.features.pull_requests.opening.description import MAX_BODY, MAX_TITLE, Work, body_for, title_for
from tests.lab.clock import VirtualClock

ADDRESSES = {
    "git@github.com:team/app.git": ("https://github.com", "team/app"),
    "ssh://git@forge.test:2222/Team/app.js.git/": ("https://forge.test", "Team/app.js"),
    "https://user:secret@forge.test:8443/git/team/app": ("https://forge.test:8443/git", "team/app"),
    "HTTP://[::1]:80/team/app.git": ("http://[::1]", "team/app"),
    "work:team/app": ("https://work", "team/app"),
}


@pytest.mark.parametrize("url", ADDRESSES)
def test_a_remotes_address_gives_its_site_and_its_repository(url):
    address = RemoteAddress.parse(url)
    assert (address.site, address.repository) == ADDRESSES[url]
    assert RemoteAddress.parse(with_repository(url, address.repository, "me/x")) == replace(address, repository="me/x")


@pytest.mark.parametrize("url", ["/srv/team/app.git", "../team/app", "file:///team/app", "-oX=y:a/b", "https://h/a/.."])
def test_what_is_on_no_forge_has_no_address(url):
    assert RemoteAddress.parse(url) is None


@given(st.lists(st.sampled_from(["https://", "git@", "h", ":", "/", "a", "..", "-", ".git", "[", "9", " ", "?", "\n"])))
def test_any_address_that_is_taken_has_only_plain_parts(pieces):
    if address := RemoteAddress.parse("https://h/a/" + "".join(pieces)) or RemoteAddress.parse("".join(pieces)):
        assert REPOSITORY_NAME.fullmatch(address.repository) and not address.host.startswith("-")


@given(st.text(), st.lists(st.text(), max_size=5), st.text())
def test_a_description_is_always_one_that_a_forge_takes(prompt, answers, template):
    work = Work("one", first_prompt=prompt, answers=[answer * 300 for answer in answers])
    assert 0 < len(title_for(work)) <= MAX_TITLE and "\n" not in title_for(work)
    assert len(body := body_for(work, template)) <= MAX_BODY and "\x1b" not in body


CHECKS = st.lists(
    st.builds(Check, st.just("a"), st.sampled_from(["pending", "passed", "failed"]), has_verdict=st.booleans())
)


@given(st.lists(st.tuples(st.booleans(), CHECKS), max_size=30))
def test_no_commit_is_handed_over_twice_and_no_failure_is_passed_over(events):
    pull = Pull(1, "u", "t", "a", "open", False, "0", "r", "b", "main")
    fixing = Fixing(Asker("owner", "the owner", True))
    followed = FollowedPull(1, "one", 1, "b", None, pull, fixing=fixing, failed_at=1)
    handed = []
    for number, (is_pushed, checks) in enumerate(events):
        followed.pull = replace(followed.pull, head=str(number) if is_pushed else followed.pull.head, checks=checks)
        step = next_step(followed, has_comments=False, now=HOUR)
        if step == Wait():
            assert (
                failure_of(followed.pull) in (None, followed.handled_failure)
                or followed.pull.head == followed.handled_failure
            )
            continue
        followed.handled_failure = failure_of(followed.pull)
        if isinstance(step, NeedPerson):
            fixing.has_stopped |= step.stops_fixing
        else:
            assert step == HandOver("checks")
            fixing.tries += 1
            handed.append(followed.pull.head)
    assert len(handed) == len(set(handed)) <= MAX_TRIES


@given(st.lists(st.tuples(st.floats(0, 300), st.integers(1, 5)), min_size=1, max_size=20))
def test_whoever_asks_and_however_often_no_hour_takes_five_percent(pattern):
    with VirtualClock() as clock:
        quota = Quota("forge", limit=5000)
        spent = []
        for pause, cost in pattern * (400 // len(pattern)):
            clock.loop.now += pause + max(0, quota.free_at() - time.time() - pause)
            with quota.charging():
                quota.spend(cost)
            spent.append((time.time(), cost))
    assert max(sum(cost for at, cost in spent if 0 <= at - start < HOUR) for start, _ in spent[::20]) < 250
