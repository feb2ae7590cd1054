"""Compiling the generated methods of dataclasses at their first use.

Python 3.11 and 3.12 compile up to six methods, one by one, as each dataclass is defined. That is a quarter of a host's
start, and most of them are never called. Later Pythons compile a class's methods together, and are left as they are.
"""

import dataclasses
import sys
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any


class _DeferredMethod:
    """A stand-in for a generated method. The first look-up puts the method in its place, so later ones cost nothing."""

    def __init__(self, compile_method: Callable[..., Any], name: str, *args: Any, **options: Any) -> None:
        self.__name__ = name
        self._compile = partial(compile_method, name, *args, **options)

    @cached_property
    def _function(self) -> Any:
        return self._compile()

    def __get__(self, instance: object, owner: type) -> Any:
        function = self._function
        for base in owner.__mro__:
            if vars(base).get(self.__name__) is self:
                function.__qualname__ = f"{base.__qualname__}.{self.__name__}"
                setattr(base, self.__name__, function)
        return function.__get__(instance, owner)

    def __call__(self, *args: object) -> object:
        """Call the method. `dataclasses` does that with `__repr__`, which it wraps in a guard against recursion."""
        return self._function(*args)


def defer_compiling() -> None:
    """Have the methods of each dataclass that is defined from now on compiled when they are first looked up."""
    if sys.version_info < (3, 13):
        # The function is private, but these two Pythons get nothing except security fixes.
        helpers = vars(dataclasses)
        helpers["_create_fn"] = partial(_DeferredMethod, helpers["_create_fn"])
