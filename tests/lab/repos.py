"""Real git repositories for tests."""

import os
import subprocess
from pathlib import Path

from tests.lab.files import write

POEM = "".join(f"line {number}\n" for number in range(1, 41))
CONFIG = """[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[protocol "file"]
allow = always
"""


class Repo:
    """A working tree. Git reads the settings in `home`, and none of the machine's."""

    def __init__(self, path, home):
        self.path, self.home = Path(path), home
        self.env = {"HOME": str(home), "PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}

    @classmethod
    def make(cls, path, home, files=None):
        (home / ".gitconfig").write_text(CONFIG)
        path.mkdir(parents=True, exist_ok=True)
        repo = cls(path, home)
        repo.git("init", "-q")
        if files:
            repo.commit(files)
        return repo

    def at(self, path):
        return Repo(self.path / path, self.home)

    def git(self, *args):
        command = ["git", *map(str, args)]
        done = subprocess.run(command, cwd=self.path, env=self.env, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stderr
        return done.stdout.rstrip("\n")

    def write(self, files):
        write(self.path, files)

    def read(self, name):
        return (self.path / name).read_text()

    def edit(self, name, old, new):
        text = self.read(name)
        assert old in text
        self.write({name: text.replace(old, new, 1)})

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-qm", message)
        return self.git("rev-parse", "HEAD")

    def status(self):
        return self.git("--no-optional-locks", "status", "--porcelain", "-uall")

    def branches(self):
        return self.git("branch", "--format=%(refname:short)").split("\n")


def project(covey, files, folder=""):
    """Make the test's project, or a folder in it, a repository."""
    return Repo.make(covey.folder / folder, covey.user_home, files)


def trust(covey, repo):
    """Let git run the hooks and filters that a test gives a repository."""
    covey.json("trust", "on", repo.path)


def worktree(covey, *args, **options):
    return Repo(covey.json("worktree", "new", *args, **options)["path"], covey.user_home)


def worktree_named(covey, name):
    (path,) = (one["path"] for one in covey.json("worktree", "list")["worktrees"] if one["name"] == name)
    return Repo(path, covey.user_home)
