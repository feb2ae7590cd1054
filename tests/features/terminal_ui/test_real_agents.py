"""Real agents, used through the terminal UI alone. docs/ui.png is the picture that this leaves."""

from pathlib import Path

from tests.features.terminal_ui.test_survival import real_ui
from tests.lab.agent_panes import prompts_seen, start

XTERM = Path(__file__).parents[3] / "web/node_modules/@xterm/xterm"
DRAW = """async ([cols, rows, text]) => {
    const theme = {background: "#0f1115", cyan: "#56b6c2", brightCyan: "#6fd0dc", yellow: "#e5c07b"};
    const terminal = new Terminal({cols, rows, theme, fontSize: 14, fontFamily: "DejaVu Sans Mono, monospace"});
    terminal.open(document.body);
    await new Promise((drawn) => terminal.write(text, () => requestAnimationFrame(drawn)));
}"""


def save_picture(chromium, screen, path):
    with chromium.new_page(viewport={"width": 1400, "height": 800}) as page:
        page.add_style_tag(path=XTERM / "css/xterm.css")
        page.add_script_tag(path=XTERM / "lib/xterm.js")
        page.evaluate(DRAW, [*screen.size, screen.replay(0).decode()])
        page.locator(".xterm-screen").screenshot(path=path)


def is_armed(outer):
    """Whether the card's buttons have stopped being faint."""
    return any("[ Allow ]" in row.text and "\x1b[0;2m[" not in row.text for row in outer.screen.picture().rows)


def test_prompts_of_two_lines_are_typed_and_permissions_are_given_on_cards(lab, chromium, out):
    covey = lab.covey
    panes = {agent: start(lab, agent) for agent in ("claude", "codex")}
    with real_ui(covey, "ui", size=(140, 34)) as outer:
        outer.expect("Needs you")
        for agent in "codex", "claude":
            lab.model.say(tool=lab.agents[agent].shell(f"touch {agent}.txt"), when=f"Call it {agent}")
            lab.model.say(f"I made {agent}.txt.")
            outer.type(b"\x02w%b\r" % agent.encode())
            outer.expect(f"━ ○ {agent}-{panes[agent]} idle")
            for keys in "Make an empty file.", f"\x1b[13;2uCall it {agent}.txt.":
                outer.type(keys.encode())
                covey.run("wait", panes[agent], "--quiet", 0.4, "--timeout", 3)
            outer.expect(f"Call it {agent}.txt.")
            outer.type(b"\r")
            outer.expect("Ctrl+B g decides")
            outer.type(b"\x02g")
            outer.until(lambda: is_armed(outer))
            outer.type(b"\t")
            outer.expect("▸ [ Allow ]")
            assert f"touch {agent}.txt" in outer.screen.text()
            save_picture(chromium, outer.screen, out / "ui.png")
            outer.type(b"\x19")
            outer.expect(f"I made {agent}.txt.")
            assert (covey.folder / f"{agent}.txt").exists()
            assert f"Make an empty file.\nCall it {agent}.txt." in map(str.strip, prompts_seen(lab))
