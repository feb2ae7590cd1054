"""Open a pane in tmux. What the person is looking at there stays in front."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from covey.base.errors import CoveyError, ProgramError
from covey.features.tmux import listing
from covey.features.tmux.link import TmuxLink
from covey.features.tmux.pane import TmuxPane
from covey.features.tmux.protocol import TmuxCommand, literal
from covey.terminal.shell.startup import interactive_shell
from covey.workspace.pane import AnyPane, PaneRecord
from covey.workspace.programs import Program
from covey.workspace.split_tree import Side

_SIDES: dict[Side, str] = {"right": "-h", "left": "-hb", "down": "-v", "up": "-vb"}
# Given one word, tmux has a shell read it. Given several, it runs them as they are.
_AS_IT_IS = ("/bin/sh", "-c", 'exec "$@"', "sh")


@dataclass(frozen=True)
class Placement:
    """Where a new pane goes: a link, and the tmux command that makes a pane there."""

    link: TmuxLink
    command: tuple[str, ...]

    @classmethod
    def beside(cls, link: TmuxLink, pane: TmuxPane, side: Side) -> "Placement":
        return cls(link, ("split-window", _SIDES[side], "-t", pane.tmux_id))

    @classmethod
    def in_session(cls, link: TmuxLink, session_id: str) -> "Placement":
        return cls(link, ("new-window", "-t", f"{session_id}:"))

    @classmethod
    def new_session(cls, link: TmuxLink, name: str) -> "Placement":
        # Without -E the session would lose the variables, such as SSH_AUTH_SOCK, that Covey's client lacks.
        return cls(link, ("new-session", "-E", "-s", literal(name)))

    async def open(self, record: PaneRecord, program: Callable[[AnyPane], Program]) -> TmuxPane:
        """Open a pane and start a program in it.

        The pane first runs `cat`: the program may be told its address, and may end before it could be made to stay.
        """
        link = self.link
        folder = ("-c", literal(record.cwd))
        async with link.lock:
            (lines,) = await link.client.ask((*self.command, "-d", *folder, "-P", "-F", listing.LIST[-1], "cat", "-"))
            ((made, *_),) = listing.parse(lines, link.record.suffix).values()
            target = ("-t", made.id)
            try:
                wanted = program(AnyPane(0, replace(record, address=made.address)))
                env = [word for name, value in wanted.env.items() for word in ("-e", f"{name}={value}")]
                argv = (*_AS_IT_IS, *wanted.argv) if len(wanted.argv) == 1 else wanted.argv
                commands: list[TmuxCommand] = [("respawn-pane", "-k", *target, *folder, *env, "--", *argv)]
                if not interactive_shell(wanted.argv):
                    commands.insert(0, ("set-option", "-p", *target, "remain-on-exit", "on"))
                await link.client.ask(*commands)
            except CoveyError:
                with suppress(CoveyError):
                    await link.client.ask(("kill-pane", *target))
                raise
            link.expected[made.id] = record
            await link.refresh()
        pane = link.registry.panes.get(made.id)
        if pane is None or pane not in link.registry.adopted():
            raise ProgramError(link.problem or f"{made.address} was opened, and has closed already.")
        if pane.record.name:
            await pane.show_name()
        return pane
