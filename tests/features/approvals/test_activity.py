"""The record of requests."""

import asyncio
from contextlib import closing

from covey.access import activity
from covey.access.approvals.queue import Approvals
from covey.access.identity.callers import OWNER
from covey.store.database import Database, migrations
from covey.store.settings_file import SettingsFile
from tests.lab.panes import Shell

SECRET = "ghp_" + "a1B2" * 9


def test_every_request_is_recorded_with_its_outcome_and_no_secret(host):
    shell, target = Shell(host), host.json("new", "--", "cat")["pane"]
    host.json("policy", "set", "close", "off")
    asks = [f"read {target}", "read 99", f"close {target}", "url", f"ask 'Is {SECRET} yours?' --timeout 0"]
    asks += [f"send {target} {text} --timeout 0" for text in ("yes", "no", "late")]
    shell.run("; ".join(f"covey {ask}" for ask in asks))
    host.json("approve", 2)
    host.json("deny", 3)
    host.json("policy", "off")
    host.json("approve", 4, code=1)
    host.json("restart")

    record = host.json("activity", "--caller", "shell-1")
    assert [(entry["outcome"], entry["sentence"], entry["reason"]) for entry in record["activity"]] == [
        ("ran", "shell-1 wants to read shell-2.", None),
        ("failed", "shell-1 wants to use `read`.", "There is no pane '99'; `panes` lists them."),
        ("refused", "shell-1 wants to use `close`.", "The owner has turned `close` off."),
        ("refused", "shell-1 wants to use `url`.", record["activity"][3]["reason"]),
        ("withdrawn", "shell-1 asks: Is [redacted] yours?", "the host ended"),
        ("allowed", "shell-1 wants to type into shell-2.", None),
        ("denied", "shell-1 wants to type into shell-2.", None),
        ("refused", "shell-1 wants to type into shell-2.", "The owner has turned Covey off for agents."),
    ]
    assert record["counts"] == {"all": 8, "asked": 4, "refused": 4, "failed": 1}
    assert "the owner wants to change the policy: set close off." in host.run("activity").stdout
    refusals = host.run("activity", "--only", "refused", "--caller", "shell-1", "--last", 2).stdout
    assert refusals.splitlines()[0].endswith("denied   shell-1 wants to type into shell-2.")
    assert not any(SECRET.encode() in file.read_bytes() for file in host.home.glob("covey.db*"))


def test_it_is_written_in_batches_and_a_flood_of_reads_pushes_out_no_refusal(tmp_path):
    async def flood(database):
        record = activity.Activity(database, Approvals(database, SettingsFile(str(tmp_path), (), ())))
        record.note(OWNER, "close", "x" * 10_000, "refused")
        for _ in range(activity.KEPT + 500):
            record.note(OWNER, "read", "It reads.", "ran")
        assert database.execute("SELECT count(*) FROM activity")[0][0] == 0
        (refusal,) = record.entries("refused", None, None)
        assert (len(refusal.sentence), record.counts(None)["all"]) == (activity.MAX_TEXT, activity.KEPT + 1)

    with closing(Database(str(tmp_path / "db"), migrations())) as database:
        asyncio.run(flood(database))
