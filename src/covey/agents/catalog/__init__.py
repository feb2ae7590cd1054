"""The known agents: one TOML file here for each, and one of the person's own laid over it."""

import logging
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from covey.agents.catalog.definition import Agent
from covey.base.errors import CoveyError, FileError, NotFoundError
from covey.base.suggestions import did_you_mean
from covey.store.toml_overlay import read_over

log = logging.getLogger(__name__)

_ID = re.compile(r"[a-z][a-z0-9-]{0,23}")


def _load_agent(path: Path, base: Agent | None) -> Agent:
    if not _ID.fullmatch(path.stem):
        raise FileError(f"{path}: name the file with up to 24 small letters, digits and hyphens.")
    agent = read_over(base.model_dump(exclude={"rules"}) if base else {}, path, Agent, path.stem)
    # A rule takes the place of the one with its name, and new ones come first.
    rules = {rule.name: rule for rule in base.rules} if base else {}
    new = [rule for rule in agent.rules if rule.name not in rules]
    rules |= {rule.name: rule for rule in agent.rules if rule.name in rules}
    return agent.model_copy(update={"rules": [*new, *rules.values()]})


@cache
def _shipped_agents() -> dict[str, Agent]:
    return {path.stem: _load_agent(path, None) for path in sorted(Path(__file__).parent.glob("*.toml"))}


class Catalog:
    """The agents that Covey ships, and those of the person's own files in `folder`."""

    def __init__(self, folder: Path | None = None) -> None:
        self._agents = dict(_shipped_agents())
        self._refused: dict[str, str] = {}
        own_files = sorted(folder.glob("[!.]*.toml")) if folder else []
        for path in own_files:
            try:
                self._agents[path.stem] = _load_agent(path, self.get(path.stem))
            except CoveyError as error:
                log.warning("%s", error)
                self._refused[path.stem.casefold()] = str(error)

    @property
    def problems(self) -> list[str]:
        """What is wrong with each of the person's files that was passed over."""
        return list(self._refused.values())

    def __iter__(self) -> Iterator[Agent]:
        return iter(self._agents.values())

    def get(self, agent: str | None) -> Agent | None:
        return self._agents.get(agent or "")

    def named(self, name: str) -> Agent:
        for agent in self:
            if name.casefold() in (agent.id, agent.name.casefold()):
                return agent
        if problem := self._refused.get(name.casefold()):
            raise FileError(problem)
        fact = f"There is no agent {name!r}"
        raise NotFoundError(did_you_mean(fact, name, self._agents) or f"{fact}; Covey knows {', '.join(self._agents)}.")

    def recognise(self, argv: list[str], *, surely: bool = False) -> Agent | None:
        """Return the agent that this command line runs, if any. With `surely`, a shared name is not enough."""
        return next((agent for agent in self if agent.is_running_as(argv, surely)), None)

    def session_variables(self) -> set[str]:
        return {name for agent in self for name in (*agent.markers, *agent.session_variables)}
