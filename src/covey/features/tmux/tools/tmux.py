"""`tmux`."""

import asyncio
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args, Word
from covey.api.results import Result, table
from covey.api.tool import Call, Plan, Tool
from covey.base.text import counted
from covey.features.tmux.links import TmuxLinks, TmuxView
from covey.features.tmux.server import socket_path
from covey.workspace.workspaces import Workspaces

_GUESTS = "Commands in its panes, yours too, are now a guest's: approve and sign in from the app or outside tmux."


class TmuxArgs(Args):
    action: Literal["list", "link", "unlink"] = "list"
    socket: Annotated[Word, Field(description="a path, or a name as for `tmux -L`; default as for `tmux`")] | None = (
        None
    )


class TmuxResult(Result):
    links: list[TmuxView]
    done: str | None = None

    def plain(self) -> str:
        rows = [
            [one.socket, f"tmux:SESSION{one.suffix}", one.version or "-", str(one.panes), one.problem or "linked"]
            for one in self.links
        ]
        listing = rows and table([["SOCKET", "ADDRESSES", "VERSION", "PANES", "STATE"], *rows])
        return self.done or listing or "No tmux server is linked; `covey tmux link` links one."


@dataclass
class Tmux(Tool[TmuxArgs, TmuxResult]):
    name = "tmux"
    description = "Link a running tmux server, so that its panes are panes here too; unlink one, or list them."
    group = Group.HOST
    positional = ("action", "socket")
    over_mcp = False

    tmux: TmuxLinks
    workspaces: Workspaces

    async def plan(self, call: Call, args: TmuxArgs) -> Plan[TmuxResult]:
        tmux = self.tmux
        linked = self.tmux.views()
        env = call.env or self.workspaces.latest_environment()
        socket = await asyncio.to_thread(socket_path, args.socket, env, call.cwd or "/")
        if args.action == "unlink":
            socket = tmux.view(linked[0].socket if len(linked) == 1 and not args.socket else socket).socket

        async def act() -> TmuxResult:
            done = None
            if args.action == "link":
                view = await tmux.link(socket)
                count = counted(view.panes, "pane")
                done = f"Linked {socket}: {count}, as tmux:SESSION{view.suffix}:WINDOW.PANE.\n{view.problem or _GUESTS}"
            elif args.action == "unlink":
                await tmux.unlink(socket)
                done = f"Unlinked {socket}. Its panes keep running."
            else:
                await tmux.look()
            return TmuxResult(links=tmux.views(), done=done)

        if args.action == "list":
            return Plan("list the linked tmux servers", act, risk=Risk(reads=True, elsewhere=True))
        effect = "agents can then reach its panes" if args.action == "link" else "commands in its panes are then yours"
        return Plan(f"{args.action} the tmux server at {socket}; {effect}", act)
