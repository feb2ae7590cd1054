"""The events, the needs and the turns of a linked machine."""

from tests.features.machines.links import BOX, until_link
from tests.lab.events import events, following, read_until
from tests.lab.panes import busy_agent
from tests.lab.waiting import eventually


def test_its_events_are_followed_across_a_lost_link_and_its_needs_are_listed_here(stopped_covey, box):
    near, far = stopped_covey, box.far
    pane = busy_agent(far)
    with following(near, "--machine", "box", "--after", 0) as follower:
        far.json("notify", "First")
        seen = read_until(follower, "First")
        box.cut()
        until_link(near, "down")
        far.json("notify", "Second")
        box.mend()
        seen += read_until(follower, "Second")
        near.json("restart")
        far.json("notify", "Third")
        seen += read_until(follower, "Third")
    assert [event["id"] for event in seen] == [event["id"] for event in events(far)][: len(seen)]
    assert (seen[0]["pane"], seen[0]["handle"], seen[0]["machine"]) == (BOX + pane, f"box:shell-{pane}", "box")
    assert events(near, "--kind", "pane") == []

    eventually(lambda: len(near.json("wait", "--needs-me")["needs"]) == 3)
    first = near.json("needs")["needs"][0]
    assert (first["id"], first["machine"], first["detail"]) == ("box:notice-1", "box", "First")
    near.json("needs", "--dismiss", first["id"])
    assert [need["detail"] for need in far.json("needs")["needs"]] == ["Second", "Third"]

    one, two = (near.json("prompt", BOX + pane, text, "--no-wait")["turn"] for text in ("One", "Two"))
    near.json("prompt", BOX + pane, "--cancel", two)
    turns = near.json("wait", "--turn", f"{one},{two}", "--any", code=1)["turns"]
    assert [(turn["turn"], turn["status"]) for turn in turns] == [(one, "queued"), (two, "cancelled")]
    assert "within one machine" in near.json("wait", "--turn", f"1,{two}", code=2)["error"]
