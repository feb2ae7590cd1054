"""A rename changes what its card showed, in all files or none."""

import asyncio
import os

import pytest

from covey.base.files import replace_files
from tests.lab.clients import call, mcp_over_stdio
from tests.lab.files import write
from tests.lab.languages import provide
from tests.lab.panes import Shell, only_card

FILES = {
    "lib.py": b"def greet():\n    pass",
    "windows.py": 'from lib import greet\r\nif True:\r\n\tx = "😀"; greet()\r\n'.encode(),
    "mixed.py": b"import lib\r\nlib.greet()\nlib.greet()\r\n",
    "marked.py": "\ufefffrom lib import greet\n".encode(),
    "other.py": b"def greet(): ...",
    "latin.py": '# coding: latin-1\nimport lib; x = "é"; lib.greet()\n'.encode("latin-1"),
}


def test_rename(covey):
    def contents():
        return {name: (covey.folder / name).read_bytes() for name in FILES}

    def ask():
        return agent.run("covey lsp_rename lib.py:greet welcome --timeout 0 --json").json

    def allowed(answer):
        covey.json("approve", answer["approval"], code=1)
        return agent.run(f"covey wait --approval {answer['approval']}").out

    write(covey.folder, FILES)
    (covey.folder / "mixed.py").chmod(0o751)
    provide(covey, "ty")
    agent, other = Shell(covey), Shell(covey)

    assert "latin.py:2:26" in covey.run("lsp", "references", "lib.py:greet").stdout
    extra = {"uses.py": "from pathlib import Path\nPath()\n", "huge.py": "#" * (2 << 20) + "\nlib.greet()"}
    write(covey.folder, extra)
    assert "Path is declared in" in covey.json("lsp_rename", "uses.py:2:1", "Way", code=1)["error"]
    assert "lib is a module" in covey.json("lsp_rename", "mixed.py:1:8", "shelf", code=1)["error"]
    clashing = covey.json("lsp_rename", "lib.py:greet", "x", "--preview")
    assert (clashing["taken"], clashing["untouched"]) == (["latin.py", "windows.py"], ["huge.py", "other.py"])
    for name in extra:
        (covey.folder / name).unlink()

    # Not even a refusal tells what another workspace's file holds.
    write(covey.root, {"next/a.py": "secret = 1\n"})
    covey.json("start", cwd=covey.root / "next")
    assert agent.run("covey lsp_rename ../next/a.py:1:1 secret --timeout 0 --json").json["status"] == "pending"
    covey.json("deny", only_card(covey)["id"])

    preview = agent.run("covey lsp_rename lib.py:1:5 welcome --preview")
    assert "greet to welcome at 7 places in 5 files. The old name also stands, unchanged, in other.py." in preview.out
    assert "--- lib.py\n+++ lib.py\n@@ -1 +1 @@\n-def greet():\n+def welcome():\n" in preview.out
    for name in "class", "two words", "1st":
        assert "cannot be a name in Python" in covey.json("lsp_rename", "lib.py:greet", name, code=1)["error"]
    assert "nothing that it can rename" in covey.json("lsp_rename", "lib.py:2:5", "stay", code=1)["error"]

    asked = ask()
    card = only_card(covey)
    assert card["diff"] and '+\tx = "😀"; welcome()' in card["detail"]
    write(covey.folder, {"windows.py": FILES["windows.py"] + b"# more"})
    assert "windows.py has changed meanwhile" in allowed(asked)
    write(covey.folder, {"windows.py": FILES["windows.py"]})

    asked = ask()
    write(covey.folder, {"late.py": "from lib import greet\n"})
    assert "uses have changed meanwhile" in allowed(asked)
    (covey.folder / "late.py").unlink()

    asked = ask()
    other.run("covey claim mixed.py")
    assert "shell-2 has claimed" in allowed(asked)
    assert "shell-2 has claimed" in ask()["error"]
    other.run("covey claim --release")
    assert contents() == FILES

    async def over_mcp():
        async with mcp_over_stdio(covey, COVEY_TOKEN=token) as session:
            tools = [tool for tool in (await session.list_tools()).tools if tool.name.startswith("lsp")]
            assert sum(len(tool.model_dump_json(by_alias=True, exclude_none=True)) + 1 for tool in tools) <= 800
            approving = asyncio.to_thread(lambda: covey.json("approve", only_card(covey)["id"]))
            renaming = call(session, "lsp_rename", file="windows.py:3:11", new_name="welcome")
            return (await asyncio.gather(renaming, approving))[0]

    agent.run("covey claim lib.py")
    token = agent.token
    assert asyncio.run(over_mcp()).startswith("Renamed greet to welcome at 7 places in 5 files: latin.py, lib.py")
    assert contents() == {name: data.replace(b"greet", b"welcome") for name, data in FILES.items()} | {
        "other.py": FILES["other.py"]
    }
    assert (covey.folder / "mixed.py").stat().st_mode & 0o777 == 0o751
    assert sorted(os.listdir(covey.folder)) == sorted(FILES)


@pytest.mark.parametrize("failing", ["fsync", "replace"])
def test_files_are_replaced_together_or_not_at_all(tmp_path, monkeypatch, failing):
    write(tmp_path, dict.fromkeys("abc", "old"))
    real, calls = getattr(os, failing), iter(range(99))

    def fail_once(*args):
        if next(calls) == 2:
            raise OSError(28, "No space left on device")
        real(*args)

    monkeypatch.setattr(os, failing, fail_once)
    with pytest.raises(OSError, match="No space"):
        replace_files({tmp_path / name: b"new" for name in "abc"}, lambda: None)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys("abc", "old")
