"""The host's services, which are found by their types."""

import inspect
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, cast, get_args, get_origin
from weakref import WeakKeyDictionary

T = TypeVar("T")
Provider = Callable[..., object]
"""A service's class, or a function whose return annotation names that class. Its parameters are filled by type."""
# The constructor that a class inherits from a protocol has these.
_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
# Reading a signature is slow, and a process that runs tests builds hundreds of hosts.
_PARAMETERS: WeakKeyDictionary[Provider, list[inspect.Parameter]] = WeakKeyDictionary()


class WiringError(Exception):
    """A fault in the declarations of the services, which stops the host as it starts."""


@dataclass(eq=False)
class _Entry:
    """One service, which is None until it has been built."""

    kind: Any
    provider: Provider
    service: object = None


class Services:
    """A set of services, each of which is built once, from the services that its provider's parameters name.

    A service is also found by any of its base classes. That makes an extension point: a lower layer asks for a
    `Protocol`, or for a `list` of it, and a service of a feature inherits from that protocol.

    A service is built after all that it takes. So the listeners that its constructor connects run after theirs.
    """

    def __init__(self) -> None:
        self._by_type: dict[object, list[_Entry]] = defaultdict(list)
        self._building: list[_Entry] = []

    def add(self, kind: Callable[..., T], service: T) -> None:
        """Add a service that exists already, or a stand-in for one."""
        self._declare(kind, lambda: service)

    def declare(self, *providers: Provider) -> None:
        """Say how some services are built. None is built until it is asked for."""
        for provider in providers:
            self._declare(_provided_by(provider), provider)

    def build(self, *providers: Provider) -> None:
        """Build these declared services in order, apart from any that another has needed earlier."""
        for provider in providers:
            self._find(_provided_by(provider), "The host")

    def __getitem__(self, kind: type[T]) -> T:
        return cast(T, self._find(kind, "The host"))

    def call(self, function: Callable[..., T]) -> T:
        """Call a function or a class with the services that it asks for. A parameter with a default keeps that."""
        return self.bind(function, given=0)()

    def bind(self, function: Callable[..., T], given: int) -> Callable[..., T]:
        """Fill a function's parameters with services, apart from the first few, which its caller gives."""
        arguments: dict[str, object] = {}
        for parameter in _parameters_of(function)[given:]:
            if parameter.default is parameter.empty and parameter.kind not in _VARIADIC:
                arguments[parameter.name] = self._find(parameter.annotation, f"`{parameter.name}` of {_name(function)}")
        return partial(function, **arguments)

    def _declare(self, kind: Any, provider: Provider) -> None:
        if any(entry.kind == kind for entry in self._by_type[kind]):
            raise WiringError(f"{_name(kind)} is declared twice; remove one of the declarations.")
        entry = _Entry(kind, provider)
        for base in kind.__mro__ if inspect.isclass(kind) else [kind]:
            self._by_type[base].append(entry)

    def _find(self, kind: Any, asker: str) -> object:
        if get_origin(kind) is list:
            return [self._built(entry) for entry in self._by_type[_class_of(get_args(kind)[0])]]
        entries = self._by_type[kind]
        if not entries:
            raise WiringError(f"{asker} needs {_name(kind)}, which is not among the services; declare it in a feature.")
        if len(entries) > 1:
            names = " and ".join(_name(entry.kind) for entry in entries)
            raise WiringError(f"{asker} needs one {_name(kind)}, and there are {names}; ask for one, or for a list.")
        return self._built(entries[0])

    def _built(self, entry: _Entry) -> object:
        if entry.service is not None:
            return entry.service
        if entry in self._building:
            circle = [*self._building[self._building.index(entry) :], entry]
            raise WiringError(f"These services need one another: {' > '.join(_name(one.kind) for one in circle)}.")
        self._building.append(entry)
        try:
            entry.service = self.call(entry.provider)
        finally:
            self._building.pop()
        return entry.service


def _parameters_of(function: Provider) -> list[inspect.Parameter]:
    if (parameters := _PARAMETERS.get(function)) is None:
        parameters = _PARAMETERS[function] = list(inspect.signature(function, eval_str=True).parameters.values())
    return parameters


def _provided_by(provider: Provider) -> object:
    return provider if inspect.isclass(provider) else inspect.get_annotations(provider, eval_str=True)["return"]


def _class_of(kind: object) -> object:
    """Return a generic class without its arguments."""
    return get_origin(kind) or kind


def _name(thing: object) -> str:
    return getattr(thing, "__qualname__", str(thing))
