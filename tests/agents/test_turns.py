"""The parts of a turn that need no agent: prose, whose reply is whose, and deadlocks."""

import unicodedata
from contextlib import ExitStack

from hypothesis import given
from hypothesis import strategies as st

from covey.agents.delivery.progress import Progress
from covey.agents.delivery.prompt_text import as_prose, checked_prompt
from covey.agents.hooks.events import Ended, Started
from covey.base.errors import UsageError
from covey.base.signals import Signal
from covey.features.prompts.deadlock import Edge, WaitGraph


@given(st.text() | st.text("!/-@#a \n\r\x1b"), st.none() | st.just("codex-2"))
def test_a_prompt_is_always_prose(text, sender):
    try:
        prose = as_prose(checked := checked_prompt(text), sender, ["exit"])
    except UsageError:
        return
    assert checked in prose
    assert prose[0].isalnum() or prose.startswith("[from ")
    assert sender is None or prose.startswith("[from codex-2] ")
    assert prose.endswith(" ") or not set(prose.split()[-1]) & set("@/\\$")
    assert all(c in "\n\t" or unicodedata.category(c) != "Cc" for c in prose)


others = st.lists(
    st.builds(Started, st.sampled_from("ab"), st.just("other words"), st.booleans())
    | st.builds(Ended, st.sampled_from("ab"), st.just("answered"), st.just("not ours"))
)


@given(others, others)
def test_the_reply_is_never_that_of_a_turn_before_or_after(before, after):
    ours = [Started("k", "<paste>\nour    task\n</paste>"), Ended("k", "answered", "ours")]
    assert not Progress.replay("our\ttask", before).received
    assert Progress.replay("our\ttask", [*before, *ours, *after]).ending.text == "ours"


def test_a_turn_after_an_interruption_is_not_taken_for_ours():
    progress = Progress.replay("task", [Started("k", "task")])
    progress = progress.resting("idle")
    progress = progress.hear(Started("next", "the person's own"))
    progress = progress.hear(Ended("next", "answered", "not ours"))
    assert (progress.over, progress.ending) == (True, None)


@given(st.lists(st.booleans(), min_size=1, max_size=6), st.booleans())
def test_in_a_circle_of_waits_someone_gives_way_and_in_a_line_nobody(yielding, circle):
    graph, size = WaitGraph(lambda pane: False, lambda pane: Signal()), len(yielding)
    edges = [Edge(n, (n + 1) % size if circle else n + 1, yields.__bool__) for n, yields in enumerate(yielding)]
    with ExitStack() as stack:
        for edge in edges:
            stack.enter_context(graph.waiting(edge))
        giving_way = list(map(graph.must_give_way, edges))
    assert giving_way == ([False] * size if not circle else yielding if any(yielding) else [True] * size)


@given(st.lists(st.booleans(), min_size=2, max_size=6), st.data())
def test_a_wait_from_an_earlier_turn_gives_way_and_makes_no_other_do_so(yielding, data):
    free, changed = set(), Signal()
    graph, size = WaitGraph(free.__contains__, lambda pane: changed), len(yielding)
    left = data.draw(st.integers(0, size - 1))
    edges = [Edge(n, (n + 1) % size, yields.__bool__) for n, yields in enumerate(yielding)]
    with ExitStack() as stack:
        for edge in edges:
            stack.enter_context(graph.waiting(edge))
        free.add(left)
        changed.emit()
        assert not any(map(graph.must_give_way, edges))
        free.clear()
        assert list(map(graph.must_give_way, edges)) == [n == left for n in range(size)]
