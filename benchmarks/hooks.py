"""One hook call, as an agent makes it: a shell starts `covey hook`, which hands the host a payload and exits."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.hosts import fifo, receive, scratch, stopped_covey
from benchmarks.sampling import expect, interleaved
from benchmarks.table import Row
from covey.agents.launch.launcher import HOOK_COMMAND
from scripts.toolchain import CHECKOUT
from tests.lab.waiting import eventually

LIMIT_MS = 15
WRITE = {"tool_name": "Write", "tool_input": {"file_path": "notes.txt", "content": "A line of the file.\n" * 200}}
SHELL = {"tool_name": "Bash", "tool_input": {"command": "make test"}}
PAYLOADS = {
    "a prompt": {"hook_event_name": "UserPromptSubmit", "prompt_id": "one", "prompt": "Fix the build"},
    "before a 4 kB edit": {"hook_event_name": "PreToolUse", **WRITE},
    "after a tool, with 20 kB of output": {"hook_event_name": "PostToolUse", **SHELL, "tool_response": "ok\n" * 7000},
    "a permission that is always allowed": {"hook_event_name": "PermissionRequest", **SHELL},
}
# It stands in for an agent, and speaks the dialect of Claude Code.
AGENT = 'name = "Timer"\nexecutables = ["timer"]\nhooks = "claude"\n'


def call(payload: dict[str, object]) -> tuple[float, bytes]:
    body = json.dumps(payload | {"session_id": "timed", "cwd": os.getcwd()}).encode()
    start = time.perf_counter()
    reply = subprocess.run(["/bin/sh", "-c", HOOK_COMMAND], input=body, capture_output=True, check=True).stdout
    return (time.perf_counter() - start) * 1000, reply


def timed(payload: dict[str, object]) -> float:
    milliseconds, reply = call(payload)
    expect((b'"allow"' in reply) == (payload["hook_event_name"] == "PermissionRequest"), f"It replied {reply!r}.")
    return milliseconds


def in_the_pane(rounds: int) -> dict[str, list[float]]:
    expect(b"In Covey you are" in call(PAYLOADS["a prompt"])[1], "The host did not take the hook for the agent's.")
    # This one waits until the owner has said to always allow it.
    call(PAYLOADS["a permission that is always allowed"])
    samplers = {name: partial(timed, payload) for name, payload in PAYLOADS.items()}
    return interleaved(samplers, rounds, turns=20, warm_up=3)


def rows(rounds: int) -> Iterator[Row]:
    with scratch() as programs, stopped_covey(programs) as covey, fifo() as results:
        (covey.home / "agents").mkdir(parents=True)
        (covey.home / "agents/timer.toml").write_text(AGENT)
        timer = Path(programs, "timer")
        timer.write_text('#!/bin/sh\ncd "$1" && exec "$2" -m benchmarks.hooks "$3" > "$4" 2>&1\n')
        timer.chmod(0o755)
        covey.start()
        covey.json("new", "--agent", "timer", "--", CHECKOUT, sys.executable, rounds, results)
        with ThreadPoolExecutor() as pool:
            output = pool.submit(receive, results)
            cards = eventually(lambda: covey.json("approvals")["approvals"] or output.done())
            if isinstance(cards, list):
                covey.json("approve", cards[0]["id"], "--here")
            expect(output.result().startswith("{"), f"The hooks failed: {output.result()}")
        for name, figures in json.loads(output.result()).items():
            yield Row(f"One hook call, {name}", "ms", figures, limit=LIMIT_MS)


if __name__ == "__main__":
    print(json.dumps(in_the_pane(int(sys.argv[1]))))
