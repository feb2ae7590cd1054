"""The answers that a terminal owes to its program's queries."""

from covey.terminal.shell.marks import Mark


class QueryReplies:
    """The answers that wait until a whole read has been taken in, and in the journal while there is no host.

    Those for a command that has ended meanwhile are dropped, since only the shell's line editor would get them.
    """

    def __init__(self, owed: bytes, command_runs: bool) -> None:
        self.owed = bytearray(owed)
        self._command_from = 0 if command_runs else None
        """Where the answers to the running command begin, if one runs."""

    def add(self, answer: bytes) -> None:
        self.owed += answer

    def notice(self, mark: Mark) -> None:
        """Follow the shell's marks, which come in order with the queries."""
        if mark.kind == "start":
            self._command_from = len(self.owed)
        elif mark.kind == "done" and self._command_from is not None:
            del self.owed[self._command_from :]
            self._command_from = None

    def take(self) -> bytes:
        """Give up all that is owed, to be sent."""
        owed = bytes(self.owed)
        self.owed.clear()
        if self._command_from is not None:
            self._command_from = 0
        return owed
