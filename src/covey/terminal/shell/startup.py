"""Start a shell so that it marks its prompts and commands. The user's own start-up files are read, never edited."""

import os
import re
import secrets
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path

SCRIPTS = Path(__file__).parents[1] / "integration"
# The scripts take these out of the environment, so that no program started from the shell has them.
NONCE = "_COVEY_NONCE"
SCRIPT = "_COVEY_SCRIPT"
USER_ZDOTDIR = "_COVEY_ZDOTDIR"
AGENTS = "_COVEY_AGENTS"
MEND = "_COVEY_MEND"
# For after a program that was killed. Saving the cursor first makes leaving the alternate screen harmless on the other.
_MEND = "\x1b[?2026l\x1b[=0u\x1b7\x1b[?1049l\x1b[=0u\x1b[>4m\x1b[?1000;1002;1003;1004;1006;2031l\x1b[?25h\x1b[0m"

_SHELLS = {"sh", "bash", "zsh", "fish", "dash", "ash", "ksh", "mksh", "tcsh", "csh", "nu"}
_TAKE_A_VALUE = {"--rcfile", "--init-file", "--init-command", "-C", "-o", "-O"}


def integrate(argv: list[str], env: Mapping[str, str], agents: Iterable[str] = ()) -> tuple[list[str], dict[str, str]]:
    """Return the command and environment for a plain interactive shell. Anything else is returned as it came.

    Typed there, each of `agents` that is installed goes through `covey launch`.
    """
    names = " ".join(name for name in agents if re.fullmatch(r"\w[\w-]*", name, re.ASCII))
    marked = {**env, NONCE: secrets.token_hex(8), AGENTS: names, MEND: _MEND}
    match [os.path.basename(word) for word in argv]:
        case ["bash"]:
            return [*argv, "--rcfile", str(SCRIPTS / "covey.bash")], marked
        case ["zsh"]:
            own = {USER_ZDOTDIR: env["ZDOTDIR"]} if "ZDOTDIR" in env else {}
            return argv, marked | own | {"ZDOTDIR": str(SCRIPTS / "zsh")}
        case ["fish"]:
            return [*argv, f"--init-command=source ${SCRIPT}"], marked | {SCRIPT: str(SCRIPTS / "covey.fish")}
    return argv, dict(env)


def interactive_shell(argv: list[str]) -> str | None:
    """Return the shell's name, if this is the command line of one that reads commands from its terminal."""
    name = os.path.basename(argv[0]).lstrip("-") if argv else ""
    options = (word[:1] == "-" or before in _TAKE_A_VALUE for before, word in pairwise(argv))
    return name if name in _SHELLS and all(options) else None
