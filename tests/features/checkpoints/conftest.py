import pytest

from tests.lab.coders import Coder, install_coder
from tests.lab.repos import POEM, project


@pytest.fixture
def repo(stopped_host):
    files = {"poem.txt": POEM, "src/app.py": "print(1)\n", "run.sh": "true\n", ".gitignore": "build/\n.env\n"}
    return project(stopped_host, files)


@pytest.fixture
def coder(stopped_host, repo):
    """An agent in a repository."""
    install_coder(stopped_host)
    stopped_host.start()
    return Coder(stopped_host)
