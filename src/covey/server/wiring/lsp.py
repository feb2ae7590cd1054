"""Make the services of language servers, and connect them to one another."""

from pathlib import Path

from covey.access.approvals.queue import Approvals
from covey.api.scope import WorkspaceResolver
from covey.features.lsp.definitions import Languages
from covey.features.lsp.pool import Pool
from covey.features.lsp.positions import CodePositions
from covey.features.lsp.programs import ServerPrograms
from covey.features.lsp.service import LanguageServers
from covey.features.lsp.trust import stored_trust
from covey.home import Home
from covey.server.wiring.parts import Parts
from covey.store.database import Database
from covey.store.settings_file import SettingsFile


def assemble_lsp(parts: Parts, home: Home) -> LanguageServers:
    settings, places = parts.get(SettingsFile), parts.get(WorkspaceResolver)
    languages, workspaces = Languages(Path(home.settings, "languages")), places.workspaces
    programs, trust, pool = ServerPrograms(workspaces), stored_trust(parts.get(Database)), Pool(settings)
    code = parts.provide("code", LanguageServers(languages, programs, trust, pool, workspaces, settings))
    parts.provide("code_places", CodePositions(code, places, parts.get(Approvals)))
    workspaces.changed.connect(code.stop_where_removed)
    for shown in programs, trust, pool:
        shown.changed.connect(code.count_change)
    return code
