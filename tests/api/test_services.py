"""Services are found by type, and a fault in their declarations is named as the host starts."""

from dataclasses import dataclass, field
from typing import NewType, Protocol

import pytest

from covey.api.services import Services, WiringError

Folder = NewType("Folder", str)


class Sink(Protocol):
    def take(self) -> None: ...


class Clock:
    pass


@dataclass
class Log(Sink):
    any_name: Clock
    lines: list[str] = field(default_factory=list)


class Screen(Sink):
    pass


@dataclass
class Reporter:
    sink: Sink


class Hen:
    def __init__(self, egg: "Egg"):
        pass


class Egg:
    def __init__(self, hen: Hen):
        pass


def declared(*providers):
    services = Services()
    services.declare(*providers)
    return services


def test_a_parameter_is_filled_by_its_type_whatever_its_name_and_one_with_a_default_keeps_it():
    services = declared(Log, Clock)
    assert services[Log].any_name is services[Clock]
    assert services[Log].lines == []


def test_a_function_provides_its_return_type_once_and_after_what_it_takes():
    built = []

    def log(clock: Clock, folder: Folder) -> Log:
        built.append("log")
        return Log(clock, [folder])

    def clock() -> Clock:
        built.append("clock")
        return Clock()

    services = declared(log, clock)
    services.add(Folder, "/state")
    services.build(log, clock)
    assert (services[Log].lines, built) == (["/state"], ["clock", "log"])


def test_a_stand_in_is_found_by_the_type_that_it_was_added_for():
    services, stand_in = declared(Log), object()
    services.add(Clock, stand_in)
    assert services[Log].any_name is stand_in


def test_an_extension_point_finds_its_one_implementation_or_a_list_of_all_in_order():
    def every(sinks: list[Sink]):
        return [type(sink) for sink in sinks]

    assert isinstance(declared(Reporter, Screen)[Reporter].sink, Screen)
    assert declared(Screen, Log, Clock).call(every) == [Screen, Log]
    assert declared().call(every) == []


@pytest.mark.parametrize(
    ("providers", "sentence"),
    [
        ([Log], "`any_name` of Log needs Clock, which is not among the services"),
        ([Clock, Clock], "Clock is declared twice"),
        ([Reporter, Screen, Log, Clock], "`sink` of Reporter needs one Sink, and there are Screen and Log"),
        ([Hen, Egg], "These services need one another: Hen > Egg > Hen"),
    ],
)
def test_a_fault_in_the_declarations_is_named(providers, sentence):
    with pytest.raises(WiringError, match=sentence):
        declared(*providers).build(*providers)
