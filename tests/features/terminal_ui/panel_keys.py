"""What the tests of the full-screen panels share."""

from tests.features.terminal_ui.person import Person

YES = "\x19"
SHIFT_UP, SHIFT_DOWN = "\x1b[1;2A", "\x1b[1;2B"
PAGE_UP = "\x1b[5~"
STRAY_TYPING = [
    "ls -l\r",
    "really\r",
    "Run it\r",
    "git status\r",
    "pwd\r",
    "exit\r",
    "xy\r",
    "fix it\r",
    "what?\r",
    "add\r",
]


def narrow(host):
    return Person(host, size=(80, 24))


def click_yes(ui):
    ui.host.advance(1)
    ui.click("[Ctrl+Y]")
    ui.host.settled()
