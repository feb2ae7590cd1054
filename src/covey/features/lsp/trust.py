"""Which servers need the owner's word before they start, and the words given so far."""

from dataclasses import dataclass

from covey.access.approvals.trust import Trust
from covey.features.lsp.pool import ServerLaunch
from covey.store.database import Database


@dataclass(frozen=True)
class ServerGrant:
    language: str
    server: str
    root: str | None
    """None for a server that runs nothing of the project's, and was only not Covey's own."""
    digest: str | None
    """Of a definition that the person's file changed. Another edit asks again."""


@dataclass(frozen=True)
class TrustQuestion:
    grant: ServerGrant
    warning: str


def trust_question(launch: ServerLaunch, by_owner: bool) -> TrustQuestion | None:
    project = launch.project
    program = launch.program
    language = project.language
    name = program.name
    digest = None if language.is_bundled(name) else program.kind.digest
    here = ServerGrant(language.id, name, project.root, digest)
    if program.kind.runs:
        return TrustQuestion(
            here, f"{name} runs this project's {program.kind.runs}. Allow it only if you trust the folder."
        )
    if launch.is_projects_own:
        return TrustQuestion(
            here, f"This {name} is a program inside the project. Allow it only if you trust the folder."
        )
    if digest and not by_owner:
        warning = f"This command comes from languages/{language.id}.toml, which any program can edit."
        return TrustQuestion(ServerGrant(language.id, name, None, digest), f"{warning} Allow it only if you wrote it.")
    return None


def stored_trust(database: Database) -> Trust[ServerGrant]:
    return Trust(database, "trusted language servers", ServerGrant)
