"""What the host tells a waiting command, and what it does with the command's responses."""

import pytest

from covey import wire
from tests.features.board.bench import Bench
from tests.lab.in_process.attended import Attended
from tests.lab.panes import Shell, only_card
from tests.lab.repos import project
from tests.lab.waiting import in_time

WAITS = [["--text", "never"], ["--exit"]]


def ask(host, pane, question="Which?"):
    """Have a pane ask a question, and return a function that waits for its command."""
    return host.begin_in_pane(pane, f"covey ask {question} a b --timeout 3000")


def test_a_quick_command_and_one_that_wants_json_are_told_nothing(host):
    pane = Shell(host).id
    ask(host, pane)
    for command in Attended(host, "panes"), Attended(host, "wait", pane, "--exit", "--json", "--timeout", 0.9):
        assert command.code is not None
        assert command.frames[wire.STATUS] == command.offers == []


@pytest.mark.parametrize("condition", WAITS)
def test_the_timeout_stands_still_while_a_card_is_shown_and_runs_on_afterwards(host, condition):
    pane = Shell(host).id
    command = Attended(host, "wait", pane, *condition, "--timeout", 10)
    assert command.status.startswith("Waiting for ")
    asked = ask(host, pane)
    card = command.offer()
    command.respond(card, is_shown=True)
    host.advance(100)
    command.respond(card, choice="answer", answers=[["b"]])
    assert asked().out == "b\n"
    host.advance(7)
    assert command.code is None
    host.advance(3)
    assert (command.code, command.status) == (4, "")


def test_cards_are_offered_one_at_a_time_and_one_that_is_left_is_not_offered_again(host):
    pane, other = Shell(host).id, Shell(host).id
    for asker, question in (other, "Unrelated?"), (pane, "First?"), (pane, "Second?"):
        ask(host, asker, question)
    command = Attended(host, "wait", pane, "--exit", "--timeout", 10)
    (first,) = command.offers
    command.respond(first)
    command.respond(command.offer(2))
    host.advance(10)
    assert [card["sentence"].split()[-1] for card in command.offers] == ["First?", "Second?"]
    assert (command.code, len(host.json("approvals")["approvals"])) == (4, 3)


def test_a_card_that_is_decided_elsewhere_is_taken_back_and_a_late_choice_decides_nothing(host):
    pane = Shell(host).id
    ask(host, pane, "First?")
    ask(host, pane, "Second?")
    command = Attended(host, "wait", pane, "--exit")
    first = command.offer()
    command.respond(first, is_shown=True)
    host.json("deny", first["id"])
    second = command.offer(2)
    command.respond(first, choice="dismiss")
    assert command.frames[wire.OFFER_OVER] == [f"Card {first['id']} was dismissed elsewhere."]
    assert command.frames[wire.STDERR][0].startswith("Your choice came too late.")
    assert only_card(host)["id"] == second["id"]
    host.advance(50)
    assert command.code == 4


def test_a_card_is_offered_again_after_a_choice_that_fails(host):
    pane = Shell(host).id
    ask(host, pane)
    command = Attended(host, "wait", pane, "--exit")
    command.respond(command.offer(), choice="answer", answers=[["a", "b"]])
    assert "needs one answer" in command.frames[wire.STDERR][0]
    assert command.offer(2) == command.offer(1)


def test_another_caller_than_the_owner_is_offered_nothing_and_can_decide_nothing(host):
    shell = Shell(host)
    ask(host, shell.id, "Secret?")
    command = Attended(host, "wait", shell.id, "--exit", env={"COVEY_TOKEN": shell.token})
    assert (command.frames[wire.STATUS], command.offers) == (["Waiting for the owner"], [])
    card = only_card(host)
    command.respond(card, choice="dismiss")
    assert only_card(host)["id"] == card["id"]


def test_the_cards_of_a_panes_helpers_hold_it_up_too(host):
    lead = Shell(host)
    opening = lead.begin("covey new --json")
    host.json("approve", only_card(host)["id"])
    ask(host, opening().json["pane"])
    assert Attended(host, "wait", lead.id, "--exit").offer()["kind"] == "question"


def test_the_card_for_a_set_up_command_holds_up_the_panes_of_its_worktree(host):
    project(host, {".covey.toml": '[worktree]\nsetup = "true"\n'})
    pane = host.json("new", "--worktree")["pane"]
    assert "| true" in Attended(host, "wait", pane, "--exit").offer()["lines"]


def test_a_run_offers_its_agents_cards_and_that_of_the_repositorys_check(stopped_host):
    bench = Bench.start(stopped_host)
    host = bench.host
    host.json("isolate", "--check", "")
    bench.repo.write({".covey.toml": '[worktree]\ncheck = "true"\n'})
    bench.repo.commit(message="Check")
    bench.add("Greet")
    command = Attended(host, "task", "run", "--agents", "coder", "--land", "merge")
    coder = bench.coder(1)
    coder.take()
    in_time(host, lambda: command.status == "Waiting for the board: 1 working")
    ask(host, coder.id)
    command.respond(command.offer(), choice="dismiss")
    coder.tree.write({"greeting": "hello\n"})
    coder.end()
    command.respond(command.offer(2), choice="allow")
    in_time(host, lambda: command.code is not None)
    assert (command.code, bench.standing()) == (0, {1: "done"})
