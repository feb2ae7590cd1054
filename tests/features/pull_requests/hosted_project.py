"""A workspace whose repository is on a forge, for a real host or for one in the test's process."""

import os
from dataclasses import dataclass

from tests.lab.forges import ForgeLab, HostedRepo
from tests.lab.forges.github import GitHubLab
from tests.lab.host import BaseCovey
from tests.lab.repos import POEM, Repo, project, worktree

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


@dataclass
class HostedProject:
    covey: BaseCovey
    forge: ForgeLab
    repo: Repo
    hosted: HostedRepo

    @classmethod
    def start(cls, covey, forge, files=None, author_can_push=True):
        """Host the project of a Covey that is not running yet, and start that."""
        covey.env |= forge.env
        covey.env["PATH"] = os.pathsep.join([*map(str, forge.programs), covey.env["PATH"]])
        repo = project(covey, {"poem.txt": POEM} | (files or {}))
        self = cls(covey, forge, repo, forge.host(repo, author_can_push))
        self.add_remote("origin", self.hosted)
        covey.start()
        return self

    def add_remote(self, name, hosted):
        self.repo.git("remote", "add", name, hosted.url)
        self.repo.git("update-ref", f"refs/remotes/{name}/main", hosted.branches()["main"])

    def worktree(self, name="one", files=None):
        """Return a new worktree that has some uncommitted work."""
        tree = worktree(self.covey, name)
        tree.write({f"{name}.txt": f"{name}\n"} if files is None else files)
        return tree

    def opened(self, name="one", *options):
        """Return a new worktree that has a pull request."""
        tree = self.worktree(name)
        assert self.pr(name, *options)["status"] == "opened"
        return tree

    def pr(self, *args, **options):
        return self.covey.json("pr", *args, **options)

    def pull(self, name="one"):
        return next(one for one in self.pr("list")["pulls"] if one["name"] == name)

    def notes(self, name="one"):
        return self.covey.json("review", "list", "--worktree", name)["notes"]

    def cards(self):
        return self.covey.json("approvals")["approvals"]

    def tip(self, name="one"):
        return self.hosted.branches().get(f"covey/{name}")

    def state(self, tree):
        """All that a `pr` which fails must leave as it was."""
        return self.repo.git("for-each-ref"), tree.status(), self.hosted.branches(), self.hosted.pulls()

    def colleague_pushes(self, files, branch="covey/one", onto=None):
        """Have someone else push a commit to a branch, and return that."""
        other = Repo(self.covey.root / "colleague", self.covey.user_home)
        if not other.path.exists():
            other.path.mkdir()
            other.git("init", "-q")
            other.git("config", "user.name", "Colleague")
            other.git("config", "user.email", "colleague@example.com")
        other.git("checkout", "-q", "--detach", self.hosted.fetch(other, f"refs/heads/{onto or branch}"))
        commit = other.commit(files, "A colleague's change")
        self.hosted.push(other, f"HEAD:refs/heads/{branch}")
        return commit


class DirectGitHub(GitHubLab):
    """The stand-in for GitHub without gh or HTTP. Git reaches each repository by its folder."""

    def __init__(self, covey):
        super().__init__(covey.root / "github")
        self.programs = []
        self._settings = covey.user_home / ".gitconfig"
        self._pushes = covey.root / "pushes"

    def host(self, repo, author_can_push=True):
        return self.redirected(super().host(repo, author_can_push))

    def redirected(self, hosted):
        with self._settings.open("a") as settings:
            settings.write(f'[url "{hosted.bare.path}"]\ninsteadOf = {hosted.url}\n')
        (hook := hosted.bare.path / "hooks/post-receive").parent.mkdir(exist_ok=True)
        hook.write_text(f"#!/bin/sh\n: > {self._pushes}\n")
        hook.chmod(0o755)
        return hosted

    def answer(self, *args, **options):
        if self._pushes.exists():
            self._pushes.unlink()
            for hosted in set(self.repositories.values()):
                hosted.notice_push()
        return super().answer(*args, **options)
