"""An attempt's agent on a linked machine, as the machine that runs the board sees it."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from covey.base.errors import ChangedError, NotFoundError, UnsupportedError
from covey.base.hints import advice, use
from covey.base.ids import Sentence
from covey.base.signals import until
from covey.base.text import one_line, printable, valid
from covey.features.board.agent_panes import Prompt
from covey.features.board.attempt_machine import TurnEnded
from covey.features.board.attempts import Attempt, Attempts, FarWork
from covey.features.board.clearing import Cleared
from covey.features.board.remote import packs, protocol
from covey.features.board.remote.protocol import with_bytes
from covey.features.board.usage import PastConversation
from covey.features.board.workers import Worker
from covey.features.machines.channel import LinkLost
from covey.features.machines.machines import Machine, Machines, describe_caller
from covey.features.machines.protocol import LinkMessage
from covey.features.rooms.messages import MAX_TEXT, clipped
from covey.features.uploads.uploads import MAX_UPLOAD
from covey.features.worktrees.setup_runner import UNDER_WAY
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git import interruptible
from covey.git.names import short_ref
from covey.git.program import Git, off_loop
from covey.git.snapshots.snapshots import Snapshots
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspace, Workspaces

M = TypeVar("M", bound=LinkMessage)
# A machine whose channel has closed may be marked as down only a moment later.
_LOST_SECONDS = 0.05


def _far(attempt: Attempt) -> FarWork:
    if attempt.far is None:
        raise UnsupportedError(f"The agent of task {attempt.task} works on this machine.")
    return attempt.far


@dataclass
class FarWorker(Worker):
    """Asks the other machine, and asks again whenever the link is cut. The worktree here mirrors the one there."""

    machines: Machines
    attempts: Attempts
    worktrees: Worktrees
    workspaces: Workspaces
    snapshots: Snapshots
    panes: Panes

    def machine_of(self, attempt: Attempt) -> Machine:
        far = _far(attempt)
        machine = self.machines.find(far.machine_name)
        if machine is None or machine.id != far.machine:
            raise NotFoundError(f"The machine {far.machine_name} has been removed.")
        return machine

    async def _ask_bytes(self, attempt: Attempt, subject: str, body: bytes) -> bytes:
        while True:
            machine = self.machine_of(attempt)
            if machine.state != "connected":
                self.attempts.note(attempt, f"It waits for the link to {machine.name}.", is_silent=True)
                await self.machines.await_link(machine, None)
                self.attempts.note(attempt, None)
                continue
            try:
                return await self.machines.ask_bytes(machine, subject, body)
            except LinkLost:
                await asyncio.sleep(_LOST_SECONDS)

    async def _ask(self, attempt: Attempt, subject: str, question: LinkMessage | bytes, expected: type[M]) -> M:
        body = question if isinstance(question, bytes) else question.packed()
        return self.machines.read_answer(
            self.machine_of(attempt), expected, await self._ask_bytes(attempt, subject, body)
        )

    async def clone_on(self, machine: Machine, workspace: Workspace, git: Git, commit: str) -> protocol.Clone:
        """Return a machine's clone of a repository, or raise if it has none or cannot be reached now."""
        question = protocol.CloneQuestion(name=workspace.name, commits=await off_loop(packs.landmarks, git, commit))
        return await self.machines.ask(machine, "task-clone", question.packed(), protocol.Clone)

    async def prompt(
        self, attempt: Attempt, worktree: Worktree, prompt: Prompt, files: Mapping[str, bytes]
    ) -> tuple[int, int]:
        far = _far(attempt)
        if far.mirrored is None and attempt.state.turn is None:
            await self._await_setup(worktree)
            far.mirrored = await self._revision(worktree)
            await self.attempts.save_durably(attempt)
        who = describe_caller(attempt.options.asker.caller(self.panes))
        git = (await self.worktrees.existing(worktree)).git
        commit = (
            await off_loop(git.commit, worktree.base if attempt.is_from_forge else attempt.options.base)
            or worktree.start
        )
        name = self.workspaces[worktree.workspace].name
        question = protocol.CloneQuestion(name=name, commits=await off_loop(packs.landmarks, git, commit))
        clone = await self._ask(attempt, "task-clone", question, protocol.Clone)
        if clone.shared not in question.commits:
            raise UnsupportedError(f"The answer from {far.machine_name} names a commit that it was not asked about.")
        advice = f"run `git fetch` in the clone on {far.machine_name}"
        pack = await off_loop(packs.pack, git, commit, clone.shared, MAX_UPLOAD, advice)
        branch = short_ref(attempt.options.base)
        base = protocol.Base(
            worktree=far.worktree, who=who, workspace=clone.workspace, branch=branch, commit=commit, title=attempt.title
        )
        far.base_name = one_line(
            (await self._ask(attempt, "task-base", with_bytes(base, pack), protocol.BaseTaken)).name
        )
        for file, data in files.items():
            await self._ask(
                attempt, "task-file", with_bytes(protocol.File(worktree=far.worktree, name=file), data), protocol.Done
            )
        request = protocol.PromptRequest(worktree=far.worktree, who=who, prompt=prompt)
        place = await self._ask(attempt, "task-prompt", request, protocol.TurnPlace)
        return place.pane, place.turn

    async def _await_setup(self, worktree: Worktree) -> None:
        await until(
            lambda: self.worktrees.current(worktree).setup not in UNDER_WAY, self.worktrees.changed, timeout=None
        )

    async def _revision(self, worktree: Worktree) -> str:
        return (await off_loop(self.snapshots.take, await self.worktrees.existing(worktree), worktree.included)).commit

    async def turn_end(self, attempt: Attempt, turn: int) -> tuple[TurnEnded, float]:
        place = protocol.TurnPlace(pane=attempt.pane or 0, turn=turn)
        answer = await self._ask(attempt, "task-turn", place, protocol.TurnEnd)
        ended = answer.ended
        reply = ended.reply and printable(valid(clipped(ended.reply, MAX_TEXT)))
        return replace(ended, reason=ended.reason and one_line(ended.reason), reply=reply), answer.seconds

    async def next_turn(self, attempt: Attempt, pane: int, after: int) -> int:
        question = protocol.TurnPlace(pane=pane, turn=after)
        return (await self._ask(attempt, "task-next", question, protocol.TurnPlace)).turn

    async def bring_work(self, attempt: Attempt, worktree: Worktree) -> str | None:
        far = _far(attempt)
        body = await self._ask_bytes(attempt, "task-work", protocol.AboutWorktree(worktree=far.worktree).packed())
        head, _, pack = body.partition(b"\n")
        work = self.machines.read_answer(self.machine_of(attempt), protocol.Work, head)
        far.usage = work.usage
        if work.head and work.files and work.files != far.brought:
            await interruptible.completed(self._mirror(attempt, worktree, work.head, work.files, pack))
        return work.unfinished

    async def _mirror(self, attempt: Attempt, worktree: Worktree, head: str, files: str, pack: bytes) -> None:
        far = _far(attempt)
        if far.mirrored and far.mirrored != await self._revision(worktree):
            raise ChangedError(
                Sentence(
                    f"{worktree.name} has been edited here, so the newer work from {far.machine_name} is not put "
                    "over it.",
                    advice(
                        " Finish it here and use ",
                        use("task land", str(attempt.task)),
                        ", or use ",
                        use("task retry", str(attempt.task), fresh=True),
                        ".",
                    ),
                )
            )
        git = (await self.worktrees.existing(worktree)).git
        await off_loop(packs.unpack, git, pack)
        far.mirrored = None
        await self.attempts.save_durably(attempt)
        await off_loop(packs.put_in_place, git, far.brought or worktree.start, head, files)
        far.mirrored = await self._revision(worktree)
        far.brought = files
        self.attempts.save(attempt)

    def base_name(self, attempt: Attempt, worktree: Worktree) -> str:
        return _far(attempt).base_name

    async def end(self, attempt: Attempt) -> Cleared | None:
        far = _far(attempt)
        state = attempt.state
        question = protocol.End(
            worktree=far.worktree,
            ending=state.ending or "released",
            pane=attempt.pane,
            turn=state.turn,
            brought=far.brought,
        )
        answer = await self._ask(attempt, "task-end", question, protocol.Ended)
        far.usage = answer.usage or far.usage
        cleared = answer.cleared
        return cleared and replace(cleared, sentence=f"On {far.machine_name}: {one_line(cleared.sentence)}")

    async def said(
        self, attempt: Attempt, conversation: PastConversation, cursor: int | None, is_masked: bool
    ) -> protocol.Said:
        question = protocol.SaidQuestion(conversation=conversation, cursor=cursor, is_masked=is_masked)
        return await self.machines.ask(self.machine_of(attempt), "task-said", question.packed(), protocol.Said)
