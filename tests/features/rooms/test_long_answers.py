"""Answers that grow with what is stored come whole, while the host goes on with everything else."""

import asyncio
import json
import os
from contextlib import closing

from covey.access.identity.callers import OWNER
from covey.api import answer
from covey.api.tool import Call
from covey.base import time_slices
from covey.store.database import STRIDE
from tests.lab.callers import Member, Owner
from tests.lab.clients import crash
from tests.lab.inside import run_inside

SECRET = f"ghp_{'aB3' * 12}"
TEXTS = [f'{number} "é😀\\\n{SECRET} {"x" * 20_000}' for number in range(STRIDE + 3)]


def test_each_door_gives_all_of_a_long_answer(covey):
    owner = Owner(covey)
    agent, masked = Member(owner.web, "agent"), [text.replace(SECRET, "[redacted]") for text in TEXTS]
    for number, text in enumerate(TEXTS):
        owner("note", key=f"{number:02}", value=text)
        owner("task", action="add", task=text)
        owner("room", action="post", name="project", words=text)

    # More than the socket and the pipe hold, for a reader that is not reading yet.
    waiting = covey.popen("note", "--json")
    with closing(owner.web.open("/api/tools/note", {}, owner.token)) as connection:
        response = connection.getresponse()
        assert response.chunked
        notes = json.load(response)
    assert [note["value"] for note in notes["notes"]] == TEXTS
    assert json.loads(waiting.communicate()[0]) == notes
    seen = agent("note")
    assert ([note["value"] for note in seen["notes"]], "the notes" in seen["notice"]) == (masked, True)

    assert [task["title"] for task in covey.json("task", "list")["tasks"]] == TEXTS
    listed = covey.run("task", "list").stdout.splitlines()
    assert len(listed) == len(TEXTS)
    assert listed[0] == f'1 [open] 0 "é😀\\ [redacted] {"x" * 182}… [19,818 more characters]'

    read = owner("room", action="read", name="project")["messages"]
    assert [one["text"] for one in read if one["kind"] == "message"] == TEXTS
    lines = covey.run("room", "export", "project", "--format", "jsonl").stdout.splitlines()
    assert [json.loads(line) | {"repeat": False} for line in lines] == read
    exported = covey.run("room", "export", "project").stdout
    assert exported.startswith("# Room project\n\n") and exported.endswith("xx\n")
    assert owner("room", action="export", name="project") == {"text": exported[:-1]}
    assert agent("room", action="export", name="project")["text"] == exported[:-1].replace(SECRET, "[redacted]")

    # The host goes while megabytes wait for a slow reader.
    for number in range(50):
        owner("room", action="post", name="project", words=f"{number} {'x' * 60_000}")
    cut = covey.popen("room", "export", "project", "--json")
    assert os.read(cut.stdout.fileno(), 1) == b"{"
    crash(covey)
    out, error = cut.communicate()
    assert (cut.returncode, "so the output is incomplete" in error) == (3, True)
    assert "incomplete" in json.loads(out.split("\n")[1])["error"]


async def the_loop_turns(host):
    time_slices.SLICE_SECONDS, answer.CHUNK, turns = 0, 100, 0

    def turn():
        nonlocal turns
        turns += 1
        asyncio.get_running_loop().call_soon(turn)

    for number in range(10):
        await host.call("note", key=str(number), value="Text")
        await host.call("task", action="add", task="Text")
        await host.call("room", action="post", name="project", words="Text")
    turn()
    rooms = [("room", {"action": action, "name": "project"}) for action in ("export", "read")]
    for tool, arguments in ("note", {}), ("task", {}), *rooms:
        began = turns
        found = await host.dispatch.call(Call(OWNER, host.folder), tool, arguments)
        read = turns
        assert json.loads(b"".join([chunk async for chunk in found.chunks(as_json=True)])) == found.fields()
        assert min(read - began, turns - read) >= 10, arguments or tool

    listing = asyncio.create_task(host.call("task"))
    for _ in range(5):
        await asyncio.sleep(0)
    await host.call("task", action="done", task="1")
    assert [task["task"] for task in (await listing)["tasks"]] == [*range(2, 11), 1]


def test_the_loop_gets_turns_while_a_long_answer_is_read_and_written(stopped_covey):
    run_inside(stopped_covey, the_loop_turns)
