"""Real agents on two machines."""

import json
import re
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

from covey.features.round_tables.rules import MARKER
from tests.features.machines.links import BOX, member, until_link
from tests.lab.agent_panes import start
from tests.lab.agents import AGENTS
from tests.lab.browser.app import PHONE, App
from tests.lab.host import Lab
from tests.lab.isolation import PROGRAMS
from tests.lab.panes import only_card
from tests.lab.proxy import https_proxy
from tests.lab.script import Step
from tests.lab.waiting import eventually


def queued(covey):
    return [one["sender"] for one in covey.json("panes")["panes"][0]["prompts"] if one["status"] == "queued"]


def test_an_agent_elsewhere_is_prompted_and_sits_at_a_round_table(stopped_lab, other_machine, chromium, out):
    near, model = stopped_lab.covey, stopped_lab.model
    sshd = other_machine(near, "box.test", PROGRAMS)
    far = sshd.far
    claude = next(agent for agent in AGENTS if agent.name == "claude")(far.user_home, far.folder, model.url)
    claude.configure()
    far.env |= claude.env
    near.start(), far.start()
    near.json("machine", "add", "box", "box.test", "--as", "laptop")
    here, there = start(stopped_lab, "claude"), BOX + start(Lab(far, model, {}), "claude")

    # The answer to an agent's prompt comes as mail if it has stopped waiting, and not also once it has it.
    lead, step = member(near, "lead"), model.say("Forty-two.", hold="before")
    far.json("policy", "set", "prompt", "allow")
    turn = lead("prompt", pane="box:claude-1", text="What is it?", no_wait=True)["turn"]
    assert (turn, step.seen.wait(60)) == (BOX + 1, True)
    assert "[from laptop:lead] What is it?" in step.request.prompt
    step.release.set()
    eventually(lambda: lead("digest")["unread"])
    assert lead("wait", turn=turn)["reply"] == "Forty-two."
    assert lead.mail() == []

    # The card for a table shows the owner that answer. The agent that asks for the table does not see it there.
    assert lead("table", panes=["box:claude-1", here], timeout=0)["status"] == "pending"
    assert (only_card(near)["detail"], lead("approvals")["approvals"][0]["detail"]) == ("Forty-two.", "")
    near.json("deny", "--all")

    briefings = []

    def speak(request):
        briefings.append(request.prompt)
        return Step(f"Point {re.search(r'turn (.) of', request.prompt)[1]}.\n{MARKER * ('turn 4' in request.prompt)}")

    model.respond = speak
    second = model.say("Point 2.", hold="before", when="turn 2 of 6")
    table = near.popen("table", here, "box:claude-1", "--room", "design", "--topic", "Tabs or spaces?", "--json")
    assert second.seen.wait(60)
    sshd.cut()
    until_link(near, "down")
    second.release.set()
    far.json("wait", "--turn", 2)
    sshd.mend()
    result = json.loads(table.communicate(timeout=120)[0])
    assert (result["ended"], result["turns"], result["seats"]) == ("agreed", 4, [here, there])
    assert (len(briefings), "> Point 2." in briefings[1], "> Point 3." in briefings[2]) == (3, True, True)
    said = [one["from"] for one in near.json("room", "read", "design")["messages"] if one["kind"] == "turn"]
    assert said == ["claude-1", "box:claude-1"] * 2
    assert "On box: Agents interrupted" in near.json("interrupt")["done"]

    # A phone follows that agent's chat, and what it attaches goes there. Its queued prompts go with its rights.
    with https_proxy(near) as url, chromium.new_context(viewport=PHONE, ignore_https_errors=True) as context:
        phone = App(context.new_page(), near)
        phone.address, screen = urlsplit(url).netloc, phone.page
        screen.goto(near.json("pair", "--rights", "type", "--url", url)["url"])
        screen.get_by_role("button", name="box:claude-1").click()
        expect(screen.get_by_role("log")).to_contain_text("Point 4.")
        busy = model.say("Done.", hold="before", when="Keep busy")
        near.json("prompt", there, "Keep busy", "--no-wait")
        assert busy.seen.wait(60)
        expect(screen.get_by_role("log")).to_contain_text("Keep busy")
        screen.locator("input[type=file]").set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"a"})
        expect(screen.get_by_text("a.txt")).to_be_visible()
        assert [len(list(Path(one.home).rglob("a.txt"))) for one in (near, far)] == [0, 1]
        screen.get_by_role("textbox").fill("And then this")
        screen.get_by_role("button", name="Send").click()
        eventually(lambda: queued(far) == ["device:phone via laptop"])
        expect(screen.get_by_role("list", name="Queued prompts")).to_contain_text("And then this")
        screen.screenshot(path=out / "phone-far-chat.png")
        sshd.cut()
        until_link(near, "down")
        near.json("devices", "revoke", "phone")
        sshd.mend()
        eventually(lambda: not queued(far))
        busy.release.set()
