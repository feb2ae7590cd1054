"""`switch`: start another agent in a pane, or the same one again."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from covey.access.identity.callers import OWNER
from covey.access.policy.policy import Group, Risk
from covey.agents.catalog import Catalog
from covey.agents.catalog.definition import Agent
from covey.agents.detect.watcher import Watcher
from covey.agents.detect.watchers import Watchers
from covey.agents.launch import arguments
from covey.api.arguments import AgentName, Args, PaneRef
from covey.api.results import Done
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import NotAllowedError, UnsupportedError, UsageError, WrongStateError
from covey.base.hints import advice, option, use
from covey.base.ids import Sentence, TurnId
from covey.features.panes import resuming
from covey.features.panes.handoff import Handoffs
from covey.features.panes.isolation import Isolation, PaneIsolator
from covey.features.panes.starter import SKIPS_WARNING, PaneStarter
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspaces


class SwitchArgs(Args):
    pane: PaneRef
    agent: Annotated[AgentName, Field(description="an agent, or shell; default the same, which resumes")] | None = None
    skip_approvals: (
        Annotated[
            bool,
            Field(description="let it act without asking; default as before, or the workspace's `mode`"),
        ]
        | None
    ) = None
    handoff: Annotated[
        bool, Field(description="give it the task, a recap and the state of the files, and then the waiting prompts")
    ] = False


class Switched(Done):
    turn: TurnId | None = None
    """The turn in which the new agent takes over, after a handoff."""


class Switch(Tool[SwitchArgs, Switched]):
    name = "switch"
    description = "End what runs in a pane and start another agent there, or the same one again."
    group = Group.HOST
    positional = ("pane", "agent")
    over_mcp = False
    examples = ("switch builder codex", "switch builder codex --handoff")
    known_as = ("respawn", "respawn-pane")

    panes: Panes
    workspaces: Workspaces
    catalog: Catalog
    isolator: PaneIsolator
    starter: PaneStarter
    watchers: Watchers
    handoffs: Handoffs

    async def plan(self, call: Call, args: SwitchArgs) -> Plan[Switched]:
        pane = self.panes.find(args.pane)
        if pane is call.caller.pane:
            raise NotAllowedError(f"{pane.handle} is your own pane, and you cannot switch it.")
        if pane.record.address:
            raise UnsupportedError(f"{pane.handle} is a linked pane, and its program is not Covey's to replace.")
        watcher = self.watchers[pane]
        agent = self._agent_to_start(watcher, args.agent)
        if args.handoff:
            if args.agent is None or agent is None:
                raise UsageError(Sentence(option("handoff"), " needs the agent that is to take over."))
            return await self._plan_handoff(call, pane, agent, args.skip_approvals)
        if agent is watcher.agent:
            # The agent resumes from its transcript.
            await watcher.transcript_lag.wait()
        # Its starter was trusted with the agent that it started, and no other.
        record = replace(
            pane.record, agent=agent.id if agent else None, typed=None, typed_runs=False, starter_pane=None
        )
        if agent and pane.record.typed == agent.id and agent is watcher.agent:
            # The record has its shell's folder, and from now on needs the agent's own.
            env = await self.workspaces.environment(self.workspaces[record.workspace])
            request, folder = await self.starter.resumption(agent, pane.record, env)
            record = replace(record, cwd=folder, args=tuple(request.args))
        skip = args.skip_approvals
        words = list(record.args)
        if agent is None or agent is not watcher.agent:
            record = replace(record, conversation=None)
            words = []
        elif skip is None:
            skip = record.skips_approvals
        else:
            words = arguments.without_skipping(agent, words)
            if not skip:
                self.starter.check_can_ask(agent)
        resuming.check_free(self.panes, record.agent, record.conversation, but=pane)
        launch = await self.starter.prepare(OWNER, replace(record, started_by=None), words, skip_approvals=skip)
        if agent is not watcher.agent and not self.isolator.is_in_worktree(record.cwd):
            launch = await self.starter.plan_worktree(launch, Isolation(None, name=record.name))
        what = agent.name if agent else "a shell"

        async def act() -> Switched:
            ready = await self.starter.with_worktree(launch)
            async with self.starter.resume_lock:
                fresh = await self.panes.replace(pane, *await self.starter.relaunch(ready.record, replacing=pane))
            return Switched(done=Sentence("Pane ", fresh.id, f" ({fresh.handle}) now runs {what}."))

        risk = Risk(warning=SKIPS_WARNING if launch.skips_approvals else None, amounts_to="new")
        return Plan(f"end everything in {pane.handle} and start {what} there", act, launch.command, pane, risk)

    async def _plan_handoff(self, call: Call, pane: Pane, agent: Agent, skip: bool | None) -> Plan[Switched]:
        handoff = await self.handoffs.plan(call.caller, pane, agent, skip)

        async def act() -> Switched:
            fresh, turn = await self.handoffs.make(handoff)
            done = Sentence("Pane ", fresh.id, f" ({fresh.handle}) now runs {agent.name}")
            if turn is None:
                return Switched(done=Sentence(done, ". The earlier agent had no work to hand over."))
            how = advice("; ", use("wait", turn=turn.id), " gets its answer")
            return Switched(done=Sentence(done, ", which takes over in turn ", turn.id, how, "."), turn=turn.id)

        risk = Risk(warning=SKIPS_WARNING if handoff.launch.skips_approvals else None, amounts_to="new")
        detail = "\n\n".join(filter(None, [handoff.launch.command, handoff.text]))
        return Plan(f"end everything in {pane.handle} and hand its work to {agent.name}", act, detail, pane, risk)

    def _agent_to_start(self, watcher: Watcher, name: str | None) -> Agent | None:
        """Return the agent that is named, or else the one that runs in the pane. None stands for a shell."""
        watcher.judge_now()
        if name is not None:
            return None if name.casefold() == "shell" else self.catalog.named(name)
        if watcher.agent:
            return watcher.agent
        raise WrongStateError(f"{watcher.pane.handle} is not running an agent; name the one to start.")
