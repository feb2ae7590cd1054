"""Who needs the person: notifications on the desktop and in a page, notices and view actions."""

import pytest

from covey.agents.detect.attention import attention_moment
from tests.lab.page import open_page
from tests.lab.panes import Shell, report
from tests.lab.waiting import eventually


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (("working", "idle", None, True, 5.0, None), "finished"),
        (("working", "idle", None, True, 4.9, None), None),
        (("working", "idle", None, False, 60, None), None),
        (("working", "idle", "error", True, 0.1, None), "stopped"),
        (("working", "blocked", "permission", False, 0.1, None), "needs_input"),
        (("working", "exited", None, False, 1, 0), "stopped"),
        (("idle", "exited", None, False, 1, 137), "stopped"),
        (("idle", "exited", None, False, 1, 0), None),
        (("unknown", "idle", None, False, 60, None), None),
    ],
)
def test_what_a_change_of_state_means(change, expected):
    assert attention_moment(*change) == expected


def test_with_no_page_open_the_desktop_is_told_once_for_several(stopped_covey):
    covey, told = stopped_covey, stopped_covey.root / "told"
    (programs := covey.root / "bin").mkdir()
    for name in "notify-send", "osascript":
        (programs / name).write_text(f'#!/bin/sh\necho "$*" | tr "\\n" "," >>{told}; echo >>{told}')
        (programs / name).chmod(0o755)
    covey.json("start", env={"PATH": f"{programs}:{covey.env['PATH']}"})
    blocked = r"until [ -e go ]; do sleep .02; done; printf '\033]7501;state=blocked\033\\'; cat"
    for name in "one", "two":
        covey.json("new", "--name", name, "--", "sh", "-c", blocked)
    (covey.folder / "go").touch()
    (line,) = eventually(lambda: told.exists() and told.read_text().endswith("\n") and told.read_text().splitlines())
    assert all(words in line for words in ("2 updates", "one needs you", "two needs you"))

    covey.json("notify", "token=ghp_" + "a1B2" * 9)
    eventually(lambda: "token=[redacted]" in told.read_text())


def test_a_page_is_never_alerted_to_the_pane_in_view_and_the_alert_goes_once_seen(host):
    watched, away, muted = (host.json("new", "--", "cat")["pane"] for _ in range(3))
    with open_page(host) as page:
        page.look(watched)
        host.json("settings", "notifications.needs_input", "false")
        report(host, muted, "state=blocked")
        host.json("wait", muted, "--state", "blocked")
        host.json("settings", "notifications.needs_input", "true")
        for pane in watched, away:
            report(host, pane, "state=blocked")
        alert = page.state(lambda topics: topics["alert"])["alert"]
        assert (alert["title"], alert["pane"]) == ("shell-2 needs you", away)
        page.look(away)
        page.state(lambda topics: topics["alert"] is None)


def test_what_an_agent_shows_leaves_the_keyboard_alone_unless_it_asks(host):
    shell = Shell(host)
    assert "not open" in host.json("action", "next-tab", code=1)["error"]
    assert "maximise" in shell.run("covey action").out
    host.json("policy", "set", "action", "allow")
    with open_page(host) as page:
        page.state()
        shell.run("covey focus 1; covey focus 1 --keyboard; covey notify 'Built <b>\nit'; covey action maximise")
        assert [page.next("show")["keyboard"] for _ in range(2)] == [False, True]
        assert page.next("notice") == {"type": "notice", "text": "Built <b> it", "sender": "shell-1", "pane": 1}
        assert page.next("action")["action"] == "maximise"
    assert "There is no action" in shell.run("covey action approve").out


def test_settings_are_checked_kept_and_the_owners(host):
    host.json("settings", "app.font_size", 16)
    for key, value in ("app.font_size", "huge"), ("app.colour", "red"), ("port.x", 1), ("policy.tools.url", "allow"):
        assert host.json("settings", key, value, code=2)["error"].startswith(key)
    assert (host.home / "config.toml").read_text() == "[app]\nfont_size = 16\n"
    assert "Only the owner" in Shell(host).run("covey settings policy.tools.run allow").out


def test_a_full_reset_takes_back_the_reports_before_it(host):
    pane = host.json("new", "--", "cat")["pane"]
    report(host, pane, "state=blocked:id=a")
    host.json("wait", pane, "--state", "blocked")
    host.print_in_pane(pane, "\x1bc\x1b]7501;state=working\x1b\\")
    host.json("wait", pane, "--state", "working")
    host.json("restart")
    assert host.json("explain", pane)["evidence"]["reports"] == "working"
