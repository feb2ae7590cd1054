"""What a server says that it is busy with. An answer that is given meanwhile may be partial."""

import re
import time
from dataclasses import dataclass, field

from covey.features.lsp.definitions import ServerKind
from covey.features.lsp.text import Json


@dataclass
class WorkProgress:
    """The indexing and the checks that a server has reported."""

    kind: ServerKind
    indexing: dict[object, tuple[str, str]] = field(default_factory=dict)
    """The title and the latest report, by token."""
    announced: set[object] = field(default_factory=set)
    """Tokens whose work is about to begin."""
    checking: set[object] = field(default_factory=set)
    begun: int = 0
    checks_begun: int = 0
    last_report: float = 0.0
    """When the server last reported progress."""
    load_problem: str | None = None
    """Why the server could not load all of the project."""

    def __post_init__(self) -> None:
        self._loading = self.kind.ready_status or self.kind.ready_log is not None

    @property
    def busy(self) -> bool:
        return self._loading or bool(self.indexing or self.announced)

    @property
    def detail(self) -> str:
        return next((f" ({' '.join(filter(None, words))[:120]})" for words in self.indexing.values()), "")

    def announce(self, params: Json) -> None:
        if not self._is_check(params["token"]):
            self.announced.add(params["token"])

    def progress(self, params: Json) -> None:
        token = params["token"]
        value = params["value"]
        self.last_report = time.monotonic()
        self.announced.discard(token)
        if value.get("kind") == "end":
            self.indexing.pop(token, None)
            self.checking.discard(token)
        elif self._is_check(token):
            if token not in self.checking:
                self.checks_begun += 1
            self.checking.add(token)
        elif value.get("kind") == "begin" or token in self.indexing:
            if token not in self.indexing:
                self.begun += 1
            title = value.get("title") or self.indexing.get(token, ("", ""))[0]
            self.indexing[token] = title, f"{value['percentage']}%" if value.get("percentage") else ""

    def status(self, params: Json) -> None:
        self._loading = not params.get("quiescent")
        if self._loading:
            self.begun += 1
        self.load_problem = params.get("message") if params.get("health") == "error" else None

    def log(self, params: Json) -> None:
        if self._loading and self.kind.ready_log and re.search(self.kind.ready_log, params.get("message", "")):
            self._loading = False

    def _is_check(self, token: object) -> bool:
        return self.kind.check is not None and self.kind.check.progress in str(token)
