"""A link at its limits, and a phone whose link is cut."""

import asyncio
import json
import socket
from contextlib import closing

import pytest

from covey.access.approvals.cards import Card
from covey.access.approvals.queue import Approval
from covey.access.approvals.views import approval_view
from covey.access.identity.callers import OWNER
from covey.api.numbering import SPAN
from covey.api.views import WorkspaceView
from covey.base.errors import ERRORS_BY_CODE, CoveyError
from covey.features.approvals.topics import APPROVALS
from covey.features.layout.topics import WORKSPACES
from covey.features.machines.channel import MAX_BODY, MAX_OPEN, Channel
from covey.features.machines.machines import MAX_MACHINES, Machine, Machines
from covey.features.machines.snapshots import SnapshotFormat
from covey.features.registry import FEATURES
from covey.home import DATABASE
from covey.store.database import Database, migrations
from tests.features.machines.links import until_link
from tests.lab.callers import PROXIED, Device
from tests.lab.clients import Web
from tests.lab.panes import busy_agent, listed
from tests.lab.waiting import eventually


def card(number, length=1):
    return approval_view(Approval(number, Card(OWNER, "send", "A sentence.", "x" * length), None, None))


def test_a_call_past_a_limit_fails_alone():
    async def story():
        near, far = [Channel(*await asyncio.open_unix_connection(sock=end), 1 << 20) for end in socket.socketpair()]
        gate = asyncio.Event()

        async def answer(incoming):
            await gate.wait()
            return b"x" * int(incoming.body)

        serving = asyncio.gather(near.serve(answer, print), far.serve(answer, print))
        calls = asyncio.gather(*(near.ask("call", b"1") for _ in range(MAX_OPEN)))
        await asyncio.sleep(0)
        with pytest.raises(CoveyError, match="2,000 calls are already open"):
            await near.ask("call", b"1")
        gate.set()
        assert await calls == [b"x"] * MAX_OPEN
        with pytest.raises(CoveyError, match="The answer is over a link's limit"):
            await near.ask("call", b"%d" % (MAX_BODY + 1))
        far.tell("snapshot", bytes(1 << 20))
        with pytest.raises(CoveyError, match="at once, over a link's limit of 1 MiB"):
            await serving
        far.close()

    asyncio.run(story())


def test_a_failure_keeps_its_code_and_its_sentence():
    async def story():
        near, far = [Channel(*await asyncio.open_unix_connection(sock=end), 1 << 20) for end in socket.socketpair()]

        async def answer(incoming):
            raise ERRORS_BY_CODE[incoming.body.decode()]("It went wrong.")

        serving = asyncio.gather(near.serve(answer, print), far.serve(answer, print))
        for code in ERRORS_BY_CODE:
            with pytest.raises(CoveyError) as failure:
                await near.ask("call", code.encode())
            # These two would be taken to be about this host.
            expected = "failed" if code in ("no_host", "not_signed_in") else code
            assert failure.value.fields() == {"error": "It went wrong.", "code": expected}
        far.close()
        await serving

    asyncio.run(story())


def test_a_crowded_machine_is_shown_as_far_as_it_fits_and_its_ids_never_wrap():
    box = Machine(1, "box")
    snapshots = SnapshotFormat(FEATURES)

    def across(topic, value):
        values, _ = snapshots.read(box, snapshots.pack({topic: value}))
        return values[topic]

    body = snapshots.pack({APPROVALS: [card(1, 9 << 20), card(2, 9 << 20), card(3)]})
    assert (len(body) <= MAX_BODY, [one["id"] for one in json.loads(body)["approvals"]]) == (True, [1, 3])
    fields = dict.fromkeys(WorkspaceView.model_fields, 1) | {"name": "a", "folder": "/", "tabs": [], "machine": None}
    workspace = WorkspaceView.model_validate(fields)
    assert len(across(WORKSPACES, [workspace] * 1001)) == 1001
    assert across(APPROVALS, [card(SPAN - 1)])[0].id == 2 * SPAN - 1
    with pytest.raises(CoveyError, match="ids have reached 10,000,000"):
        across(APPROVALS, [card(SPAN)])


def test_a_full_machine_says_so_and_a_phones_wait_outlasts_a_cut(stopped_covey, other_machine):
    near, sshd = stopped_covey, other_machine(stopped_covey, "box.test")
    far = sshd.far
    far.home.mkdir(0o700)
    with closing(Database(str(far.home / DATABASE), migrations())) as database:
        machines = Machines(database)
        for number in range(MAX_MACHINES):
            machines.admit(str(number), "other")
    near.start(), far.start()
    refusal = near.json("machine", "add", "box", "box.test", code=1)["error"]
    assert refusal == "On box: There are 50 machines, which is the limit; remove one first."
    far.json("machine", "remove", "other")
    near.json("machine", "add", "box", "box.test")

    agent = busy_agent(far)
    phone = Device(web := Web(near), "phone", "type")
    with closing(web.open("/api/tools/prompt", {"pane": "box:1", "text": "Later"}, phone.token, **PROXIED)) as call:
        # The far host has said how to go on waiting before it shows the prompt.
        (queued,) = eventually(lambda: [each for one in near.json("panes")["panes"] for each in one["prompts"]])
        sshd.cut()
        until_link(near, "down")
        assert phone.call("wait", turn=queued["turn"], timeout=0)["status"] == "link down"
        assert len(listed(far, agent)["prompts"]) == 1
        far.json("prompt", agent, "--cancel", 1)
        sshd.mend()
        answer = json.load(call.getresponse())
    assert (answer["turn"], answer["status"], listed(far, agent)["prompts"]) == (queued["turn"], "cancelled", [])
