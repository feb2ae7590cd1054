"""Start a program on a new pseudo-terminal."""

import os
import resource
import signal
import termios

from covey import system

ProcessLabel = tuple[int, int]
"""The id of a pane, and the mark of its home."""


def spawn(
    label: ProcessLabel, argv: list[str], env: dict[str, str], cwd: str, size: tuple[int, int], file_limit: int
) -> tuple[int, int]:
    """Start a program, and return its pid and its terminal's master end. Raises OSError if it did not start."""
    master, slave = os.openpty()
    opened = [master, slave]
    try:
        cols, rows = size
        termios.tcsetwinsize(slave, (rows, cols))
        modes = termios.tcgetattr(slave)
        modes[0] |= system.IUTF8
        termios.tcsetattr(slave, termios.TCSANOW, modes)
        failure, report = os.pipe()
        opened += [failure, report]
        pid = os.fork()
        if pid == 0:
            _exec_in_child(label, argv, env, cwd, slave, file_limit, report)
        os.close(opened.pop())
        # A successful exec closes the pipe with nothing in it.
        if problem := os.read(failure, 1024):
            raise OSError(problem.decode(errors="replace"))
        os.set_blocking(master, False)
        opened.remove(master)
        return pid, master
    finally:
        for fd in opened:
            os.close(fd)


def _exec_in_child(
    label: ProcessLabel, argv: list[str], env: dict[str, str], cwd: str, slave: int, file_limit: int, report: int
) -> None:
    """Set up the forked child and run its program. A failure is written to `report`, and this never returns."""
    try:
        # An ignored or blocked signal would stay so across exec, and Ctrl-C would do nothing.
        for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        os.login_tty(slave)
        os.chdir(cwd)
        system.label_process(*label)
        resource.setrlimit(resource.RLIMIT_NOFILE, (file_limit, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
        os.execvpe(argv[0], argv, env)
    except Exception as error:
        os.write(report, str(getattr(error, "strerror", None) or error).encode(errors="replace"))
    finally:
        os._exit(127)
