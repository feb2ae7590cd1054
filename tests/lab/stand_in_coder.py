"""A stand-in agent for a real host, which takes the prompts that Covey types.

It runs each line of a prompt that begins with `$ ` as a shell command in its folder, and answers with what those
print, or else with "Done.". A line that begins with `then$ ` is kept for the next prompt that has no command, such as
one about a failed check. It approves whatever it is asked to review, and as a judge it chooses the last entry.
"""

import os
import sys

from tests.lab.coders import DEFINITION
from tests.lab.files import write

PROGRAM = r"""
import json, os, re, subprocess, sys, tty

def draw(state, box=""):
    print(f"\x1b[?2004h\x1b[2J\x1b[H---\r\n> {box}\x1b7\r\n---\x1b8\x1b]7501;state={state}\x1b\\", end="", flush=True)

def tell(**payload):
    subprocess.run([os.environ["COVEY_BIN"], "hook"], input=json.dumps(payload), text=True, capture_output=True)

def answer(prompt):
    if "VERDICT: approve" in prompt:
        return "It looks right.\nVERDICT: approve"
    if entries := re.findall(r"^=== Entry (\w)", prompt, re.M):
        return f"It is the clearest.\nWINNER: {entries[-1]}"
    later.extend(re.findall(r"^then\$ (.*)", prompt, re.M))
    commands = re.findall(r"^\$ (.*)", prompt, re.M) or [later.pop(0) for _ in later[:1]]
    runs = [subprocess.run(one, shell=True, input="", capture_output=True, text=True) for one in commands]
    return "".join(run.stdout for run in runs).strip() or "Done."

def turn(prompt):
    turns.append(prompt)
    tell(event="started", key=str(len(turns)), prompt=prompt)
    draw("working")
    tell(event="ended", key=str(len(turns)), how="answered", text=answer(prompt))
    draw("done")

later, turns, typed = [], [], b""
tty.setraw(0)
draw("idle")
for prompt in sys.argv[1:]:
    turn(prompt)
while keys := os.read(0, 1 << 16):
    typed += keys
    if typed.count(b"\x1b[200~") > typed.count(b"\x1b[201~"):
        continue
    if typed.endswith(b"\r"):
        prompt, typed = re.sub(r"\x1b\[20[01]~", "", typed.decode()).replace("\r", "\n").strip(), b""
        turn(prompt)
    else:
        draw("idle", "[Typed]")
"""


def install(stopped_covey, *names):
    """Make it an agent of the person's own under each name, or else as `coder`, for the next host that starts."""
    for name in names or ["coder"]:
        definition = DEFINITION.replace("Coder", name.title()).replace("coder", name)
        write(stopped_covey.home, {f"agents/{name}.toml": definition})
        write(stopped_covey.root, {f"bin/{name}": f"#!{sys.executable} -S\n{PROGRAM}"})
        (stopped_covey.root / "bin" / name).chmod(0o755)
    stopped_covey.env["PATH"] += f"{os.pathsep}{stopped_covey.root / 'bin'}"
