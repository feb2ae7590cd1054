"""The worktrees, a diff and Finish in `covey ui`."""

import pytest

from tests.features.board.bench import Bench
from tests.features.terminal_ui.panel_keys import STRAY_TYPING, YES, narrow
from tests.features.terminal_ui.person import DOWN, ESC, RIGHT
from tests.lab.coders import PromptedCoder
from tests.lab.repos import POEM
from tests.lab.waiting import in_time


@pytest.fixture
def bench(stopped_host):
    return Bench.start(stopped_host)


def worktree(bench, name, files):
    tree = bench.repo.at(bench.host.json("worktree", "new", name)["path"])
    tree.write(files)
    return tree


def at_first_worktree(bench):
    ui = narrow(bench.host)
    ui.command("T")
    ui.until("Worktrees")
    ui.type(DOWN)
    return ui


def test_a_diff_is_read_by_hunk_and_file_and_follows_the_files(bench):
    poem = POEM.replace("line 2\n", "second\n").replace("line 39\n", "last but one\n")
    large = "".join(f"row {number}\n" for number in range(2000))
    tree = worktree(bench, "cart", {"poem.txt": poem, "wide": "x" * 300 + "END\x1b[2J\n", "z-large": large})
    (tree.path / "picture").write_bytes(b"\0\1\2")
    tree.commit()
    bench.host.json("new", "--cwd", tree.path)
    ui = narrow(bench.host)
    ui.command("D")
    ui.until("Changes in cart since main")
    assert "This is a binary file of 3 bytes." in ui.text
    ui.type("]]")
    assert "+second" not in ui.text
    assert "     39 +last but one" in ui.text
    ui.type("}")
    assert "END⟨U+001B⟩[2J" in ui.text
    ui.type("\r")
    ui.until("+row 0")
    ui.type("G")
    assert "+row 1999" in ui.text
    ui.type("/wide\r")
    tree.write({"a-new": "fresh\n"})
    ui.until("4 of 5 files")
    assert ui.rows[1].startswith("─ wide")
    ui.resize(200, 50)
    ui.click(" a-new")
    assert "+fresh" in ui.text
    ui.type("u")
    ui.until("Changes in cart, uncommitted")
    assert "poem.txt" not in ui.text


def test_worktrees_show_their_changes_and_conflicts_and_one_is_removed_with_its_pane(bench):
    worktree(bench, "cart", {"poem.txt": "cart\n"})
    worktree(bench, "search", {"poem.txt": "search\n"})
    ui = at_first_worktree(bench)
    ui.until("1 file, +1 -40")
    ui.until("cart and search would conflict in poem.txt.")
    ui.type("o")
    ui.type(YES)
    (pane,) = in_time(bench.host, bench.panes)
    assert pane["cwd"].endswith("cart")
    ui.command("T")
    ui.until("2 of 3")
    ui.type("x")
    ui.until("Remove cart?")
    assert "1 uncommitted file, to be saved: poem.txt" in ui.text
    assert "These panes are closed first" in ui.text
    ui.type(YES)
    in_time(bench.host, lambda: bench.worktrees() == ["search"])
    assert bench.panes() == []


def test_finish_lands_what_it_showed_with_the_chosen_options(bench):
    tree = worktree(bench, "cart", {"cart.py": "one\n"})
    ui = at_first_worktree(bench)
    for keys in STRAY_TYPING:
        ui.type(keys + "y\r", then_wait=1)
        ui.command("T")
        ui.until("Worktrees")
        ui.type(DOWN)
    assert (bench.subjects(), bench.worktrees(), bench.panes()) == ([], ["cart"], [])

    tree = worktree(bench, "search", {"search.py": "one\n"})
    ui.until("search")
    ui.type(DOWN + "f")
    ui.until("Land 1 file, +1 -0?")
    assert "if ls bad*" in ui.text
    tree.write({"unseen.py": "two\n"})
    ui.type("Add the search\t\t\t" + RIGHT + "\t\t" + RIGHT)
    ui.type(YES)
    ui.until("search has changed since you looked")
    ui.until("unseen.py")
    ui.type("f")
    ui.type(YES)
    ui.until("✓ ")
    in_time(bench.host, lambda: bench.worktrees() == ["cart"])
    assert bench.subjects() == ["Add the search"]
    ui.until("search")
    assert "✗" not in ui.text


def test_a_failed_check_is_shown_from_its_need_and_handed_over(bench):
    tree = worktree(bench, "cart", {"bad": "one\n"})
    coder = PromptedCoder(bench.host, tree)
    bench.host.json("finish", "cart", "--no-wait")
    in_time(bench.host, bench.cards)
    ui = narrow(bench.host)
    ui.command("a")
    ui.until("FAILED: a bad file")
    ui.until("Hand over")
    ui.type("h")
    ui.type(YES)
    assert "FAILED: a bad file" in coder.take()
    (tree.path / "bad").rename(tree.path / "good")
    coder.end()
    in_time(bench.host, bench.subjects)
    ui.until("✓ ")
    assert bench.repo.read("good") == "one\n"


def test_obstacles_are_named_and_a_flagged_file_lands_only_if_allowed(bench):
    worktree(bench, "cart", {"notes": "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"})
    worktree(bench, "search", {"poem.txt": "search\n"})
    bench.repo.commit({"poem.txt": "main\n"})
    ui = at_first_worktree(bench)
    ui.type(DOWN + "f")
    ui.until("It conflicts with main in these files.")
    ui.type(ESC + "kf")
    ui.until("It has conflict markers.")
    ui.type("f")
    ui.click("Land those files as they are")
    ui.type(YES)
    in_time(bench.host, lambda: (bench.repo.path / "notes").exists())
