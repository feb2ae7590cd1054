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
    """Whether its window has no other pane."""
    exit_code: int | None
    tty: str
    session: str
    """The session's name, with its server's suffix."""
    window_name: str

    @property
    def address(self) -> str:
        return f"{PREFIX}:{self.session}:{self.window}.{self.index}"

    def answers_to(self, wanted: str) -> bool:
        """Whether an address, without its prefix, fits. It may leave out the pane or the window, or name the window."""
        windows = [f"{self.session}:{window}" for window in (self.window, self.window_name)]
        return wanted in (self.session, *windows, *(f"{window}.{self.index}" for window in windows))


def parse(lines: Iterable[bytes], suffix: str) -> dict[str, list[ListedPane]]:
    """Return the panes that `LIST` printed, by id. Each has an entry for each of its sessions, the oldest first."""
    found = []
    for line in filter(_LINE.fullmatch, (line.decode(errors="replace") for line in lines)):
        session_id, window, index, pane, *numbers, dead, status, signal, tty, session, name = line.split("\t", 15)
        pid, cols, rows, activity, panes, used = map(int, numbers)
        listed = ListedPane(
            session_id=session_id,
            window=int(window),
            index=int(index),
            id=pane,
            pid=pid,
            size=(cols, rows),
            activity=activity,
            used=used,
            alone=panes == 1,
            exit_code=None if dead == "0" else _exit_code(status, signal),
            tty=tty,
            session=_safe_name(session) + suffix,
            window_name=_safe_name(name),
        )
        found.append(listed)
    by_id: dict[str, list[ListedPane]] = {}
    for one in sorted(found, key=lambda one: (int(one.session_id[1:]), one.window, one.index)):
        by_id.setdefault(one.id, []).append(one)
    return by_id


def _exit_code(status: str, signal: str) -> int:
    if status:
        return int(status)
    return -int(signal) if signal.isdecimal() else UNKNOWN_CODE


def _safe_name(name: str) -> str:
    """Return a name that is fit for a handle, which stands in a prompt's label, where a bracket would end it."""
    return "".join(letter if letter.isprintable() and letter not in "[]" else "_" for letter in name)
