"""Real agents' turns, typed by the person or by Covey, through the command, MCP and the chat."""

import json

from playwright.sync_api import expect

from tests.lab.agent_panes import answer_dialog, start, with_agents
from tests.lab.browser.app import page
from tests.lab.browser.axe import expect_accessible
from tests.lab.panes import only_card
from tests.lab.repos import POEM, project


def type_as_person(covey, pane, text):
    covey.json("send", pane, text)
    covey.json("wait", pane, "--text", text)
    covey.run("wait", pane, "--quiet", 0.3, "--timeout", 2)
    covey.json("key", pane, "Enter")


@with_agents("pi")
def test_turns_are_recorded_whoever_types_them_and_the_agent_hears_of_an_undo(lab, agent):
    covey, model, cli = lab.covey, lab.model, lab.agent(agent)
    repo = project(covey, {"poem.txt": POEM, "old.txt": "old\n"})
    pane = start(lab, agent)

    def allow():
        if cli.asks:
            answer_dialog(covey, pane, "Enter")

    model.say("", cli.shell("rm old.txt; echo typed > typed.txt"), when="Tidy up")
    model.say("Tidied.")
    type_as_person(covey, pane, "Tidy up")
    allow()
    covey.json("wait", pane, "--text", "Tidied.")
    model.say("", cli.shell("echo more >> poem.txt"), when="Add a line")
    model.say("Added.")
    prompted = covey.json("prompt", pane, "Add a line", "--no-wait")
    allow()
    covey.json("wait", "--turn", prompted["turn"])
    typed, sent = covey.json("turns", pane)["turns"]
    assert (typed["status"], typed["prompt"], typed["files"]) == ("answered", "Tidy up", ["old.txt", "typed.txt"])
    assert (sent["turn"], sent["files"], sent["cautions"]) == (prompted["turn"], ["poem.txt"], [])

    notes = covey.json("undo", pane, "--turn", typed["turn"])["notes"]
    assert repo.status() == " M poem.txt"
    asked = model.say("", cli.mcp("diff", {"turn": sent["turn"]}), when="Look back")
    shown = model.say("Seen.")
    covey.json("prompt", pane, "Look back")
    is_told = "The owner undid the changes of one of your turns" in json.dumps(asked.request.body)
    # Gemini CLI takes no hooks from Covey until it has been connected.
    assert (is_told, "only from its inbox" in "".join(notes)) == (agent != "gemini", agent == "gemini")
    assert "+more" in shown.request.tool_result


def test_the_chat_shows_what_each_turn_changed_and_undoes_it(lab, chromium, out):
    covey, model = lab.covey, lab.model
    repo = project(covey, {"poem.txt": POEM})
    with page(chromium, covey) as app:
        pane = app.pane(start(lab, "claude"))
        model.say("", lab.claude.shell("sed -i 's/^line 3$/three/' poem.txt; echo 'x = 1' > new.py"), when="Reword")
        model.say("Reworded.")
        pane.keyboard.focus()
        type_as_person(covey, pane.id, "Reword it")
        answer_dialog(covey, pane.id, "Enter")
        covey.json("wait", pane.id, "--text", "Reworded.")
        app.command("Show as a chat")
        changes = pane.section.get_by_role("region", name="Changes of turn 1")
        changes.get_by_role("button", name="2 files").click()
        expect(changes.locator("code[data-kind=added]")).to_have_text(["x = 1", "three"])
        expect_accessible(app, ".chat")
        app.page.screenshot(path=out / "turn-in-chat.png")

        repo.edit("poem.txt", "three", "the person's")
        changes.get_by_role("button", name="Undo").click()
        expect(changes).to_contain_text("later edits conflict in poem.txt")
        repo.edit("poem.txt", "the person's", "three")
        changes.get_by_role("button", name="Undo").click()
        expect(changes.get_by_role("button", name="Redo")).to_be_visible()
        assert repo.status() == ""

        # The person cannot change files under the agent. It can do so itself, and that counts as its turn's work.
        answer = model.say("Thought.", hold="before", when="Think")
        covey.json("prompt", pane.id, "Think", "--no-wait")
        assert answer.seen.wait(30)
        changes.get_by_role("button", name="Redo").click()
        expect(changes).to_contain_text("is in turn 2")
        app.excuse("409")
        model.say("", lab.claude.mcp("undo", {"pane": pane.id, "redo": True}), when="Redo")
        model.say("Redone.")
        answer.release.set()
        covey.json("prompt", pane.id, "Redo it yourself", "--no-wait")
        covey.json("approve", only_card(covey)["id"])
        expect(pane.section.get_by_role("log")).to_contain_text("Redone.")

        app.command("Turns and undo")
        latest = app.dialog.get_by_role("region", name="Changes of turn 3")
        latest.get_by_role("button", name="Undo").click()
        expect(latest.get_by_role("alert")).to_contain_text("A redo changed this folder during the turn")
        assert repo.status() == " M poem.txt\n?? new.py"
        expect_accessible(app, ".dialog")
        app.page.screenshot(path=out / "turns-dialog.png")
        app.page.set_viewport_size({"width": 400, "height": 640})
        app.page.screenshot(path=out / "turns-dialog-narrow.png")
        latest.get_by_role("button", name="Undo anyway").click()
        expect(latest.get_by_role("button", name="Redo")).to_be_visible()
        assert repo.status() == ""
