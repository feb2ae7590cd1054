"""What the person, and the world, can do to a board while it runs."""

from covey.features.board.needs_you import HELD_SECONDS
from tests.lab.coders import BOX
from tests.lab.panes import report


def test_a_second_run_changes_only_what_it_names_and_gives(bench):
    host = bench.host
    bench.add("Waits", "Named", "Own check")
    host.json("task", "add", "Queued", "--after", 1)
    assert "follows 1, which nobody is doing" in host.run("task", "run", 4, "--agents", "coder").stderr
    bench.run(1, 3, 4, "--check", "test ! -e file-3")
    bench.does(1)
    bench.until(1, "ready")
    bench.run(2, "--land", "merge")
    bench.does(2)
    bench.until(2, "done")
    bench.run(3, "--tries", 0)
    bench.does(3)
    bench.until(3, "stuck")
    assert (bench.standing()[1], bench.subjects()) == ("ready", ["Named"])
    host.json("task", "land", 1)
    bench.does(4)
    bench.until(4, "ready")


def test_nothing_starts_without_the_work_that_it_follows(bench):
    host = bench.host
    bench.add("On dev", "Given up", "Removed")
    for first in 1, 2, 3:
        host.json("task", "add", "Follows", "--after", first)
    bench.repo.git("branch", "dev")
    bench.run(1, "--base", "dev", "--land", "merge")
    bench.does(1)
    bench.until(1, "done")
    bench.run()
    assert bench.until(4, "stuck")["reason"].startswith("main lacks the work of task 1, which has landed on dev")
    assert "has begun without 3" in host.json("task", "edit", 2, "--after", 3, code=1)["error"]
    host.json("task", "cancel", 2)
    assert "waits for the next run: 6" in host.json("task", "remove", 3)["done"]
    assert (host.json("task", "wait", code=1)["stranded"], bench.standing()[6]) == ([5], "open")


def test_stuck_work_is_capped_too(bench):
    bench.add("a", "b", "c")
    bench.run("--parallel", 1, "--max-waiting", 2)
    for task in 1, 2:
        bench.does(task, {}, "Shall I?")
    assert (bench.host.json("task", "wait", code=1)["is_full"], bench.standing()[3]) == (True, "open")


def test_a_prompt_that_is_held_up_gets_a_card_and_is_not_lost(bench):
    host = bench.host
    bench.add("Held")
    bench.run()
    coder = bench.coder(1)
    bench.does(1, {"bad": ""})
    coder.take()
    coder.end()
    bench.until(1, "stuck")
    host.print_in_pane(coder.id, BOX.replace("\x1b7", "my draft\x1b7"))
    report(host, coder.id, "state=idle")
    host.json("task", "retry", 1, "Rename the file")
    host.advance(HELD_SECONDS + 10)
    (card,) = bench.cards()
    assert card["sentence"].endswith("is held up. It waits, because task-1-held has unsent text in its input box.")
    host.advance(3600)
    host.print_in_pane(coder.id, BOX)
    host.json("task", "retry", 1)
    assert coder.take().strip() == "Rename the file"


def test_a_removed_worktree_and_a_renamed_base_are_said_and_can_be_mended(bench):
    host = bench.host
    bench.add("Moved")
    bench.run()
    bench.does(1)
    bench.until(1, "ready")
    host.json("worktree", "remove", "task-1-moved", "--close", "--force")
    assert "`worktree restore task-1-moved` brings it back" in bench.until(1, "stuck")["reason"]
    host.json("worktree", "restore", "task-1-moved")
    bench.repo.git("branch", "-m", "trunk")
    assert "There is no branch main now" in host.json("task", "land", 1, code=1)["reason"]
    bench.run(1, "--base", "trunk")
    bench.until(1, "ready")
    assert (host.json("task", "land", 1)["status"], bench.repo.read("file-1")) == ("done", "work\n")


def test_giving_up_keeps_the_persons_unsaved_text_and_what_an_agent_put_among_the_attachments(bench):
    host = bench.host
    bench.add("Edited")
    host.json("task", "add", "Attached", "--attach", "poem.txt")
    bench.run()
    for task in 1, 2:
        bench.coder(task).take()
    shell = host.json("new", "--cwd", bench.coder(1).tree.path, "--", "cat")["pane"]
    bench.coder(2).tree.write({".covey-task/poem.txt": "annotated"})
    assert all("is kept" in host.json("task", "cancel", task)["reason"] for task in (1, 2))
    assert ([pane["pane"] for pane in bench.panes()], len(bench.worktrees())) == ([shell], 2)
