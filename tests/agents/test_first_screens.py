"""A screen that an agent shows before it takes prompts blocks its pane, so that the person is told."""

from tests.lab.agent_panes import answer_dialog, until_ready
from tests.lab.cells import SUPERSEDED_MODEL
from tests.lab.panes import only_card


def standing(covey, pane, text):
    covey.json("wait", pane, "--text", text)
    covey.json("wait", pane, "--state", "blocked", "--timeout", 10)
    return covey.json("explain", pane)["reason"]


def test_each_step_of_signing_in_to_codex_blocks_it(lab):
    covey = lab.covey
    pane = covey.json("new", "--agent", "codex", "--", "-c", "model_provider='openai'")["pane"]
    assert standing(covey, pane, "Sign in with ChatGPT") == "auth"
    # Codex throws away the keys that come just after it has drawn its first screen.
    covey.run("wait", pane, "--quiet", 0.5, "--timeout", 2)
    covey.json("key", pane, "3")
    assert standing(covey, pane, "Use an OpenAI API key") == "auth"
    covey.json("key", pane, "Enter")
    assert standing(covey, pane, "Paste or type your API key") == "auth"


def test_the_offer_of_a_newer_model_blocks_codex_until_it_is_answered(lab):
    covey = lab.covey
    pane = covey.json("new", "--agent", "codex", "--", "--model", SUPERSEDED_MODEL)["pane"]
    covey.json("wait", pane, "--text", "Hooks need review")
    covey.run("wait", pane, "--quiet", 0.5, "--timeout", 2)
    covey.json("key", pane, "Down", "Enter")
    assert standing(covey, pane, "Try new model") == "question"
    assert "codex-1" in only_card(covey)["sentence"]
    answer_dialog(covey, pane, "Down", "Enter")
    until_ready(covey, pane)


def test_the_choice_of_a_provider_blocks_qwen(lab):
    covey = lab.covey
    for name in "settings.json", ".env":
        (covey.user_home / ".qwen" / name).unlink()
    pane = covey.json("new", "--agent", "qwen")["pane"]
    assert standing(covey, pane, "Connect a Provider") == "auth"
