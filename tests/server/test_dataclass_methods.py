"""A dataclass whose methods are compiled at their first use behaves as any other."""

import dataclasses
import inspect
import sys
from dataclasses import FrozenInstanceError, dataclass, field, replace
from types import FunctionType

import pytest

from covey.server.dataclass_methods import defer_compiling


@pytest.fixture(autouse=True)
def deferred(monkeypatch):
    monkeypatch.setattr(dataclasses, "_create_fn", getattr(dataclasses, "_create_fn", None), raising=False)
    defer_compiling()


@pytest.fixture(params=[False, True], ids=["dict", "slots"])
def point(request):
    @dataclass(frozen=True, order=True, slots=request.param)
    class Point:
        """A place. Without a docstring, one would be made from the signature of `__init__`."""

        x: int
        y: tuple = field(default_factory=tuple)

    return Point


def test_each_generated_method_works_at_its_first_use(point):
    assert str(inspect.signature(point)) == "(x: int, y: tuple = <factory>) -> None"
    assert point(1) == point(1, ()) != point(2)
    assert point(1) < point(2)
    assert {point(1): "found"}[replace(point(2), x=1)] == "found"
    assert repr(point(1)).endswith("Point(x=1, y=())")
    with pytest.raises(FrozenInstanceError):
        point(1).x = 2
    with pytest.raises(FrozenInstanceError):
        del point(1).x
    with pytest.raises(TypeError, match=r"Point.__init__\(\) missing 1 required positional argument: 'x'"):
        point()


def test_a_use_through_a_subclass_compiles_only_that_method_and_leaves_it_in_its_own_class(point):
    class Corner(point):
        pass

    assert Corner(1).x == 1
    assert "__init__" not in vars(Corner)
    assert isinstance(vars(point)["__init__"], FunctionType)
    assert isinstance(vars(point)["__eq__"], FunctionType) == (sys.version_info >= (3, 13))


def test_a_class_that_compares_and_can_change_has_no_hash_and_may_hold_itself():
    @dataclass
    class Box:
        items: list

    box = Box([])
    box.items.append(box)
    assert repr(box).endswith("Box(items=[...])")
    with pytest.raises(TypeError, match="unhashable"):
        hash(box)
