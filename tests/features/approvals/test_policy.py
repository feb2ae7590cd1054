"""The rules, the commands that set them, and edits by hand."""

import tomllib

from hypothesis import given
from hypothesis import strategies as st

from covey.access.policy.rules import DEFAULTS, GROUPS, Group, Risk, decide, looser, powers_of
from covey.store.settings import PolicySection
from tests.lab.clients import Web
from tests.lab.page import open_page
from tests.lab.panes import Shell, only_card

GOVERNED = {"read": Group.READING, "ask": Group.SHOWING, "open": Group.SHOWING, "send": Group.ACTING}
TOOLS = GOVERNED | {"stop": Group.HOST, "url": Group.OWNER, "folder": Group.PAGE}
ORDER = ["off", "ask", "allow"]
rules = st.sampled_from(ORDER)
sections = st.builds(
    PolicySection,
    enabled=st.sampled_from([True, True, True, False]),
    preset=st.sampled_from(["default", "ask-before-changes", "read-only"]),
    groups=st.dictionaries(st.sampled_from(list(GROUPS)), rules),
    tools=st.dictionaries(st.sampled_from(list(GOVERNED)), rules),
)
risks = st.builds(Risk, st.none() | st.just("careful"), st.booleans(), st.booleans(), st.none() | st.just("send"))


@given(sections, risks, st.booleans())
def test_no_setting_or_request_gets_past_a_warning_or_an_off(section, risk, remembered):
    for tool, group in TOOLS.items():
        decision = decide(powers_of(section, GOVERNED, {"ask"}), tool, group, risk, remembered)
        chosen = section.tools.get(tool) or section.groups.get(group.key)
        if not section.enabled or chosen == "off" or group in (Group.OWNER, Group.PAGE):
            assert decision == "off"
        elif risk.warning or group is Group.HOST:
            assert decision != "allow"
        elif decision == "allow":
            by_default = DEFAULTS[group] == "nearby" and not risk.elsewhere
            assert risk.harmless or remembered or chosen == "allow" or by_default


@given(sections, sections, risks)
def test_an_edit_gains_nothing_until_it_is_confirmed(before, after, risk):
    old, new = powers_of(before, GOVERNED, {"ask"}), powers_of(after, GOVERNED, {"ask"})
    held = new | {key: old[key] for key in looser(new, old)}
    for tool, group in TOOLS.items():
        was, wanted, now = (ORDER.index(decide(powers, tool, group, risk)) for powers in (old, new, held))
        assert now <= min(was, wanted)


def test_the_presets_and_what_is_harmless():
    def decisions(risk=None, **section):
        powers = powers_of(PolicySection(**section), GOVERNED, {"ask"})
        return " ".join(decide(powers, tool, TOOLS[tool], risk or Risk()) for tool in [*GOVERNED, "stop"])

    assert decisions() == "allow allow allow ask ask"
    assert decisions(Risk(elsewhere=True)) == "ask ask ask ask ask"
    assert decisions(preset="ask-before-changes") == "allow allow ask ask ask"
    assert decisions(preset="read-only") == "allow off off off off"
    harmless = Risk(harmless=True)
    assert decisions(harmless, preset="ask-before-changes", tools={"open": "off"}) == "allow allow off allow ask"
    assert decisions(harmless, preset="read-only", tools={"send": "ask"}) == "allow off off ask off"
    assert decisions(Risk(reads=True), groups={"reading": "ask"}) == "ask ask ask ask ask"


def test_groups_tools_and_presets_from_the_command_line(host):
    def groups(*args):
        return {group["name"]: group["rule"] for group in host.json("policy", *args)["groups"]}

    config = host.home / "config.toml"
    config.write_text("# Mine.\n")
    defaults = groups()
    assert [defaults[name] for name in ("reading", "showing", "acting", "workspaces")] == ["allow"] * 2 + ["ask"] * 2
    assert groups("set", "send", "off")["acting"] == "mixed"
    assert groups("group", "Acting", "allow")["acting"] == "allow"
    assert groups("set", "key", "ask")["acting"] == "mixed"
    assert groups("reset", "key")["acting"] == "allow"
    assert groups("reset-group", "acting") == defaults
    host.json("policy", "set", "send", "allow")
    assert groups("preset", "ask-before-changes").items() >= {("showing", "mixed"), ("acting", "ask")}
    assert "Agents cannot use Covey." in host.run("policy", "off").stdout
    assert "read-only" in host.json("policy", "preset", "strict", code=2)["error"]
    assert "is a group" in host.json("policy", "set", "acting", "off", code=2)["error"]
    assert config.read_text().startswith("# Mine.\n")
    assert host.json("approvals")["approvals"] == []


def test_an_edit_by_hand_tightens_at_once_and_loosens_once_confirmed(host):
    web, token, config = Web(host), Shell(host).token, host.home / "config.toml"

    def call(tool, **arguments):
        answer = web.request(f"/api/tools/{tool}", arguments, token)[1]
        return answer.get("error") or answer.get("status")

    target = host.json("new", "--", "cat")["pane"]
    config.write_text("# Mine.\n[policy.tools]\nread = 'off'\nsend = 'allow'\n")
    assert call("read", pane=target) == "The owner has turned `read` off."
    card = only_card(host)
    assert (card["detail"], card["expires"]) == ('-policy.tools.send = "ask"\n+policy.tools.send = "allow"', None)
    assert host.json("approve", "--all")["done"] == f"These must be decided one by one: {card['id']}."
    # The owner's own change is no yes to the rest of the file.
    assert host.json("policy", "set", "key", "off")["waiting"] == card["id"]
    host.json("restart")
    assert [host.json("policy")["tools"][tool] for tool in ("read", "send", "key")] == ["off", "ask", "off"]
    host.json("approve", only_card(host)["id"])
    assert call("send", pane=target, text="x", timeout=0) is None

    config.write_text("# Mine.\n[policy.tools]\nsned = 'off'\n")
    assert "line 3, at policy.tools.sned: there is no such tool; did you mean send" in call("status")
    assert "line 3" in host.json("policy")["problem"]
    assert "line 3" in host.json("policy", "set", "send", "off", code=1)["error"]
    config.write_text("# Mine.\n[policy.tools]\nread = 'off'\nsend = 'allow'\nkey = 'off'\n")
    assert (call("status"), host.json("approvals")["approvals"]) == (None, [])

    host.json("policy", "preset", "read-only")
    host.stop()
    config.write_text("# Mine.\nshell = '/bin/sh'\n[policy.groups]\nreading = 'allow'\n[policy.tools]\nnew = 'allow'\n")
    host.start()
    assert (host.json("policy")["preset"], host.json("settings")["settings"]["shell"]) == ("read-only", None)
    host.json("deny", only_card(host)["id"])
    assert tomllib.loads(config.read_text()) == {
        "policy": {"preset": "read-only", "groups": {}, "tools": {"new": "off"}}
    }
    assert config.read_text().startswith("# Mine.\n")
    assert host.json("approvals")["approvals"] == []


def test_the_page_hears_of_an_edit_however_it_was_saved(covey):
    config, kept = covey.home / "config.toml", covey.root / "dotfiles.toml"
    with open_page(covey) as page:

        def shows(size):
            page.state(lambda topics: topics["settings"]["app"]["font_size"] == size)

        (draft := covey.home / "draft").write_text("app.font_size = 20")
        draft.rename(config)
        shows(20)
        kept.write_text("app.font_size = 21")
        config.unlink()
        config.symlink_to(kept)
        shows(21)
        kept.write_text("app.font_size = 'big'")
        page.state(lambda topics: "line 1" in (topics["settings_problem"] or ""))
        config.unlink()
        shows(13)
