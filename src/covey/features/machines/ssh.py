"""The command lines for the system's OpenSSH, and what its failures mean. No I/O."""

import re
import shlex
from dataclasses import dataclass

from covey import __version__
from covey.base.errors import UsageError
from covey.base.hints import advice, advised, option, use
from covey.base.ids import Sentence
from covey.base.text import one_line

# ssh puts the user and the host into a ProxyCommand as they are, and decodes `%` in a URI's user. So neither may begin
# with a dash, and `%` stands only before an IPv6 zone.
_TARGET = re.compile(r"(?:ssh://)?(?:\w[\w.:+-]*@)*\[?[\w:][\w.:\]+-]*(?:%\w[\w.:\]-]*)?/?", re.ASCII)
_COMMAND = re.compile(r"[\w~/.][\w~/.+@ -]{0,999}", re.ASCII)
# A dead link is noticed in 15 s. A command line's options win over the person's config.
_ALIVE = ("ServerAliveInterval=5", "ServerAliveCountMax=2", "ConnectTimeout=10")
# Each kind of forwarding would give the far machine a way in here.
_COVEY_ONLY = ("ForwardAgent=no", "ForwardX11=no", "ClearAllForwardings=yes", "RemoteCommand=none")
_LINK = (
    "BatchMode=yes",
    # The default. With less, a refused login would look like a dead network, and with more its reason would be buried.
    "LogLevel=INFO",
    # It uses a shared connection that is open, and never becomes one that the person's other sessions depend on.
    "ControlMaster=no",
    # It would run again at every reconnect.
    "PermitLocalCommand=no",
)
UNATTENDED = {"SSH_ASKPASS_REQUIRE": "never"}
"""The environment for a link. A jump host's `ssh` gets none of the options, and would ask for a password."""
# What follows the real reason when a jump host or a ProxyCommand has failed.
_AFTERMATH = re.compile(r"UNKNOWN port 65535|^kex_exchange_identification: Connection closed|^stdio forwarding failed")
NO_COMMAND = (126, 127)
NO_HOST = 3
SSH_FAILED = 255


def checked_target(target: str) -> str:
    if len(target) > 255 or not _TARGET.fullmatch(target):
        raise UsageError(
            "An SSH target is HOST, USER@HOST or ssh://USER@HOST:PORT; put other options in ~/.ssh/config."
        )
    return target


def checked_command(command: str) -> str:
    if not _COMMAND.fullmatch(command):
        raise UsageError("The command is the path of `covey` on that machine, such as ~/covey/.venv/bin/covey.")
    return command


def _ssh(target: str, *options: str, flag: str) -> list[str]:
    return ["ssh", flag, *(f"-o{option}" for option in options), "--", target]


def _covey(command: str | None, words: str) -> str:
    """Return a line that means the same to every login shell. Without a terminal, none has ~/.local/bin on PATH."""
    program = re.sub("^~/", "$HOME/", command or "covey")
    return "sh -c " + shlex.quote(f'PATH="$PATH:$HOME/.local/bin"; exec "{program}" {words}')


def relay(target: str, command: str | None, start: bool) -> list[str]:
    words = "relay --start" if start else "relay"
    return [*_ssh(target, *_ALIVE, *_COVEY_ONLY, *_LINK, flag="-T"), _covey(command, words)]


def attach(target: str, command: str | None, pane: str) -> list[str]:
    if not re.fullmatch(r"\w[\w.:@% -]*", pane):
        raise UsageError("Attach to that pane by its number.")
    return [*_ssh(target, *_ALIVE, *_COVEY_ONLY, flag="-t"), _covey(command, f'attach "{pane}"')]


def shell(target: str) -> list[str]:
    return _ssh(target, *_ALIVE, flag="-t")


@dataclass(frozen=True)
class SshFailure:
    """The reason why a link could not be made, or has ended."""

    sentence: str
    needs_person: bool = False
    """Whether only the person can mend it, so that trying often could only get this machine banned."""


def _install(name: str) -> str:
    return f"run `uv tool install --reinstall .` in a clone of Covey {__version__} on {name}"


def other_version(name: str, version: str) -> SshFailure:
    return SshFailure(
        f"{name} runs Covey {version} and this machine runs {__version__}. Upgrade the older one, or {_install(name)}; "
        "then `covey restart` there keeps its panes.",
        needs_person=True,
    )


def failure(name: str, target: str, code: int | None, errors: str) -> SshFailure:
    """Say why `ssh` ended before the far host had said a word."""
    lines = [line for line in errors.splitlines() if line.strip()]
    last = next((line for line in reversed(lines) if not _AFTERMATH.search(line)), "")
    said = one_line(last, 300).removeprefix("covey: ").rstrip(".")
    if code in NO_COMMAND:
        where = Sentence("If it is there, give its path", advice(" with ", option("command")), ".")
        return SshFailure(Sentence(f"Covey is not installed on {name}: {_install(name)}. ", where), needs_person=True)
    if code == NO_HOST and "not running" in said:
        return SshFailure(
            advised(
                f"Covey is not running on {name}",
                use("covey machine reconnect", name),
                " starts it",
                in_page="reconnecting starts it",
            )
        )
    if "'relay'" in said:
        return other_version(name, "from before machines could be linked")
    if code != SSH_FAILED:
        return SshFailure(f"On {name}: {said}." if said else f"Covey on {name} did not answer.")
    if "Host key verification failed" in errors:
        whose = f"the jump host of {name}" if "UNKNOWN port 65535" in errors else name
        return SshFailure(
            f"SSH does not trust the host key of {whose}; run `ssh {target}` once to check it.", needs_person=True
        )
    if "Permission denied (" in errors or "Too many authentication failures" in errors:
        remedy = f"`ssh {target}` must work with no prompt, by a key or an agent"
        return SshFailure(f"SSH could not log in to {name} ({said}); {remedy}.", needs_person=True)
    return SshFailure(f"SSH could not reach {name}: {said or 'the connection closed'}.")
