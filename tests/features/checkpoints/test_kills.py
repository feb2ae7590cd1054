"""The real host is killed at each step of an undo. After the restart the undo is whole, or has not happened."""

import os
import random

import pytest

from tests.lab.coders import ShellAgent, files_in
from tests.lab.files import write
from tests.lab.host import running
from tests.lab.repos import POEM, project
from tests.lab.waiting import eventually

SEED = int(os.environ.get("KILL_SEED", "1"))
# Python loads this into the host. A step is each change of a name in the project, or with EVERY_CALL=1 each file that
# is opened and each run of git too. The host kills itself just before the step whose number is in the file `fuse`.
KILLER = """
import os, signal, sys

def is_undoing(frame):
    modules = ("reversal", "file_swap", "undoer")
    return frame and (frame.f_globals["__name__"].endswith(modules) or is_undoing(frame.f_back))

def count(event, args):
    global steps
    in_project = event in ("os.rename", "os.mkdir", "os.rmdir", "shutil.rmtree") and "/project/" in str(args[0])
    other = {every_call} and (event == "subprocess.Popen" or event == "open" and "/project/" in str(args[0]))
    if (in_project or other) and os.path.lexists({fuse!r}) and is_undoing(sys._getframe()):
        steps += 1
        if steps == int(os.readlink({fuse!r})):
            os.unlink({fuse!r})
            os.kill(os.getpid(), signal.SIGKILL)

steps = 0
if "covey.server" in sys.orig_argv:
    sys.addaudithook(count)
"""
TURN = "sed -i.old 's/^line 3$/three/' poem.txt; rm -r poem.txt.old docs; echo file > docs; mkdir new; echo new > new/a"
HOST_WENT_AWAY = 3


class Scene:
    """An agent's turn among uncommitted work, in a host that can be made to die."""

    def __init__(self, covey):
        chance = random.Random(SEED)
        self.covey = covey
        self.fuse = covey.root / "fuse"
        killer = KILLER.format(fuse=str(self.fuse), every_call="EVERY_CALL" in os.environ)
        write(covey.root, {"killer/sitecustomize.py": killer})
        covey.env["PYTHONPATH"] = str(covey.root / "killer")
        self.repo = project(covey, {"poem.txt": POEM, "staged.txt": ""})
        self.repo.write({name: chance.randbytes(chance.randint(1, 5000)) for name in ("docs/draft", "staged.txt")})
        self.repo.git("add", "staged.txt")
        ShellAgent.install(covey)
        covey.start()
        self.agent = ShellAgent(covey)
        self.undone = files_in(self.repo.path)
        self.agent.turn(TURN)
        assert len(covey.json("turns")["turns"][0]["files"]) == 4
        # The person goes on, in one of the turn's files too.
        line = f"line {chance.randint(10, 40)}\n"
        self.repo.edit("poem.txt", line, "the person's\n")
        self.repo.write({"mine.txt": "the person's\n"})
        self.done = files_in(self.repo.path)
        poem = POEM.replace(line, "the person's\n").encode()
        self.undone |= {"mine.txt": self.done["mine.txt"], "poem.txt": (self.done["poem.txt"][0], poem)}

    def undo_until(self, step):
        """Begin an undo, and return whether the host died at that step."""
        host = self.covey.host()
        self.fuse.symlink_to(str(step))
        code = self.covey.run("undo", self.agent.id).returncode
        assert code == (0 if self.fuse.is_symlink() else HOST_WENT_AWAY)
        # Until it is gone, its socket still takes the next command.
        eventually(lambda: code == 0 or not running(host))
        return code != 0

    def is_undone(self):
        return self.covey.json("turns")["turns"][0]["undone"]


@pytest.mark.timeout(600)
def test_an_undo_is_whole_or_not_at_all_wherever_the_host_is_killed(stopped_covey):
    scene = Scene(stopped_covey)
    git_folder = files_in(scene.repo.path / ".git")
    outcomes = []
    while scene.undo_until(len(outcomes) + 1):
        outcomes.append(scene.is_undone())
        assert files_in(scene.repo.path) == (scene.undone if outcomes[-1] else scene.done), len(outcomes)
        if outcomes[-1]:
            stopped_covey.json("undo", scene.agent.id, "--redo")
            assert files_in(scene.repo.path) == scene.done
    assert (files_in(scene.repo.path), files_in(scene.repo.path / ".git")) == (scene.undone, git_folder)
    assert outcomes == sorted(outcomes)
    assert (outcomes.count(False) >= 8, outcomes.count(True) >= 2) == (True, True)
    assert stopped_covey.json("approvals")["approvals"] == []
    print(f"{len(outcomes)} kills, {outcomes.count(True)} of them after the undo stood")
