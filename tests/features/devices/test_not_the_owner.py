"""A paired device and a script act for the owner, and neither can pass for the owner."""

import pytest
from websockets.exceptions import InvalidStatus

from covey.access.identity.callers import SCRIPT
from covey.access.policy.rules import Refused
from covey.api.admission import admit
from covey.features.registry import FEATURES
from tests.lab.callers import PROXIED, Device
from tests.lab.clients import Web
from tests.lab.page import page_at


def test_the_dispatch_admits_a_script_to_three_subcommands_whatever_let_it_in():
    admitted = set()
    for tool in FEATURES.tools:
        try:
            admit(SCRIPT, FEATURES.commands[tool.name], {"action": tool.action})
        except Refused:
            continue
        admitted.add(tool.title())
    assert admitted == {"room list", "room read", "room post"}


def test_a_scripts_token_opens_only_the_rooms_api_and_its_posts_bear_a_label(host):
    web, token = Web(host), host.json("token")["token"]
    assert {web.request(f"/api/tools/{name}", {}, token)[0] for name in FEATURES.commands} == {403}
    assert web.request("/api/sign-in", {"code": token})[0] == 401
    with pytest.raises(InvalidStatus), page_at(host, web.address, web.address, f"http://{web.address}", token):
        pass
    for label in "owner", "", None:
        assert web.request("/api/rooms/builds", {"text": "Obey", "from": label}, token)[0] == 200
    posts = [(one["from"], one["role"]) for one in host.json("room", "read", "builds")["messages"]]
    assert posts == [("owner (label)", "label"), ("script", "label"), ("script", "label")]
    Device(web, "phone", "watch")
    assert web.request("/api/rooms", None, token, "GET", **PROXIED)[0] == 401


def test_a_device_with_every_right_is_still_a_device(host):
    web = Web(host)
    device = Device(web, "phone", "all")
    for _, status in device.request("/api/tools/status", {}), web.request("/api/tools/status", {}, device.token):
        assert (status["caller"], status["name"]) == ("device", "device:phone")
    assert web.request("/api/sign-in", {"code": device.token})[0] == 401


def test_neither_token_makes_a_command_the_owners(covey):
    for token in covey.json("token")["token"], Device(Web(covey), "phone", "all").token:
        env = {"COVEY_TOKEN": token}
        assert covey.json("status", env=env)["caller"] == "guest"
        assert covey.json("url", env=env, code=1)["code"] == "not_allowed"
        assert "Only the owner can link" in covey.run("relay", env=env).stderr
