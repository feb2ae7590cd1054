"""Fixtures for the tests of pull requests."""

import pytest

from covey.features.pull_requests.forges.github import forge as github_forge
from tests.features.pull_requests.hosted_project import DirectGitHub, HostedProject
from tests.lab.coders import install_coder
from tests.lab.forges.gitea import GiteaLab
from tests.lab.forges.github import GitHubLab


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "gitea" in item.fixturenames:
            item.add_marker("real")


@pytest.fixture(scope="session")
def gitea(tmp_path_factory):
    """This worker's one Gitea. Each test hosts a repository of its own there."""
    with GiteaLab(tmp_path_factory.mktemp("gitea")) as lab:
        yield lab


@pytest.fixture
def github(tmp_path):
    with GitHubLab(tmp_path / "github") as lab:
        yield lab
        assert lab.strays == []


@pytest.fixture
def forge(request):
    """The forge that a test is parametrised with, indirectly."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def direct_github(stopped_host, monkeypatch):
    with DirectGitHub(stopped_host) as lab:
        monkeypatch.setattr(github_forge, "Gh", lambda *_: lab)
        install_coder(stopped_host)
        yield lab


@pytest.fixture
def here(stopped_host, direct_github):
    """A project on the stand-in for GitHub, in a host on the virtual clock."""
    return HostedProject.start(stopped_host, direct_github)
