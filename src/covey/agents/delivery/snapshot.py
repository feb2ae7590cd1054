"""What the state machines of delivery know of a pane at one moment."""

import time
from dataclasses import dataclass

from covey.agents.catalog.definition import Agent, InputBox
from covey.agents.delivery.own_text import Likeness, OwnPrompt
from covey.agents.detect.input_box import Box
from covey.agents.detect.state import Judgement
from covey.agents.detect.watcher import Watcher
from covey.terminal.screen.program_status import ROOT, StatusReport


@dataclass(frozen=True)
class PaneSnapshot:
    """A pane at one moment, as plain data. Its times are those of `time.monotonic`."""

    now: float
    handle: str
    agent: Agent | None
    judgement: Judgement
    box: Box | None = None
    ended: bool = False
    drawing: bool = False
    """The program is part-way through a frame."""
    unwritten: bool = False
    """Some input is still on its way to the program."""
    touches: int = 0
    """How often anyone but the typing queue has typed here."""
    dialogs: int = 0
    """How often the input box has gone."""
    input_until: float = 0
    """When the screen can be trusted to show the effect of the last keys."""
    person_until: float = 0
    """When the person counts as having stopped typing."""
    has_chat_draft: bool = False
    awaits_paste: bool = False
    is_linked: bool = False
    own_prompt: OwnPrompt | None = None
    starting: bool = False
    """The agent has drawn its box, but cannot use it yet. Only the paste machine is told this."""
    hooks_work: bool = False
    has_subagents: bool = False
    stop_requested: bool = False
    """Covey has pressed the key that stops the turn in hand."""
    report: StatusReport | None = None
    """The agent's latest report of its own state."""

    @property
    def shape(self) -> InputBox | None:
        return self.agent.input if self.agent else None

    @property
    def agent_is_gone(self) -> bool:
        return self.ended or self.agent is None

    @property
    def shows_paste(self) -> bool:
        """Whether the agent has drawn pasted text in its box, and nothing has come up over it."""
        return self.judgement.box == "draft" and not self.drawing and not self.unwritten

    @property
    def likeness(self) -> Likeness | None:
        """How far an idle agent's box is known to hold Covey's own last prompt."""
        if self.judgement.state == "idle" and self.own_prompt and self.box and self.shape:
            return self.own_prompt.likeness(self.box.text, self.shape)
        return None

    @property
    def may_get_leftover(self) -> bool:
        """Whether the box may come to hold a prompt of Covey's whose turn is over."""
        return self.own_prompt is not None and self.own_prompt.turn_is_over

    @property
    def holds_leftover(self) -> bool:
        """Whether an idle agent's box holds only a prompt of Covey's whose turn is over, and which can be deleted."""
        return bool(self.may_get_leftover and self.shape and self.shape.clear and self.likeness)

    def describe(self) -> str:
        """Return the evidence for the debug log, with none of the screen's text."""
        flags = ("ended", "drawing", "unwritten", "has_chat_draft", "awaits_paste", "starting", "hooks_work")
        facts = [self.judgement.describe(), f"touches {self.touches}", f"dialogs {self.dialogs}"]
        if self.box and not self.box.has_cursor:
            facts.append("cursor outside the box")
        return ", ".join(facts + [flag for flag in flags if getattr(self, flag)])


def take_snapshot(watcher: Watcher, starting: bool = False) -> PaneSnapshot:
    """Return the pane as of the watcher's latest judgement."""
    pane = watcher.pane
    return PaneSnapshot(
        now=time.monotonic(),
        handle=pane.handle,
        agent=watcher.agent,
        judgement=watcher.judgement,
        box=watcher.box,
        ended=pane.ended,
        drawing=watcher.drawing,
        unwritten=not pane.ended and pane.terminal.unwritten > 0,
        touches=pane.touches,
        dialogs=watcher.dialogs,
        input_until=pane.input_until,
        person_until=pane.person_until,
        has_chat_draft=bool(pane.composed),
        awaits_paste=watcher.awaits_paste,
        is_linked=pane.record.address is not None,
        own_prompt=watcher.leftover.prompt,
        starting=starting,
        hooks_work=watcher.hooks_work,
        has_subagents=bool(watcher.subagents.running),
        stop_requested=watcher.stop_requested,
        report=pane.terminal.reports.get(ROOT),
    )
