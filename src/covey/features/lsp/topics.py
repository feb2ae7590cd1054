"""What the page is told of the language servers."""

from covey.access.approvals.trust import Trust
from covey.api.topics import AnySignal, StaleTopic
from covey.features.lsp.pool import ServerPool
from covey.features.lsp.programs import ServerPrograms
from covey.features.lsp.trust import ServerGrant


def _changes(programs: ServerPrograms, trust: Trust[ServerGrant], pool: ServerPool) -> list[AnySignal]:
    return [programs.changed, trust.changed, pool.changed]


LANGUAGES = StaleTopic("languages", _changes)
