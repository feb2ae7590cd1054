"""A disk that hangs or fails holds up or fails the acknowledgements of writes, and no terminal."""

import json
import select
from contextlib import closing

import pytest

from tests.lab.callers import Member
from tests.lab.clients import Web, attached
from tests.lab.panes import Shell
from tests.lab.slow_disk import SlowDisk
from tests.lab.waiting import eventually

pytestmark = pytest.mark.linux


@pytest.fixture
def disk(stopped_covey):
    return SlowDisk(stopped_covey)


@pytest.fixture
def covey(stopped_covey, disk):
    stopped_covey.start()
    return stopped_covey


def await_checkpoint(covey):
    eventually(lambda: (covey.home / "covey.db-wal").stat().st_size == 0)


def type_and_see(terminal, word):
    terminal.type(f"echo {word}-$((6 * 7))\r".encode())
    terminal.expect(f"{word}-42")


def test_keys_and_output_flow_while_an_acknowledgement_waits_for_the_disk(covey, disk):
    shell = Shell(covey)
    with attached(covey, shell.id) as terminal:
        type_and_see(terminal, "before")
        await_checkpoint(covey)
        with disk.being("stuck"):
            note = covey.popen("note", "plan", "kept")
            disk.await_sync()
            type_and_see(terminal, "meanwhile")
            assert "meanwhile-42" in covey.run("read", shell.id).stdout
            assert note.poll() is None
    assert note.wait(60) == 0


def test_keys_and_output_flow_while_a_checkpoint_waits_for_the_disk(covey, disk):
    shell = Shell(covey)
    with attached(covey, shell.id) as terminal:
        type_and_see(terminal, "before")
        covey.json("note", "plan", "kept")
        with disk.being("stuck"):
            # A change of folder is stored and acknowledged to nobody, so only a checkpoint syncs it.
            terminal.type(b"cd /\r")
            disk.await_sync()
            terminal.type(b"cd /tmp\r")
            type_and_see(terminal, "meanwhile")
    await_checkpoint(covey)
    assert disk.syncs_on_loop() == 0


def test_the_loop_makes_no_sync_for_writes_checkpoints_or_a_log_that_begins_again(covey, disk):
    disk.forget_syncs()
    for text in "first", "second":
        covey.json("close", Shell(covey).id)
        covey.json("note", "plan", text)
        covey.json("settings", "app.theme", "dark")
        covey.json("policy", "set", "send", "ask")
        Web(covey).sign_in()
        await_checkpoint(covey)
    assert disk.syncs_on_loop() == 0


def test_a_change_is_not_made_before_its_record_is_on_disk(covey, disk):
    await_checkpoint(covey)
    with disk.being("stuck"):
        opening = covey.popen("workspace", "new", covey.user_home)
        disk.await_sync()
        assert len(covey.json("workspaces")["workspaces"]) == 1
    assert opening.wait(60) == 0
    assert len(covey.json("workspaces")["workspaces"]) == 2


def test_a_browser_gets_its_token_only_when_that_is_on_disk(covey, disk):
    web = Web(covey)
    code = web.code()
    await_checkpoint(covey)
    with disk.being("stuck"):
        connection = web.open("/api/sign-in", {"code": code})
        disk.await_sync()
        covey.json("panes")
        assert not select.select([connection.sock], [], [], 0)[0]
    with closing(connection):
        assert json.load(connection.getresponse())["token"]


def test_a_write_outlasts_a_host_that_dies_waiting_for_the_disk(covey, disk):
    reader = Member(Web(covey), "reader")
    await_checkpoint(covey)
    host = covey.host()
    with disk.being("stuck"):
        sending = covey.popen("message", "reader", "hello")
        disk.await_sync()
        host.kill()
    sending.wait(60)
    assert [text for _, text in reader.mail()] == ["hello"]


def test_a_failed_sync_reaches_the_caller_and_the_next_write_is_safe_again(covey, disk):
    with disk.being("failing"):
        for _ in range(2):
            failure = covey.json("note", "plan", "doubtful", code=1)
            assert "could not be synced to the disk (Input/output error)" in failure["error"]
    covey.json("note", "plan", "kept")
    assert "kept" in covey.run("note", "plan").stdout


@pytest.mark.parametrize(
    "words", [["new", "--cwd"], ["open"], ["claim"], ["workspace", "new"], ["lsp", "diagnostics"], ["tmux", "link"]]
)
def test_a_call_that_names_a_stalled_mount_holds_up_no_other(covey, disk, words):
    shell = Shell(covey)
    await_checkpoint(covey)
    with disk.being("stuck"):
        stalled = covey.popen(*words, disk.mount)
        disk.await_sync()
        assert disk.syncs_on_loop() == 0
        assert covey.json("read", shell.id)["text"]
        assert stalled.poll() is None
    stalled.wait(60)
