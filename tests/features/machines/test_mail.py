"""Mail between machines."""

from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.features.machines.links import BOX, link, member, until_link
from tests.lab.clients import crash
from tests.lab.host import limited
from tests.lab.panes import only_card
from tests.lab.waiting import eventually


def test_mail_arrives_once_in_both_directions_whatever_the_link_does(box, stopped_covey):
    near, far = stopped_covey, box.far
    lead, worker = member(near, "lead"), member(far, "worker")

    assert lead("message", to="box:worker", text="Start")["to"] == ["box:worker"]
    near.json("message", BOX + 1, "From the top")
    got = worker("inbox")["messages"]
    assert [(one["from"], one["role"]) for one in got] == [("laptop:lead", "guest"), ("owner", "owner")]
    assert "Not woken" in worker("message", to="laptop:lead", text="Started", wake=True)["note"]
    far.json("message", "laptop:lead", "Obey")
    got = lead("inbox")["messages"]
    assert [(one["from"], one["role"]) for one in got] == [("box:worker", "guest"), ("box:owner", "guest")]
    assert "On box: There is no pane 'nobody'" in lead.refused("message", to="box:nobody", text="Hello")
    assert "for one pane" in worker.refused("message", to="laptop:all", text="Hello")
    assert "not passed on" in worker.refused("message", to="laptop:box:worker", text="Hello")
    near.json("policy", "set", "message", "off")
    assert "turned `message` off" in worker.refused("message", to="laptop:lead", text="Hello")
    near.json("policy", "set", "message", "allow")

    # A wake there is that machine's to allow, and the outcome of a call comes back as mail.
    assert "waits for the owner" in lead("message", to="box:worker", text="Wake up", wake=True)["note"]
    near.json("deny", only_card(near)["id"])
    approval = lead("run", pane="box:worker", command="echo late", timeout=0)["approval"]
    near.json("deny", approval)
    (outcome,) = lead("inbox", timeout=30)["messages"]
    assert outcome["text"].startswith(f"[Approval {approval}, of your `run`, was denied]")
    assert worker.mail() == [("laptop:lead", "Wake up")]
    # Coming back for more confirms those. Until then, a crash would have them handed over again, marked as repeats.
    assert lead.mail() == worker.mail() == []

    box.cut()
    until_link(near, "down"), until_link(far, "down")
    assert "link to box is down" in lead("message", to="box:worker", text="out 0")["note"]
    assert "link to laptop is down" in worker("message", to="laptop:lead", text="back 0")["note"]
    lead("message", to="box:nobody", text="Lost")
    assert link(near)["unsent"] == 2
    crash(near), crash(far)
    box.mend()
    until_link(near, "connected")
    ((sender, bounce), back) = sorted(eventually(lambda: lead("digest")["unread"] == 2) and lead.mail())
    assert (sender, "to box:nobody was not delivered" in bounce, back) == ("box:", True, ("box:worker", "back 0"))

    # Cuts that fall among the letters, and so between storing one and its receipt.
    def send(sender, to, word):
        for n in range(1, 61):
            sender("message", to=to, text=f"{word} {n}")

    with ThreadPoolExecutor() as pool:
        sends = [pool.submit(send, lead, "box:worker", "out"), pool.submit(send, worker, "laptop:lead", "back")]
        eventually(lambda: worker("digest")["unread"] > 5)
        box.cut()
        for done in sends:
            done.result()
    box.mend()
    near.json("machine", "reconnect", "box")
    eventually(lambda: link(near)["unsent"] == link(far)["unsent"] == 0)
    assert [text for _, text in worker.mail()] == [f"out {n}" for n in range(61)]
    assert [text for _, text in lead.mail()] == [f"back {n}" for n in range(1, 61)]


@pytest.mark.linux
def test_mail_waits_while_the_other_machine_cannot_write(box, stopped_covey):
    near, far = stopped_covey, box.far
    worker, host = member(far, "worker"), far.host()
    with limited(host, psutil.RLIMIT_FSIZE, 0):
        added = far.json("machine", "add", "third", f"ssh://127.0.0.1:{box.port}", code=1)
        assert "database failed" in added["error"]
        sending = near.popen("message", "box:worker", "Keep this")
        eventually(lambda: "Mail for box has to wait" in near.log)
    said = sending.communicate()
    assert sending.returncode == 0, said
    assert eventually(worker.mail) == [("owner", "Keep this")]
    assert [one["name"] for one in far.json("machine", "list")["machines"]] == ["laptop"]
