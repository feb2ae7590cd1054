"""Running each new worktree's set-up command."""

import asyncio
from contextlib import suppress
from pathlib import Path

from covey.access.approvals.queue import Approval, Approvals
from covey.base.errors import CoveyError
from covey.base.hints import advice, use
from covey.base.ids import Sentence, joined
from covey.base.signals import background, until
from covey.base.waits import awaiting
from covey.features.panes.isolation import TROUBLE_SUFFIX, setup_note
from covey.features.worktrees import disposable
from covey.features.worktrees.commands import WorktreeCommand, WorktreeCommands
from covey.features.worktrees.worktrees import SetupState, Worktree, Worktrees
from covey.git.discovery import MARK
from covey.git.program import off_loop
from covey.home import set_flag
from covey.store.database import Database

# How long a caller, and an agent that is to start there, wait for it. Agents give up on a call after 60 s.
WAIT_SECONDS = 40.0
UNDER_WAY = ("waiting", "running")


def unready_file(worktree: Worktree) -> Path:
    """Return the file that is there while a worktree's set-up is under way, for the programs that wait for that."""
    return Path(worktree.gitdir, f"{MARK}-setup")


def _hold(worktree: Worktree) -> None:
    set_flag(str(unready_file(worktree)), True)


def _release(worktree: Worktree, state: SetupState, detail: str = "") -> None:
    """Let the programs that wait for a set-up start, and leave word for them if it did not succeed."""
    note = Path(f"{unready_file(worktree)}{TROUBLE_SUFFIX}")
    with suppress(OSError):
        if trouble := _trouble(worktree.name, state, detail):
            note.write_text(setup_note(trouble), "utf-8", "replace")
        else:
            note.unlink()
    set_flag(str(unready_file(worktree)), False)


def _trouble(name: str, state: SetupState, detail: str | None) -> str | None:
    again = Sentence(advice(use("worktree setup", name), " runs it again."))
    return {
        "waiting": detail,
        "running": "Its set-up command is still running.",
        "denied": "Its set-up command has not run: the owner did not allow it.",
        "failed": joined(" ", filter(None, ("Its set-up command did not succeed.", detail, again))),
    }.get(state)


class SetupRunner:
    """Runs set-up commands, and records how each is getting on."""

    def __init__(
        self, worktrees: Worktrees, commands: WorktreeCommands, approvals: Approvals, database: Database
    ) -> None:
        self._database = database
        self._worktrees = worktrees
        self._commands = commands
        self._approvals = approvals
        self._running: dict[int, asyncio.Task[None]] = {}
        self._details: dict[int, str] = {}
        self.outputs: dict[int, str] = {}
        """The end of what each failed command wrote. It may hold secrets, so it is not stored."""
        self.cards: dict[int, int] = {}
        """The card that each worktree's command has waited for."""
        worktrees.removed.connect(self._forget)

    async def run(self, worktree: Worktree) -> Worktree:
        """Start the command unless it is running, and wait a while for it, but not for the owner's approval."""
        await self.start(worktree)
        if self._worktrees.current(worktree).setup == "running" and worktree.id in self._running:
            with awaiting(f"Running the set-up command of {worktree.name}"):
                await asyncio.wait([self._running[worktree.id]], timeout=WAIT_SECONDS)
        return self._worktrees.current(worktree)

    async def start(self, worktree: Worktree) -> None:
        if worktree.id not in self._running and not worktree.is_foreign:
            try:
                command = await self._commands.find(worktree, "setup")
                if command:
                    await off_loop(_hold, worktree)
                elif worktree.setup != "none":
                    await off_loop(_release, worktree, "none")
                self._start(worktree, command)
            except CoveyError as error:
                await off_loop(_release, worktree, "failed", str(error))
                self.outputs.pop(worktree.id, None)
                self._set_state(worktree, "failed", str(error))

    def _start(self, worktree: Worktree, command: WorktreeCommand | None) -> None:
        # Another call may have started it while the command was being read.
        if worktree.id in self._running:
            return
        self.outputs.pop(worktree.id, None)
        if command is None:
            if worktree.setup != "none":
                self._set_state(worktree, "none")
            return
        approval = None if command.allowed else self._commands.ask(worktree, command)
        if approval:
            self.cards[worktree.id] = approval.id
            waits = "Its set-up command has not run: it waits for the owner, as approval "
            self._set_state(worktree, "waiting", Sentence(waits, approval.id, "."))
        else:
            self._set_state(worktree, "running")
        task = background(self._run_and_release(worktree, command, approval))
        self._running[worktree.id] = task
        task.add_done_callback(lambda _: self._running.pop(worktree.id))

    async def _run_and_release(self, worktree: Worktree, command: WorktreeCommand, approval: Approval | None) -> None:
        # A host that ends cancels this, and what waits must go on waiting for the next host's run.
        state, detail = await self._run(worktree, command, approval)
        await off_loop(_release, worktree, state, detail)

    async def _run(
        self, worktree: Worktree, command: WorktreeCommand, approval: Approval | None
    ) -> tuple[SetupState, str]:
        """Run the command once it is allowed. Store how that ended, and return it."""
        if approval:
            await until(lambda: approval.finished, self._approvals.changed, timeout=None)
            self._set_state(worktree, "running" if approval.granted else "denied")
            if not approval.granted:
                return "denied", ""
        try:
            checkout = await self._worktrees.existing(worktree, changing=False)
            worktree = self._worktrees.current(worktree)
            ignored = await off_loop(disposable.ignored_in, checkout.git)
            # What an earlier run made, and nothing else has changed, this one may make again.
            ignored -= await off_loop(disposable.among, worktree, ignored & worktree.made_by_setup.keys())
            ran = await command.run(worktree.folder, {**checkout.git.env, **worktree.variables})
            made = await off_loop(disposable.made_since, checkout.git, ignored)
        except CoveyError as error:
            return self._conclude(worktree, "failed", str(error))
        self._database.write_behind.add(lambda: self._worktrees.update(worktree, made_by_setup=made))
        if ran.code:
            self.outputs[worktree.id] = ran.output
        return self._conclude(worktree, "failed" if ran.code else "done", f"It exited with {ran.code}.")

    def _conclude(self, worktree: Worktree, state: SetupState, detail: str) -> tuple[SetupState, str]:
        """Return how a command ended. Store that once the disk has room, unless it is running again by then."""
        task = asyncio.current_task()

        def store() -> None:
            if self._running.get(worktree.id, task) is task:
                self._set_state(worktree, state, detail)

        self._database.write_behind.add(store)
        return state, detail

    def _set_state(self, worktree: Worktree, state: SetupState, detail: str = "") -> None:
        self._details[worktree.id] = detail
        self._worktrees.update(worktree, setup=state)

    def trouble(self, worktree: Worktree) -> str | None:
        """Return why a worktree is not ready to use."""
        if worktree.is_foreign:
            return Sentence(
                "Its code is from someone else's fork, so no set-up has run and no file was copied in. Once you have "
                "read it, ",
                advice(use("worktree setup", worktree.name), " runs", in_page="run"),
                " the set-up.",
            )
        return _trouble(worktree.name, worktree.setup, self._details.get(worktree.id))

    async def stop(self, worktree: Worktree) -> None:
        if task := self._running.get(worktree.id):
            task.cancel()
            await asyncio.wait([task])
            await self._fail(worktree, "It was stopped.")

    async def give_up(self, worktree: Worktree) -> None:
        """Record that a set-up which an earlier host was running will not be run again."""
        await self._fail(worktree, "Covey was restarted meanwhile.")

    async def _fail(self, worktree: Worktree, detail: str) -> None:
        self._conclude(worktree, "failed", detail)
        await off_loop(_release, worktree, "failed", detail)

    def _forget(self, worktree: Worktree) -> None:
        self.outputs.pop(worktree.id, None)
        self._details.pop(worktree.id, None)
        self.cards.pop(worktree.id, None)
