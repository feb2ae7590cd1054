"""`connect`: add Covey to an agent's own settings, or take it out again."""

import asyncio
import json
import shlex
from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.agents.catalog import Catalog
from covey.agents.catalog.definition import Agent
from covey.agents.launch.connect.changes import SERVER
from covey.agents.launch.connect.connection import AgentConnection
from covey.api.arguments import DEFAULT_WAIT, AgentName, Args, Timeout, Word, only_in_help
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import ChangedError, UsageError
from covey.base.hints import advised, option, use
from covey.base.ids import Sentence
from covey.base.shielding import shielded
from covey.features.connect.installations import Installations


class ConnectArgs(Args):
    agent: Annotated[AgentName, only_in_help("one that `agents` lists")] | None = None
    remove: bool = Field(default=False, description="take Covey out of its settings again")
    dry_run: bool = Field(default=False, description="only show the change")
    yes: bool = Field(default=False, description="do not ask at the terminal")
    shown: Annotated[Word, Field(description="a dry run's digest: make that change and no other")] | None = None
    print: bool = Field(default=False, description="print the settings to add by hand, for any MCP client")
    line: bool = Field(default=False, description="with --print: a command line instead")
    timeout: Timeout = DEFAULT_WAIT


class ConnectResult(Result):
    """A change to an agent's settings, as shown or as made."""

    done: str = ""
    change: str = ""
    digest: str = ""
    changed: bool = False
    files: list[str] = Field(default_factory=list)

    def plain(self) -> str:
        return self.done or self.change


class Proposal(ConnectResult):
    """A change that the command shows, and asks about at a terminal, before it calls again with its digest."""

    asks: bool = Field(exclude=True)


class ConnectAgent(Tool[ConnectArgs, ConnectResult]):
    name = "connect"
    description = "Add Covey to an agent's own settings, after showing the change; or take it out again."
    group = Group.HOST
    positional = ("agent",)
    over_mcp = False
    examples = ("connect claude", "connect --print  # for any other MCP client")
    known_as = ("install", "setup")

    catalog: Catalog
    installations: Installations

    async def plan(self, call: Call, args: ConnectArgs) -> Plan[ConnectResult]:
        def plan_showing(sentence: str, result: ConnectResult) -> Plan[ConnectResult]:
            return Plan(sentence, giving(lambda: result), risk=Risk(reads=True))

        env = await self.installations.environment(call)
        agent = None if args.agent is None else self.catalog.named(args.agent)
        if args.print and args.remove:
            raise UsageError(Sentence("Give either ", option("print"), " or ", option("remove"), "."))
        if args.print or args.line:
            by_hand = await asyncio.to_thread(self._by_hand, agent, env, args.line)
            return plan_showing("see how to connect a client", ConnectResult(change=by_hand))
        if agent is None:
            names = ", ".join(one.id for one in self.catalog if one.connect)
            raise UsageError(
                advised(f"Name one of {names}", "for any other client there is ", use("covey connect", print=True))
            )
        connection = AgentConnection(agent, env, self.installations.command)
        proposed = await asyncio.to_thread(connection.propose, args.remove)
        sentence = f"take Covey out of {agent.name}'s settings" if args.remove else f"connect {agent.name} to Covey"
        if not proposed.edits:
            done = f"{agent.name} is {'not connected' if args.remove else 'connected already'}; nothing was changed."
            return plan_showing(sentence, ConnectResult(done=done))
        files = [str(edit.document.path) for edit in proposed.edits]
        preview = ConnectResult(change=str(proposed), digest=proposed.digest, files=files)
        if args.dry_run:
            return plan_showing(f"see what it takes to {sentence}", preview)
        if call.caller.is_owner and call.python and args.shown is None:
            return plan_showing(f"see what it takes to {sentence}", Proposal(**preview.model_dump(), asks=not args.yes))

        async def act() -> ConnectResult:
            editing = self._carry_out(connection, args.remove, args.shown or proposed.digest)
            await shielded(editing, f"{agent.name}'s settings were changed")
            done = await asyncio.to_thread(_done, agent, env, args.remove)
            return preview.model_copy(update={"changed": True, "done": done})

        return Plan(sentence, act, str(proposed))

    async def _carry_out(self, connection: AgentConnection, remove: bool, shown: str) -> None:
        async with self.installations.editing:
            proposed = await asyncio.to_thread(connection.propose, remove)
            if proposed.digest != shown:
                raise ChangedError("The change is no longer the one that was shown, so nothing was done; try again.")
            await connection.carry_out(proposed, remove)

    def _by_hand(self, agent: Agent | None, env: Mapping[str, str], line: bool) -> str:
        """Return the settings, or the command line, that a person would add to a client."""
        command = self.installations.command
        connection = AgentConnection(agent, env, command) if agent and agent.connect else None
        if line:
            own_command = connection.own_command() if connection else None
            return shlex.join(own_command or [command, "mcp"])
        if connection is None:
            return json.dumps({"mcpServers": {SERVER: {"command": command, "args": ["mcp"]}}}, indent=2)
        files = connection.as_text()
        texts = [f"In {path}:\n{text}" if len(files) > 1 else text for path, text in files.items()]
        return "\n".join(texts).rstrip()


def _done(agent: Agent, env: Mapping[str, str], remove: bool) -> str:
    if remove:
        return f"{agent.name} is no longer connected, from its next start."
    return f"{agent.name} is connected, {'from its next start' if agent.find(env) else 'but it is not installed'}."
