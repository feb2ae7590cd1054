"""What a pane is doing and whether it can be typed into: one pure function of the evidence."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from covey.agents.catalog.definition import Agent, InputBox, ScreenRule
from covey.agents.detect.input_box import Box, find_box
from covey.agents.status import State
from covey.terminal.screen.program_status import ROOT, StatusReport, overall
from covey.terminal.screen.screen import Screen

BACKGROUND_JOB = "background job"
SUBAGENT = "subagent"
USAGE_LIMIT = "usage limit"
Hook = Literal["started", "finished", "helpers", "jobs"]
Foreground = Literal["agent", "shell", "command", "other", "gone"]


@dataclass(frozen=True)
class Look:
    """What an agent's screen shows."""

    text: str
    title: str
    box: Box | None


@dataclass(frozen=True)
class Evidence:
    """All that a pane's state is judged by."""

    foreground: Foreground
    """The agent, a shell at its prompt, a command that a shell runs, any other program, or nothing any more."""
    reports: Mapping[str, StatusReport] = field(default_factory=dict)
    hook: Hook | None = None
    """The last word from the agent's hooks about its turn."""
    look: Look | None = None
    promised_reports: bool = False
    """The program has asked whether it may report its state."""
    suspended: bool = False
    headless: bool = False
    """The agent runs one task, with no screen."""
    hook_waits: bool = False
    """One of the agent's hooks waits for the person's word. Meanwhile the agent looks as if it worked."""
    has_subagents: bool = False
    turn_failed: bool = False
    """The latest turn is known to have failed."""
    usage_limited: bool = False
    asleep: bool = False
    process_error: str | None = None
    """Why the pane's processes could not be looked at. The rest of the evidence is then out of date."""


@dataclass(frozen=True)
class Judgement:
    """A pane's state, and the rule that decided it."""

    state: State
    reason: str | None = None
    box: Literal["empty", "draft"] | None = None
    because: str = field(default="", compare=False)
    usage_limited: bool = False
    """The pane is idle, and its agent has reached its usage limit."""

    @property
    def shown_reason(self) -> str | None:
        """The reason to show the person. A usage limit comes before any other."""
        return USAGE_LIMIT if self.usage_limited else self.reason

    @property
    def can_type(self) -> bool:
        return self.state == "idle" and self.box == "empty"

    @property
    def obstacle(self) -> str | None:
        """Why nothing can be typed, as it would follow the pane's name."""
        if self.state == "blocked":
            return f"is blocked ({self.reason}) until the person answers"
        if self.state == "idle":
            return {"empty": None, "draft": "has unsent text in its input box", None: "has an overlay open"}[self.box]
        return {"working": "is working", "unknown": "is in an unknown state", "exited": "has exited"}[self.state]

    def describe(self) -> str:
        """Return the state in a few words, for the debug log."""
        state = f"{self.state} ({self.shown_reason})" if self.shown_reason else self.state
        return f"{state} with {self.box or 'no'} box"


def look_at(screen: Screen, shape: InputBox | None) -> Look:
    if shape is None:
        return Look("", screen.title, None)
    rows = screen.rows()
    return Look("\n".join(rows), screen.title, find_box(screen, rows, shape))


def _first_match(rules: list[ScreenRule], look: Look) -> ScreenRule | None:
    regions = {
        "dialog": None if look.box else look.text,
        "header": look.box.header if look.box else None,
        "footer": look.box.footer if look.box else None,
        "hint": look.box.hint if look.box else None,
        "title": look.title,
    }
    return next((rule for rule in rules if rule.matches(regions[rule.region])), None)


def judge(agent: Agent | None, evidence: Evidence) -> Judgement:
    """Return a pane's state. Nothing else has a say in it."""
    if evidence.process_error:
        return Judgement("unknown", because=f"its processes cannot be seen: {evidence.process_error}")
    if evidence.foreground == "gone":
        return Judgement("exited", because="its program has ended")
    if evidence.asleep:
        reason = "error" if evidence.turn_failed else None
        return Judgement("idle", reason, "empty", "it is asleep, and is resumed before anything is typed")
    if evidence.suspended:
        return Judgement("unknown", "suspended", because="its process is stopped")
    if evidence.headless:
        return Judgement("working", because="it runs one task, headless")
    shown = _judge_program(agent, evidence)
    if agent and evidence.hook_waits and (shown.state in ("working", "unknown") or evidence.has_subagents):
        return Judgement("blocked", "permission", shown.box, "its hook waits for the person's word")
    if shown.state != "idle":
        return shown
    reason = shown.reason
    if evidence.has_subagents:
        reason = SUBAGENT
    elif agent and evidence.turn_failed and (ROOT not in evidence.reports or evidence.reports[ROOT].state == "done"):
        # An agent that reports no state looks the same after any end, and one that does may call a failure done.
        reason = "error"
    return replace(shown, reason=reason, usage_limited=evidence.usage_limited)


def _judge_program(agent: Agent | None, evidence: Evidence) -> Judgement:
    """Return the state that the program in front shows or reports."""
    if evidence.foreground == "shell":
        return Judgement("idle", because="the shell is in the foreground")
    look = evidence.look if evidence.foreground == "agent" else None
    rule = _first_match(agent.rules, look) if agent and look else None
    box: Literal["empty", "draft"] | None = None
    if look and look.box:
        box = "empty" if look.box.empty else "draft"
    state, reason, because = _weigh(evidence, rule, box, agent)
    return Judgement(state, reason, box, because)


def _only_jobs_run(hook: Hook | None, rule: ScreenRule | None, box: str | None) -> bool:
    """Return whether an agent reports `working` only because a job that it started, such as a server, still runs."""
    if box is None or hook == "helpers" or (rule and rule.state == "working"):
        return False
    # A draft hides the busy hint.
    return hook == "jobs" or (box == "empty" and rule is not None and rule.reason == BACKGROUND_JOB)


def _weigh(
    evidence: Evidence, rule: ScreenRule | None, box: str | None, agent: Agent | None
) -> tuple[State, str | None, str]:
    """Return the state, its reason and the rule that decided.

    A dialog counts whoever reports it. Otherwise the program's own word beats the screen, which beats old hooks.
    """
    blocked = next((report for report in evidence.reports.values() if report.state == "blocked"), None)
    if rule and rule.state == "blocked":
        reason = blocked.kind if blocked and blocked.kind and rule.reason not in ("trust", USAGE_LIMIT) else rule.reason
        return "blocked", reason, f"the screen rule '{rule.name}' matches"
    if blocked:
        return "blocked", blocked.kind or "question", "it reports that it is blocked"
    if rule and rule.state == "unknown":
        return "unknown", None, f"the screen rule '{rule.name}' matches"
    if report := overall(evidence.reports):
        because = f"it reports '{report.state}'"
        if report.state == "working" and _only_jobs_run(evidence.hook, rule, box):
            return "idle", BACKGROUND_JOB, "its turn is over, and only a job that it started still runs"
        if report.state == "working":
            return "working", BACKGROUND_JOB if evidence.hook == "helpers" else None, because
        return "idle", "error" if report.state == "error" else None, because
    if evidence.promised_reports and evidence.foreground == "agent":
        return "unknown", None, "it reports its own state, and has not done so yet"
    if agent and agent.hooks_end_every_turn and evidence.hook == "started":
        return "working", None, "a hook said that a turn began, and none that it ended"
    if rule and (rule.state == "working" or box or (agent and agent.input is None)):
        return rule.state, rule.reason, f"the screen rule '{rule.name}' matches"
    if evidence.hook == "started":
        return "working", None, "a hook said that a turn began, and none that it ended"
    if evidence.hook and box:
        return "idle", None, "a hook said that the turn ended, and the input box is visible"
    if evidence.foreground == "command":
        return "working", None, "the shell is running a command"
    return "unknown", None, "no report, hook or screen rule matches"
