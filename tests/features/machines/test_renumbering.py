"""Every id that comes over a link is the one that its reader knows: in results, failures, receipts and mail."""

from tests.features.machines.links import BOX, member
from tests.lab.page import open_page
from tests.lab.panes import busy_agent


def test_ids_in_fields_and_in_sentences_are_those_of_the_machine_that_asked(box, stopped_covey):
    near, far = stopped_covey, box.far
    lead, agent = member(near, "lead"), BOX + busy_agent(far)

    first, second = (near.json("prompt", agent, text, "--no-wait") for text in ("One", "Two"))
    assert (first["turn"], second["turn"], second["pane"]) == (BOX + 1, BOX + 2, agent)
    assert second["reason"].endswith(f"has turn {BOX + 1} to finish first")
    with open_page(near) as page:
        shown = page.state(lambda topics: any(len(pane["prompts"]) == 2 for pane in topics["panes"]))["panes"]
    assert [pane["prompts"][1]["held"] for pane in shown if pane["pane"] == agent] == [second["reason"]]
    for turn in second["turn"], first["turn"]:
        near.json("prompt", agent, "--cancel", turn)
    assert near.json("prompt", agent, "--cancel", BOX + 1, code=1) == {
        "error": f"On box: Turn {BOX + 1} has already ended (cancelled).",
        "code": "wrong_state",
    }
    explained = near.json("explain", agent)
    assert (explained["pane"], explained["handle"]) == (agent, first["handle"])

    worker = member(far, "worker")
    assert near.json("rename", agent, "worker", code=1) == {
        "error": f"On box: Pane {BOX + worker.id} is already named 'worker'; choose another name.",
        "code": "already_exists",
    }
    worker("message", to="all", text="Hello")
    note = lead("message", to="box:worker", text="Wake up", wake=True)["note"]
    assert note == f" On box: Waking pane {BOX + worker.id} waits for the owner, as approval {BOX + 1}."
    (asked,) = near.json("activity", "--machine", "box", "--only", "asked")["activity"]
    assert asked["approval"] == BOX + 1
    worker.refused("url")
    (refused,) = near.json("activity", "--machine", "box", "--only", "refused")["activity"]
    assert refused["pane"] == BOX + worker.id
