"""An agent reports its answer before it writes it down, and a reader of its transcript must not notice."""

import asyncio
import os
from types import SimpleNamespace

import pytest

from covey.agents import transcripts
from covey.agents.delivery import transcript_lag
from covey.agents.hooks.events import Ended, Started
from tests.lab.agent_panes import start, with_agents
from tests.lab.callers import Owner


@with_agents("claude")
def test_the_transcript_has_the_answer_that_a_prompt_has_just_returned(lab, agent):
    pane = str(start(lab, agent))
    owner = Owner(lab.covey)
    for number in range(5):
        lab.model.say(f"Answer {number}.")
        owner("prompt", pane=pane, text=f"Question {number}")
        assert owner("transcript", pane=pane, last=True)["text"] == f"Answer {number}."


@pytest.fixture
def answered(monkeypatch):
    """An agent that has just answered and never writes a transcript, and the list of the looks for one."""
    looks = []
    monkeypatch.setattr(transcripts, "writes_late", lambda agent: True)
    monkeypatch.setattr(transcripts, "transcript_of", lambda *args: looks.append(args))
    monkeypatch.setattr(transcript_lag, "MAX_LAG", 1.0)
    running_agent = SimpleNamespace(agent="an agent", group=os.getpid(), conversation="first")
    lag = transcript_lag.TranscriptLag(running_agent)

    def answer():
        lag.hear(Started("key", "Question"))
        lag.hear(Ended("key", "answered"))

    answer()
    return SimpleNamespace(lag=lag, running_agent=running_agent, looks=looks, again=answer)


def test_a_turn_is_not_looked_for_in_the_conversation_after_it(answered):
    answered.running_agent.conversation = "second"
    asyncio.run(answered.lag.wait())
    assert answered.looks == []


def test_a_transcript_that_never_comes_is_waited_for_only_once(answered):
    asyncio.run(answered.lag.wait())
    answered.looks.clear()
    answered.again()
    asyncio.run(answered.lag.wait())
    assert len(answered.looks) == 1
