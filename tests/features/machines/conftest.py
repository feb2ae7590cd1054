from contextlib import ExitStack, closing

import pytest

from tests.conftest import throwaway_covey
from tests.lab.sshd import Sshd


@pytest.fixture
def other_machine(request, system_programs):
    """Makes a Covey that is not running, behind an sshd that `near` reaches as `host`."""
    with ExitStack() as stack:

        def make(near, host, *path):
            far = stack.enter_context(throwaway_covey(request.node, [*path, system_programs]))
            sshd = stack.enter_context(closing(Sshd(far)))
            sshd.let_in(near, host)
            return sshd

        yield make


@pytest.fixture
def box(stopped_covey, other_machine):
    """`stopped_covey` runs, as laptop, and is linked to a running machine named box."""
    sshd = other_machine(stopped_covey, "box.test")
    stopped_covey.start()
    sshd.far.start()
    stopped_covey.json("machine", "add", "box", "box.test", "--as", "laptop")
    return sshd
