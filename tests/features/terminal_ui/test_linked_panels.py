"""The full-screen panels in a real terminal, on a linked machine's workspace."""

from tests.features.landing.finishing import Gate
from tests.features.machines.conftest import other_machine  # noqa: F401
from tests.features.machines.links import member
from tests.lab.clients import Outer
from tests.lab.repos import project
from tests.lab.waiting import eventually

YES = b"\x19"


def test_the_board_finish_and_mail_work_on_another_machine(stopped_covey, other_machine, monkeypatch):  # noqa: F811
    near = stopped_covey
    far = other_machine(near, "box.test").far
    repo = project(far, {"poem.txt": "one\n"})
    near.start()
    far.start()
    gate = Gate(far)
    far.json("isolate", "--check", f"echo half-way; {gate.command}")
    repo.at(far.json("worktree", "new", "cart")["path"]).write({"cart.py": "from afar\n"})
    member(far, "ann")("message", to="owner", text="Hello from the box")
    near.json("machine", "add", "box", "box.test", "--as", "laptop")

    monkeypatch.chdir(near.folder)
    with Outer([near.exe, "ui"], near.env, size=(80, 24)) as ui:

        def press(keys, then):
            ui.type(keys)
            ui.expect(then)

        def say_yes(then):
            """A yes counts only once this terminal has told the host that it has drawn the question."""

            def is_done():
                if "Not now" in ui.screen.text():
                    ui.type(YES)
                    return False
                return then in ui.screen.text()

            ui.until(is_done)

        ui.expect("ann")
        press(b"\x02a", "ann (a pane) → you")
        press(b"rHello back", "Not now")
        say_yes("you → ann")
        press(b"\x02B", "There is no task yet")
        press(b"aFar work", "Not now")
        say_yes("1 backlog")
        far.json("task", "add", "More work")
        ui.expect("More work")
        press(b"\r", "added by")
        press(b"\x02T", "1 file, +1 -0")
        press(b"j\r", "+from afar")
        press(b"f", "Land 1 file")
        say_yes("half-way")
        press(b"x", "out of the queue?")
        say_yes("cancelled")
        assert not (repo.path / "cart.py").exists()
        gate.open()
        ui.expect("[f] Finish")
        press(b"f", "Land 1 file")
        say_yes("✓ ")
        assert eventually(lambda: (repo.path / "cart.py").exists())
