"""The environment that a pane's program starts with."""

import os
import pwd
import shlex
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

import psutil

import covey
from covey import system
from covey.base.files import replace_file
from covey.base.subprocesses import capture_output
from covey.home import COMMAND, Home

# These describe the terminal, multiplexer or shell that a command was typed in. A pane is none of those.
_OUTER = frozenset(
    """_ COLORFGBG COLUMNS LINES OLDPWD PWD SHLVL STY TERMCAP TERMINFO TERM_PROGRAM TERM_PROGRAM_VERSION TERM_SESSION_ID
    TMUX TMUX_PANE WINDOW WINDOWID GPG_TTY SSH_TTY VTE_VERSION XTERM_VERSION LC_TERMINAL LC_TERMINAL_VERSION WT_SESSION
    WT_PROFILE_ID TERMINAL_EMULATOR INSIDE_EMACS NVIM VIM_TERMINAL ZELLIJ ZELLIJ_PANE_ID ZELLIJ_SESSION_NAME
    ITERM_PROFILE ITERM_SESSION_ID KITTY_LISTEN_ON KITTY_PID KITTY_PUBLIC_KEY KITTY_WINDOW_ID WEZTERM_PANE
    WEZTERM_UNIX_SOCKET ALACRITTY_LOG ALACRITTY_SOCKET ALACRITTY_WINDOW_ID GHOSTTY_BIN_DIR GHOSTTY_RESOURCES_DIR
    GHOSTTY_SHELL_FEATURES GNOME_TERMINAL_SCREEN GNOME_TERMINAL_SERVICE KONSOLE_DBUS_SERVICE KONSOLE_DBUS_SESSION
    KONSOLE_VERSION VSCODE_INJECTION VSCODE_NONCE VSCODE_SHELL_INTEGRATION HERDR_ENV HERDR_PANE_ID HERDR_SOCKET_PATH
    CMUX_SOCKET_PATH CMUX_SURFACE_ID CMUX_WORKSPACE_ID""".split()  # noqa: SIM905
)
_LOGIN_KEEPS = ("HOME", "USER", "LOGNAME", "LANG", "TMPDIR")
_LOGIN_TIMEOUT = 10.0
_LOGIN_MARK = b"\0covey\0"


def default_shell(env: Mapping[str, str]) -> str:
    with suppress(KeyError):
        return env.get("SHELL") or pwd.getpwuid(os.getuid()).pw_shell or "/bin/sh"
    return "/bin/sh"


async def login_environment() -> dict[str, str]:
    """Return what a login shell would have, for a workspace with no environment of its own in memory.

    It is interactive too, since many people set PATH in `.zshrc` or `.bashrc`.
    """
    shell = default_shell({})
    env = {name: os.environ[name] for name in _LOGIN_KEEPS if name in os.environ}
    env |= {"SHELL": shell, "PATH": "/usr/local/bin:/usr/bin:/bin"}
    output = await capture_output(
        [shell, "-l", "-i", "-c", r"printf '\0covey\0'; /usr/bin/env -0"], env, _LOGIN_TIMEOUT
    )
    # Start-up files may print before the mark.
    entries = os.fsdecode((output or b"").partition(_LOGIN_MARK)[2]).split("\0")
    return env | dict(entry.split("=", 1) for entry in entries if "=" in entry)


class PaneEnvironment:
    """Builds the environment of each pane from that of its workspace."""

    def __init__(self, home: Home, mcp_url: str, agent_markers: Collection[str]) -> None:
        self.mcp_url = mcp_url
        self._dropped = _OUTER | set(agent_markers)
        self._command = install_command(home)

    def build(self, base: Mapping[str, str], pane: int, token: str, cwd: str) -> dict[str, str]:
        """Return a pane's environment: the base without the outer terminal's variables, and with Covey's."""
        env = {name: value for name, value in base.items() if name not in self._dropped}
        folder = str(self._command.parent)
        path = [entry for entry in env.get("PATH", os.defpath).split(os.pathsep) if entry != folder]
        env |= {
            "PATH": os.pathsep.join([folder, *path]),
            "PWD": cwd,
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
            "COVEY_PANE": str(pane),
            "COVEY_TOKEN": token,
            "COVEY_MCP_URL": self.mcp_url,
            "COVEY_BIN": str(self._command),
        }
        if "COVEY_HOME" in env:
            # It may have been relative to the folder of the command that opened the workspace.
            env["COVEY_HOME"] = str(self._command.parents[1])
        if not {"LANG", "LC_ALL", "LC_CTYPE"} & env.keys():
            env["LANG"] = system.UTF8_LOCALE
        if any(name.lower() in ("http_proxy", "all_proxy") for name in env):
            # Otherwise an agent would send its calls, and its token, to the proxy.
            direct = env.get("no_proxy") or env.get("NO_PROXY") or ""
            if direct != "*" and "127.0.0.1" not in direct.split(","):
                env["no_proxy"] = env["NO_PROXY"] = f"{direct},127.0.0.1".lstrip(",")
        return env


def install_command(home: Home) -> Path:
    """Write the `covey` that panes find on their PATH: this host's version, and aimed at this host."""
    # The command needs psutil when a socket has been deleted. In a checkout the two are in different folders.
    packages = list(dict.fromkeys(str(Path(module.__file__ or "").parents[1]) for module in (covey, psutil)))
    folders = (home.settings, home.state)
    code = f"import sys; sys.path += {packages!a}; from covey.client import main; main({folders!a})"
    command = Path(home.state, COMMAND)
    # Without `site`, a hook starts in half the time.
    script = f'#!/bin/sh\nexec {shlex.join([sys.executable, "-IS", "-c", code])} "$@"\n'
    replace_file(command, os.fsencode(script), 0o700)
    return command
