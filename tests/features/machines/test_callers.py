"""A caller is on another machine what it is on its own, and never more."""

import pytest

from covey.access.identity.callers import OWNER, SCRIPT, guest, on_device
from covey.access.identity.device_rights import RIGHTS
from covey.access.identity.devices import Device
from covey.features.machines.machines import Machine, describe_caller
from covey.features.machines.protocol import RemoteCall
from tests.lab.clients import Web

CALLERS = [
    OWNER,
    SCRIPT,
    on_device(Device(1, "phone", list(RIGHTS), b"", None)),
    on_device(Device(2, "tablet", [], b"", None)),
    guest("7", "owner", "it says so"),
]


def across(caller, machine):
    sent = RemoteCall(who=describe_caller(caller), tool="status", arguments={}).packed()
    return machine.caller(RemoteCall.model_validate_json(sent).who)


@pytest.mark.parametrize("caller", CALLERS, ids=lambda caller: caller.name)
def test_a_caller_keeps_its_kind_and_its_rights_and_is_a_guest_in_the_other_direction(caller):
    there = across(caller, Machine(1, "laptop"))
    assert (there.kind, there.is_owner) == (caller.kind, caller is OWNER)
    assert (there.device and there.device.rights) == (caller.device and caller.device.rights)
    back = across(caller, Machine(1, "box", target="box.test"))
    assert (back.kind, back.acts_for_owner) == ("guest", False)


def test_a_script_posts_on_another_machine_as_a_script(box, stopped_covey):
    near, far = stopped_covey, box.far
    web, token = Web(near), near.json("token")["token"]
    assert web.request("/api/rooms/box:builds", {"text": "Green", "from": "owner"}, token)[0] == 200
    _, read = web.request("/api/rooms/box:builds", None, token, "GET")
    assert [(one["from"], one["role"]) for one in read["messages"]] == [("owner (label)", "label")]
    posts = [entry for entry in far.json("activity")["activity"] if "post in the room" in entry["sentence"]]
    assert [entry["caller"] for entry in posts] == ["a script"]
