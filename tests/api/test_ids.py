"""An id crosses a link because of its type."""

import inspect
import re
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from covey.api.arguments import NameKind
from covey.api.numbering import SPAN, Numbering
from covey.api.results import Done, Result
from covey.api.topics import Topic
from covey.base.errors import NotFoundError
from covey.base.ids import IdKind, PaneHandle, PaneId, Sentence
from covey.features.registry import FEATURES

BOX = Numbering(3, "box")
LIKE_AN_ID = re.compile(r"(\w+_)?(pane|tab|workspace|turn|approval|room|handle)s?")
NOT_IDS = {
    "MachineView.panes": "a count",
    "TmuxView.panes": "a count",
    "TableView.turns": "a count",
    "TableArgs.turns": "a count",
    "HerdrAgent.workspace": "herdr's own",
}


class Review(Result):
    reviewer_pane: PaneId | None = None
    helpers: list[PaneId] = Field(default_factory=list)
    by_name: dict[str, PaneHandle] = Field(default_factory=dict)
    author: PaneHandle = Field("", serialization_alias="from")
    pane: int = 0
    inner: "Review | None" = None


def test_a_field_is_renumbered_by_its_type_and_never_by_its_name():
    review = Review(reviewer_pane=4, helpers=[5], by_name={"a": "x"}, author="lead", pane=6, inner=Review(helpers=[7]))
    shown = BOX.model(review)
    assert (shown.reviewer_pane, shown.helpers, shown.inner.helpers) == (30000004, [30000005], [30000007])
    assert (shown.by_name, shown.author, shown.pane) == ({"a": "box:x"}, "box:lead", 6)
    assert BOX.json(review.model_dump(by_alias=True), Review) == shown.model_dump(by_alias=True)


def test_only_the_ids_of_a_sentence_are_renumbered_whatever_its_words():
    said = Sentence(Sentence("That was pane ", 3), ", named 'Pane 4'.")
    assert said == "That was pane 3, named 'Pane 4'."
    assert BOX.model(Done(done=said)).plain() == "That was pane 30000003, named 'Pane 4'."
    assert BOX.model(Done(done="Pane 3 is somebody's words.")).done == "Pane 3 is somebody's words."
    assert BOX.error(NotFoundError(said)).fields() == {
        "error": "That was pane 30000003, named 'Pane 4'.",
        "code": "not_found",
    }


NAMES = st.sampled_from(["reviewer_pane", "helpers", "by_name", "from", "inner", "undeclared"])
LEAVES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8)
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3))


def leaves(value):
    if isinstance(value, dict | list):
        return [leaf for inner in (value.values() if isinstance(value, dict) else value) for leaf in leaves(inner)]
    return [] if value is None or isinstance(value, bool) else [value]


@given(st.dictionaries(NAMES, VALUES))
def test_whatever_json_a_machine_sends_its_ids_name_nothing_outside_it(sent):
    once = BOX.json(sent, Review)
    assert BOX.json(once, Review) == once
    assert "undeclared" not in once
    for leaf in leaves([once.get(name) for name in ("reviewer_pane", "helpers", "from")]):
        assert leaf.startswith("box:") if isinstance(leaf, str) else leaf // SPAN == 3


def parts(annotation):
    """A type and all the types and marks in it."""
    return [annotation, *(part for inner in get_args(annotation) for part in parts(inner))]


def models_in(annotations):
    found = set()
    waiting = list(annotations)
    while waiting:
        for part in parts(waiting.pop()):
            if isinstance(part, type) and issubclass(part, BaseModel) and part not in found:
                found.add(part)
                part.model_rebuild()
                waiting += [field.annotation for field in part.model_fields.values()]
    return found


def subclasses(kind):
    return [one for child in kind.__subclasses__() for one in (child, *subclasses(child))]


def untyped_ids(models):
    for model in models:
        for name in inspect.get_annotations(model).keys() & model.model_fields.keys():
            field = model.model_fields[name]
            found = [*field.metadata, *parts(field.annotation)]
            is_marked = any(isinstance(part, IdKind | NameKind) for part in found)
            if LIKE_AN_ID.fullmatch(name) and (int in found or str in found) and not is_marked:
                yield f"{model.__name__}.{name}"


def test_every_field_that_is_named_like_an_id_has_the_type_of_one():
    results = [one for one in subclasses(Result) if one.__module__.startswith("covey.")]
    topics = [one.value_type for one in FEATURES.topics if isinstance(one, Topic) and one.crossing]
    arguments = [base for tool in FEATURES.tools for base in tool.args.__mro__]
    bases = [base for result in results for base in result.__mro__]
    assert set(untyped_ids(models_in([*bases, *topics, *arguments]) - {BaseModel})) == NOT_IDS.keys()
    assert list(untyped_ids([Review])) == ["Review.pane"]


@pytest.mark.parametrize("tool", FEATURES.tools, ids=lambda tool: tool.title())
def test_every_tool_declares_what_it_answers(tool):
    assert tool.result_type() is not Result
    assert not tool.action or tool.summary or tool.group.name == "PAGE"
