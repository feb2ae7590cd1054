"""What has a pane's keyboard: its agent, its shell or a command."""

from contextlib import suppress
from typing import NamedTuple

import psutil

from covey.agents.detect.running_agent import RunningAgent
from covey.agents.detect.state import Foreground
from covey.base import processes
from covey.base.text import valid
from covey.terminal.screen.render import render
from covey.terminal.shell.command_log import INTERRUPTED
from covey.terminal.shell.prompt_detection import (
    PromptEvidence,
    PromptState,
    begins_with_prompt,
    marks_apply,
    shows_prompt,
    standing,
)
from covey.terminal.shell.prompt_evidence import sight_of
from covey.terminal.shell.startup import interactive_shell
from covey.workspace.pane import Pane

# Room for a prompt, and for what a program says as it is interrupted.
PROMPT_BYTES = 16384


class _Process(NamedTuple):
    argv: list[str]
    program: str
    folder: str
    shell: str | None
    """The shell's name, if the process is one that reads commands from the terminal."""
    is_subshell: bool


class ForegroundProbe:
    def __init__(self, pane: Pane, occupant: RunningAgent) -> None:
        self._pane, self._occupant = pane, occupant
        self._shell: str | None = None
        self._leader_in_front = True
        self._group: int | None = None
        self._at_prompt: tuple[str, _Process] | None = None

    def look(self) -> Foreground:
        group = self._group = self._pane.terminal.foreground
        if self._occupant.launched:
            return "agent" if group == self._pane.pid else "other"
        argv: list[str] = []
        shell, is_subshell = None, False
        with suppress(psutil.Error):
            argv, self._pane.program, folder, shell, is_subshell = self._process(group or self._pane.pid)
            self._pane.note(cwd=folder)
        self._occupant.see(group or self._pane.pid, argv, self._pane.terminal.shell.log.phase == "ready")
        if self._occupant.agent and self._occupant.group == (group or self._pane.pid):
            return "agent"
        self._shell, self._leader_in_front = shell, group == self._pane.pid
        self._notice_interruption()
        if is_subshell:
            # Before version 4.4, bash marks no start for a line that is only a subshell.
            return "command"
        log = self._pane.terminal.shell.log
        if marks_apply(log, self._pane.program, self._shell, self._leader_in_front):
            # Only the marks can tell a builtin that runs, or a prompt's own helper, from the prompt.
            return "command" if log.phase in ("starting", "running") or log.unfinished else "shell"
        if any(command.nonce for command in log.unfinished):
            return "command"
        if self._shell:
            return "shell"
        return "other" if self._leader_in_front else "command"

    def may_have_changed(self) -> bool:
        """Whether another process is in front than at the last look, or that one has become another program."""
        try:
            group = self._pane.terminal.foreground
            return group != self._group or valid(psutil.Process(group or self._pane.pid).name()) != self._pane.program
        except (OSError, psutil.Error):
            return True

    def _process(self, group: int) -> _Process:
        log = self._pane.terminal.shell.log
        # A shell that is back at its prompt in the same folder is as it was, and `run` should not wait on asking.
        prompt = log.folder if log.phase == "ready" and group == self._pane.pid else None
        if self._at_prompt and self._at_prompt[0] == prompt:
            return self._at_prompt[1]
        process = psutil.Process(group)
        argv = processes.command_line(process)
        shell, is_subshell = interactive_shell(argv), False
        if shell and group != self._pane.pid:
            # A fork of a shell runs a command, as in `(cd app && make)`, and shows no prompt. It may become that
            # command at any moment, so its command line is read again afterwards.
            is_subshell = processes.is_copy_of_parent(process)
            argv = processes.command_line(process)
            shell = None if is_subshell else interactive_shell(argv)
        front = _Process(argv, valid(process.name()), self._pane.record.cwd, shell, is_subshell)
        with suppress(psutil.Error):
            front = front._replace(folder=valid(psutil.Process(self._pane.pid).cwd()))
        if prompt is not None:
            self._at_prompt = prompt, front
        return front

    def standing(self) -> PromptState:
        """Whether a shell command can be typed, as of the last look."""
        return standing(self._pane.terminal.shell.log, self._sight())

    def _sight(self) -> PromptEvidence:
        terminal = self._pane.terminal
        booting = False
        if terminal.untouched:
            with suppress(psutil.Error):
                booting = interactive_shell(processes.command_line(psutil.Process(self._pane.pid))) is not None
        return sight_of(terminal, self._pane.program, self._shell, self._leader_in_front, booting)

    def _notice_interruption(self) -> None:
        """Ctrl-C makes a shell drop the rest of the line, and with it a closing mark that was typed there."""
        terminal = self._pane.terminal
        for command in terminal.shell.log.unfinished:
            if command.nonce and (command.started or command.in_doubt) and shows_prompt(self._sight()):
                last = terminal.recent.since(max(command.start, terminal.recent.end - PROMPT_BYTES))
                if (at := last.rfind(b"^C")) >= 0:
                    # Pressed at a prompt, it interrupted nothing: the command had ended, and its mark was lost.
                    line = render(last[last.rfind(b"\n", 0, at) + 1 : at + 2], *terminal.screen.size)
                    code = None if begins_with_prompt(line.removesuffix("^C")) else INTERRUPTED
                    terminal.shell.finish(command, code, len(last) - (last.find(b"\n", at) + 1 or at + 2))
