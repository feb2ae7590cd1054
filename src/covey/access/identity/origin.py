"""Which agent's session a command outside every pane came from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Origin:
    """The signs that a command outside every pane was run by an agent."""

    agent: str | None
    process: str | None
    """The nearest agent among its ancestors. With the start time, since a pid is used again."""
    markers: dict[str, str]
    """Hashes of the variables that agents set, which a detached process still has."""

    def same_session(self, other: "Origin") -> bool:
        """Whether both are one session. Sessions that share a server process differ only in their variables."""
        if self.process is None:
            return self.markers == other.markers
        shared = self.markers.keys() & other.markers.keys()
        return self.process == other.process and all(self.markers[name] == other.markers[name] for name in shared)
