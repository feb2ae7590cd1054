"""Keep each pane's state current, by looking again whenever there is new evidence."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal

from covey.agents import hooks
from covey.agents.catalog import Catalog
from covey.agents.catalog.definition import Agent, InputBox
from covey.agents.delivery.own_text import Leftover
from covey.agents.delivery.transcript_lag import TranscriptLag
from covey.agents.detect import permission_mode
from covey.agents.detect.foreground import ForegroundProbe
from covey.agents.detect.input_box import Box
from covey.agents.detect.running_agent import RunningAgent
from covey.agents.detect.state import BACKGROUND_JOB, Evidence, Foreground, Hook, Judgement, judge, look_at
from covey.agents.detect.subagents import Subagents
from covey.agents.detect.usage import UsageTracker
from covey.agents.hooks.events import Conversing, Event, Started, Subagent
from covey.agents.hooks.requests import Opening
from covey.agents.json_access import Record
from covey.agents.launch import arguments
from covey.base.retry import RETRY_SECONDS
from covey.base.signals import Signal, Throttle
from covey.terminal.screen.program_status import ROOT, StatusReport
from covey.workspace.pane import Pane

# A frame may arrive in several reads. Anyone who needs the state sooner asks for it.
AGENT_DELAY = 0.01
# Other panes flood, and their state is only which process is in front.
OTHER_DELAY = 0.1
# While one program there keeps writing, all that can change unannounced is its folder or its command line.
STREAM_DELAY = 1.0
# A program that opens a synchronized update and never closes it is drawn anyway after this long, as terminals do.
SYNC_LIMIT = 1.0
# An agent that asks whether it may report, and misses the answer, never reports. Claude can, on waking from Ctrl-Z.
PROMISE_SECONDS = 5.0
SUBAGENT = "subagent"


class Watcher:
    def __init__(self, pane: Pane, catalog: Catalog) -> None:
        self.pane = pane
        self.occupant = RunningAgent(pane, catalog)
        self.front = ForegroundProbe(pane, self.occupant)
        self.subagents = Subagents()
        self.transcript_lag = TranscriptLag(self.occupant)
        self.gauge = UsageTracker(self.occupant, self.transcript_lag)
        self.changed: Signal[()] = Signal()
        self.gauge.changed.connect(self.changed.emit)
        self.heard: Signal[Event] = Signal()
        self.heard.connect(self.transcript_lag.hear)
        self.verdict = Judgement("unknown")
        self.evidence = Evidence("other")
        self.unseen = False
        self.hooks_work = False
        self.dialogs = 0
        """Counts each time the agent's input box goes, so that one dialog can be told from the next."""
        self.leftover = Leftover(pane)
        self.awaits_paste = False
        """Text has been pasted, and its box may still look empty."""
        self.stop_requested = False
        """Covey has pressed the key that stops the turn in hand."""
        self.setback: Literal["interrupted", "failed"] | None = None
        """How the latest turn ended, if it is known to have had no answer."""
        self._hook: Hook | None = None
        self._holds = 0
        self._stale = True
        self._looked: tuple[object, float] = None, 0.0
        self._was_busy = False
        self._drawing_since: float | None = None
        self._later = Throttle(self._look_again)
        self._promise = Throttle(self._stop_expecting_reports)
        pane.terminal.output.connect(self._poke)
        pane.terminal.resized.connect(self._poke)
        pane.terminal.reported.connect(self._reported)
        pane.terminal.shell.belongs_to(pane.pid)
        pane.changed.connect(self._touched)
        self.refresh()

    def close(self) -> None:
        """The terminal outlives a pane whose closing is undone, and gets another watcher then."""
        self.pane.terminal.output.disconnect(self._poke)
        self.pane.terminal.resized.disconnect(self._poke)
        self.pane.terminal.reported.disconnect(self._reported)
        self._later.cancel()
        self._promise.cancel()

    @property
    def agent(self) -> Agent | None:
        return self.occupant.agent

    @property
    def shape(self) -> InputBox | None:
        """What its agent's input box looks like."""
        return self.agent.input if self.agent else None

    @property
    def box(self) -> Box | None:
        """The input box that the verdict is about."""
        look = self.evidence.look
        return look.box if look and self.verdict.box else None

    @property
    def runs_agent(self) -> bool:
        return self.agent is not None and not self.pane.ended

    def _poke(self, _: object = None) -> None:
        self._stale = True
        self._later.ask(AGENT_DELAY if self.agent else OTHER_DELAY)

    def _look_again(self) -> None:
        terminal, now = self.pane.terminal, time.time()
        signs = terminal.foreground, terminal.shell.log.phase, terminal.reports
        streams = not self.agent and now - terminal.active < OTHER_DELAY / 2
        if streams and signs == self._looked[0] and 0 <= now - self._looked[1] < STREAM_DELAY:
            self._later.ask(OTHER_DELAY)
        else:
            self._looked = signs, now
            self.refresh()

    def _reported(self, report: StatusReport) -> None:
        if report.state == "blocked":
            self.dialogs += 1
        elif report.id == ROOT and report.state == "working":
            self._was_busy = True
        elif report.id != ROOT and report.state != "working":
            # A subagent that is interrupted has no hook for its end.
            self._subagent(Subagent(report.id.rpartition("/")[2], ended=True))
        self._later.cancel()
        self._later.ask(AGENT_DELAY)

    def _subagent(self, news: Subagent) -> None:
        self.subagents.hear(news)
        self._poke()
        self.changed.emit()

    def _stop_expecting_reports(self) -> None:
        self.pane.terminal.promised_reports = False
        self._poke()

    def _touched(self) -> None:
        self.leftover.notice_keys(self.verdict)
        self._poke()
        if self.pane.ended:
            self.refresh()

    def hook(self, payload: Record, pid: int) -> list[Opening]:
        if self.agent is None:
            self.now()
        if self.agent is None or self.agent.hooks is None or not self.occupant.ran(pid):
            return []
        # The agent waits for its hook, so whatever it wrote before is already there, and must be taken first.
        self.pane.terminal.catch_up()
        self.hooks_work = True
        openings = []
        for news in hooks.load(self.agent.hooks).news(payload):
            if isinstance(news, Opening):
                openings.append(news)
            elif isinstance(news, Conversing):
                self.occupant.converses(news.conversation)
                # Only here, as a subagent may have a mode of its own.
                self._skips(permission_mode.told(self.agent.approvals, payload, self.occupant.says_it_skips))
            elif isinstance(news, Subagent):
                self._subagent(news)
            else:
                if isinstance(news, Started):
                    self.occupant.took(news.prompt)
                    self.setback = None
                else:
                    self.turn_ended(news.how)
                self._hook = "started" if isinstance(news, Started) else news.left_running or "finished"
                self.heard.emit(news)
                self._poke()
        return openings

    def turn_ended(self, how: str) -> None:
        """Take word of how the latest turn ended. An agent that reports no state looks the same after any end."""
        self.setback = "interrupted" if how == "interrupted" else "failed" if how == "failed" else None
        self._poke()
        if self.setback == "interrupted":
            self.unseen = False
        if self.setback:
            self.changed.emit()

    def _skips(self, said: bool | None) -> None:
        before, self.occupant.says_it_skips = self.occupant.skips_approvals, said
        if self.occupant.skips_approvals != before:
            self.changed.emit()

    @contextmanager
    def holding(self) -> Iterator[None]:
        """While a hook waits for the person, the agent looks as if it worked."""
        self._hold(1)
        try:
            yield
        finally:
            self._hold(-1)

    def _hold(self, more: int) -> None:
        self._holds += more
        self.dialogs += 1
        self._stale = True
        self.refresh()

    @property
    def is_headless(self) -> bool:
        record = self.pane.record
        return bool(record.answer_file or (self.agent and arguments.runs_once(self.agent, record.args)))

    def seen(self) -> None:
        if self.unseen:
            self.unseen = False
            self.changed.emit()

    @property
    def drawing(self) -> bool:
        """The program is part-way through a frame, so its screen cannot be trusted yet."""
        if self.pane.ended or not self.pane.terminal.screen.synchronizing:
            self._drawing_since = None
            return False
        self._drawing_since = self._drawing_since or time.monotonic()
        return time.monotonic() - self._drawing_since < SYNC_LIMIT

    def now(self) -> Judgement:
        """The verdict on everything written so far, for whoever is about to type."""
        self.pane.terminal.catch_up()
        self._stale = True
        return self.refresh()

    def current(self) -> Judgement:
        """The verdict for a listing. A shell can start its next program without writing anything."""
        if self.evidence.foreground == "command" and not self.pane.ended and self.front.may_have_changed():
            self._stale = True
        return self.refresh()

    def refresh(self) -> Judgement:
        if not self._stale:
            return self.verdict
        if self.drawing:
            self._later.ask(AGENT_DELAY)
            return self.verdict
        self._stale = False
        before = (self.verdict, self.agent, self.pane.record.cwd, self.pane.program)
        try:
            self.evidence = self._gather()
            verdict = self._judge()
        except OSError as error:
            self._stale, verdict = True, Judgement("unknown", because=f"its processes cannot be seen: {error.strerror}")
            self._later.ask(RETRY_SECONDS)
        self._settle(verdict)
        if self.agent and self.evidence.look and self.evidence.foreground == "agent":
            self._skips(permission_mode.shown(self.agent.approvals, self.evidence.look, self.occupant.says_it_skips))
        if (self.verdict, self.agent, self.pane.record.cwd, self.pane.program) != before:
            self.changed.emit()
        return self.verdict

    def _judge(self) -> Judgement:
        if self.evidence.foreground != "gone" and self.occupant.suspended:
            return Judgement("unknown", "suspended", because="its process is stopped")
        if self.evidence.foreground != "gone" and self.pane.record.answer_file:
            return Judgement("working", because="it runs one task, headless")
        verdict = judge(self.agent, self.evidence)
        if self._holds and (verdict.state in ("working", "unknown") or self.subagents.running) and self.runs_agent:
            return Judgement("blocked", "permission", verdict.box, "its hook waits for the person's word")
        if verdict.state == "idle" and self.subagents.running:
            return replace(verdict, reason=SUBAGENT)
        if verdict.state == "idle" and self.setback == "failed" and self.agent and ROOT not in self.evidence.reports:
            return replace(verdict, reason="error")
        return verdict

    def _settle(self, verdict: Judgement) -> None:
        if self.verdict.box and not verdict.box:
            self.dialogs += 1
        if verdict.state == "working" and self.verdict.state == "idle" and not self.hooks_work:
            self.setback = None
        self.verdict = verdict
        if self.agent or self.gauge.usage:
            look, resting = self.evidence.look, verdict.state == "idle"
            self.gauge.notice(
                (self.agent and verdict.state, self.evidence.reports.get(ROOT), resting and look and look.title)
            )
        if verdict.state == "idle" and verdict.reason == BACKGROUND_JOB:
            # The screen has said what a hook would have, and a draft is about to hide that.
            self._hook = "jobs"
        if verdict.state == "working":
            self._was_busy, self.unseen = self.agent is not None, False
        elif verdict.state == "idle" and self._was_busy:
            # It is not done while anything that it started runs.
            if verdict.reason not in (BACKGROUND_JOB, SUBAGENT):
                report = self.evidence.reports.get(ROOT)
                self._was_busy = False
                self.unseen = report.state != "idle" if report else self.setback != "interrupted"
            # An interrupted turn may have no hook for its end.
            self._hook = "finished" if self._hook == "started" else self._hook

    def _gather(self) -> Evidence:
        terminal = self.pane.terminal
        if self.pane.ended:
            # A pane that was only closed may be brought back, with its command still running.
            if self.pane.exit_code is not None and (unfinished := terminal.shell.log.unfinished):
                terminal.shell.finish(unfinished[0], self.pane.exit_code)
            return Evidence("gone")
        foreground = self._foreground()
        if foreground == "shell" and not self.agent:
            # A program that was killed had no chance to take back its reports.
            terminal.reports, terminal.promised_reports = {}, False
        if terminal.promised_reports and ROOT not in terminal.reports:
            self._promise.ask(PROMISE_SECONDS)
        look = look_at(terminal.screen, self.agent.input) if self.agent else None
        return Evidence(foreground, terminal.reports, self._hook, look, terminal.promised_reports)

    def _foreground(self) -> Foreground:
        run = self.occupant.group
        try:
            return self.front.look()
        finally:
            if self.occupant.group != run:
                self._hook, self.hooks_work, self.subagents, self._was_busy = None, False, Subagents(), False
                self.setback = None
