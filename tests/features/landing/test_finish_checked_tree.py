"""The base only ever moves to a commit whose exact tree has passed the check."""

from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from covey.base.processes import environment_of
from covey.features.landing.batch import MAX_ATTEMPTS
from tests.features.landing.finishing import Gate, agent_in, answer_of, hook, last_record, scratch_left, state
from tests.lab.callers import Caller
from tests.lab.clients import Web
from tests.lab.panes import listed, only_card, report
from tests.lab.repos import project, worktree
from tests.lab.waiting import eventually


@pytest.fixture
def repo(covey):
    return project(covey, {"lib.sh": "greet() { :; }\n", "a.txt": "a\n", ".gitignore": "*.log\n"})


@pytest.fixture
def tree(covey, repo):
    tree = worktree(covey, "one")
    tree.write({"a.txt": "changed\n"})
    return tree


def test_an_empty_check_as_from_an_unset_variable_merges_nothing(covey, repo, tree):
    for check in "", " ":
        assert "The check command is empty" in covey.json("finish", "one", "--check", check, code=2)["error"]
    assert repo.read("a.txt") == "a\n"


def test_two_worktrees_that_pass_apart_and_fail_together_do_not_both_land(covey, repo):
    check = ". ./lib.sh && if test -e caller.sh; then . ./caller.sh; fi"
    renames = worktree(covey, "renames")
    calls = worktree(covey, "calls")
    renames.write({"lib.sh": "hello() { :; }\n"})
    calls.write({"caller.sh": "greet\n"})
    assert covey.json("finish", "renames", "--check", check)["status"] == "merged"
    assert last_record(covey)[1].startswith("Committed 1 file and merged renames into main")
    before = state(repo, calls)
    failed = covey.json("finish", "calls", "--check", check, code=1)
    assert (failed["status"], state(repo, calls)) == ("check failed", before)
    assert "greet" in failed["output"]
    assert last_record(covey) == ("check failed", failed["done"])


def test_the_base_moves_to_the_very_commit_that_was_checked(covey, repo, tree):
    repo.commit({"b.txt": "b\n"})
    seen = covey.root / "seen"
    done = covey.json("finish", "one", "--check", f"git rev-parse HEAD > {seen}; git status --porcelain >> {seen}")
    assert seen.read_text().strip() == done["commit"] == repo.git("rev-parse", "main")
    assert (repo.git("rev-parse", "main^2"), tree.status()) == (tree.git("rev-parse", "HEAD"), "")


def test_later_edits_are_not_seen_merged_or_disturbed(covey, repo, tree):
    gate = Gate(covey)
    finishing = covey.popen(
        "finish", "one", "--json", "--check", f"{gate.command}; grep -q changed a.txt && ! ls later*"
    )
    gate.arrivals()
    tree.write({"a.txt": "later\n", "later.txt": "", "later staged.txt": ""})
    tree.git("add", "later staged.txt")
    gate.open()
    assert answer_of(finishing)["status"] == "merged"
    assert (repo.read("a.txt"), repo.git("ls-files", "later*")) == ("changed\n", "")
    assert (tree.read("a.txt"), tree.status()) == ("later\n", ' M a.txt\nA  "later staged.txt"\n?? later.txt')


def test_a_commit_in_the_worktree_during_the_check_is_not_overwritten(covey, repo, tree):
    start = repo.git("rev-parse", "main")
    error = covey.json("finish", "one", "--check", f"git -C {tree.path} commit -qam Theirs", code=1)["error"]
    assert "A commit, merge or switch was made" in error
    assert (repo.git("rev-parse", "main"), tree.git("log", "-1", "--format=%s")) == (start, "Theirs")


@pytest.mark.parametrize("checked_out", [True, False])
def test_the_merge_is_built_and_checked_again_when_the_base_moves(covey, repo, tree, checked_out):
    gate = Gate(covey)
    finishing = covey.popen("finish", "one", "--json", "--check", f"{gate.command}; test ! -e poison")
    gate.arrivals()
    moved = repo.commit({"poison": ""})
    if not checked_out:
        repo.git("switch", "-qc", "elsewhere")
    gate.open()
    assert (answer_of(finishing)["status"], len(gate.arrivals())) == ("check failed", 2)
    assert (repo.git("rev-parse", "main"), tree.status()) == (moved, " M a.txt")


def test_a_base_that_keeps_moving_is_given_up(covey, repo, tree):
    check = f"git -C {repo.path} commit -q --allow-empty -m Again"
    assert (
        f"moved during each of {MAX_ATTEMPTS} checks" in covey.json("finish", "one", "--check", check, code=1)["error"]
    )
    assert (repo.git("log", "--format=%s").count("Again"), repo.read("a.txt")) == (MAX_ATTEMPTS, "a\n")


def test_worktrees_that_are_finished_at_once_all_land_on_checked_commits(covey, repo):
    gate = Gate(covey)
    passed = covey.root / "passed"
    names = [f"tree-{number}" for number in range(MAX_ATTEMPTS + 1)]
    for name in names:
        worktree(covey, name).write({name: ""})
    commands = [
        covey.popen("finish", name, "--json", "--check", f"{gate.command}; git rev-parse HEAD >> {passed}")
        for name in names
    ]
    eventually(lambda: len(covey.json("finish", "--list")["queue"]) == len(names))
    gate.open()
    assert {answer_of(command)["status"] for command in commands} == {"merged"}
    assert repo.git("ls-files", "tree-*").split() == names
    assert set(repo.git("reflog", "--format=%H", "main").split()[:-1]) <= set(passed.read_text().split())


def test_what_a_failed_check_wrote_is_left_nowhere(covey, repo, tree):
    check = "touch coverage.xml; mkdir -p locked/in; chmod 500 locked; false"
    assert covey.json("finish", "one", "--check", check, code=1)["status"] == "check failed"
    assert (tree.status(), scratch_left(covey)) == (" M a.txt", [])
    covey.json("finish", "one", "--check", "touch report.xml")
    assert (repo.git("ls-files", "*.xml"), tree.status(), scratch_left(covey)) == ("", "", [])


def test_a_check_that_changes_tracked_files_has_not_checked_the_merge(covey, repo, tree):
    before = state(repo, tree)
    for edit in "echo CHANGED > a.txt", "rm a.txt", "echo fixed > a.txt && git commit -qam Fix":
        assert "a.txt changed while the check ran" in covey.json("finish", "one", "--check", edit, code=1)["error"]
    assert (state(repo, tree), tree.read("a.txt")) == (before, "changed\n")
    assert covey.json("finish", "one", "--check", "echo changed > a.txt")["status"] == "merged"


def test_a_file_whose_line_ends_git_would_convert_is_not_taken_for_an_edit(covey, repo):
    repo.commit({"dos.txt": "one\r\n"})
    tree = worktree(covey, "one")
    repo.write({".gitattributes": "*.txt text\n"})
    repo.git("add", ".gitattributes")
    repo.git("commit", "-qm", "Convert line ends from now on")
    tree.write({"b.md": "b\n"})
    assert covey.json("finish", "one", "--check", "true")["status"] == "merged"


def test_the_check_sees_what_a_commit_hook_rewrote(covey, repo, tree):
    hook(covey, repo, "pre-commit", "echo rewritten > a.txt && git add a.txt")
    assert covey.json("finish", "one", "--check", "grep changed a.txt", code=1)["status"] == "check failed"
    assert repo.read("a.txt") == "a\n"
    assert covey.json("finish", "one", "--check", "grep rewritten a.txt")["status"] == "merged"
    assert (repo.read("a.txt"), tree.status()) == ("rewritten\n", "")


def test_the_other_commit_hooks_run_as_for_git_commit(covey, repo, tree):
    hook(covey, repo, "prepare-commit-msg", 'echo "From $(git branch --show-current) by $2" >> "$1"')
    hook(covey, repo, "commit-msg", 'printf "\\n\\n\\nChange-Id: 1\\n\\n" >> "$1"')
    hook(covey, repo, "post-commit", f"git log -1 --format=%B > {covey.root}/told")
    covey.json("finish", "one", "--message", "Change a")
    message = "Change a\nFrom covey/one by message\n\nChange-Id: 1"
    assert repo.git("log", "-1", "--format=%B") == (covey.root / "told").read_text().strip() == message


def test_pre_merge_commit_sees_the_staged_merge_and_can_refuse_it(covey, repo, tree):
    repo.commit({"b.txt": "b\n"})
    hook(covey, repo, "pre-merge-commit", "echo no to $(git diff --cached --name-only) beside $(cat b.txt); exit 1")
    before = state(repo, tree)
    assert "no to a.txt beside b" in covey.json("finish", "one", code=1)["error"]
    hook(covey, repo, "pre-merge-commit", "echo mine > a.txt && git add a.txt")
    assert "a.txt changed while the pre-merge-commit hook ran" in covey.json("finish", "one", code=1)["error"]
    assert state(repo, tree) == before


def test_a_rename_that_changes_only_case_is_merged(covey, repo):
    repo.commit({"src/button.ts": "button\n"})
    repo.git("config", "core.ignorecase", "true")
    tree = worktree(covey, "one")
    tree.git("mv", "src/button.ts", "src/Button.ts")
    covey.json("finish", "one", "--check", "ls src | grep -x Button.ts")
    assert (repo.git("ls-files", "src"), tree.status()) == ("src/Button.ts", "")


def test_a_file_too_large_for_a_diff_is_checked_and_merged_whole(covey, repo, tree):
    tree.write({"large.txt": "x" * (9 << 20)})
    covey.json("finish", "one", "--check", f"test $(wc -c < large.txt) = {9 << 20}")
    assert (repo.path / "large.txt").stat().st_size == 9 << 20


def test_a_dry_run_runs_the_check_and_changes_nothing(covey, repo, tree):
    before = state(repo, tree)
    assert covey.json("finish", "one", "--dry-run", "--check", "false", code=1)["status"] == "check failed"
    ready = covey.json("finish", "one", "--dry-run", "--check", "grep changed a.txt")
    assert (ready["status"], ready["done"].startswith("The check passed")) == ("ready", True)
    previewed = covey.json("finish", "one", "--preview", "--check", "false")
    assert previewed["done"].startswith("No hook or check has run")
    assert state(repo, tree) == before


def test_a_dry_run_runs_the_commit_hooks_away_from_the_worktree(covey, repo, tree):
    hook(covey, repo, "pre-commit", "echo lint failed in $(git diff --cached --name-only); exit 1")
    assert "lint failed in a.txt" in covey.json("finish", "one", "--dry-run", code=1)["error"]
    hook(covey, repo, "pre-commit", "echo rewritten > a.txt && git add a.txt")
    assert covey.json("finish", "one", "--dry-run", "--check", "grep rewritten a.txt")["status"] == "ready"
    assert (tree.read("a.txt"), tree.status()) == ("changed\n", " M a.txt")


def test_finish_refuses_during_a_turn_unless_it_is_forced(covey, repo, tree):
    pane = agent_in(covey, tree)
    before = state(repo, tree)
    for said in "state=working", "state=blocked":
        report(covey, pane, said)
        for options in (), ("--dry-run",):
            refused = covey.json("finish", "one", *options, code=1)
            assert (refused["status"], listed(covey, pane)["handle"] in refused["done"]) == ("in a turn", True)
    assert (state(repo, tree), last_record(covey)[0]) == (before, "refused")
    assert covey.json("finish", "one", "--force")["status"] == "merged"
    tree.write({"b.txt": "b\n"})
    report(covey, pane, "state=idle")
    assert covey.json("finish", "one")["status"] == "merged"


def test_an_agent_in_a_turn_may_finish_only_the_files_that_it_asked_about(covey, repo, tree):
    pane = agent_in(covey, tree)
    report(covey, pane, "state=working")
    token = environment_of(psutil.Process(listed(covey, pane)["pid"]))["COVEY_TOKEN"]
    agent = Caller(Web(covey), token)
    with ThreadPoolExecutor() as threads:
        for later_edits, status in ({"half.txt": ""}, "in a turn"), ({}, "merged"):
            answer = threads.submit(agent, "finish", name="one")
            card = only_card(covey)
            tree.write(later_edits)
            covey.run("approve", card["id"])
            assert answer.result()["status"] == status
