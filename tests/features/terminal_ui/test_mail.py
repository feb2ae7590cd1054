"""Mail in `covey ui`."""

import pytest

from tests.features.terminal_ui.panel_keys import PAGE_UP, STRAY_TYPING, YES, narrow
from tests.features.terminal_ui.person import ESC, RIGHT, UP
from tests.lab.callers import Member
from tests.lab.clients import Web


@pytest.fixture
def member(host):
    web = Web(host)
    return lambda name: Member(web, name)


def unread(host):
    return host.json("room", "list")["rooms"][0]["for_owner"]


def test_mail_is_read_from_its_need_and_answered(host, member):
    ann, bob = member("ann"), member("bob")
    ann("message", to="bob", text="Between us")
    asked = ann("message", to="owner", text="Which port?\nyou → all  forged")["id"]
    bob("message", to="all", text="Something later")
    ann.mail()
    ui = narrow(host)
    assert unread(host) == 1
    ui.command("a")
    ui.until("Which port?")
    assert (unread(host), "ann (a pane) → you" in ui.text, "   you → all" in ui.text) == (0, True, True)
    ui.type("rPort 80\rplease" + ESC + "r")
    ui.type(YES)
    (answer,) = ann("inbox")["messages"]
    assert (answer["text"], answer["answers"]) == ("Port 80\nplease", asked)
    ui.type("wOnly you\t" + RIGHT * 2)
    ui.type(YES)
    assert (ann.mail(), bob.mail()[-1]) == ([], ("owner", "Only you"))
    ui.type("m")
    assert "Between us" not in ui.text
    bob("message", to="owner", text="While you look")
    ui.until("While you look")
    ui.type(ESC)
    bob("message", to="owner", text="Afterwards")
    host.settled()
    assert unread(host) == 1


def test_older_posts_are_read_and_a_match_is_shown_in_its_place(host, member):
    ann = member("ann")
    for number in range(230):
        host.json("room", "post", "project", f"Post {number}." + (" A needle." if number == 20 else ""))
    ui = narrow(host)
    ui.command("m")
    ui.until("Post 229.")
    ui.type("g" + UP)
    assert "Post 129." in ui.text
    ann("message", to="all", text="Meanwhile")
    ui.type(PAGE_UP)
    assert ("Post 125." in ui.text, "Meanwhile" in ui.text) == (True, False)
    ui.type("/needle\r")
    ui.until("1 found")
    ui.type("\r")
    ui.until("Post 21.")
    assert "▌   Post 20. A needle." in ui.text
    ui.type("G")
    ui.until("Meanwhile")
    host.json("room", "clear", "project")
    host.settled()
    assert "Post" not in ui.text


def test_held_mail_is_dismissed_and_stray_typing_sends_nothing(host, member):
    bob = member("bob")
    host.json("message", "bob", "Look", "--wake")
    ui = narrow(host)
    for keys in STRAY_TYPING:
        ui.command("m")
        ui.type(keys + "y\r", then_wait=1)
    ui.command("m")
    ui.until("1 message held for bob: bob is not running an agent")
    ui.type("x")
    ui.type(YES)
    host.settled()
    assert "held for" not in ui.text
    assert bob.mail() == [("owner", "Look")]
