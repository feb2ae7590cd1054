"""What kind of text a result holds, which decides how its secrets are taken out.

A result that is none of these is taken for a program's output, where a value can go because of the name before it.
"""

from typing import Self

from covey.api.results import Result


class Prose(Result):
    """A result that holds what agents or people wrote. It loses only known secrets, and those that have the shape."""

    def with_output_masked(self) -> Self:
        """Return the result with the stricter rules applied to any program's output or file's line in it."""
        return self


class PartlyMasked(Result):
    """A result in which the tool may have masked some text before it cut that short, even for the owner."""


class Masked(PartlyMasked):
    """A result in which the tool has masked all that its caller may not see."""
