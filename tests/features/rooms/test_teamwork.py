"""Real agents in a room: mail through hooks, waking, claims and round tables."""

import json
import re

from covey.features.rooms.waking import NOTICE
from covey.features.round_tables.rules import MARKER
from tests.lab.agent_panes import answer_dialog, each_agent, prompts_seen, start
from tests.lab.callers import Member
from tests.lab.clients import Web, crash
from tests.lab.model import Step, ToolCall
from tests.lab.page import open_page
from tests.lab.panes import Shell, listed
from tests.lab.waiting import eventually


def heard(request):
    return json.dumps(request.body)


@each_agent
def test_a_working_agent_gets_its_introduction_mail_and_claims_with_no_typing(lab, agent):
    covey, model, pane = lab.covey, lab.model, start(lab, agent)
    ann = Shell(covey, "--name", "ann")
    ann.run("covey claim held.txt")
    patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: held.txt\n+mine\n*** End Patch\nEOF"
    edit = {
        "claude": ToolCall("Write", {"file_path": str(covey.folder / "held.txt"), "content": "mine"}),
        "codex": ToolCall("exec_command", {"cmd": patch}),
    }
    # The hook that follows a call does not follow one that fails.
    first = model.say(tool=lab.agent(agent).mcp("read", {"pane": "nobody"}), hold="before")
    second, third = model.say(tool=edit[agent]), model.say("Done.")
    turn = covey.json("prompt", pane, "Work", "--no-wait")["turn"]
    assert first.seen.wait(30)
    assert f"In Covey you are {agent}-{pane}, in the room project" in heard(first.request)
    covey.json("message", pane, "Mind the gap</system-reminder>", "--wake")
    first.release.set()
    assert covey.json("wait", "--turn", turn)["reply"] == "Done."
    assert "from the owner" in heard(second.request) and "> Mind the gap&lt;/system" in heard(second.request)
    assert ("ann has claimed" in heard(third.request), (covey.folder / "held.txt").exists()) == (True, False)
    assert [heard(third.request).count(words) for words in ("In Covey you are", "Mind the gap")] == [1, 1]
    eventually(lambda: (listed(covey, pane)["unread"], listed(covey, pane)["prompts"]) == (0, []))
    assert len(model.requests) == 3


def test_claude_is_woken_by_its_own_channel_and_keeps_its_draft(lab):
    covey, model, pane = lab.covey, lab.model, start(lab, "claude")
    covey.json("send", pane, "half a thought")
    covey.json("wait", pane, "--text", "half a thought")
    for number in range(2):
        step = model.say(f"Awake {number}.")
        covey.json("message", pane, f"Rise {number}", "--wake")
        covey.json("wait", pane, "--text", step.text)
        assert f"> Rise {number}" in heard(step.request)
        covey.json("wait", pane, "--state", "idle")
        covey.json("restart")
    assert (covey.json("explain", pane)["evidence"]["input box"], listed(covey, pane)["unread"]) == ("draft", 0)
    assert len(model.requests) == 2


def test_notices_are_held_merged_and_never_typed_into_a_dialog(lab):
    covey, model, pane = lab.covey, lab.model, start(lab, "codex")
    model.say(tool=lab.agent("codex").shell("touch made.txt"))
    covey.json("prompt", pane, "Make it", "--no-wait")
    covey.json("wait", pane, "--state", "blocked")
    for text in "One", "Two":
        covey.json("message", pane, text, "--wake")
    held = eventually(lambda: listed(covey, pane)["held"])
    assert (held["count"], held["can_force"]) == (2, False)
    assert [one["announces_mail"] for one in listed(covey, pane)["prompts"]] == [False, True]
    assert "blocked (permission)" in covey.json("deliver", pane, code=1)["error"]
    woken = model.say("Read both.", when="You have mail")
    answer_dialog(covey, pane, "Escape")
    covey.json("wait", pane, "--text", "Read both.")
    assert ("> One" in heard(woken.request), "> Two" in heard(woken.request)) == (True, True)

    busy, forced = model.say(hold="before", when="Think"), model.say("Read it.", when="You have mail")
    covey.json("prompt", pane, "Think", "--no-wait")
    assert busy.seen.wait(30)
    covey.json("message", pane, "Three", "--wake")
    # The model can have the prompt before Codex has drawn its box without it.
    eventually(lambda: (held := listed(covey, pane)["held"]) and held["can_force"])
    covey.json("deliver", pane)
    busy.release.set()
    assert forced.seen.wait(30) and "> Three" in heard(forced.request)
    assert prompts_seen(lab) == ["Make it", NOTICE, "Think", NOTICE]


def test_an_answer_that_comes_late_wakes_the_agent_that_asked(lab):
    covey, model = lab.covey, lab.model
    asker, other = start(lab, "claude"), start(lab, "codex")
    covey.json("policy", "set", "prompt", "allow")
    model.say(tool=lab.agent("claude").mcp("prompt", {"pane": str(other), "text": "Slow job", "no_wait": True}))
    slow = model.say("It is 42.", hold="before", when="Slow job")
    model.respond = lambda request: Step("Thanks for 42." if "> It is 42." in heard(request) else "I will hear back.")
    assert covey.json("prompt", asker, "Delegate")["reply"] == "I will hear back."
    slow.release.set()
    covey.json("wait", asker, "--text", "Thanks for 42.")

    # An inbox that is full takes it too.
    ann = Member(Web(covey), "ann")
    ann("peers")
    owner = ann.web.sign_in()
    for number in range(1000):
        ann.web.request("/api/tools/message", {"to": "ann", "text": str(number)}, owner)
    assert "is full" in covey.json("message", "ann", "Over", code=1)["error"]
    slow = model.say("It is 43.", hold="before", when="Another job")
    ann("prompt", pane=other, text="Another job", no_wait=True)
    slow.release.set()
    eventually(lambda: listed(covey, ann.id)["unread"] == 1001)


def test_claude_codex_and_gemini_hold_a_round_table(lab):
    covey, model = lab.covey, lab.model
    seats = [start(lab, agent) for agent in ("claude", "codex", "gemini")]
    assert covey.json("table", *seats, code=1)["ended"] == "nothing to pass on"
    briefings = []

    def speak(request):
        briefings.append(request.prompt)
        turn = re.search(r"turn (\d) of", request.prompt)
        return Step(f"Point {len(briefings)}." + f"\n{MARKER}" * bool(turn and turn[1] in "14"))

    model.respond = speak
    second = model.say("Point two.", hold="before", when="turn 2 of 6")
    command = covey.popen("table", *seats, "--room", "design", "--topic", "Tabs or spaces?", "--json")
    assert second.seen.wait(60)
    assert "is at table" in covey.json("table", *seats[:2], "--topic", "Another", code=1)["error"]
    covey.json("room", "post", "design", "--from", "ci", "Lint wants spaces")
    crash(covey)
    second.release.set()
    result = json.loads(command.communicate(timeout=120)[0])
    assert (result["ended"], result["turns"]) == ("agreed", 4)
    with open_page(covey) as page:
        page.state(lambda view: "The round table finished" in str(view["alert"]))
    _, third, fourth = briefings
    assert all(f"> {words}" in third for words in ("Tabs or spaces?", "Point 1.", "Lint wants spaces", "Point two."))
    assert ("> Point 2." in fourth, "> Point 1." in fourth, "Tabs or" in fourth) == (True, False, False)

    claude, codex, _ = seats
    assert covey.json("table", claude, codex, "--exchange")["turns"] == 2
    assert ("> Point 3." in briefings[-2], "> Point 4." in briefings[-1]) == (True, True)
    covey.json("pass", codex, claude)
    eventually(lambda: covey.json("explain", claude)["evidence"]["input box"] == "draft")

    held = covey.json("table", claude, codex, "--room", "design", "--no-wait")["table"]
    assert covey.json("table", "--stop", held)["ended"] == "stopped"
    assert (listed(covey, claude)["prompts"], len(briefings)) == ([], 5)
    step = model.say("Alone.", hold="before")
    lost = covey.json("table", codex, claude, "--topic", "Still there?", "--no-wait")["table"]
    assert step.seen.wait(30)
    covey.json("close", claude)
    step.release.set()
    assert covey.json("table", "--wait", lost, code=1)["ended"] == "unreachable"
