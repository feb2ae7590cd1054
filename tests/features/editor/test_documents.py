"""`open`, and files in editors."""

import codecs
import os
import stat

import pytest

from covey.base.errors import CoveyError
from covey.features.editor import documents
from tests.lab.clients import Web
from tests.lab.panes import Shell, listed, only_card
from tests.lab.waiting import eventually


@pytest.mark.parametrize(
    "data",
    [
        "é one\ntwo\n".encode(),
        "é one\r\ntwo".encode(),
        "é one\r\ntwo\nthree\rfour".encode(),
        codecs.BOM_UTF8 + "é one\r\n".encode(),
        "é one\r\ntwo\r\n".encode("utf-16"),
        "€ one\n".encode("cp1252"),
        "日本 one\n".encode("shift-jis"),
    ],
)
def test_saving_changes_only_what_was_edited(tmp_path, data):
    (real := tmp_path / "real").write_bytes(data)
    real.chmod(0o751)
    (link := tmp_path / "link").symlink_to(real)
    loaded = documents.load(str(link))
    saved = documents.save(str(link), loaded.text.replace("one", "ONE"), loaded.version)
    wide = data.startswith(codecs.BOM_UTF16)
    assert real.read_bytes() == data.replace(
        *(word.encode("utf-16-le" if wide else "ascii") for word in ("one", "ONE"))
    )
    assert (saved, link.is_symlink(), stat.S_IMODE(real.stat().st_mode)) == (documents.load(str(link)), True, 0o751)


def test_what_cannot_be_edited_or_saved_says_why(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "binary").write_bytes(b"\x7fELF\0")
    (tmp_path / "huge").write_bytes(b"x" * (documents.MAX_DOCUMENT + 1))
    for name, words in ("pipe", "not a regular file"), ("binary", "not a text file"), ("huge", "limit of 2 MiB"):
        with pytest.raises(CoveyError, match=words):
            documents.load(str(tmp_path / name))
    (old := tmp_path / "old").write_bytes(b"caf\xe9")
    with pytest.raises(CoveyError, match="is in latin-1"):
        documents.save(str(old), "日本", documents.load(str(old)).version)
    assert old.read_bytes() == b"caf\xe9"


def test_unsaved_text_outlives_the_host_and_a_change_on_disk_is_never_overwritten(host):
    (file := host.folder / "a:1.txt").write_text("one\n")
    shell, web = Shell(host), Web(host)
    token, pane = web.sign_in(), shell.run("covey open a:1.txt:7:2 --json").json["pane"]
    assert (listed(host, pane)["target"], listed(host, pane)["line"]) == (str(file), 7)
    assert host.json("open", file)["pane"] == pane

    def document(action, **arguments):
        return web.request("/api/tools/document", {"pane": pane, "action": action, **arguments}, token)[1]

    version = document("load")["version"]
    document("draft", text="mine\n", version=version)
    host.json("close", pane)
    host.json("restart")
    host.json("close", pane, "--undo")
    assert "only the owner can close it" in shell.run(f"covey close {pane}").out
    assert "Only the owner" in shell.run(f"covey document discard --pane {pane}").out
    assert "not a terminal" in host.json("read", pane, code=1)["error"]

    file.write_text("theirs\n")
    assert document("save", text="mine\n", version=version)["conflict"]
    loaded = document("load")
    assert (loaded["text"], loaded["draft"]) == ("theirs\n", "mine\n")
    assert not document("save", text="both\n", version=loaded["version"])["conflict"]
    assert (file.read_text(), listed(host, pane)["unsaved"]) == ("both\n", False)


def test_open_stays_inside_the_workspace_and_this_machine_unless_the_owner_says(host):
    shell = Shell(host)
    (host.folder / "sub").mkdir()
    (host.folder / "escape").symlink_to("/etc/passwd")
    assert shell.run("covey open sub && covey open http://localhost:1/x").code == 0
    assert [(pane["kind"], pane["cwd"]) for pane in host.json("panes")["panes"]][1:] == [
        ("terminal", str(host.folder / "sub")),
        ("web", str(host.folder)),
    ]
    for target, shown in ("escape", "/etc/passwd"), ("..", host.root), ("https://example.com", "https://example.com"):
        finish, card = shell.begin(f"covey open {target}"), only_card(host)
        assert card["detail"].endswith(str(shown))
        host.json("deny", card["id"])
        assert finish().code == 1
    for target in "file:///etc/passwd", "javascript://localhost/%0aalert(1)", r"http://example.com\@localhost/":
        assert "plain http or https URL" in host.json("open", target, code=2)["error"]
    assert "There is no file" in host.json("open", "missing.txt:3", code=1)["error"]


def test_open_wait_returns_when_the_editor_is_closed(covey):
    (covey.folder / "message").touch()
    waiting = covey.popen("open", "--wait", "message")
    (editor,) = eventually(lambda: covey.json("panes")["panes"])
    covey.json("restart")
    eventually(lambda: covey.log.count("called open") == 2)
    assert waiting.poll() is None
    covey.json("close", editor["pane"])
    assert (waiting.communicate(), waiting.returncode) == (("", ""), 0)
