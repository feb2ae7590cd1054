"""Another agent reads a diff and leaves notes on it."""

import asyncio
import json

import pytest
from playwright.sync_api import expect

from covey.features.review.review_text import MAX_DIFF_BYTES, Finding, read_answer, review_prompt
from covey.git.diff import FileDiff, Hunk
from tests.lab.agent_panes import prompts_seen
from tests.lab.browser.app import page
from tests.lab.clients import call, crash, mcp_over_http
from tests.lab.model import Step
from tests.lab.panes import Shell, install_stand_in, only_card
from tests.lab.repos import POEM, project, worktree
from tests.lab.waiting import eventually

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
ANSWER = "Mostly fine.\n\npoem.txt:3: Use digits.\nnowhere.txt:1: Add this.\nVERDICT: changes"
# It keeps its prompt, and then runs what the test has left for it.
CRITIC = """
import os, sys
open(os.path.expanduser("~/prompt"), "w").write(sys.argv[1])
os.execvp("sh", ["sh", os.path.expanduser("~/script")])
"""


@pytest.fixture
def tree(stopped_covey):
    covey = stopped_covey
    install_stand_in(covey, "critic", CRITIC, '[launch]\nonce = ["{prompt}"]')
    (covey.user_home / "script").write_text(f"echo '{ANSWER}'")
    project(covey, {"poem.txt": POEM})
    covey.start()
    tree = worktree(covey, "poem")
    tree.commit({"poem.txt": POEM.replace("line 3\n", "three\n")})
    return tree


@pytest.mark.parametrize(
    "line",
    ["a b.py:12: Wrong.", "- `a b.py:12`: Wrong.", "1. **a b.py:12-14** — Wrong.", "**a b.py:12:** Wrong."],
)
def test_a_finding_is_read_however_it_is_dressed(line):
    answer = read_answer(f"First.\n```\n{line}\n  Mend it.\n```\nLast.\n**Verdict: Approved**")
    assert answer.findings == [Finding("a b.py", 12, "Wrong.\nMend it.")]
    assert (answer.verdict, answer.rest) == ("approved", "First.\nLast.")


def test_an_answer_without_a_verdict_approves_nothing():
    assert read_answer("I could not read the files, so my verdict: approve is withheld.").verdict == "no verdict"


def test_files_that_do_not_fit_are_named():
    def added(path, lines):
        return FileDiff(path, None, "added", None, "1", None, "100644", 1, 0, 1, None, [Hunk(1, 1, "", lines)])

    prompt, unread = review_prompt([added("big", ["+x" * 50] * MAX_DIFF_BYTES), added("small", ["+y"])], "main", None)
    assert (unread, prompt.endswith("    1 +y\n\nThese have changed too, and are not shown; read them: big")) == (
        1,
        True,
    )


def test_findings_become_notes_also_past_a_crash_and_a_failure_says_why(stopped_covey, tree):
    covey = stopped_covey
    script = covey.user_home / "script"
    tree.write({"key.txt": f"{TOKEN}\n"})
    script.write_text(f"covey review add poem.txt:4 Rhyme >&2; until [ -e ~/go ]; do sleep 0.05; done; echo '{ANSWER}'")
    waiting = covey.popen("review", "poem", "--by", "critic", "--json")
    eventually(lambda: covey.json("review", "--worktree", "poem")["notes"])
    assert covey.json("review", "poem", "--by", "critic", "--no-wait")["turn"] == 1
    crash(covey)
    (covey.user_home / "go").touch()
    review = json.loads(waiting.communicate()[0])
    assert (review["status"], review["summary"]) == ("changes requested", "nowhere.txt:1: Add this.\nMostly fine.")
    notes = [(one["line"], one["code"], one["text"], one["author"]) for one in review["notes"]]
    assert notes == [(3, "three", "Use digits.", "critic"), (4, "line 4", "Rhyme", "critic")]
    prompt = (covey.user_home / "prompt").read_text()
    assert ("      -line 3\n    3 +three\n" in prompt, TOKEN in prompt) == (True, False)
    assert covey.json("worktree", "list")["worktrees"][0]["title"] is None

    script.write_text("echo out of credit >&2; exit 3")
    failed = covey.json("review", "ask", "poem", "--by", "critic", code=1)
    assert (failed["status"], "out of credit" in failed["summary"]) == ("failed", True)
    covey.json("review", "poem", "--by", "critic", "--no-wait")
    assert (
        "by critic failed. Its turn ended as failed"
        in eventually(lambda: covey.json("approvals")["approvals"])[-1]["sentence"]
    )
    assert "nothing to review" in covey.json("review", "--by", "critic", code=1)["error"]


def test_an_agent_gets_a_review_for_one_card(stopped_covey, tree):
    covey = stopped_covey
    token = Shell(covey).token

    async def agent():
        async with mcp_over_http(covey, token) as session:
            asking = asyncio.create_task(call(session, "review", action="ask", worktree="poem", by="critic"))
            card = await asyncio.to_thread(only_card, covey)
            assert "have critic review 1 changed file in the worktree poem" in card["sentence"]
            covey.json("approve", card["id"])
            assert "poem.txt:3 (critic) Use digits." in await asking
            # Only the reviewer writes without a card.
            adding = asyncio.create_task(
                call(session, "review", action="add", worktree="poem", note="poem.txt:1", text="No")
            )
            covey.json("approve", (await asyncio.to_thread(only_card, covey))["id"])
            await adding
            assert "poem.txt:1 (shell-1) No" in await call(session, "review", worktree="poem")

    asyncio.run(agent())


def test_the_page_restores_a_worktree_and_has_it_reviewed(stopped_covey, tree, chromium, out):
    covey = stopped_covey
    tree.write({"new.txt": "new\n"})
    covey.json("worktree", "remove", "poem", "--force")
    tree.at(covey.folder).git("worktree", "add", "-q", covey.root / "theirs")
    covey.json("new")
    with page(chromium, covey) as app:
        app.excuse("409")
        panel = app.page.get_by_role("region", name="Git panel")
        app.lead("Shift+G")
        add = panel.get_by_role("button", name="Add, adopt or restore a worktree")
        add.click()
        app.dialog.get_by_label("Existing branch").fill("none")
        app.dialog.get_by_role("button", name="Make worktree").click()
        expect(app.dialog.get_by_role("alert")).to_contain_text("no branch 'none'")
        app.page.screenshot(path=out / "git-add-worktree.png")
        app.dialog.get_by_role("button", name="Adopt theirs").click()
        add.click()
        app.dialog.get_by_role("button", name="Restore poem").click()
        expect(panel.get_by_role("region", name="new.txt")).to_be_visible()

        panel.get_by_role("button", name="Review…").click()
        app.dialog.get_by_role("radio", name="critic").click()
        app.page.screenshot(path=out / "git-review-dialog.png")
        app.dialog.get_by_role("button", name="Start review").click()
        expect(panel.get_by_role("note")).to_contain_text("Use digits.From critic.")
        expect(app.page.get_by_text("critic reviewed poem: changes requested, with 1 note.")).to_be_visible()
        app.page.screenshot(path=out / "git-reviewed.png")


def test_a_real_agent_reviews_without_a_card(lab):
    covey = lab.covey
    lab.model.respond = lambda request: Step(ANSWER)
    project(covey, {"poem.txt": POEM})
    worktree(covey, "poem").edit("poem.txt", "line 3\n", "three\n")
    assert [one["text"] for one in covey.json("review", "poem", "--by", "codex")["notes"]] == ["Use digits."]
    assert "    3 +three" in prompts_seen(lab)[-1]
