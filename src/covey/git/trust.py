"""Which repositories may run their own hooks, filters and other programs through Covey's use of git."""

from collections.abc import Sequence
from dataclasses import dataclass

from covey.access.approvals.cards import DENY, Card, Choice
from covey.access.approvals.queue import Approvals
from covey.access.approvals.trust import Trust
from covey.access.identity.callers import Guest
from covey.base.errors import NotAllowedError
from covey.base.hints import advised, use
from covey.base.text import printable
from covey.git import own_programs
from covey.git.checkout import Checkout
from covey.git.names import as_text, name_list
from covey.git.own_programs import OwnProgram
from covey.git.program import off_loop
from covey.store.database import Database

WARNING = "They run as you, and so will any that it gets later. Trust it only if you set it up, or trust whoever did."
_SPEAKER = Guest(".git", ".git")
_NAMED_IN_ERRORS = 3


@dataclass(frozen=True)
class _TrustedRepository:
    """The owner's trust in one repository."""

    repository: str
    """The git folder that all its working trees share."""


def repository_name(repository: str) -> str:
    """The folder by which a person knows a repository."""
    return as_text(repository.removesuffix("/.git"))


def program_list(programs: Sequence[OwnProgram]) -> str:
    """One program a line, for the owner to read."""
    return "\n".join(as_text(str(program)).replace("\n", "\\n") for program in programs)


class UntrustedError(NotAllowedError):
    """A refusal, since git would run a repository's own programs, and going on without them would be wrong."""

    def __init__(self, checkout: Checkout, programs: Sequence[OwnProgram]) -> None:
        names = printable(name_list({program.name[:80] for program in programs}, _NAMED_IN_ERRORS))
        repository = repository_name(checkout.repository)
        super().__init__(
            advised(
                f"Git would run programs that the repository {repository} names for itself ({names}), "
                "and it is not trusted",
                use("covey trust"),
                " there lists them, and ",
                use("covey trust", "on"),
                " lets them run",
                in_page="its card lets them run",
            )
        )


def refuse_own_programs(checkout: Checkout) -> None:
    """Raise UntrustedError if looking at a working tree could run a program of its repository's. It blocks."""
    if programs := own_programs.for_looking(checkout):
        raise UntrustedError(checkout, programs)


class RepositoryTrust:
    """The repositories that the owner trusts. One that names no program of its own needs no trust."""

    def __init__(self, database: Database, approvals: Approvals) -> None:
        self._grants = Trust(database, "trusted repositories", _TrustedRepository)
        self._approvals = approvals
        self.changed = self._grants.changed

    def __contains__(self, repository: str) -> bool:
        return _TrustedRepository(repository) in self._grants

    def repositories(self) -> list[str]:
        return sorted(grant.repository for grant in self._grants)

    def give(self, repository: str) -> None:
        self._grants.remember(_TrustedRepository(repository))

    def take_back(self, repository: str) -> None:
        self._grants.forget(lambda grant: grant.repository == repository)

    def withdraw_cards(self, repository: str) -> None:
        """Take down the cards that ask about a repository, once the owner has answered in another way."""
        for approval in list(self._approvals.pending.values()):
            if approval.card.single == _TrustedRepository(repository):
                self._approvals.withdraw(approval, "the repository was trusted")

    def check_looking(self, checkout: Checkout) -> None:
        """Raise UntrustedError unless a snapshot may be taken. It blocks, and raises no card."""
        if checkout.repository not in self:
            refuse_own_programs(checkout)

    async def check_changing(self, checkout: Checkout) -> None:
        """Raise UntrustedError, and a card, unless any git command may run there."""
        if checkout.repository in self:
            return
        if programs := await off_loop(own_programs.for_changing, checkout):
            self._ask(checkout.repository, programs)
            raise UntrustedError(checkout, programs)

    async def ask_about(self, checkout: Checkout) -> None:
        """Raise the card for a repository in which a look was refused. It shows all that trust would let run."""
        self._ask(checkout.repository, await off_loop(own_programs.for_changing, checkout))

    def _ask(self, repository: str, programs: Sequence[OwnProgram]) -> None:
        card = Card(
            _SPEAKER,
            "trust",
            f"The repository {repository_name(repository)} names these programs for git to run.",
            program_list(programs),
            WARNING,
            choices=(DENY, Choice("allow", "Trust this repository", "allowed", then=lambda: self.give(repository))),
            single=_TrustedRepository(repository),
        )
        self._approvals.ask(card)
