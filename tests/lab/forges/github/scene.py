"""The fixtures of the tests of GitHub's client: a hosted project with a branch, and the client itself."""

import os
from dataclasses import dataclass

import pytest

from covey.features.pull_requests.forges.github.forge import GitHub
from covey.features.pull_requests.forges.interface import ByBranch, ByNumber, NewPull
from covey.features.pull_requests.forges.quota import Quota
from tests.lab.forges.github import GitHubLab
from tests.lab.forges.github.repository import GitHubRepo
from tests.lab.forges.github.state import HOST
from tests.lab.repos import POEM, Repo


@dataclass
class Scene:
    lab: GitHubLab
    repo: Repo
    hosted: GitHubRepo
    head: str
    """The commit of the branch `work`, which has been pushed."""
    uses_gh: bool

    def __post_init__(self):
        path = os.pathsep.join([*map(str, self.lab.programs), "/usr/bin", "/bin"])
        # With the second proxy too, nothing that gh might try can leave the machine.
        proxy = {"HTTPS_PROXY": self.lab.env["HTTP_PROXY"]}
        self.env = self.lab.env | proxy | {"PATH": path, "HOME": str(self.repo.home)}
        self.forge = self.client()

    def client(self, **variables):
        return GitHub(HOST, self.env | variables, Quota(HOST), None if self.uses_gh else self.lab)

    def open(self):
        return self.hosted.open_pull("work", "Work")

    def new_pull(self, title="Work", body="", is_draft=False, source=None):
        return NewPull((source or self.hosted).name, "work", "main", title, body, is_draft)

    async def pull(self, number=1):
        question = ByNumber(self.hosted.name, number)
        return (await self.forge.pulls([question]))[question]

    async def pull_from(self, source, branch="work"):
        question = ByBranch(self.hosted.name, source.name, branch)
        return (await self.forge.pulls([question]))[question]

    async def comments(self, number=1):
        return await self.forge.comments(self.hosted.name, number)


@pytest.fixture
def scene(request, tmp_path):
    """The client runs the real gh in a test that is marked `real`, and otherwise calls the stand-in in process."""
    repo = Repo.make(tmp_path / "project", tmp_path, {"poem": POEM})
    with GitHubLab(tmp_path / "github") as lab:
        hosted = lab.host(repo)
        repo.git("switch", "-qc", "work")
        head = repo.commit({"poem": POEM.replace("line 3\n", "line three\n")})
        hosted.push(repo, "work")
        yield Scene(lab, repo, hosted, head, uses_gh=bool(request.node.get_closest_marker("real")))
        assert lab.strays == []
