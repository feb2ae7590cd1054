"""The pane in which a person who lives in tmux is still the owner."""

import itertools
import json
import shlex

from tests.lab.callers import Owner
from tests.lab.clients import Outer, crash
from tests.lab.panes import only_card
from tests.lab.tmux import PROGRAM
from tests.lab.waiting import eventually

MINE, THEIRS = "main:0.0", "main:0.1"
_numbers = itertools.count()


def typed(covey, tmux, pane, words, before=""):
    """Type `covey WORDS` in a pane as the person would, and return its answer."""
    out = covey.root / f"typed-{next(_numbers)}"
    tmux.type(pane, f"{before} {covey.exe} {words} --json >{out}")
    return json.loads(eventually(lambda: out.exists() and out.read_text()))


def caller(covey, tmux, pane, before=""):
    return typed(covey, tmux, pane, "status", before)["caller"]


def addresses(covey):
    return [pane["address"] for pane in covey.json("panes")["panes"]]


def test_the_pane_that_makes_the_link_stays_the_owners_and_out_of_every_agents_reach(covey, tmux):
    owner = Owner(covey)
    tmux.session("main", size=(200, 40))
    assert typed(covey, tmux, MINE, "tmux link")["links"][0]["kept"] == [f"tmux:{MINE}"]
    # A session that has only the kept pane is followed all the same.
    tmux("split-window", "-d", "-t", MINE)
    eventually(lambda: addresses(covey) == [f"tmux:{THEIRS}"])
    own_id = tmux.ask(MINE, "#{pane_id}")

    assert caller(covey, tmux, MINE) == "owner"
    assert caller(covey, tmux, MINE, "AI_AGENT=1") == "guest"
    assert caller(covey, tmux, THEIRS, f"TMUX_PANE={own_id}") == "guest"
    assert caller(covey, tmux, THEIRS, "env -u TMUX -u TMUX_PANE") == "guest"
    for address in f"tmux:{MINE}", f"tmux:{own_id}":
        assert "keeps" in owner.refused("send", pane=address, text="x")
        assert "keeps" in owner.refused("new", beside=address)
        assert "keeps" in owner.refused("read", pane=address)
    tmux("set-option", "-w", "-t", "main:0", "synchronize-panes", "on")
    assert owner.run(f"tmux:{THEIRS}", "echo slipped") == "slipped"
    tmux("set-option", "-w", "-t", "main:0", "synchronize-panes", "off")
    assert "slipped" not in tmux("capture-pane", "-p", "-t", MINE)

    # A linked pane keeps itself neither by asking nor by linking again.
    for words, decision in ("tmux keep", "deny"), ("tmux link", "approve"):
        tmux.type(THEIRS, f"{covey.exe} {words}")
        assert "error" not in typed(covey, tmux, MINE, f"{decision} {only_card(covey)['id']}")
        assert caller(covey, tmux, THEIRS) == "guest"

    # Keys for a pane of Covey's that shows the session would reach the kept pane.
    viewer = owner("new", command=[str(PROGRAM), "-S", str(tmux.socket), "attach", "-f", "ignore-size"])["pane"]
    owner("wait", pane=viewer, text="[main]")
    assert "a tmux client runs in" in typed(covey, tmux, MINE, "url")["error"]
    owner("close", pane=viewer)
    eventually(lambda: caller(covey, tmux, MINE) == "owner")

    crash(covey)
    assert (caller(covey, tmux, MINE), addresses(covey)) == ("owner", [f"tmux:{THEIRS}"])
    assert typed(covey, tmux, MINE, f"tmux keep tmux:{THEIRS}")["links"][0]["panes"] == 0
    assert caller(covey, tmux, THEIRS) == "owner"
    assert owner("new", tab="tmux:main")["handle"] == "tmux:main:1.0"
    typed(covey, tmux, THEIRS, "tmux share")
    assert (caller(covey, tmux, THEIRS), owner.run(f"tmux:{THEIRS}", "echo back")) == ("guest", "back")
    assert typed(covey, tmux, MINE, "tmux unlink")["links"] == []

    assert typed(covey, tmux, THEIRS, "tmux link")["links"][0]["kept"] == [f"tmux:{THEIRS}"]
    tmux("respawn-pane", "-k", "-t", THEIRS)
    assert caller(covey, tmux, THEIRS) == "guest"


def test_the_person_has_a_pane_again_in_the_next_server_by_starting_covey_there_or_by_stepping_out(covey, tmux):
    tmux.session("main")
    covey.json("tmux", "link")
    covey.stop()
    tmux.stop()
    tmux.session("main", size=(200, 40))
    tmux("split-window", "-d", "-t", MINE)
    typed(covey, tmux, THEIRS, "start", "AI_AGENT=1")
    assert eventually(lambda: covey.json("tmux")["links"][0]["panes"]) == 2
    covey.stop()
    typed(covey, tmux, MINE, "start")
    assert (caller(covey, tmux, MINE), caller(covey, tmux, THEIRS)) == ("owner", "guest")
    assert addresses(covey) == [f"tmux:{THEIRS}"]

    attach = [str(PROGRAM), "-S", str(tmux.socket), "attach"]
    with Outer(attach, covey.env, size=(200, 40)) as terminal:
        # An answer to the first client's queries would reach the second, which passes it on as keys.
        terminal.screen.on_reply = lambda reply: None
        terminal.expect("[main]")
        tmux("select-pane", "-t", THEIRS)
        keep = f"{covey.exe} tmux keep tmux:$TMUX_PANE; {shlex.join(attach)}"
        terminal.type(f'{PROGRAM} detach -E "{keep}"\r'.encode())
        terminal.until(lambda: addresses(covey) == [])
        assert caller(covey, tmux, THEIRS) == "owner"


def test_the_terminal_ui_runs_in_the_kept_pane_alone_and_shows_a_linked_ones_card(covey, tmux):
    tmux.session("main", size=(120, 60))
    tmux("split-window", "-d", "-t", MINE)
    typed(covey, tmux, MINE, "tmux link")
    tmux.type(THEIRS, f"{covey.exe} ui")
    tmux.shows(THEIRS, "owner")
    tmux.type(MINE, f"{covey.exe} ui")
    tmux.type(THEIRS, f"{covey.exe} ask Onward")
    tmux.shows(MINE, "Onward")
