"""A worktree's title."""

from tests.lab.repos import POEM, project, worktree

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def titles(host):
    return [one["title"] for one in host.json("worktree", "list")["worktrees"]]


def test_the_first_prompt_gives_the_title_without_its_secrets(host):
    project(host, {"a.txt": POEM})
    host.install("claude")
    host.json("new", "--agent", "claude", "--worktree", "--prompt", f"# Log in with {TOKEN}\nThen more.")
    later = worktree(host, "later")
    assert titles(host) == ["Log in with [redacted]", None]
    for task in "word " * 40, "Another task":
        host.json("new", "--agent", "claude", "--cwd", later.path, "--prompt", task)
    host.crash()
    assert titles(host) == ["Log in with [redacted]", ("word " * 15)[:71] + "…"]
