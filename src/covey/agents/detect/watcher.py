"""Keep each pane's state current, by looking again whenever there is new evidence."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal

from covey.agents import debug_log, hooks
from covey.agents.catalog import Catalog
from covey.agents.catalog.definition import Agent, InputBox
from covey.agents.delivery.own_text import Leftover
from covey.agents.delivery.transcript_lag import TranscriptLag
from covey.agents.detect import permission_mode
from covey.agents.detect.foreground import ForegroundProbe
from covey.agents.detect.input_box import Box
from covey.agents.detect.running_agent import RunningAgent
from covey.agents.detect.state import BACKGROUND_JOB, SUBAGENT, Evidence, Foreground, Hook, Judgement, judge, look_at
from covey.agents.detect.subagents import Subagents
from covey.agents.detect.usage import UsageTracker
from covey.agents.hooks.events import Event, InConversation, Started, Subagent
from covey.agents.hooks.requests import HookRequest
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


class Watcher:
    """Gathers the evidence about one pane, has `state.judge` judge it, and signals each change.

    A watcher has two timers:

    - `_judge_timer` judges new evidence, after `AGENT_DELAY` or `OTHER_DELAY`. It is set again while a frame is half
      drawn (for `SYNC_LIMIT` at most), while one program floods (`STREAM_DELAY`), and while processes cannot be seen.
    - `_promise_timer` ends the wait for a first report that the agent has promised, after `PROMISE_SECONDS`.
    """

    def __init__(self, pane: Pane, catalog: Catalog) -> None:
        self.pane = pane
        self.running_agent = RunningAgent(pane, catalog)
        self.foreground = ForegroundProbe(pane, self.running_agent)
        self.subagents = Subagents()
        self.transcript_lag = TranscriptLag(self.running_agent)
        self.usage_tracker = UsageTracker(self.running_agent, self.transcript_lag)
        self.changed: Signal[()] = Signal()
        self.heard: Signal[Event] = Signal()
        """A hook has told of a turn's start or end."""
        self.judgement = Judgement("unknown")
        self.evidence = Evidence("other")
        self.unseen = False
        """The agent has finished a turn, and the person has not looked since."""
        self.is_continued_by_covey = False
        """Covey itself goes on from the turn in hand, so its end is no news to the person."""
        self.hooks_work = False
        self.dialogs = 0
        """Counts each time the agent's input box goes, so that one dialog can be told from the next."""
        self.leftover = Leftover(pane)
        self.awaits_paste = False
        """Text has been pasted, and its box may still look empty."""
        self.prompts_wait_for: str | None = None
        """Why no prompt may be typed here yet, for a reason that lies outside the pane."""
        self.stop_requested = False
        """Covey has pressed the key that stops the turn in hand."""
        self.unanswered_end: Literal["interrupted", "failed"] | None = None
        """How the latest turn ended, if it is known to have had no answer."""
        self._hook: Hook | None = None
        self._waiting_hooks = 0
        self._stale = True
        self._was_busy = False
        self._stream_signs: object = None
        """What showed which program was writing, when the timer last had the pane judged."""
        self._stream_judged = 0.0
        self._drawing_since: float | None = None
        self._judge_timer = Throttle(self._judge_unless_streaming)
        self._promise_timer = Throttle(self._stop_expecting_reports)
        self.usage_tracker.changed.connect(self._on_usage)
        self.heard.connect(self.transcript_lag.hear)
        pane.terminal.output.connect(self._judge_soon)
        pane.terminal.resized.connect(self._judge_soon)
        pane.terminal.reported.connect(self._on_report)
        pane.terminal.shell.belongs_to(pane.pid)
        pane.changed.connect(self._on_keys_or_end)
        self.refresh()

    def close(self) -> None:
        """Let go of the terminal. It outlives a pane whose closing is undone, and gets another watcher then."""
        self.pane.terminal.output.disconnect(self._judge_soon)
        self.pane.terminal.resized.disconnect(self._judge_soon)
        self.pane.terminal.reported.disconnect(self._on_report)
        self._judge_timer.cancel()
        self._promise_timer.cancel()

    @property
    def agent(self) -> Agent | None:
        return self.running_agent.agent

    @property
    def shape(self) -> InputBox | None:
        """What the agent's input box looks like."""
        return self.agent.input if self.agent else None

    @property
    def box(self) -> Box | None:
        """The input box that the judgement is about."""
        look = self.evidence.look
        return look.box if look and self.judgement.box else None

    @property
    def runs_agent(self) -> bool:
        return self.agent is not None and not self.pane.ended

    @property
    def is_headless(self) -> bool:
        record = self.pane.record
        return bool(record.answer_file or (self.agent and arguments.runs_once(self.agent, record.args)))

    @property
    def drawing(self) -> bool:
        """Whether the program is part-way through a frame, so that its screen cannot be trusted yet."""
        if self.pane.ended or self.pane.asleep or not self.pane.terminal.screen.synchronizing:
            self._drawing_since = None
            return False
        if self._drawing_since is None:
            self._drawing_since = time.monotonic()
        return time.monotonic() - self._drawing_since < SYNC_LIMIT

    def _judge_soon(self, _: object = None) -> None:
        self._stale = True
        self._judge_timer.ask(AGENT_DELAY if self.agent else OTHER_DELAY)

    def _judge_unless_streaming(self) -> None:
        terminal = self.pane.terminal
        now = time.time()
        signs = (terminal.foreground, terminal.shell.log.phase, terminal.reports)
        streams = not self.agent and now - terminal.active < OTHER_DELAY / 2
        if streams and signs == self._stream_signs and 0 <= now - self._stream_judged < STREAM_DELAY:
            self._judge_timer.ask(OTHER_DELAY)
        else:
            self._stream_signs = signs
            self._stream_judged = now
            self.refresh()

    def _stop_expecting_reports(self) -> None:
        self.pane.terminal.promised_reports = False
        self._judge_soon()

    def _on_report(self, report: StatusReport) -> None:
        if report.state == "blocked":
            self.dialogs += 1
        elif report.id == ROOT and report.state == "working":
            self._was_busy = True
        elif report.id != ROOT and report.state != "working":
            # A subagent that is interrupted has no hook for its end.
            self._on_subagent(Subagent(report.id.rpartition("/")[2], ended=True))
        self._judge_timer.cancel()
        self._judge_timer.ask(AGENT_DELAY)

    def _on_subagent(self, news: Subagent) -> None:
        self.subagents.hear(news)
        self._judge_soon()
        self.changed.emit()

    def _on_usage(self) -> None:
        if self.usage_tracker.is_limited != self.evidence.usage_limited and not self.pane.ended:
            self._judge_soon()
        self.changed.emit()

    def _on_keys_or_end(self) -> None:
        self.leftover.notice_keys(self.judgement)
        self._judge_soon()
        if self.running_agent.follow_sleep():
            # A failure stands for as long as the agent sleeps.
            has_failed = self.pane.asleep and self.judgement.reason == "error"
            self._forget_agent_run()
            self.unanswered_end = "failed" if has_failed else None
            self.refresh()
            self.changed.emit()
        elif self.pane.ended:
            self.refresh()

    def hook(self, payload: Record, pid: int) -> list[HookRequest]:
        """Take in what a hook's process says, and return the requests in it that want a reply."""
        if self.agent is None:
            self.judge_now()
        if self.pane.asleep or self.agent is None or self.agent.hooks is None or not self.running_agent.ran(pid):
            return []
        # The agent waits for its hook, so whatever it wrote before is already there, and must be taken first.
        self.pane.terminal.catch_up()
        self.hooks_work = True
        requests = []
        for news in hooks.load(self.agent.hooks).news(payload):
            if isinstance(news, HookRequest):
                requests.append(news)
            elif isinstance(news, InConversation):
                self.running_agent.set_conversation(news.conversation)
                # Only here, as a subagent may have a mode of its own.
                self._set_skips(permission_mode.told(self.agent.approvals, payload, self.running_agent.says_it_skips))
            elif isinstance(news, Subagent):
                self._on_subagent(news)
            else:
                self._on_turn_event(news)
        return requests

    def _on_turn_event(self, event: Event) -> None:
        if isinstance(event, Started):
            self.running_agent.drop_prompt_argument(event.prompt)
            self.unanswered_end = None
            self._hook = "started"
        else:
            self.turn_ended(event.how)
            self._hook = event.left_running or "finished"
        self.heard.emit(event)
        self._judge_soon()

    def turn_ended(self, how: Literal["answered", "interrupted", "failed"]) -> None:
        """Take word of how the latest turn ended. An agent that reports no state looks the same after any end."""
        self.unanswered_end = None if how == "answered" else how
        self._judge_soon()
        if how == "interrupted":
            self.unseen = False
        if self.unanswered_end:
            self.changed.emit()

    def _set_skips(self, says_it_skips: bool | None) -> None:
        before = self.running_agent.skips_approvals
        self.running_agent.says_it_skips = says_it_skips
        if self.running_agent.skips_approvals != before:
            self.changed.emit()

    @contextmanager
    def hook_waiting(self) -> Iterator[None]:
        """Count the pane as blocked while a hook waits for the person, though the agent looks as if it worked."""
        self._count_waiting_hooks(1)
        try:
            yield
        finally:
            self._count_waiting_hooks(-1)

    def _count_waiting_hooks(self, more: int) -> None:
        self._waiting_hooks += more
        self.dialogs += 1
        self._stale = True
        self.refresh()

    def seen(self) -> None:
        if self.unseen:
            self.unseen = False
            self.changed.emit()

    def judge_now(self) -> Judgement:
        """Read all that the program has written so far and judge it, for whoever is about to type."""
        self.pane.terminal.catch_up()
        self._stale = True
        return self.refresh()

    def judge_for_listing(self) -> Judgement:
        """Return the judgement for a listing. A shell can start its next program without writing anything."""
        if self.evidence.foreground == "command" and not self.pane.ended and self.foreground.may_have_changed():
            self._stale = True
        return self.refresh()

    def refresh(self) -> Judgement:
        """Judge any evidence that has come in since the last judgement, unless a frame is half drawn."""
        if not self._stale:
            return self.judgement
        if self.drawing:
            self._judge_timer.ask(AGENT_DELAY)
            return self.judgement
        self._stale = False
        before = (self.judgement, self.agent, self.pane.record.cwd, self.pane.program)
        try:
            self.evidence = self._gather()
        except OSError as error:
            self._stale = True
            self.evidence = replace(self.evidence, process_error=str(error.strerror))
            self._judge_timer.ask(RETRY_SECONDS)
        self._adopt(judge(self.agent, self.evidence))
        look = self.evidence.look
        if self.agent and look and self.evidence.foreground == "agent":
            self._set_skips(permission_mode.shown(self.agent.approvals, look, self.running_agent.says_it_skips))
        if (self.judgement, self.agent, self.pane.record.cwd, self.pane.program) != before:
            self.changed.emit()
        return self.judgement

    def _adopt(self, judgement: Judgement) -> None:
        """Make a judgement the pane's, and remember what it says of the agent's turn."""
        before = self.judgement
        self.judgement = judgement
        if debug_log.is_on() and self.agent and judgement != before:
            evidence = f"{judgement.because}; last hook: {self._hook or 'none'}"
            debug_log.transition(self.pane.id, "state", before.describe(), judgement.describe(), "evidence", evidence)
        if before.box and not judgement.box:
            self.dialogs += 1
        if judgement.state == "working" and before.state == "idle" and not self.hooks_work:
            self.unanswered_end = None
        report = self.evidence.reports.get(ROOT)
        if (self.agent or self.usage_tracker.usage) and not self.pane.asleep:
            look = self.evidence.look
            resting_title = look.title if look and judgement.state == "idle" else None
            self.usage_tracker.read_if_changed((judgement.state if self.agent else None, report, resting_title))
        if judgement.state == "idle" and judgement.reason == BACKGROUND_JOB:
            # The screen has said what a hook would have, and a draft is about to hide that.
            self._hook = "jobs"
        if judgement.state == "working":
            self._was_busy = self.agent is not None
            self.unseen = False
        elif judgement.state == "idle" and self._was_busy:
            # It is not done while anything that it started runs.
            if judgement.reason not in (BACKGROUND_JOB, SUBAGENT):
                self._was_busy = False
                self.unseen = report.state != "idle" if report else self.unanswered_end != "interrupted"
                self.unseen &= not self.is_continued_by_covey
                self.is_continued_by_covey = False
            if self._hook == "started":
                # An interrupted turn may have no hook for its end.
                self._hook = "finished"

    def _gather(self) -> Evidence:
        terminal = self.pane.terminal
        if self.pane.ended:
            # A pane that was only closed may be brought back, with its command still running.
            unfinished = terminal.shell.log.unfinished
            if self.pane.exit_code is not None and unfinished:
                terminal.shell.finish(unfinished[0], self.pane.exit_code)
            return Evidence("gone")
        if self.pane.asleep:
            return Evidence("agent", asleep=True, turn_failed=self.unanswered_end == "failed")
        foreground = self._look_at_foreground()
        if foreground == "shell" and not self.agent:
            # A program that was killed had no chance to take back its reports.
            terminal.reports = {}
            terminal.promised_reports = False
        if terminal.promised_reports and ROOT not in terminal.reports:
            self._promise_timer.ask(PROMISE_SECONDS)
        return Evidence(
            foreground,
            terminal.reports,
            self._hook,
            look_at(terminal.screen, self.agent.input) if self.agent else None,
            promised_reports=terminal.promised_reports,
            suspended=self.running_agent.suspended,
            headless=bool(self.pane.record.answer_file),
            hook_waits=self._waiting_hooks > 0,
            has_subagents=bool(self.subagents.running),
            turn_failed=self.unanswered_end == "failed",
            usage_limited=self.usage_tracker.is_limited,
        )

    def _look_at_foreground(self) -> Foreground:
        group = self.running_agent.group
        try:
            return self.foreground.look()
        finally:
            if self.running_agent.group != group:
                self._forget_agent_run()

    def _forget_agent_run(self) -> None:
        self._hook = None
        self._was_busy = False
        self.hooks_work = False
        self.subagents = Subagents()
        self.unanswered_end = None
