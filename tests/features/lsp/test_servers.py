"""A server's life: installing, trust, sharing, indexing, crashes, hangs and its end."""

from tests.lab.clients import Outer, crash
from tests.lab.files import write
from tests.lab.host import running
from tests.lab.languages import TOY, TY, language, provide, server
from tests.lab.panes import Shell, only_card
from tests.lab.waiting import eventually

HOVER = ("lsp", "hover", "a.py:1:1")


def test_one_server_is_shared_replaced_and_never_left_behind(covey):
    write(covey.folder, {"a.py": "answer = 42\n"})
    program = provide(covey, "ty")
    program.write_text(program.read_text().replace("exec", f"echo >>{covey.root}/starts; sleep 600 & exec"))

    for child in [covey.popen(*HOVER) for _ in range(5)]:
        assert "42" in child.communicate()[0].splitlines()[1]
    assert (covey.root / "starts").read_text() == "\n"

    first = server(covey, "python")
    (its_child,) = first.children()
    first.kill()
    assert "42" in covey.json(*HOVER)["hover"]
    eventually(lambda: not running(its_child))

    hung = server(covey, "python")
    hung.suspend()
    assert covey.json(*HOVER, "--timeout", 0.01, code=4)["reason"] == "ty has not answered yet"
    covey.json("settings", "lsp.request_seconds", 0.2)
    assert "ty did not answer within 0.2 s, so it was stopped" in covey.json(*HOVER, code=1)["error"]
    covey.json("settings", "lsp.request_seconds", 30)
    assert "42" in covey.json(*HOVER)["hover"]
    eventually(lambda: not running(hung))

    idle = server(covey, "python")
    covey.json("settings", "lsp.idle_seconds", 0.05)
    covey.json(*HOVER)
    eventually(lambda: not running(idle))
    assert language(covey, "python")["state"] == "installed"
    covey.json("settings", "lsp.idle_seconds", 600)

    # Stopped, it cannot notice that its input has closed.
    covey.json(*HOVER)
    family = [last := server(covey, "python"), *last.children()]
    last.suspend()
    crash(covey)
    eventually(lambda: not any(map(running, family)))
    assert "42" in covey.json(*HOVER)["hover"]


def test_a_server_of_ones_own_asks_first_and_is_not_believed_while_it_indexes(covey):
    write(covey.folder, {"a.toy": "word bad word\n", "indexing": ""})
    write(covey.home, {"languages/toy.toml": "\ufeff" + TOY + "comand = 1"})
    assert "`servers.toy.comand` is not a known key" in covey.json("lsp", "symbols", "a.toy", code=1)["error"]
    write(covey.home, {"languages/toy.toml": TOY})
    agent, references = Shell(covey), "covey lsp references a.toy:1:1"

    # Not even a policy that allows the tool everywhere lets it run a project's code.
    covey.json("policy", "set", "lsp", "allow")
    denied = agent.begin(references)
    card = only_card(covey)
    assert "toy runs this project's code" in card["warning"]
    covey.json("deny", card["id"])
    assert denied().out.startswith("denied")
    assert language(covey, "toy")["running"] == []

    waiting = agent.begin(references)
    only_card(covey)
    covey.json("approve", covey.json("lsp", "symbols", "a.toy", code=4)["approval"])
    eventually(lambda: [one for one in language(covey, "toy")["running"] if one["state"] == "indexing"])
    assert covey.json("approvals")["approvals"] == []
    with Outer([covey.exe, "lsp", "symbols", covey.folder / "a.toy"], covey.env) as terminal:
        terminal.expect("toy is still indexing (Reading words 40%) (")
    early = covey.run("lsp", "references", "a.toy:1:1", "--timeout", 0.1)
    assert (early.returncode, early.stdout[:57]) == (4, "No answer yet: toy is still indexing (Reading words 40%).")
    (covey.folder / "indexing").unlink()
    assert waiting().out.splitlines()[1:] == ["a.toy:1:1: word bad word", "a.toy:1:10: word bad word"]
    assert server(covey, "toy").environ()["COVEY_TOKEN"] != agent.token

    write(covey.folder, {"restless": "", "hints.toy": "faint kept\n"})
    assert covey.json("lsp", "references", "a.toy:1:1")["total"] == 2
    (covey.folder / "restless").unlink()
    assert [one["label"] for one in covey.json("lsp", "diagnostics", "hints.toy")["results"]] == ["Hm. [kept]"]
    assert covey.json("lsp", "diagnostics", "a.toy")["results"][0]["column"] == 6
    write(covey.folder, {"a.toy": "word word bad\n"})
    assert covey.json("lsp", "diagnostics", "a.toy")["results"][0]["column"] == 11
    assert "toy does not offer that" in covey.json("lsp", "callers", "a.toy:1:1", code=1)["error"]

    write(covey.root, {"outside.toy": "word word\n"})
    write(covey.folder, {"node_modules/b.toy": "word word\n"})
    (covey.folder / "link.toy").symlink_to(covey.root / "outside.toy")
    for path in covey.root / "outside.toy", covey.folder / "link.toy", covey.folder / "node_modules/b.toy":
        write(covey.folder, {"also": str(path)})
        assert "outside the project" in covey.json("lsp_rename", "a.toy:1:1", "term", code=1)["error"]
    write(covey.folder, {"b.toy": "some text other\n", "also": str(covey.folder / "b.toy")})
    assert "b.toy:1:1, where word does not stand" in covey.json("lsp_rename", "a.toy:1:1", "term", code=1)["error"]
    assert (covey.folder / "a.toy").read_text() == "word word bad\n"

    write(covey.folder, {"crash": ""})
    error = covey.json("lsp", "hover", "a.toy:1:1", code=1)["error"]
    assert error.startswith("Twice in a row, toy ended with code 1") and error.endswith("out of words")

    covey.json("restart")
    assert agent.run(references).code == 0
    assert language(covey, "toy")["trusted"] == [str(covey.folder)]
    covey.json("languages", "forget", "toy", ".")
    assert covey.json("lsp", "references", "a.toy:1:1", code=4)["status"] == "pending"
    # Any program can write that file, so its own word that it runs nothing does not count for an agent's call.
    write(covey.home, {"languages/toy.toml": TOY + 'runs = ""'})
    assert agent.run(f"{references} --timeout 0 --json").json["status"] == "pending"
    assert covey.json("lsp", "references", "a.toy:1:1")["total"] == 2


def test_a_missing_server_is_installed_only_when_the_owner_says(stopped_covey):
    covey, installer = stopped_covey, stopped_covey.user_home / ".local/bin/uv"
    covey.env["PATH"] = f"{covey.folder}/bin:.:{covey.env['PATH']}"
    covey.start()
    write(covey.folder, {"a.py": "answer = 42\n"})
    write(installer.parent, {"uv": "#!/bin/sh\necho no network; exit 3"})
    installer.chmod(0o755)
    write(covey.folder, {"bin/uv": "#!/bin/sh\necho from the project; exit 9"})
    (covey.folder / "bin/uv").chmod(0o755)
    agent = Shell(covey)

    assert "Install ty with `uv tool install ty`" in agent.run("covey lsp hover a.py:1:1").out
    assert language(covey, "python")["failure"] is None
    assert agent.run("covey languages install python --timeout 0 --json").json["status"] == "pending"
    covey.json("deny", only_card(covey)["id"])
    write(covey.home, {"config.toml": "install_language_servers = true"})
    card = only_card(covey)
    assert "No language server for Python" in agent.run("covey lsp hover a.py:1:1").out
    assert language(covey, "python")["failure"] is None

    covey.json("approve", card["id"])
    assert "The install ended with code 3: no network" in agent.run("covey lsp hover a.py:1:1").out
    covey.json("restart")
    # What it leaves running holds its output open, and is not waited for.
    installer.write_text(f'#!/bin/sh\nsleep 600 &\n[ "$*" = "tool install ty" ] && ln -s {TY} ~/.local/bin/ty')
    assert "Literal[42]" in agent.run("covey lsp hover a.py:1:1").out
    assert "already installed" in covey.json("languages", "install", "python")["done"]

    # A script's interpreter is the person's own, even off PATH, and never the project's.
    node = covey.user_home / ".nvm/versions/node/v24/bin/node"
    planted = [covey.folder / name for name in ("node", "bin/node", "git", "bin/git")]
    (script := installer.with_name("ty")).unlink()
    scripts = {script: "#!/usr/bin/env node", node: f'#!/bin/sh\nshift; exec {TY} "$@"'}
    for path, text in (scripts | dict.fromkeys(planted, f"#!/bin/sh\n: >{covey.root}/ran")).items():
        write(path.parent, {path.name: text})
        path.chmod(0o755)
    (covey.folder / ".git").mkdir()
    covey.json("languages", "stop", "python")
    assert covey.json("lsp", "search", "answer")["total"] == 1
    assert server(covey, "python").cwd() == "/" and not (covey.root / "ran").exists()

    # One that came with the project is the project's code.
    covey.json("languages", "stop", "python")
    (covey.folder / "bin/ty").symlink_to(TY)
    assert "a program inside the project" in covey.json(*HOVER, code=4)["reason"]
