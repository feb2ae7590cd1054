"""The values of workspaces' secret variables, which are redacted wherever they appear."""

from collections.abc import Iterable, Mapping

from covey.base.redact import set_known_secrets
from covey.base.redact.variables import secret_values
from covey.keeper.link import KeeperLink

MAX_VALUES = 1000
_MEMORY_KEY = "secret values"


class SecretVariables:
    """The secrets of every environment that a workspace has had since Covey started.

    A value stays when its environment is replaced, since panes still have it and their output still shows it. The
    values are in the keeper's memory, so that they outlast the host and never reach the disk.
    """

    def __init__(self, keeper: KeeperLink, environments: Iterable[Mapping[str, str]]) -> None:
        self._keeper = keeper
        self._values: list[str] = keeper.memory.get(_MEMORY_KEY, [])
        set_known_secrets(self._values)
        for env in environments:
            self.learn(env)

    def learn(self, env: Mapping[str, str]) -> None:
        newest = list(dict.fromkeys(secret_values(env)))
        values = [*(value for value in self._values if value not in newest), *newest][-MAX_VALUES:]
        if values != self._values:
            self._values = values
            self._keeper.remember(_MEMORY_KEY, values)
            set_known_secrets(values)
