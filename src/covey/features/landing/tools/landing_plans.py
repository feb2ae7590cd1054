"""The form of `finish` that puts worktrees in the queue, and its dry run and preview."""

import asyncio
import secrets
from dataclasses import dataclass

from covey.access.policy.policy import Risk
from covey.agents.catalog import Catalog
from covey.api.tool import Call, Plan, giving
from covey.base.errors import CoveyError
from covey.features.landing import outcomes
from covey.features.landing.admission import Admission
from covey.features.landing.entries import Entries
from covey.features.landing.entry import Asker, Entry, FinishOptions, Outcome
from covey.features.landing.following import Following
from covey.features.landing.hand_over import MAX_HAND_OVERS, HandOvers
from covey.features.landing.merge_preview import MergePreview
from covey.features.landing.preparer import Preparer
from covey.features.landing.queue import LandingQueue
from covey.features.landing.tools.finish_args import FinishArgs
from covey.features.landing.tools.queue_plans import INTERRUPTED, follow_on_loss
from covey.features.landing.unattended import UnattendedEntries, not_merged
from covey.features.landing.views import FinishAnswer, answer_for
from covey.features.worktrees.commands import WorktreeCommands
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.names import name_list
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspace

_Previews = dict[Entry, MergePreview]


@dataclass
class LandingPlans:
    """Plans that form."""

    worktrees: Worktrees
    entries: Entries
    commands: WorktreeCommands
    catalog: Catalog
    panes: Panes
    preparer: Preparer
    admission: Admission
    queue: LandingQueue
    hand_overs: HandOvers
    following: Following
    unattended: UnattendedEntries

    async def plan(self, call: Call, workspace: Workspace, args: FinishArgs) -> Plan[FinishAnswer]:
        caller = call.caller
        chosen = {one.id: one for one in [await self.worktrees.find(workspace, name) for name in args.name]}
        group = secrets.token_hex(8)
        requests = [await self._request(call, worktree, args, group) for worktree in chosen.values()]
        previews, errors = await self._preview(requests, approved=caller.is_owner)
        if errors and len(args.name) == 1:
            raise errors[requests[0]]
        what = _what(requests)
        if args.preview or (args.dry_run and not await self._goes_past_preview(previews)):
            answer = await self._predict(requests, previews, errors, len(args.name) > 1)
            risk = Risk(elsewhere=call.leaves(workspace.id), reads=True)
            return Plan(f"try merging {what}", giving(lambda: answer), risk=risk)
        if len(args.name) == 1 and requests[0].options.hand_over and previews[requests[0]].trial.conflicts:
            await self.hand_overs.recipient(requests[0])
        if not caller.is_owner:
            previews = {}

        async def act() -> FinishAnswer:
            return await self._land(call, args, requests, previews, is_lead=not caller.is_owner)

        async def act_after_card() -> FinishAnswer:
            return await self._land(call, args, requests, {}, is_lead=False)

        sentence = f"run the hooks and the check for merging {what}" if args.dry_run else f"commit and merge {what}"
        displaced = [other for entry in requests if (other := self.admission.anothers_entry(entry))]
        lines = [f"It takes the place of the finish of {one.name} by {one.asker.name}." for one in displaced]
        detail = "\n".join([self._detail(requests), *lines])
        risk = Risk(
            amounts_to="prompt" if requests[0].options.hand_over else None,
            for_leads=not (call.leaves(workspace.id) or displaced) and _is_fit_for_lead(requests, args),
        )
        return Plan(sentence, act, detail, risk=risk, stoppable=True, act_later=act_after_card)

    async def _request(self, call: Call, worktree: Worktree, args: FinishArgs, group: str) -> Entry:
        check = await self.commands.choose_check(worktree, args.check, no_check=args.no_check)
        options = FinishOptions(
            into=args.into,
            message=(args.message or "").strip() or None,
            check=check,
            is_check_given=bool(args.check or args.no_check),
            strategy=args.strategy or await self.commands.strategy(worktree),
            allowed=worktree.relative_names(args.allow or ()),
            # A diff's revision begins with the commit of its snapshot.
            seen=args.seen.partition(" ")[0] if args.seen else None,
            force=args.force,
            dry_run=args.dry_run,
            hand_over=bool(args.hand_over or args.agent or args.pane),
            pane=self.panes.find(args.pane).id if args.pane else None,
            agent=self.catalog.named(args.agent).id if args.agent else None,
            remove=args.remove,
        )
        return Entry.for_worktree(worktree, options, Asker.of(call.caller), group)

    async def _preview(self, requests: list[Entry], approved: bool) -> tuple[_Previews, dict[Entry, CoveyError]]:
        previews = {}
        errors = {}

        async def preview(entry: Entry) -> None:
            try:
                previews[entry] = await self.preparer.preview(entry, approved)
            except CoveyError as error:
                errors[entry] = error

        await asyncio.gather(*map(preview, requests))
        return previews, errors

    async def _goes_past_preview(self, previews: _Previews) -> bool:
        """Whether a dry run has more to try than a preview does: a stack, a rebase, a check or a hook."""
        for entry, preview in previews.items():
            if len(previews) > 1 or entry.options.strategy == "rebase" or entry.check:
                return True
            if await self.preparer.hooks_for(entry, preview):
                return True
        return False

    async def _predict(
        self, requests: list[Entry], previews: _Previews, errors: dict[Entry, CoveyError], is_several: bool
    ) -> FinishAnswer:
        """Return the answer as far as it can be told without running a hook or the check."""
        for entry, error in errors.items():
            entry.answer_at_once(outcomes.failed(error))
        for entry, preview in previews.items():
            found = await self.admission.look(entry, preview)
            ready = outcomes.passed_preview(entry, preview.trial.undecided)
            entry.answer_at_once(found if isinstance(found, Outcome) else ready)
        return answer_for(requests, is_several)

    async def _land(
        self, call: Call, args: FinishArgs, requests: list[Entry], previews: _Previews, is_lead: bool
    ) -> FinishAnswer:
        is_several = len(args.name) > 1
        entries = await self.admission.admit(requests, previews, is_lead)
        if not args.dry_run and not args.no_wait:
            follow_on_loss(call, entries, resumed=True)
        # A single worktree that is known to conflict is answered with the turn of its hand-over.
        ends_with_turn = not is_several and entries[0].progress.stage == "handed over"

        def is_over(entry: Entry) -> bool:
            if ends_with_turn:
                return entry.turn is not None
            check = entry.options.check
            awaits_card = check and not check.allowed and entry.progress.stage == "committing"
            return bool(entry.progress.approval) or (args.no_wait and not awaits_card)

        for entry in entries:
            entry.progress.is_recorded_by_call = not args.no_wait
        # A lead's call has no card to answer `pending` with, and its client may give up on a long silence.
        seconds = call.time_left(args) if is_lead and not args.dry_run else None
        in_time = True
        try:
            in_time = await self.following.wait(call, entries, is_over, seconds, is_asker=True)
        except asyncio.CancelledError:
            await self.queue.cancel([one for one in entries if one.asker.key == call.caller.key], INTERRUPTED)
            if not any(entry.outcome and entry.outcome.verdict == "merged" for entry in entries):
                raise
        finally:
            for entry in entries:
                entry.progress.is_recorded_by_call = False
        self._tell_owner_of_stops(call, entries)
        answer = answer_for(entries, is_several, timed_out=not in_time)
        if args.dry_run:
            await self.queue.cancel(entries, "its dry run was not waited for")
        return answer

    def _tell_owner_of_stops(self, call: Call, entries: list[Entry]) -> None:
        """Tell the owner if another's request has failed, since the card that allowed it has long gone."""
        stopped = [entry for entry in entries if entry.ended and entry.outcome and entry.outcome.is_stop]
        if stopped and not call.caller.is_owner:
            names = name_list([entry.name for entry in stopped])
            self.unattended.tell_owner(not_merged(stopped[0]) if len(stopped) == 1 else f"{names} were not merged.")

    def _detail(self, requests: list[Entry]) -> str:
        """Return what the card shows beneath its sentence."""
        options = requests[0].options
        checks = dict.fromkeys(f"First it runs: {one.check}" if one.check else "No check runs." for one in requests)
        lines = [options.message, *checks]
        if len(requests) > 1:
            lines += [f"{one.name} into {one.into}" for one in requests]
        if options.strategy != "merge":
            lines.append(f"It lands by a {options.strategy}.")
        if options.force:
            lines.append("It goes ahead even if an agent there is in a turn.")
        if options.allowed:
            lines.append(f"These may hold secrets or conflict markers: {', '.join(options.allowed)}")
        if options.hand_over:
            pane = self.panes.get(options.pane)
            to = pane.handle if pane else "the worktree's agent"
            lines.append(f"A conflict or a failed check goes to {to} as a prompt, up to {MAX_HAND_OVERS} times.")
        if agent := self.catalog.get(options.agent):
            lines.append(f"Where no agent works, {agent.name} is started for that.")
        if options.remove:
            lines.append("Afterwards the worktree is removed, and its idle panes are closed.")
        return "\n".join(filter(None, lines))


def _what(requests: list[Entry]) -> str:
    names = name_list([entry.name for entry in requests])
    bases = name_list(dict.fromkeys(entry.into for entry in requests))
    return f"the worktree {names} into {bases}" if len(requests) == 1 else f"the worktrees {names} into {bases}"


def _is_fit_for_lead(requests: list[Entry], args: FinishArgs) -> bool:
    """Whether a request leaves every guard in place: the owner's check, the base, and what may be merged."""
    overrides = (args.check, args.into, args.force, args.allow, args.pane, args.agent, args.remove)
    return not any(overrides) and all(entry.options.check and entry.options.check.allowed for entry in requests)
