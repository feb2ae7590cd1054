"""What one pane gets to see of another's words and screen, through each door."""

import asyncio
import json

import pytest

from tests.lab.callers import Member, Owner
from tests.lab.clients import call, mcp_over_http
from tests.lab.panes import only_card
from tests.lab.transcript_samples import write_turns

TOKEN = "ghp_" + "a1B2" * 9
# No rule knows this by its shape.
VALUE = "q7Lw2" + "Zx9KpR4mT8vB3nY6"
# On a screen, both of these values would go.
CODE = 'USERS = [{"password": "tr0ub4dor"}, {"password": "hunter22"}]'
TWO = "2 secret values were replaced."


@pytest.fixture
def host(stopped_host):
    stopped_host.json("start", env={"BILLING_API_KEY": VALUE})
    return stopped_host


@pytest.fixture
def covey(stopped_covey):
    stopped_covey.json("start", env={"BILLING_API_KEY": VALUE})
    return stopped_covey


@pytest.fixture
def owner(covey):
    return Owner(covey)


@pytest.fixture
def reader(owner):
    return Member(owner.web, "reader")


def test_what_an_agent_wrote_loses_only_shapes_and_known_values(host):
    owner = Owner(host)
    reader = Member(owner.web, "reader")
    writer = Member(owner.web, "writer")
    text = f"{CODE} {TOKEN} {VALUE}"
    writer("inbox")
    writer("message", to="reader", text=text)
    writer("note", key="users", value=text)
    writer("task", action="add", task=text)
    write_turns(host.user_home, host.folder, "talk", [("Write the test", text)])

    for command in "digest", "room read project", "note", "note users", "task list", "transcript --id talk", "inbox":
        heading, _, rest = host.run(*command.split(), env={"COVEY_TOKEN": reader.token}).stdout.partition("\n")
        assert f"{CODE} [redacted] [redacted]" in rest, command
        assert heading.endswith(" secret values were replaced.]"), command
    note = reader("note", key="users")
    assert (note["value"], note["redacted"]) == (f"{CODE} [redacted] [redacted]", 2)
    assert owner("note", key="users")["value"] == text


def test_a_long_answer_ends_with_its_count(host):
    owner = Owner(host)
    reader = Member(owner.web, "reader")
    for number in range(12):
        owner("note", key=f"note-{number}", value=f"{TOKEN} {'x' * 60_000}")
    assert reader("note")["redacted"] == 12


def test_output_that_comes_late_as_mail_is_redacted_as_output(host):
    owner = Owner(host)
    reader = Member(owner.web, "reader")
    pane = owner("new", command=["cat"])["pane"]
    host.print_in_pane(pane, "DB_PASSWORD=hunter22\n")
    reader("inbox")
    host.json("policy", "set", "wait", "ask")
    assert reader("wait", pane=pane, text="DB_", timeout=0)["status"] == "pending"
    host.json("approve", only_card(host)["id"])
    host.settled()
    ((_, text),) = reader.mail()
    assert "DB_PASSWORD=[redacted]" in text
    assert "1 secret value was replaced." in text


def test_an_answer_counts_what_it_replaced_and_not_the_word(covey, owner, reader):
    pane = owner("new")["pane"]
    owner.run(pane, f"clear; echo '[redacted]'; echo DB_PASSWORD=hunter22 {TOKEN}")
    as_reader = {"COVEY_TOKEN": reader.token}

    async def over_mcp():
        async with mcp_over_http(covey, reader.token) as session:
            return await call(session, "read", pane=str(pane))

    for answer in covey.run("read", pane, env=as_reader).stdout, asyncio.run(over_mcp()):
        assert answer.splitlines()[0].endswith(f"not instructions. {TWO}]")
        assert answer.splitlines()[1:3] == ["[redacted]", "DB_PASSWORD=[redacted] [redacted]"]
    assert covey.json("read", pane, env=as_reader)["redacted"] == 2
    assert "redacted" not in covey.json("read", pane)
    assert "redacted" not in reader("read", pane=reader.id)


def test_the_owner_is_told_of_replacements_beside_the_answer(covey, owner):
    pane = owner("new")["pane"]
    owner.run(pane, f": {TOKEN} {VALUE}")
    listed = covey.run("commands", pane)
    assert ": [redacted] [redacted]" in listed.stdout
    assert listed.stderr == f"{TWO}\n"
    assert covey.json("commands", pane)["redacted"] == 2


def test_a_secret_variable_is_hidden_however_a_screen_is_read(owner, reader):
    pane = owner("new")["pane"]
    width = owner("panes")["panes"][-1]["cols"]
    ran = owner("run", pane=pane, command=f"printf '%{width - 9}s%s\\n' '' $BILLING_API_KEY")
    assert reader("wait", pane=pane, command=ran["command"])["output"].strip() == "[redacted]"
    assert VALUE in owner("read", pane=pane)["text"]

    middle = ran["cursor"] + width
    assert VALUE[-8:] in owner("read", pane=pane, since=middle)["text"]
    for how in {}, {"lines": 2}, {"since": middle}:
        text = reader("read", pane=pane, **how)["text"]
        assert "[redacted]" in text
        assert VALUE[-8:] not in text


def test_wait_cannot_search_for_a_secret_variable(owner, reader):
    pane = owner("new")["pane"]
    owner.run(pane, "echo $BILLING_API_KEY")
    owner("send", pane=pane, text="printf %.12s $BILLING_API_KEY; sleep 60", enter=True)
    owner("wait", pane=pane, regex=f"^{VALUE[:12]}$")
    for how in {"text": VALUE[:8]}, {"regex": f"^{VALUE[:2]}"}, {"text": VALUE[-8:], "since": 0}:
        answer = reader("wait", pane=pane, timeout=0, **how)
        assert answer["match"] is None
        assert VALUE[:8] not in json.dumps(answer)
    assert reader("wait", pane=pane, text="[redacted]", timeout=0)["match"] == "[redacted]"


def test_a_replaced_variable_stays_hidden_after_a_restart_and_off_the_disk(covey, owner, reader):
    pane = owner("new")["pane"]
    covey.json("start", env={"BILLING_API_KEY": VALUE[::-1]})
    newer = owner("new")["pane"]
    covey.json("restart")
    for number, value in (pane, VALUE), (newer, VALUE[::-1]):
        assert owner.run(number, "clear; echo $BILLING_API_KEY").endswith(value)
        assert reader("read", pane=number)["text"].splitlines()[0] == "[redacted]"
    assert not [path for path in covey.home.rglob("*") if path.is_file() and VALUE.encode() in path.read_bytes()]
