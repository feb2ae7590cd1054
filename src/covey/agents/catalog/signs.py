"""The signs by which a command outside every pane is known to be an agent's, whether or not the catalog has it."""

import os
import tomllib
from collections.abc import Collection, Mapping

from covey.agents.catalog import Catalog
from covey.agents.catalog.definition import AGENTS_PACKAGE
from covey.agents.launch.executables import program_of

_OFF = ("", "0", "false")


class AgentSigns:
    """A recogniser of agents, by their programs and by the variables that they set for the commands they run."""

    def __init__(self, catalog: Catalog) -> None:
        others = tomllib.loads((AGENTS_PACKAGE / "others.toml").read_text("utf-8"))
        self._catalog = catalog
        self._programs: list[str] = others["programs"]
        self._variables: list[str] = others["variables"]
        self._values: dict[str, list[str]] = others["values"]
        self._markers = {name: agent.id for agent in catalog for name in agent.markers}

    def agent_running_as(self, argv: list[str], env: Mapping[str, str]) -> str | None:
        """The name of the agent that an ancestor with this command line is. `env` is that of the command beneath it."""
        if agent := self._catalog.recognise(argv):
            return agent.id
        program = os.path.basename(program_of(argv))
        claimed = (env.get(name) for name in self._values)
        return program if program and (program in self._programs or program in claimed) else None

    def markers_in(self, env: Mapping[str, str]) -> list[str]:
        """The names of the variables that show an agent, those of the catalog's agents first."""
        found = sorted(name for name in self._markers if env.get(name))
        found += [name for name in self._variables if env.get(name, "").casefold() not in _OFF]
        found += [name for name, values in self._values.items() if env.get(name, "").casefold() in values]
        return found

    def agent_marked_by(self, markers: Collection[str]) -> str | None:
        """The agent of the catalog that sets one of these variables."""
        return next((self._markers[name] for name in markers if name in self._markers), None)
