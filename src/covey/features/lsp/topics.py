"""What the page is told of the language servers."""

from covey.api.topics import AnySignal, StaleTopic
from covey.features.lsp.finder import ServerFinder


def _changes(servers: ServerFinder) -> list[AnySignal]:
    return [servers.programs.changed, servers.trust.changed, servers.pool.changed]


LANGUAGES = StaleTopic("languages", _changes)
