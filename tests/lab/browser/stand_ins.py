"""Panes that pass for agents, and whose state a test sets."""

from tests.lab.browser.app import App, Pane
from tests.lab.panes import report

_SHOWN_AS = {"done": "idle", "error": "idle"}


def stand_in(app: App, name: str, *place: object) -> Pane:
    """The host takes a script of this name for the agent. It shows the keys that it gets."""
    script = app.covey.root / "codex"
    script.write_text("echo ready; cat")
    pane = app.new_pane("--name", name, *place, "--", "sh", script)
    app.covey.json("wait", pane.id, "--text", "ready")
    return pane


def become(app: App, pane: Pane, *states: str) -> None:
    """Have it report each state in turn, such as `working` or `blocked:kind=permission`."""
    for state in states:
        report(app.covey, pane.id, f"state={state}")
        word = state.partition(":")[0]
        app.covey.json("wait", pane.id, "--state", _SHOWN_AS.get(word, word))
