"""A link needs one version at both ends, and says so whichever end is the older."""

import pytest

from covey import __version__
from scripts.toolchain import RELEASES
from tests.features.machines.links import BOX, link, member, until_link
from tests.lab.host import EXE
from tests.lab.release import start_released, upgrade
from tests.lab.waiting import eventually


def install(sshd, exe):
    sshd.command.unlink()
    sshd.command.symlink_to(exe)


def until_problem(near, words):
    return eventually(lambda: words in (problem := link(near)["problem"] or "") and problem)


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("first", ["near", "far"])
def test_a_link_is_down_until_both_ends_are_upgraded_and_mail_waits(stopped_covey, other_machine, release, first):
    near, sshd = stopped_covey, other_machine(stopped_covey, "box.test")
    far = sshd.far
    start_released(near, release), start_released(far, release)
    install(sshd, far.exe)
    near.json("machine", "add", "box", "box.test", "--as", "laptop")
    worker = member(far, "worker")

    def upgrade_far():
        install(sshd, EXE)
        upgrade(far)

    if first == "near":
        upgrade(near)
        problem = until_problem(near, f"and this machine runs {__version__}.")
    else:
        upgrade_far()
        problem = until_problem(near, f"box runs Covey {__version__} and")
    assert "Upgrade the older one" in problem
    assert near.json("read", "box:worker", code=1)["error"] == f"The link to box is down. {problem}"
    near.json("message", "box:worker", "Kept")

    if first == "near":
        upgrade_far()
    else:
        upgrade(near)
    near.json("machine", "reconnect", "box")
    until_link(near, "connected")
    assert near.json("read", "box:worker")["pane"] == BOX + worker.id
    assert eventually(worker.mail) == [("owner", "Kept")]
