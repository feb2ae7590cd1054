"""Stand-ins for an agent that changes files in its turns."""

import json
import os
import re
from contextlib import contextmanager
from types import SimpleNamespace

from tests.lab.files import write
from tests.lab.panes import install_stand_in, report
from tests.lab.waiting import in_time

DEFINITION = """name = "Coder"
executables = ["coder"]
hooks = "covey"
launch.first_prompt = ["{prompt}"]
input = { first_row = "^>", column = 2, above = "^---", below = "---" }
"""
BOX = "\x1b[2J\x1b[H---\n> \x1b7\n---\x1b8"
_PASTE = re.compile(r"\x1b\[200~(.*?)\x1b\[201~", re.DOTALL)
# Each line that is typed is a prompt, which it runs as a shell command.
SHELL_AGENT = r"""
import json, os, subprocess, sys

def tell(state, **payload):
    subprocess.run([os.environ["COVEY_BIN"], "hook"], input=json.dumps(payload), text=True, capture_output=True)
    print(f"\x1b]7501;state={state}\x1b\\", end="", flush=True)

print("\x1b]7501;state=idle\x1b\\ready", flush=True)
for number, line in enumerate(sys.stdin):
    tell("working", event="started", key=str(number), prompt=line.strip())
    subprocess.run(line, shell=True)
    tell("done", event="ended", key=str(number), how="answered", text="Done")
    print(f"finished {number + 1}.", flush=True)
"""


def install_coder(stopped_host):
    write(stopped_host.home, {"agents/coder.toml": DEFINITION})
    stopped_host.install("coder")


class Coder:
    """An agent in an in-process host. The test makes its changes for it, inside `turn`."""

    def __init__(self, host, *args, opened=None):
        self.host = host
        self.opened = opened or host.json("new", "--agent", "coder", *args)
        self.id = self.opened["pane"]
        self.handle = f"coder-{self.id}"
        self._turns = 0
        self._set_up()
        host.print_in_pane(self.id, BOX)
        report(host, self.id, "state=idle")

    def _set_up(self):
        """Get ready for keys, before the box is drawn."""

    @property
    def env(self):
        return self.host.program(self.id).process.env

    def hook(self, **payload):
        return self.host.run("hook", stdin=json.dumps({"key": str(self._turns), **payload}), env=self.env).stdout

    def begin(self, prompt="Change it", **more):
        self._turns += 1
        self.hook(event="started", prompt=prompt, **more)
        self.host.print_in_pane(self.id, BOX)
        report(self.host, self.id, "state=working")

    def end(self, how="answered", answer="Done"):
        self.hook(event="ended", how=how, text=answer)
        report(self.host, self.id, "state=error" if how == "failed" else "state=done")

    @contextmanager
    def turn(self, prompt="Change it", how="answered"):
        self.begin(prompt)
        yield
        self.end(how)

    def writes(self, repo, files):
        """Have a turn that writes some files, and return it."""
        with self.turn():
            repo.write(files)
        return self.last()

    def turns(self, *args):
        return self.host.json("turns", self.id, *args)["turns"]

    def last(self):
        return self.turns()[-1]

    def undo(self, *args, code=0):
        return self.host.json("undo", self.id, *args, code=code)


class PromptedCoder(Coder):
    """An agent in an in-process host that takes the prompts which Covey types. It can take over an `opened` pane."""

    def __init__(self, host, tree, opened=None):
        super().__init__(host, "--cwd", tree.path, opened=opened)
        self.tree = tree
        self._taken = 0

    def _set_up(self):
        self._program = self.host.program(self.id)
        self._program.on_keys = self._redraw
        self._program.print("\x1b[?2004h")

    def _redraw(self, keys):
        if keys.endswith(b"\x1b[201~"):
            self._program.print(BOX.replace("\x1b7", "[Pasted]\x1b7"))
        elif keys == b"\r":
            self._program.print(BOX)

    @property
    def prompts(self):
        return [text.replace("\r", "\n") for text in _PASTE.findall(self._program.typed.decode())]

    @property
    def has_prompt(self):
        return len(self.prompts) > self._taken and self._program.typed.endswith(b"\r")

    def take(self):
        """Begin the turn of the next prompt, and return that."""
        in_time(self.host, lambda: self.has_prompt)
        self._taken += 1
        self.begin(self.prompts[self._taken - 1])
        return self.prompts[self._taken - 1]

    def answers(self, files, answer="Done"):
        """Take the next prompt, write some files, and end the turn. Return the prompt."""
        prompt = self.take()
        self.tree.write(files)
        self.end(answer=answer)
        return prompt


def prompted_coder(host):
    """Return a `PromptedCoder` in the host's own folder, for a test in which it writes no file."""
    return PromptedCoder(host, SimpleNamespace(path=host.folder))


class ShellAgent:
    """An agent in a real host, whose prompts are shell commands."""

    @staticmethod
    def install(stopped_covey):
        install_stand_in(stopped_covey, "runner", SHELL_AGENT, 'hooks = "covey"')

    def __init__(self, covey):
        self.covey = covey
        self.id = covey.json("new", "--agent", "runner")["pane"]
        self._turns = 0
        covey.json("wait", self.id, "--text", "ready")

    def turn(self, command):
        self._turns += 1
        self.covey.json("send", self.id, command, "--enter")
        self.covey.json("wait", self.id, "--text", f"finished {self._turns}.")


def files_in(folder):
    """All that is in a working tree: each file's mode and bytes, each link's target, and each folder."""
    found = {}
    for path in folder.rglob("*"):
        name = str(path.relative_to(folder))
        if name.split("/")[0] == ".git":
            continue
        if path.is_symlink():
            found[name] = os.readlink(path)
        else:
            found[name] = "folder" if path.is_dir() else (path.stat().st_mode & 0o777, path.read_bytes())
    return found
