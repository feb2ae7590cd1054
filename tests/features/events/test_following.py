"""A running `events --follow`, with a real host."""

from tests.lab.callers import Owner
from tests.lab.events import events, following, read_until


def test_a_stalled_follower_holds_nothing_up_and_gets_each_event_once_across_kills_and_a_restart(covey):
    with following(covey, "--after", 0) as follower:
        covey.json("notify", "First")
        seen = read_until(follower, "First")
        for number in range(3):
            owner = Owner(covey)
            # More than a pipe holds, so the command stands still in the middle of a page.
            for _ in range(60):
                owner("notify", text="🦆" * 500)
            if number == 1:
                covey.json("restart")
            else:
                covey.host().kill()
            covey.json("notify", f"Round {number}")
            if number:
                seen += read_until(follower, f"Round {number}")
        assert seen == events(covey)[: len(seen)]
        assert [event["id"] for event in seen] == list(range(1, 185))
        covey.stop()
        assert follower.wait(30) == 3
