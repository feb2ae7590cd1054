"""Regular expressions that a person or an agent gives. RE2 takes linear time, so none can hold up the host."""

import os

import re2


def compiled(pattern: str) -> re2._Regexp:
    """Compile a pattern, or raise ValueError with what is wrong."""
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(os.fsdecode(error.args[0])) from None
