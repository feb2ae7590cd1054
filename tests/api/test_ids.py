"""An id crosses a link because of its type."""

import ast
import inspect
import re
from collections import Counter
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import get_args, get_origin, get_type_hints

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field

import covey
from covey.api.arguments import NameKind
from covey.api.numbering import SPAN, Numbering
from covey.api.results import Done, Result
from covey.api.topics import Topic
from covey.base.errors import NotFoundError
from covey.base.ids import KEEP_PARTS, IdKind, PaneHandle, PaneId, Sentence, TurnId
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


@dataclass(frozen=True, slots=True)
class Remark:
    turn: TurnId
    tab: int = 0


class Review(Result):
    reviewer_pane: PaneId | None = None
    helpers: list[PaneId] = Field(default_factory=list)
    by_name: dict[str, PaneHandle] = Field(default_factory=dict)
    author: PaneHandle = Field("", serialization_alias="from")
    pane: int = 0
    inner: "Review | None" = None
    remarks: list[Remark] = Field(default_factory=list)


def test_a_field_is_renumbered_by_its_type_and_never_by_its_name():
    review = Review(reviewer_pane=4, helpers=[5], by_name={"a": "x"}, author="lead", pane=6, inner=Review(helpers=[7]))
    review.remarks = [Remark(turn=8, tab=9)]
    shown = BOX.model(review)
    assert shown.remarks == [Remark(turn=30000008, tab=9)]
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


def test_a_sentence_that_is_sent_in_parts_is_renumbered_where_it_arrives():
    waiting = Done(done=Sentence("It waits\x07, as approval ", 5, "."))
    assert waiting.model_dump_json() == '{"done":"It waits\\u0007, as approval 5."}'
    arrived = BOX.model(Done.model_validate_json(waiting.model_dump_json(context=KEEP_PARTS)), tame=True)
    assert arrived.done.endswith(", as approval 30000005.")
    assert arrived.done.isprintable()
    with pytest.raises(ValueError, match="a list of texts and ids"):
        Done.model_validate_json('{"done": [{}]}')


NAMES = st.sampled_from(["reviewer_pane", "helpers", "by_name", "from", "inner", "remarks", "undeclared"])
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


def field_types(model):
    """Each field of a model or a dataclass, with all the types and marks in it."""
    if is_dataclass(model):
        return {name: parts(hint) for name, hint in get_type_hints(model, include_extras=True).items()}
    model.model_rebuild()
    return {name: [*field.metadata, *parts(field.annotation)] for name, field in model.model_fields.items()}


def models_in(annotations):
    found = set()
    waiting = [part for annotation in annotations for part in parts(annotation)]
    while waiting:
        part = waiting.pop()
        is_model = isinstance(part, type) and (issubclass(part, BaseModel) or is_dataclass(part))
        if is_model and part is not BaseModel and part not in found:
            found.add(part)
            waiting += [inner for types in field_types(part).values() for inner in types]
    return found


def subclasses(kind):
    return [one for child in kind.__subclasses__() for one in (child, *subclasses(child))]


def results():
    return [one for one in subclasses(Result) if one.__module__.startswith("covey.")]


def crossing_topics():
    return [one.value_type for one in FEATURES.topics if isinstance(one, Topic) and one.crossing]


def untyped_ids(models):
    for model in models:
        for name, types in field_types(model).items():
            is_marked = any(isinstance(part, IdKind | NameKind) for part in types)
            is_plain = (int in types or str in types) and not is_marked
            if name in inspect.get_annotations(model) and LIKE_AN_ID.fullmatch(name) and is_plain:
                yield f"{model.__name__}.{name}"


def test_every_field_that_is_named_like_an_id_has_the_type_of_one():
    bases = [base for model in [*results(), *(tool.args for tool in FEATURES.tools)] for base in model.__mro__]
    assert set(untyped_ids(models_in([*bases, *crossing_topics()]))) == NOT_IDS.keys()
    assert set(untyped_ids(models_in([Review]))) == {"Review.pane", "Remark.tab"}


def test_all_that_crosses_a_link_is_of_a_type_that_renumbering_looks_into():
    for model in models_in([*results(), *crossing_topics()]):
        assert BOX.json({}, model) == {}
        for name, types in field_types(model).items():
            hidden = [one for one in types if get_origin(one) in (set, frozenset) or hasattr(one, "_fields")]
            assert not hidden, f"{model.__name__}.{name} must be a list, a model or a dataclass"


def test_no_two_results_have_one_name_since_a_reply_is_read_by_the_name_of_its_class():
    names = Counter(one.__name__ for one in set(results()))
    assert [name for name, count in names.items() if count > 1] == []


SENTENCE_NAMES = {"done", "note", "reason", "trouble"}
ID_IN_TEXT = re.compile(r"(?i)(\b(pane|tab|turn|approval)|`(wait|read|key|commands|approve)) \{([^}]*)\}")
LIKE_A_NUMBER = re.compile(r"([\w.]+\.)?(id|pane|tab|turn|approval|number)")


def sentences_in(tree):
    """The expressions that are raised, or given the name of a result's sentence."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Raise):
            yield node
        elif (isinstance(node, ast.keyword) and node.arg in SENTENCE_NAMES) or (
            isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) in SENTENCE_NAMES
        ):
            yield node.value


def formatted_ids(source):
    texts = [
        one for said in sentences_in(ast.parse(source)) for one in ast.walk(said) if isinstance(one, ast.JoinedStr)
    ]
    found = [match for text in texts for match in ID_IN_TEXT.finditer(ast.unparse(text))]
    return [match[0] for match in found if LIKE_A_NUMBER.fullmatch(match[4])]


def test_no_id_is_formatted_into_a_failure_or_a_results_sentence():
    assert formatted_ids('raise CoveyError(f"Turn {turn.id} of the pane {pane.handle}")') == ["Turn {turn.id}"]
    found = {str(path): formatted_ids(path.read_text()) for path in Path(covey.__file__).parent.rglob("*.py")}
    assert {path: ids for path, ids in found.items() if ids} == {}


@pytest.mark.parametrize("tool", FEATURES.tools, ids=lambda tool: tool.title())
def test_every_tool_declares_what_it_answers(tool):
    assert tool.result_type() is not Result
    assert not tool.action or tool.summary or tool.group.name == "PAGE"
