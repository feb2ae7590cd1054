"""Language servers: finding, trusting and sharing them, and answering questions about code."""

from pathlib import Path

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.lsp import topics
from covey.features.lsp.definitions import Languages
from covey.features.lsp.finder import ServerFinder
from covey.features.lsp.pool import ServerPool
from covey.features.lsp.programs import ServerPrograms
from covey.features.lsp.tools import languages
from covey.features.lsp.tools.lsp import Lsp
from covey.features.lsp.tools.rename import LspRename
from covey.features.lsp.trust import stored_trust
from covey.home import Home
from covey.workspace.workspaces import Workspaces


def _languages(home: Home) -> Languages:
    return Languages(Path(home.settings, "languages"))


def _connect(workspaces: Workspaces, servers: ServerFinder) -> None:
    workspaces.changed.connect(servers.stop_where_removed)


FEATURE = Feature(
    purpose=Purpose.CODE,
    services=[_languages, ServerPrograms, stored_trust, ServerPool, ServerFinder],
    tools=[Lsp, LspRename, *languages.SUBCOMMANDS],
    connect=_connect,
    topics=[topics.LANGUAGES],
)
