"""The cards for what on a board waits for the person, and the notice that a run has finished."""

import asyncio
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from covey.access.approvals.cards import DISMISS, Card, Choice
from covey.access.approvals.lasting_cards import LastingCards
from covey.access.approvals.queue import Approvals
from covey.access.identity.callers import Guest
from covey.base.redact import redact
from covey.base.signals import Throttle
from covey.features.board.attempt_machine import Retried
from covey.features.board.attempts import Attempt, Attempts
from covey.features.board.races import Race, RaceRecords
from covey.features.board.runner import Runner
from covey.features.board.runs import Run, Runs
from covey.features.board.scheduler import Scheduler
from covey.features.board.steps.ending import SENDER
from covey.features.board.wording import describe
from covey.features.machines.machines import Machines
from covey.features.notifications.alerts import Alerts
from covey.features.rooms.tasks import Tasks
from covey.git.names import name_list

_SPEAKER = Guest("covey board", "the board")
_OUTPUT_LINES = 8
HELD_SECONDS = 60
"""How long a task waits for a link, or for its agent's input box, before the person is told."""


@dataclass
class BoardCards:
    """Keeps a card up for as long as its reason lasts."""

    attempts: Attempts
    runs: Runs
    races: RaceRecords
    tasks: Tasks
    runner: Runner
    scheduler: Scheduler
    approvals: Approvals
    alerts: Alerts
    machines: Machines

    def resume(self) -> None:
        cards = LastingCards(self.approvals)
        # Later, since a change may be a card's own choice at work.
        updating = Throttle(lambda: cards.show_only(self._cards()))
        for changed in self.attempts.changed, self.runs.changed, self.races.changed:
            changed.connect(lambda: updating.ask(0))
        self.machines.changed.connect(lambda: updating.ask(0))
        self.attempts.noted.connect(lambda _: asyncio.get_running_loop().call_later(HELD_SECONDS + 1, updating.ask, 0))
        self.attempts.moved.connect(self._tell_if_finished)
        cards.show_only(self._cards())

    def _cards(self) -> Iterator[Card]:
        yield from (self._of_run(run) for run in self.runs if run.paused and run.needs_person)
        for run in filter(self.scheduler.waits_for_links, self.runs):
            sentence = (
                f"The board starts nothing until it reaches {name_list(list(filter(None, run.options.machines)))}."
            )
            yield self._card(("links", run.id), sentence, "`machine list` says why.", DISMISS)
        for attempt in self.attempts:
            note = self.attempts.note_of(attempt)
            if attempt.stage and note and note.is_silent and time.time() >= note.since + HELD_SECONDS:
                sentence = f"Task {attempt.task} ({attempt.title}) is held up. {note.text}"
                yield self._card(("held", attempt.id, note.since), sentence, "", DISMISS)
        alone = [one for one in self.attempts if not one.is_in_race]
        yield from (self._of_stuck(one) for one in alone if one.stage == "stuck" and not one.is_told)
        ready = [one for one in alone if one.stage == "ready"]
        if not all(one.is_told for one in ready):
            yield self._of_ready(ready)
        yield from (
            self._of_race(one) for one in self.races if self.races.status(one) == "finished" and not one.is_told
        )

    def _card(self, single: object, sentence: str, detail: str, *choices: Choice) -> Card:
        return Card(_SPEAKER, "task", redact(sentence), redact(detail), kind="notice", choices=choices, single=single)

    def _of_run(self, run: Run) -> Card:
        dismiss = replace(DISMISS, then=partial(self.runs.dismiss, run))
        go_on = Choice("resume", "Go on", "allowed", then=partial(self.scheduler.go_on, run))
        return self._card(
            ("run", run.id), f"The board has paused, and starts nothing new. {run.paused}", "", dismiss, go_on
        )

    def _dismissal(self, attempts: list[Attempt]) -> Choice:
        def dismiss() -> None:
            for attempt in attempts:
                attempt.is_told = True
                self.attempts.save(attempt)

        return replace(DISMISS, then=dismiss)

    def _of_stuck(self, attempt: Attempt) -> Card:
        label = {"question": "Let it decide", "takeover": "Hand it back"}.get(attempt.state.cause or "", "Try again")
        retry = Choice("retry", label, "allowed", then=partial(self.runner.apply, attempt, Retried()))
        output = attempt.check.output if attempt.check and attempt.state.cause == "problem" else None
        detail = "\n".join((output or "").split("\n")[-_OUTPUT_LINES:])
        if attempt.state.cause == "question":
            detail = f"Answer it in its pane, or with `task retry {attempt.task} ANSWER`."
        sentence = f"Task {attempt.task} ({attempt.title}) is stuck. {describe(attempt)}"
        return self._card(("attempt", attempt.id, attempt.since), sentence, detail, self._dismissal([attempt]), retry)

    def _of_ready(self, ready: list[Attempt]) -> Card:
        sentence = f"Task {ready[0].task} ({ready[0].title}) is ready to land."
        if len(ready) > 1:
            sentence = f"Tasks {name_list([str(one.task) for one in ready])} are ready to land."
        detail = "Look at the work on the board, or with `task show ID` and `task diff ID`. `task land ID` lands it."
        return self._card(("ready", *((one.id, one.since) for one in ready)), sentence, detail, self._dismissal(ready))

    def _of_race(self, race: Race) -> Card:
        winner = race.verdict.winner if race.verdict else None
        sentence = f"The race for task {race.task} has finished."
        if winner:
            sentence += f" The judge chose {winner}."
        detail = "Compare the entries on the board, or with `race show`. `race pick NAME` lands one."
        return self._card(("race", race.id), sentence, detail, replace(DISMISS, then=partial(self.races.dismiss, race)))

    def _tell_if_finished(self, attempt: Attempt) -> None:
        runs = self.runs.in_room(attempt.room)
        if runs and attempt.state.step == "ended" and attempt.state.ending == "landed" and not attempt.is_in_race:
            is_over = all(one.stage == "stuck" for one in self.attempts.in_room(attempt.room))
            if is_over and not any(run.paused or self.scheduler.is_going(run) for run in runs):
                tasks = self.tasks.in_runs(attempt.room)
                done = sum(task.done is not None for task in tasks)
                self.alerts.tell_owner(SENDER, f"The run has finished, with {done:,} of {len(tasks):,} tasks done.")
