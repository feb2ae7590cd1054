"""`tmux`: link and unlink tmux servers, list the links, and keep panes out of them."""

import asyncio

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args, PaneRef, Word
from covey.api.results import Done, Result, table
from covey.api.tool import A, Call, Plan, R, Tool
from covey.base.errors import WrongStateError
from covey.base.text import counted
from covey.features.tmux.links import TmuxLinks, TmuxView
from covey.features.tmux.pane import TmuxPane
from covey.features.tmux.server import socket_path
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspaces

_KEEP_WARNING = (
    "Every command in that pane is then yours, also one that was begun there earlier. Allow only your own request."
)


def _who_is_owner(view: TmuxView) -> str:
    if view.kept:
        kept = ", ".join(view.kept)
        return f"You are still the owner in {kept}, which Covey leaves out. Commands in the other panes are a guest's."
    return "Commands in its panes, yours too, are now a guest's. `covey tmux keep PANE` keeps one pane for you."


class KeepArgs(Args):
    pane: PaneRef | None = Field(None, description="default the pane that the command runs in")


class ShareArgs(Args):
    address: Word | None = Field(None, description="as `tmux list` shows it; default the pane that the command runs in")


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
        kept = [f"Kept for the owner: {', '.join(one.kept)}" for one in self.links if one.kept]
        return "\n".join(
            [table([["SOCKET", "ADDRESSES", "VERSION", "PANES", "STATE"], *rows], cut=("VERSION",), wrap=True), *kept]
        )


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
            view = await self.links.link(socket, call.pid if call.caller.is_owner else None)
            count = counted(view.panes, "pane")
            done = f"Linked {socket}: {count}, as tmux:SESSION{view.suffix}:WINDOW.PANE."
            done += f"\n{view.problem or _who_is_owner(view)}"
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


class KeepTmuxPane(TmuxTool[KeepArgs, TmuxChange]):
    action = "keep"
    summary = "Keep a tmux pane for yourself: Covey leaves it out, and you are the owner there."
    positional = ("pane",)
    examples = ("tmux keep tmux:work:1.0",)

    panes: Panes

    async def plan(self, call: Call, args: KeepArgs) -> Plan[TmuxChange]:
        pane = self.panes.find(args.pane) if args.pane else call.caller.pane
        if not isinstance(pane, TmuxPane):
            raise WrongStateError(f"{pane.handle if pane else 'This'} is no linked tmux pane; `panes` lists those.")
        pane.check_running()

        async def act() -> TmuxChange:
            pane.check_running()
            self.links.keep(pane.pid)
            await self.links.look()
            done = f"Covey now leaves out {pane.record.address}, and you are the owner there."
            return TmuxChange(done=done, links=self.links.views())

        sentence = f"take {pane.handle} out of the link, and have commands there count as the owner's"
        return Plan(sentence, act, target=pane, risk=Risk(warning=_KEEP_WARNING))


class ShareTmuxPane(TmuxTool[ShareArgs, TmuxChange]):
    action = "share"
    summary = "Link a pane that you have kept. Commands there are then a guest's."
    positional = ("address",)
    examples = ("tmux share tmux:work:1.0",)

    async def plan(self, call: Call, args: ShareArgs) -> Plan[TmuxChange]:
        await self.links.look()
        listed = self.links.kept_at(args.address, call.pid)

        async def act() -> TmuxChange:
            await self.links.share(listed.pid)
            done = f"Linked {listed.address}. Commands there are now a guest's."
            return TmuxChange(done=done, links=self.links.views())

        return Plan(f"link {listed.address}, which the owner has kept; agents can then reach it", act)
