"""`tmux`: link and unlink tmux servers, and list the links."""

import asyncio

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args, Word
from covey.api.results import Done, Result, table
from covey.api.tool import A, Call, Plan, R, Tool
from covey.base.text import counted
from covey.features.tmux.links import TmuxLinks, TmuxView
from covey.features.tmux.server import socket_path
from covey.workspace.workspaces import Workspaces

_GUESTS = "Commands in its panes, yours too, are now a guest's: approve and sign in from the app or outside tmux."


class SocketArgs(Args):
    socket: Word | None = Field(None, description="a path, or a name as for `tmux -L`; default as for `tmux`")


class TmuxList(Result):
    links: list[TmuxView]

    def plain(self) -> str:
        if not self.links:
            return "No tmux server is linked; `covey tmux link` links one."
        rows = [
            [one.socket, f"tmux:SESSION{one.suffix}", one.version or "-", str(one.panes), one.problem or "linked"]
            for one in self.links
        ]
        return table([["SOCKET", "ADDRESSES", "VERSION", "PANES", "STATE"], *rows], cut=("VERSION",), wrap=True)


class TmuxChange(Done):
    """What was done to a link, and the links that there are now."""

    links: list[TmuxView]


class TmuxTool(Tool[A, R]):
    """What the subcommands of `tmux` share."""

    name = "tmux"
    description = "Link a running tmux server, so that its panes are panes here too; unlink one, or list them."
    group = Group.HOST
    over_mcp = False

    links: TmuxLinks
    workspaces: Workspaces

    async def socket(self, call: Call, args: SocketArgs) -> str:
        env = call.env or self.workspaces.latest_environment()
        return await asyncio.to_thread(socket_path, args.socket, env, call.cwd or "/")


class ListTmuxLinks(TmuxTool[Args, TmuxList]):
    action = "list"
    summary = "List the linked tmux servers."
    is_default = True
    examples = ("tmux",)

    async def plan(self, call: Call, args: Args) -> Plan[TmuxList]:
        async def act() -> TmuxList:
            await self.links.look()
            return TmuxList(links=self.links.views())

        return Plan("list the linked tmux servers", act, risk=Risk(reads=True, elsewhere=True))


class LinkTmux(TmuxTool[SocketArgs, TmuxChange]):
    action = "link"
    summary = "Link a running tmux server, so that its panes are panes here too."
    positional = ("socket",)
    examples = ("tmux link",)

    async def plan(self, call: Call, args: SocketArgs) -> Plan[TmuxChange]:
        socket = await self.socket(call, args)

        async def act() -> TmuxChange:
            view = await self.links.link(socket)
            count = counted(view.panes, "pane")
            done = f"Linked {socket}: {count}, as tmux:SESSION{view.suffix}:WINDOW.PANE.\n{view.problem or _GUESTS}"
            return TmuxChange(done=done, links=self.links.views())

        return Plan(f"link the tmux server at {socket}; agents can then reach its panes", act)


class UnlinkTmux(TmuxTool[SocketArgs, TmuxChange]):
    action = "unlink"
    summary = "Let go of a tmux server, whose panes keep running. The only linked one needs no socket."
    positional = ("socket",)
    examples = ("tmux unlink",)

    async def plan(self, call: Call, args: SocketArgs) -> Plan[TmuxChange]:
        linked = self.links.views()
        if len(linked) == 1 and not args.socket:
            socket = linked[0].socket
        else:
            socket = self.links.view(await self.socket(call, args)).socket

        async def act() -> TmuxChange:
            await self.links.unlink(socket)
            return TmuxChange(done=f"Unlinked {socket}. Its panes keep running.", links=self.links.views())

        return Plan(f"unlink the tmux server at {socket}; commands in its panes are then yours", act)
