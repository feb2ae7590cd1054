"""Real agents, used through the terminal UI alone."""

from tests.features.terminal_ui.test_survival import real_ui
from tests.lab.agent_panes import prompts_seen, start, with_agents


def is_armed(outer):
    """Whether the card's buttons have stopped being faint."""
    return any("[ Allow ]" in row.text and "\x1b[0;2m[" not in row.text for row in outer.screen.picture().rows)


@with_agents("claude", "codex")
def test_a_prompt_of_two_lines_is_typed_and_its_permission_is_given_on_a_card(lab, agent):
    covey = lab.covey
    pane = start(lab, agent)
    lab.model.say(tool=lab.agents[agent].shell("touch made"), when="second")
    lab.model.say("All done.")
    with real_ui(covey, "ui", size=(80, 24)) as outer:
        outer.expect(f"{agent}-{pane} idle")
        outer.type(b"first")
        outer.expect("first")
        outer.type(b"\x1b[13;2u")
        outer.type(b"second")
        outer.expect("second")
        covey.run("wait", pane, "--quiet", 0.3, "--timeout", 2)
        outer.type(b"\r")
        outer.expect("Ctrl+B g decides")
        outer.type(b"\x02g")
        outer.until(lambda: is_armed(outer))
        assert "touch made" in outer.screen.text()
        outer.type(b"\t\t ")
        outer.expect("All done.")
    assert (covey.folder / "made").exists()
    assert prompts_seen(lab)[0].strip() == "first\nsecond"
