"""Replace this command with an agent, for `covey launch`."""

import os
import signal
import sys
from collections.abc import Mapping

from covey.client import CANNOT_RUN, fail


def exec_agent(argv: list[str], env: Mapping[str, str], cwd: str) -> int:
    """Run a program in place of this one. Returns an exit code only if that fails."""
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.chdir(cwd)
        os.execvpe(argv[0], argv, env)
    except OSError as error:
        code = "not_installed" if isinstance(error, FileNotFoundError) else "program_failed"
        fail(sys.argv[1:], code, f"{argv[0]} cannot be run: {error.strerror}.")
        return CANNOT_RUN
