"""Tab completes Covey's commands in real shells."""

import pytest

LOAD = {
    "bash": 'eval "$(covey completion bash)"',
    "zsh": 'autoload -U compinit; compinit -u; eval "$(covey completion zsh)"',
    "fish": "covey completion fish | source; set fish_autosuggestion_enabled 0",
}


def offers(covey, *words, **options):
    return [line.partition("\t")[0] for line in covey.run("complete", "--", *words, **options).stdout.splitlines()]


@pytest.mark.parametrize("shell", LOAD)
def test_tab_finishes_commands_options_panes_and_files(host, shell):
    pane = host.shell(shell, LOAD[shell])
    pane.call("rename", name=f"in-{shell}-here")
    (host.covey.folder / "notes.txt").touch()
    pane.outcome("true")
    for typed, line in {
        "transc": "transcript",
        "wait --stat": "wait --state",
        "wait --state blo": "wait --state blocked",
        "new --agent openco": "new --agent opencode",
        f"read --lines 3 in-{shell}": f"read --lines 3 in-{shell}-here",
        "open note": "open notes.txt",
    }.items():
        pane.call("send", text=f"covey {typed}")
        pane.call("key", keys=["Tab"])
        pane.see(rf"covey {line}\s*$")
        pane.call("key", keys=["C-u"])


def test_it_needs_no_host_and_names_only_what_the_caller_may_list(stopped_covey):
    covey = stopped_covey
    assert offers(covey, "policy", "set", "pro") == ["prompt"]
    covey.start()
    pane = covey.json("new")["pane"]
    as_pane = {"COVEY_TOKEN": covey.json("run", pane, "printf $COVEY_TOKEN")["output"]}
    assert offers(covey, "table", "x", "", env=as_pane) == ["shell-1"]
    assert offers(covey, "send", "shell-1", "--", "") == offers(covey, "nonsense", "") == []
    assert "--lines" not in offers(covey, "read", "--lines", "3", "--")
    covey.json("policy", "set", "panes", "ask")
    assert (offers(covey, "read", "", env=as_pane), offers(covey, "read", "")) == ([], ["shell-1"])
    assert covey.json("approvals")["approvals"] == []
    assert "bash, zsh, fish" in covey.json("completion", "tcsh", code=2)["error"]
