"""Ways to act from inside a pane, and to stand in for an agent that is not under test."""

import os
import sys

from tests.lab.waiting import eventually


class Shell:
    """A shell pane, whose commands are a pane caller's."""

    def __init__(self, covey, *args, **options):
        self.covey = covey
        self.id = covey.json("new", *args, **options)["pane"]
        covey.json("wait", self.id, "--text", "$")

    def begin(self, command):
        """Start a command, and return a function that waits for its end."""
        return self.covey.begin_in_pane(self.id, command)

    def run(self, command):
        return self.begin(command)()

    @property
    def token(self):
        return self.run("echo $COVEY_TOKEN").out.strip()


def python_pane(covey, code, *args):
    """A pane that runs some Python, which must print `ready` once it is set up."""
    pane = covey.json("new", *args, "--", sys.executable, "-c", code)["pane"]
    covey.json("wait", pane, "--text", "ready")
    return pane


def install_stand_in(covey, name, code, definition=""):
    """Make some Python an agent of the person's own, for the next host that starts."""
    (program := covey.root / "bin" / name).parent.mkdir()
    program.write_text(f"#!{sys.executable}\n{code}")
    program.chmod(0o755)
    covey.env["PATH"] += f"{os.pathsep}{program.parent}"
    (covey.home / "agents").mkdir(parents=True)
    (covey.home / f"agents/{name}.toml").write_text(f'name = "{name}"\nexecutables = ["{name}"]\n{definition}')


def report(covey, pane, body):
    """Have a `cat` pane say something in the Program Status Protocol."""
    covey.print_in_pane(pane, f"\x1b]7501;{body}\x1b\\")


def agent_without_a_box(covey):
    """A pane that passes for an idle Codex with no input box, so that prompts for it stay queued and expire."""
    pane = busy_agent(covey)
    report(covey, pane, "state=idle")
    covey.json("wait", pane, "--state", "idle")
    return pane


def busy_agent(covey):
    """A pane that passes for Codex at work, so that prompts for it stay queued."""
    (script := covey.root / "codex").write_text("echo ready; cat")
    pane = covey.json("new", "--", "sh", script)["pane"]
    covey.json("wait", pane, "--text", "ready")
    report(covey, pane, "state=working")
    return pane


def listed(covey, pane):
    return next(one for one in covey.json("panes")["panes"] if one["pane"] == pane)


def only_card(covey):
    (card,) = eventually(lambda: covey.json("approvals")["approvals"])
    return card
