"""The failures that a caller is told of. Each has one sentence for people, a stable code and an exit code.

Programs branch on the codes, so a code is never renamed or given another meaning. The first line of each class's
docstring is that code's entry in the reference.
"""

from typing import ClassVar, Self

WAIT_RAN_OUT = 4
"""The exit code of a command whose wait ran out. That is an answer and not a failure, so it has no class."""


class CoveyError(Exception):
    """The request could not be carried out, for a reason that has no code of its own."""

    code: ClassVar[str] = "failed"
    exit_code: ClassVar[int] = 1

    @property
    def sentence(self) -> str:
        """The sentence as it was given. `str` would turn a `Sentence` into plain text."""
        given = self.args[0] if len(self.args) == 1 else None
        return given if isinstance(given, str) else str(self)

    def printed(self, as_json: bool) -> str:
        """Return the failure as the command prints it. Notes, such as a usage line, are for people alone."""
        return "\n".join([f"covey: {self}", *([] if as_json else getattr(self, "__notes__", []))])

    def reworded(self, sentence: str) -> Self:
        """Return the same failure in other words. This one stays as it is, since others may be told of it too."""
        other = BaseException.__new__(type(self), sentence)
        vars(other).update(vars(self))
        return other.with_traceback(self.__traceback__)

    def fields(self) -> dict[str, str]:
        """Return the failure as `--json` and HTTP give it."""
        return {"error": str(self), "code": self.code}


class UsageError(CoveyError):
    """The request itself is wrong: a command, an argument or a value is unknown, missing or malformed."""

    code = "usage"
    exit_code = 2


class NoHostError(CoveyError):
    """No host answers, or a host of another version does."""

    code = "no_host"
    exit_code = 3


class HostStartError(CoveyError):
    """The host could not start."""

    code = "host_start"


class NotFoundError(CoveyError):
    """The pane, file, task or other thing that the request names does not exist."""

    code = "not_found"


class AmbiguousError(CoveyError):
    """The request fits several things, and has to name one of them."""

    code = "ambiguous"


class AlreadyExistsError(CoveyError):
    """The name or place is taken."""

    code = "already_exists"


class NotSignedInError(CoveyError):
    """The request has no valid token or sign-in code."""

    code = "not_signed_in"


class NotAllowedError(CoveyError):
    """The policy, or the caller's rights, forbid the request."""

    code = "not_allowed"


class NotApprovedError(CoveyError):
    """The owner was asked and said no, or the card expired or was withdrawn."""

    code = "not_approved"


class WrongStateError(CoveyError):
    """The thing is not in a state that allows the request, as when a pane's program has ended."""

    code = "wrong_state"


class BusyError(CoveyError):
    """The thing is in use just now, so the same request may work later."""

    code = "busy"


class ChangedError(CoveyError):
    """The thing has changed since it was read or shown, so nothing was done."""

    code = "changed"


class UnsupportedError(CoveyError):
    """This agent, shell, kind of pane or server cannot do what was asked."""

    code = "unsupported"


class LimitError(CoveyError):
    """The request would pass one of Covey's limits."""

    code = "limit"


class TimedOutError(CoveyError):
    """A program or machine that Covey asked did not answer in time."""

    code = "timed_out"


class NotInstalledError(CoveyError):
    """A program that the request needs cannot be found."""

    code = "not_installed"


class ProgramError(CoveyError):
    """A program that Covey ran, such as git, ssh or a language server, failed."""

    code = "program_failed"


class FileError(CoveyError):
    """A file cannot be read or written, or what it holds is not valid."""

    code = "file"


class StorageError(CoveyError):
    """Covey's database cannot be read or written, as when the disk is full."""

    code = "storage"


class LinkDownError(CoveyError):
    """The link to another machine is down."""

    code = "link_down"


class ForgeRefusedError(CoveyError):
    """A forge, such as GitHub, has answered that it will not do what was asked."""

    code = "forge_refused"


class ForgeUnreachableError(CoveyError):
    """A forge cannot be reached, or is failing. A change that it was asked for may still have been made."""

    code = "forge_unreachable"


class InternalError(CoveyError):
    """The host has a fault of its own, which its log describes."""

    code = "internal"


_KINDS: list[type[CoveyError]] = [CoveyError, *CoveyError.__subclasses__()]
ERRORS_BY_CODE = {kind.code: kind for kind in _KINDS}
"""Every code with its class. Subclasses in other modules share the code of the class that they extend."""
