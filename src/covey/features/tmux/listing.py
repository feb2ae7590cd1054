"""Which panes a tmux server has, and which of them an address means. No I/O."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

UNKNOWN_CODE = -1
PREFIX = "tmux"
_FIELDS = """session_id window_index pane_index pane_id pane_pid pane_width pane_height window_activity window_panes
    session_activity pane_dead pane_dead_status pane_dead_signal pane_tty session_name window_name"""
LIST = ("list-panes", "-a", "-F", "\t".join(f"#{{{name}}}" for name in _FIELDS.split()))
# tmux announces most changes. It compares this once a second for the others: a swap, a respawn, a pane that is kept
# after its program has ended, and a border that takes a row.
_UNANNOUNCED = "#{W:#{window_index}#{P:#{pane_id} #{pane_pid} #{pane_dead}#{pane_dead_status} #{pane_height} }}"
SUBSCRIBE = ("refresh-client", "-B", f"covey::{_UNANNOUNCED}")
_LINE = re.compile(r"\$\d+\t\d+\t\d+\t%\d+(?:\t\d+){7}\t\d*\t\w*(?:\t[^\t]*){2}\t.*", re.DOTALL)


@dataclass(frozen=True)
class ListedPane:
    """A pane in one session. A window can be in several."""

    session_id: str
    window: int
    index: int
    id: str
    pid: int
    size: tuple[int, int]
    activity: int
    used: int
    """When its session was last attached to or typed in."""
    alone: bool
    """Its window has no other pane."""
    exit_code: int | None
    tty: str
    session: str
    """With its server's suffix."""
    window_name: str

    @property
    def address(self) -> str:
        return f"{PREFIX}:{self.session}:{self.window}.{self.index}"

    def answers_to(self, wanted: str) -> bool:
        """`wanted` follows the prefix. It may leave out the pane, or the window too, or name the window."""
        windows = [f"{self.session}:{window}" for window in (self.window, self.window_name)]
        return wanted in (self.session, *windows, *(f"{window}.{self.index}" for window in windows))


def parse(lines: Iterable[bytes], suffix: str) -> dict[str, list[ListedPane]]:
    """By pane id, with the oldest session first."""
    found = []
    for line in filter(_LINE.fullmatch, (line.decode(errors="replace") for line in lines)):
        session_id, window, index, pane, *numbers, dead, status, signal, tty, session, name = line.split("\t", 15)
        pid, cols, rows, activity, panes, used = map(int, numbers)
        code = None if dead == "0" else int(status) if status else -int(signal) if signal.isdecimal() else UNKNOWN_CODE
        facts = pid, (cols, rows), activity, used, panes == 1, code, tty
        found.append(
            ListedPane(
                session_id, int(window), int(index), pane, *facts, _safe_name(session) + suffix, _safe_name(name)
            )
        )
    by_id: dict[str, list[ListedPane]] = {}
    for one in sorted(found, key=lambda one: (int(one.session_id[1:]), one.window, one.index)):
        by_id.setdefault(one.id, []).append(one)
    return by_id


def _safe_name(name: str) -> str:
    """A handle stands in cards and in a prompt's label, which a bracket would end."""
    return "".join(letter if letter.isprintable() and letter not in "[]" else "_" for letter in name)
