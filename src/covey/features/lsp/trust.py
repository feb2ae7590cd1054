"""Which servers need the owner's word before they start, and the words given so far."""

from dataclasses import dataclass

from covey.access.approvals.trust import Trust
from covey.features.lsp.pool import ServerLaunch
from covey.store.database import Database


@dataclass(frozen=True)
class ServerGrant:
    """The owner's permission for a server to start."""

    language: str
    server: str
    root: str | None
    """The project, or None for a server that runs none of its code and only is not bundled."""
    digest: str | None
    """The digest of a definition that the person's file changed. Another edit asks again."""


@dataclass(frozen=True)
class TrustQuestion:
    """A grant that a server needs, and the warning on the card that asks for it."""

    grant: ServerGrant
    warning: str


def trust_question(launch: ServerLaunch, by_owner: bool) -> TrustQuestion | None:
    """Return what the owner has to allow before a server starts, if anything. Call it on a thread."""
    project = launch.project
    program = launch.program
    language = project.language
    name = program.name
    digest = None if language.is_bundled(name) else program.kind.digest
    here = ServerGrant(language.id, name, project.root, digest)
    caution = "Allow it only if you trust the folder."
    if program.kind.runs:
        return TrustQuestion(here, f"{name} runs this project's {program.kind.runs}. {caution}")
    if launch.is_projects_own:
        return TrustQuestion(here, f"This {name} is a program inside the project. {caution}")
    if digest and not by_owner:
        warning = f"This command comes from languages/{language.id}.toml, which any program can edit."
        return TrustQuestion(ServerGrant(language.id, name, None, digest), f"{warning} Allow it only if you wrote it.")
    return None


def stored_trust(database: Database) -> Trust[ServerGrant]:
    return Trust(database, "trusted language servers", ServerGrant)
