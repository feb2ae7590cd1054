"""This machine's part in the boards of the machines that reach it: its agents work, and the work goes back there."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from covey.access.identity.callers import Caller
from covey.access.policy.policy import Group, Policy, Risk
from covey.agents.catalog import Catalog
from covey.base.errors import CoveyError, NotFoundError, UsageError
from covey.base.redact import mask_part, mask_prose_part
from covey.features.board import attachments
from covey.features.board.agent_choice import usable_agents
from covey.features.board.agent_panes import AgentPanes
from covey.features.board.clearing import Cleared, WorktreeClearer
from covey.features.board.remote import packs, protocol
from covey.features.board.remote.protocol import split_bytes, with_bytes
from covey.features.board.usage import Usage, UsageReader
from covey.features.board.workers import ending_of
from covey.features.chat.tools.transcript import read_page
from covey.features.landing.working_files import check_nested_repos, read_files
from covey.features.machines.channel import MAX_BODY, Incoming
from covey.features.machines.machines import Machine, Machines
from covey.features.machines.protocol import CallerDescription
from covey.features.worktrees.create import WorktreeCreator
from covey.features.worktrees.setup_runner import SetupRunner
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.checkout import Checkout, locate, operation_in_progress
from covey.git.names import short_ref
from covey.git.program import off_loop
from covey.git.snapshots.snapshots import Snapshots
from covey.git.trust import RepositoryTrust
from covey.terminal.screen.excerpt import unmasked
from covey.workspace.workspaces import Workspace, Workspaces

Handler = Callable[[Machine, Incoming], Awaitable[bytes]]
# The rest of an answer's room is for what goes before the pack.
_PACK_LIMIT = MAX_BODY - (64 << 10)


@dataclass
class FarBoardServer:
    """Answers the questions of `protocol.py`. It stores nothing of its own: a worktree's name says whose it is."""

    machines: Machines
    workspaces: Workspaces
    worktrees: Worktrees
    creator: WorktreeCreator
    setups: SetupRunner
    snapshots: Snapshots
    trust: RepositoryTrust
    agent_panes: AgentPanes
    clearer: WorktreeClearer
    usage: UsageReader
    catalog: Catalog
    policy: Policy
    _changing: asyncio.Lock = field(default_factory=asyncio.Lock)

    def __post_init__(self) -> None:
        self.machines.from_near.questions |= {
            "task-clone": self._clone,
            "task-base": self._whole(self._take_base),
            "task-file": self._whole(self._take_file),
            "task-prompt": self._whole(self._prompt),
            "task-turn": self._await_turn,
            "task-next": self._await_next_turn,
            "task-work": self._give_work,
            "task-end": self._whole(self._end),
            "task-said": self._said,
        }

    def _whole(self, handler: Handler) -> Handler:
        """Return a handler that a cut link does not stop half-way, and that its own repeat waits for."""

        async def alone(machine: Machine, incoming: Incoming) -> bytes:
            async with self._changing:
                return await handler(machine, incoming)

        return lambda machine, incoming: asyncio.shield(alone(machine, incoming))

    def _find(self, name: str) -> Worktree | None:
        return next((one for one in self.worktrees if one.name == name), None)

    def _worktree(self, name: str) -> Worktree:
        if worktree := self._find(name):
            return worktree
        raise NotFoundError(f"The worktree {name} has been removed.")

    def _allowed(self, machine: Machine, who: CallerDescription | None, *tools: str) -> Caller:
        caller = machine.caller(who)
        for tool in tools:
            self.policy.check(caller, "task", Group.HOST, Risk(amounts_to=tool))
        return caller

    async def _checkout(self, workspace: Workspace) -> Checkout:
        return await off_loop(locate, workspace.folder, await self.workspaces.environment(workspace))

    async def _clone(self, machine: Machine, incoming: Incoming) -> bytes:
        question = protocol.CloneQuestion.model_validate_json(incoming.body)
        for workspace in sorted(self.workspaces, key=lambda one: (one.name != question.name, one.id)):
            shared = None
            with suppress(CoveyError):
                shared = await off_loop(packs.first_present, (await self._checkout(workspace)).git, question.commits)
            if shared:
                agents = await usable_agents(self.catalog, await self.workspaces.environment(workspace))
                return protocol.Clone(workspace=workspace.id, shared=shared, agents=[one.id for one in agents]).packed()
        raise NotFoundError("No workspace is a clone of this repository; open one as a workspace there.")

    async def _take_base(self, machine: Machine, incoming: Incoming) -> bytes:
        base, pack = split_bytes(protocol.Base, incoming.body)
        self._allowed(machine, base.who, "worktree")
        worktree = self._find(base.worktree)
        workspace = self.workspaces[worktree.workspace if worktree else base.workspace]
        checkout = await self._checkout(workspace)
        await self.trust.check_changing(checkout)
        ref = f"refs/remotes/covey-{machine.name}/{base.branch}"
        await off_loop(packs.unpack, checkout.git, pack)
        await off_loop(checkout.git.run, "update-ref", ref, base.commit)
        if worktree is None:
            spec = await self.creator.plan(workspace, workspace.folder, ref, base.worktree)
            await self.setups.start(await self.creator.make(replace(spec, title=base.title)))
        return protocol.BaseTaken(name=short_ref(ref)).packed()

    async def _take_file(self, machine: Machine, incoming: Incoming) -> bytes:
        file, data = split_bytes(protocol.File, incoming.body)
        if file.name.startswith(".") or "/" in file.name:
            raise UsageError(f"{file.name!r} cannot be the name of an attachment.")
        await asyncio.to_thread(attachments.put_in_worktree, self._worktree(file.worktree).folder, {file.name: data})
        return protocol.Done().packed()

    async def _prompt(self, machine: Machine, incoming: Incoming) -> bytes:
        request = protocol.PromptRequest.model_validate_json(incoming.body)
        caller = self._allowed(machine, request.who, "new", "prompt")
        turn = await self.agent_panes.prompt(caller, self._worktree(request.worktree), request.prompt)
        return protocol.TurnPlace(pane=turn.pane, turn=turn.id).packed()

    async def _await_turn(self, machine: Machine, incoming: Incoming) -> bytes:
        place = protocol.TurnPlace.model_validate_json(incoming.body)
        ended, seconds = ending_of(await self.agent_panes.turn_end(place.turn))
        return protocol.TurnEnd(ended=ended, seconds=max(0, seconds)).packed()

    async def _await_next_turn(self, machine: Machine, incoming: Incoming) -> bytes:
        place = protocol.TurnPlace.model_validate_json(incoming.body)
        turn = await self.agent_panes.next_turn(place.pane, place.turn)
        return protocol.TurnPlace(pane=place.pane, turn=turn).packed()

    async def _usage(self, worktree: Worktree) -> Usage:
        return await self.usage.in_worktree(worktree, [agent.id for agent in self.catalog])

    async def _files(self, worktree: Worktree) -> tuple[Checkout, str, str]:
        """Return a worktree's checkout, its last commit, and a commit with all of its files."""
        checkout = await self.worktrees.existing(worktree)
        files = await off_loop(read_files, worktree, checkout, self.snapshots)
        await off_loop(check_nested_repos, worktree, checkout)
        return checkout, files.head, await off_loop(packs.commit_of, files)

    async def _give_work(self, machine: Machine, incoming: Incoming) -> bytes:
        worktree = self._worktree(protocol.AboutWorktree.model_validate_json(incoming.body).worktree)
        await self.agent_panes.until_at_rest(worktree)
        usage = await self._usage(worktree)
        if unfinished := await off_loop(operation_in_progress, await self.worktrees.existing(worktree)):
            return protocol.Work(unfinished=unfinished, usage=usage).packed()
        checkout, head, files = await self._files(worktree)
        advice = "have git ignore the large files"
        pack = await off_loop(packs.pack, checkout.git, files, worktree.base or worktree.start, _PACK_LIMIT, advice)
        return with_bytes(protocol.Work(head=head, files=files, usage=usage), pack)

    async def _end(self, machine: Machine, incoming: Incoming) -> bytes:
        end = protocol.End.model_validate_json(incoming.body)
        self.agent_panes.withdraw(end.turn)
        if (worktree := self._find(end.worktree)) is None:
            return protocol.Ended(cleared=None, usage=None).packed()
        if end.ending == "released":
            return protocol.Ended(cleared=None, usage=await self._usage(worktree)).packed()
        has_landed = end.ending == "landed"
        cleared = await self.clearer.close_panes(worktree, has_landed, end.pane)
        usage = await self._usage(worktree)
        if cleared is None and has_landed:
            cleared = await self._drop_landed_work(worktree, end.brought)
        return protocol.Ended(cleared=cleared or await self.clearer.remove(worktree, has_landed), usage=usage).packed()

    async def _drop_landed_work(self, worktree: Worktree, landed: str | None) -> Cleared | None:
        """Take a worktree back to its start, if it has just what has landed on the other machine."""
        checkout, head, files = await self._files(worktree)
        uncommitted = await off_loop(checkout.git.differing, head, files)
        if files == landed:
            await off_loop(packs.put_in_place, checkout.git, files, worktree.start, worktree.start)
        elif head != worktree.start or uncommitted:
            return Cleared(
                f"The worktree {worktree.name} is kept: it has changed since its work landed.", needs_person=True
            )
        return None

    async def _said(self, machine: Machine, incoming: Incoming) -> bytes:
        question = protocol.SaidQuestion.model_validate_json(incoming.body)
        env = await self.workspaces.environment(self.workspaces.around(question.conversation.folder))
        transcript = await self.usage.transcript(question.conversation, env)
        shows = (mask_part, mask_prose_part) if question.is_masked else (unmasked, unmasked)
        page = await asyncio.to_thread(read_page, transcript, question.cursor, *shows)
        return protocol.Said(text=page.text, cursor=page.cursor).packed()
