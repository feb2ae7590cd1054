"""Failures that are the caller's to mend. Each carries one sentence and the command's exit code."""


class CoveyError(Exception):
    """The request was understood and could not be carried out."""

    exit_code = 1


class UsageError(CoveyError):
    """The request itself is wrong."""

    exit_code = 2


class NoHostError(CoveyError):
    """No host answers, or one of another version does."""

    exit_code = 3


WAIT_RAN_OUT = 4


class StorageError(CoveyError):
    """The database could not do it, as when the disk is full."""
