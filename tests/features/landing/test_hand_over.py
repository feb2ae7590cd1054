"""Handing a conflict or a failed check to a real agent, and trying again when its turn ends."""

from covey.features.landing.hand_over import MAX_HAND_OVERS
from tests.features.landing.finishing import queue
from tests.lab.agent_panes import prompts_seen
from tests.lab.clients import crash
from tests.lab.model import Step
from tests.lab.panes import only_card
from tests.lab.repos import POEM, project, worktree
from tests.lab.waiting import eventually

NOISY_CHECK = "seq 3000; grep -q mended notes || echo 'FAILED test_notes: not mended'; seq 3000; grep -q mended notes"


def test_an_agent_is_started_for_a_conflict_and_then_mends_a_failed_check(lab):
    covey = lab.covey
    repo = project(covey, {"poem.txt": POEM})
    tree = worktree(covey, "one")
    tree.commit({"poem.txt": POEM.replace("line 3\n", "three\n"), "notes": ""})
    repo.commit({"poem.txt": POEM.replace("line 3\n", "drei\n")})

    def respond(request):
        if "conflicts with the branch main" in prompts_seen(lab)[-1]:
            tree.git("merge", "-q", "-X", "ours", "main")
        else:
            tree.write({"notes": "mended\n"})
        return Step("Done.")

    lab.model.respond = respond
    assert "--agent AGENT" in covey.json("finish", "one", "--hand-over", code=1)["error"]
    assert covey.json("finish", "one", "--agent", "claude", "--check", NOISY_CHECK)["status"] == "handed over"
    crash(covey)
    covey.start()
    assert covey.json("finish", "one", "--follow")["status"] == "merged"
    assert (repo.read("notes"), "three\n" in repo.read("poem.txt")) == ("mended\n", True)
    conflict, failure = dict.fromkeys(prompts_seen(lab))
    assert "in these files:\n- poem.txt" in conflict
    assert ("> FAILED test_notes: not mended" in failure, "> 1500\n" in failure) == (True, False)

    tree.write({"notes": "broken\n"})
    lab.model.respond = lambda request: tree.write({"tries": str(len(prompts_seen(lab)))}) or Step("Done.")
    sent = len(prompts_seen(lab))
    covey.json("finish", "one", "--hand-over", "--no-wait", "--check", NOISY_CHECK)
    eventually(lambda: queue(covey)[0]["needs_you"], 60)
    assert f"has had {MAX_HAND_OVERS} turns" in only_card(covey)["sentence"]
    assert (len(prompts_seen(lab)) - sent, repo.read("notes")) == (MAX_HAND_OVERS, "mended\n")
