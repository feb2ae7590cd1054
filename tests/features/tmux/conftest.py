import pytest

from tests.lab.tmux import Tmux


@pytest.fixture
def tmux(covey):
    """The server that `covey tmux link` means by default. Its first session starts it."""
    covey.env["TMUX_TMPDIR"] = str(covey.root)
    with Tmux(covey.root, covey.env, covey.folder) as server:
        yield server
