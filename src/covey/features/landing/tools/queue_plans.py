"""The forms of `finish` that are about what is in the queue: `--list`, `--cancel`, `--follow` and `--log`."""

import asyncio
from dataclasses import dataclass

from covey.access.policy.policy import Risk
from covey.api.tool import Call, Plan, giving
from covey.base.errors import NotFoundError, WrongStateError
from covey.base.hints import advised, use
from covey.base.output_tail import plain_text
from covey.features.landing import outcomes
from covey.features.landing.check_excerpt import useful_part
from covey.features.landing.check_run import CheckLogs
from covey.features.landing.entries import Entries
from covey.features.landing.entry import Entry
from covey.features.landing.following import Following
from covey.features.landing.queue import LandingQueue
from covey.features.landing.tools.finish_args import FinishArgs
from covey.features.landing.views import CheckLog, EntryView, FinishAnswer, QueueListing, answer_for
from covey.features.worktrees.worktrees import Worktrees
from covey.git.names import name_list
from covey.workspace.workspaces import Workspace

# With its gaps marked, that is within what an agent is shown of any answer.
_LOG_FOR_AGENTS = 30_000
INTERRUPTED = "its finish was interrupted"


def _looking(call: Call, workspace: Workspace) -> Risk:
    return Risk(elsewhere=call.leaves(workspace.id), reads=True)


@dataclass
class QueuePlans:
    """Plans those forms."""

    worktrees: Worktrees
    entries: Entries
    queue: LandingQueue
    follower: Following
    logs: CheckLogs

    def _named(self, workspace: Workspace, names: list[str]) -> list[Entry]:
        return list(dict.fromkeys(self._one(workspace, name) for name in names))

    def _one(self, workspace: Workspace, name: str) -> Entry:
        try:
            worktree = self.worktrees.named(workspace, name)
        except NotFoundError:
            # Its worktree may have been removed as it landed.
            if gone := [one for one in self.entries if one.workspace == workspace.id and one.name == name]:
                return gone[-1]
            raise
        if entry := self.entries.of(worktree.id):
            return entry
        raise NotFoundError(
            advised(f"{worktree.name} has not been in the queue", use("finish", worktree.name), " puts it there")
        )

    def listing(self, call: Call, workspace: Workspace, names: list[str]) -> Plan[FinishAnswer]:
        chosen = [self.worktrees.named(workspace, name) for name in names] or self.worktrees.of(workspace)
        ids = {worktree.id for worktree in chosen}

        def act() -> FinishAnswer:
            return QueueListing(queue=[EntryView.of(one) for one in self.entries.outstanding() if one.worktree in ids])

        return Plan("list the landing queue", giving(act), risk=_looking(call, workspace))

    def cancelling(self, call: Call, workspace: Workspace, names: list[str]) -> Plan[FinishAnswer]:
        entries = self._named(workspace, names)
        first = entries[0]
        if first.outcome and all(entry.ended and not entry.needs_person for entry in entries):
            raise WrongStateError(f"{first.name} is not in the queue; its finish ended as {first.outcome.verdict}.")

        async def act() -> FinishAnswer:
            for entry in entries:
                if entry.needs_person:
                    self.entries.end(entry, outcomes.cancelled(entry, f"{call.caller.name} dismissed it"))
            await self.queue.cancel(entries, f"{call.caller.name} cancelled it")
            for entry in entries:
                self.entries.mark_told(entry)
            return QueueListing(queue=list(map(EntryView.of, entries)))

        is_own = all(entry.asker.key == call.caller.key and not entry.needs_person for entry in entries)
        sentence = f"take {name_list([entry.name for entry in entries])} out of the landing queue"
        return Plan(sentence, act, risk=Risk(for_leads=is_own))

    def following(self, call: Call, workspace: Workspace, args: FinishArgs) -> Plan[FinishAnswer]:
        entries = self._named(workspace, args.name)
        caller = call.caller

        async def act() -> FinishAnswer:
            follow_on_loss(call, entries, args.resumed)
            try:
                seconds = None if caller.is_owner else call.time_left(args)
                in_time = await self.follower.wait(call, entries, lambda entry: False, seconds, is_asker=args.resumed)
            except asyncio.CancelledError:
                if args.resumed:
                    await self.queue.cancel([entry for entry in entries if entry.asker.key == caller.key], INTERRUPTED)
                raise
            return answer_for(entries, len(args.name) > 1, timed_out=not in_time)

        sentence = f"wait for the landing of {name_list([entry.name for entry in entries])}"
        return Plan(sentence, act, risk=_looking(call, workspace))

    def log(self, call: Call, workspace: Workspace, name: str) -> Plan[FinishAnswer]:
        entry = self._one(workspace, name)

        def read() -> FinishAnswer:
            if entry.log is None:
                raise NotFoundError(f"No check has run in the last finish of {entry.name}.")
            whole = self.logs.read(entry.log)
            if whole is None and entry.progress.stage != "checking":
                raise NotFoundError(f"The log of the last check of {entry.name} is no longer kept.")
            if call.caller.is_owner:
                return CheckLog(name=entry.name, log=plain_text(whole or b"").rstrip())
            return CheckLog(name=entry.name, log=useful_part(whole or b"", _LOG_FOR_AGENTS))

        sentence = f"read the log of the check of {entry.name}"
        return Plan(sentence, lambda: asyncio.to_thread(read), risk=_looking(call, workspace))


def follow_on_loss(call: Call, entries: list[Entry], resumed: bool) -> None:
    """Have the calling command go on waiting with the next host, should it lose this one."""
    names = [entry.name for entry in entries]
    call.on_loss("finish", {"name": names, "follow": True, "resumed": resumed, "workspace": entries[0].workspace})
