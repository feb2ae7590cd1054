"""Fixtures for the tests of pull requests."""

import pytest

from tests.lab.forges.gitea import GiteaLab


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
