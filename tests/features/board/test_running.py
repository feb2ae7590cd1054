"""`task run`: from a backlog to the base, with stand-in agents."""

from covey.features.board.runner import Runner
from covey.features.board.scheduler import MAX_FAILURES
from tests.lab.events import events, fields_of
from tests.lab.panes import Shell, only_card, report
from tests.lab.repos import POEM
from tests.lab.waiting import in_time


def test_work_stops_at_ready_and_what_follows_it_begins_from_it_once_it_has_landed(bench):
    host = bench.host
    (host.folder.parent / "spec one.txt").write_text("the spec")
    host.json("task", "add", "Write the parser", "--body", "In detail\r\nand more", "--attach", "../spec one.txt")
    host.json("task", "add", "Use the parser", "--after", 1, "--agent", "other")
    assert [(one["status"], one["queued"]) for one in bench.run()["tasks"]][1] == ("waiting", True)
    coder = bench.coder(1)
    prompt = bench.does(1, {"parser.py": "parse\n"}, "I wrote parse().")
    assert "Write the parser\n\nIn detail\nand more\n\nThese files are attached:\n- .covey-task/spec-one.txt" in prompt
    assert coder.tree.read(".covey-task/spec-one.txt") == "the spec"

    shown = bench.until(1, "ready")
    assert (shown["status"], shown["reason"]) == ("claimed", "It changes 1 file. Its check has passed.")
    assert (bench.subjects(), bench.standing()[2], bench.panes()[0]["unseen"]) == ([], "waiting", False)
    assert [card["sentence"] for card in bench.cards()] == ["Task 1 (Write the parser) is ready to land."]
    assert fields_of(host.json("needs")["needs"], "kind", "task", "approval") == [("task", 1, bench.cards()[0]["id"])]
    assert "has changed since you looked" in host.json("task", "land", 1, "--seen", "0" * 40, code=1)["error"]
    seen = host.json("task", "diff", 1)["revision"]
    assert host.json("task", "land", 1, "--seen", seen)["status"] == "done"

    assert (bench.subjects(), bench.show(1)["result"], bench.cards()) == (["Write the parser"], "I wrote parse().", [])
    assert "Task 1:\n> Write the parser\n> I wrote parse()." in bench.does(2)
    assert (bench.coder(2).tree.read("parser.py"), bench.attempt(2)["agent"]) == ("parse\n", "other")
    assert bench.worktrees() == [pane["handle"] for pane in bench.panes()] == ["task-2-use-parser"]
    bench.repo.git("branch", "-m", "main", "renamed")
    assert "+parse" in host.run("task", "diff", 1).stdout
    stages = [one["stage"] or one["ending"] for one in events(host, "--kind", "task.stage") if one["task"] == 1]
    assert stages == ["working", "checking", "ready", "landing", "landed"]


def test_a_failed_check_and_a_conflict_go_back_to_the_agent_and_a_task_that_never_passes_is_stuck(bench):
    bench.add("Three", "Drei", "Hopeless", "Later")
    bench.run("--land", "merge", "--tries", 2)
    assert (
        in_time(bench.host, lambda: len({pane["tab"] for pane in bench.panes()}) == 3) and bench.standing()[4] == "open"
    )
    bench.coder(2).take()
    bench.does(1, {"poem.txt": POEM.replace("line 3\n", "three\n")})
    bench.until(1, "done")
    second = bench.coder(2)
    second.tree.write({"poem.txt": POEM.replace("line 3\n", "drei\n")})
    second.end()
    assert "conflicts with the branch main in these files:\n- poem.txt" in second.take()
    second.tree.commit(message="Drei")
    second.tree.git("merge", "-q", "--no-commit", "-X", "ours", "main")
    second.end()
    assert "The merge in this worktree is not finished" in second.take()
    second.tree.git("commit", "-qm", "Merge")
    second.end()
    bench.until(2, "done")

    bench.does(3, {"bad": "1"})
    assert "> FAILED: a bad file" in bench.does(3, {"bad": "2"})
    bench.does(3, {"bad": "3"})
    assert bench.until(3, "stuck")["reason"].endswith("Its agent has had 2 turns to mend its work.")
    bench.does(4)
    ended = bench.host.json("task", "wait", code=1)
    assert [(one["status"], one["stage"]) for one in ended["tasks"]].count(("done", None)) == 3
    (card,) = bench.cards()
    assert (card["sentence"][:27], "FAILED: a bad file" in card["detail"]) == ("Task 3 (Hopeless) is stuck.", True)
    assert fields_of(bench.host.json("needs")["needs"], "task", "approval") == [(3, card["id"])]
    assert (sorted(bench.subjects()), "drei\n" in bench.repo.read("poem.txt")) == (["Drei", "Later", "Three"], True)

    (bench.coder(3).tree.path / "bad").rename(bench.coder(3).tree.path / "good")
    bench.host.json("decide", card["id"], "retry")
    bench.until(3, "done")
    assert (bench.cards(), bench.worktrees(), bench.panes()) == ([], [], [])


def test_work_that_breaks_only_with_what_has_landed_since_goes_back_and_is_shown_again(bench):
    bench.add("Left", "Right")
    bench.run()
    bench.does(1, {"left": ""})
    bench.does(2, {"right": ""})
    bench.until(1, "ready")
    bench.until(2, "ready")
    bench.host.json("task", "land", 1)
    bench.host.json("task", "land", 2, "--no-wait")
    coder = bench.coder(2)
    assert "on the merge of task-2-right with the newer commits of main" in coder.take()
    (coder.tree.path / "right").rename(coder.tree.path / "other")
    coder.end()
    bench.until(2, "ready")
    assert bench.subjects() == ["Left"]

    coder.tree.write({"unseen": ""})
    assert bench.host.json("task", "land", 2, code=1)["stage"] == "ready"
    assert (bench.subjects(), bench.attempt(2)["files"]) == (["Left"], ["other", "unseen"])


def test_a_question_no_change_and_an_unmended_problem_need_the_person_and_the_rest_carry_on(bench):
    bench.add("Asks", "Idle", "Stubborn", "Fine")
    bench.run("--land", "merge")
    bench.does(1, {"half": ""}, "Which database should it use?\n\n1. SQLite\n2. Postgres")
    bench.does(2, {})
    bench.does(3, {"bad": ""})
    bench.does(3, {})
    bench.does(4)
    bench.until(4, "done")
    assert [bench.until(task, "stuck")["reason"].split(". ")[-1] for task in (1, 2, 3)] == [
        "Its agent asks: Which database should it use?",
        "Its agent changed nothing.",
        "Its agent was asked to mend that, and changed nothing.",
    ]
    assert "nothing to land" in bench.host.json("task", "land", 2, code=1)["error"]
    bench.host.json("task", "retry", 1, "SQLite")
    assert bench.does(1).strip() == "SQLite"
    bench.until(1, "done")
    assert sorted(bench.subjects()) == ["Asks", "Fine"]


def test_the_person_takes_over_a_pane_and_nothing_of_it_lands_unasked(bench):
    bench.add("Interrupted", "Steered")
    bench.run("--land", "merge")
    first = bench.coder(1)
    first.take()
    first.tree.write({"half": ""})
    first.end("interrupted")
    assert "the board leaves it to you" in bench.until(1, "stuck")["reason"]
    with first.turn("Do it my way"):
        first.tree.write({"mine": ""})
    bench.host.advance(60)
    assert (bench.standing()[1], len(first.prompts)) == ("stuck", 1)
    bench.host.json("task", "retry", 1)
    assert "Go on with the task" in bench.does(1)
    bench.until(1, "done")

    bench.does(2, {"half-two": ""}, "Shall I go on?")
    bench.until(2, "stuck")
    with bench.coder(2).turn("What have you done so far"):
        assert bench.until(2, "working")["reason"] == "coder is working on a prompt from someone else."
    assert "has had other prompts than the board's" in bench.until(2, "ready")["reason"]
    bench.run(2, "--land", "merge", "--tries", 5)
    bench.until(2, "ready")
    bench.repo.git("branch", "other")
    bench.host.json("finish", "task-2-steered", "--into", "other")
    assert bench.standing()[2] == "ready"
    bench.host.json("finish", "task-2-steered", "--into", "main")
    bench.until(2, "done")


def test_the_work_that_waits_is_capped_and_a_pause_starts_nothing_new(bench):
    host = bench.host
    bench.add("One", "Two", "Three", "Four")
    bench.run("--max-waiting", 2)
    for task in 1, 2:
        bench.does(task)
    assert [one["stage"] for one in host.json("task", "wait")["tasks"]] == ["ready", "ready", None, None]
    host.json("task", "pause")
    host.json("task", "land", 1)
    host.json("task", "move", 4, "--first")
    host.advance(60)
    assert bench.standing() == {4: "open", 2: "ready", 3: "open", 1: "done"}
    host.json("task", "resume")
    bench.until(4, "working")
    bench.run("--land", "merge", "--parallel", 1)
    bench.until(2, "done")
    assert bench.standing()[3] == "open"


def test_a_run_pauses_after_failures_in_a_row_and_goes_on_with_the_turns_that_failed(bench):
    tasks = bench.add(*"abcde")
    bench.run("--parallel", 1)
    for task in tasks[:MAX_FAILURES]:
        bench.coder(task).take()
        bench.coder(task).end("failed", "Overloaded")
        report(bench.host, bench.coder(task).id, "state=idle")
    ended = bench.host.json("task", "wait", code=1)
    assert (ended["paused"], len(bench.panes())) == ("3 tasks in a row are stuck: 1, 2, 3.", MAX_FAILURES)
    paused = next(card for card in bench.cards() if "has paused" in card["sentence"])
    bench.host.json("decide", paused["id"], "resume")
    assert [bench.until(1, "working")["stage"], bench.standing()[2]] == ["working", "stuck"]
    assert "Do task 1" in bench.does(1)
    bench.until(1, "ready")


def test_a_stale_attempt_cannot_close_its_task_and_its_work_is_saved(bench):
    host = bench.host
    bench.add("Twice", "Kept", "Mine")
    bench.run("--land", "merge")
    stale = bench.coder(1)
    stale.take()
    stale.tree.write({"first": "try\n"})
    host.json("task", "retry", 1, "--fresh", "--agent", "other")
    bench.does(1, {"second": ""})
    shown = bench.until(1, "done")
    assert [(one["agent"], one["ending"]) for one in shown["attempts"]] == [("coder", "cancelled"), ("other", "landed")]
    assert "+try" in host.run("task", "diff", 1, "--attempt", shown["attempts"][0]["attempt"]).stdout
    assert not (bench.repo.path / "first").exists()
    assert (host.folder / host.json("worktree", "restore", shown["attempts"][0]["name"])["path"] / "first").exists()

    released = bench.coder(2)
    released.take()
    assert host.json("task", "release", 2)["status"] == "open"
    released.tree.write({"late": ""})
    released.end()
    bench.coder(3).take()
    host.json("task", "cancel", 3)
    host.advance(60)
    assert (bench.standing(), bench.subjects()) == ({2: "open", 3: "open", 1: "done"}, ["Twice"])
    assert [pane["handle"] for pane in bench.panes()] == ["task-2-kept"]


def test_a_step_whose_end_a_crash_has_lost_is_not_done_twice(bench, monkeypatch):
    host = bench.host
    bench.add("Sturdy")
    lost = []
    apply = Runner.apply

    def lose_the_end_of_each_step_once(runner, attempt, event):
        if (attempt.state.serial, attempt.state.step) in lost:
            apply(runner, attempt, event)
        else:
            lost.append((attempt.state.serial, attempt.state.step))

    def crash_after(*steps):
        for step in steps:
            in_time(host, lambda step=step: lost[-1:] and lost[-1][1] == step)
            host.crash()

    monkeypatch.setattr(Runner, "apply", lose_the_end_of_each_step_once)
    bench.run("--land", "merge")
    crash_after("prompting")
    coder = bench.coder(1)
    coder.answers({"bad": ""})
    crash_after("working", "checking", "prompting")
    coder.take()
    (coder.tree.path / "bad").rename(coder.tree.path / "good")
    coder.end()
    crash_after("working", "checking", "landing", "ending")
    assert bench.until(1, "done")["attempts"][0]["commit"] == bench.repo.git("rev-parse", "main")
    assert (len(coder.prompts), bench.subjects(), bench.worktrees(), bench.cards()) == (2, ["Sturdy"], [], [])


def test_after_a_stop_the_run_waits_for_the_person(bench):
    host = bench.host
    bench.add("Cut short", "Next")
    bench.run("--parallel", 1)
    bench.coder(1).take()
    host.json("stop")
    host.start()
    bench.until(1, "stuck")
    assert "The board has paused, and starts nothing new. Covey was stopped." in [
        one["sentence"] for one in bench.cards()
    ]
    assert (bench.standing()[2], len(bench.panes())) == ("open", 1)


def test_a_lead_fills_the_board_and_one_card_runs_just_what_it_shows(bench):
    host = bench.host
    lead = Shell(host, "--name", "lead")
    assert lead.run("covey task add First --body 'Its text'; covey task add Second --after 1").code == 0
    asking = lead.begin("covey task run --agents coder --land merge --no-wait")
    card = only_card(host)
    assert "merged into main, with no further card" in card["detail"]
    assert card["detail"].endswith("1: First\nIts text\n\n2 (after 1): Second")
    host.json("task", "edit", 2, "--title", "Changed")
    host.run("approve", card["id"])
    assert "The tasks have changed" in asking().out

    asking = lead.begin("covey task run --agents coder --land merge --no-wait")
    host.json("approve", only_card(host)["id"])
    assert asking().code == 0
    assert bench.does(1).startswith(
        "[from lead, pane 1] Do task 1 of Covey's board.\n\nIt was written by lead, an agent."
    )
    assert lead.run("covey task add Unseen").code == 0
    bench.add("The owner's")
    for refused in "claim 2", "edit 2 --body x", "done 2", "release 2":
        assert "The board " in lead.run(f"covey task {refused}").out
    bench.until(4, "working")
    assert (bench.standing()[3], bench.cards()) == ("open", [])
    assert lead.run("covey task claim; covey task done 3 Mine").code == 0

    host.json("task", "add", "Queued", "--after", 2)
    assert "The board runs task 5" in lead.run("covey task pause; covey task claim 5").out

    host.json("policy", "set", "prompt", "off")
    bench.does(2, {"bad": ""})
    assert "turned `prompt`" in bench.until(2, "stuck")["reason"]


def test_review_notes_go_back_until_another_agent_approves(bench):
    bench.host.json("task", "add", "Reviewed", "--body", "In full")
    bench.run("--review", "coder", agents="coder,other")
    coder = bench.coder(1)
    bench.does(1, {"code.py": "one\n"})

    def review(answer):
        bench.until(1, "review")
        (pane,) = in_time(bench.host, lambda: [one for one in bench.panes() if one["pane"] != coder.id])
        assert pane["agent"] == "other"
        reviewer = bench.in_pane(pane["pane"])
        reviewer.begin(asked := bench.host.program(pane["pane"]).process.argv[-1])
        assert "Reviewed\n\nIn full" in asked
        reviewer.end(answer=answer)

    review("code.py:1: say two\nVERDICT: changes")
    assert "code.py:1 (from other, an agent)\n> one\nsay two" in bench.does(1, {"code.py": "two\n"})
    review("VERDICT: approve")
    assert bench.until(1, "ready")["reason"].endswith("Its check has passed, and other has approved it.")


def test_what_cannot_work_is_refused_before_anything_starts(bench):
    def refusal(*options):
        return bench.host.run("task", "run", *options).stderr

    assert "No task is free to run" in refusal()
    bench.add("One")
    assert "Claude Code is not installed in this workspace" in refusal("--agents", "claude")
    assert "is not installed" in refusal("--review", "codex")
    assert "There is no machine" in refusal("--machines", "box")
    assert "has no remote" in refusal("--land", "pr")
    bench.repo.git("switch", "-q", "--detach")
    assert "is on no branch" in refusal()
    assert (bench.standing(), bench.worktrees()) == ({1: "open"}, [])
