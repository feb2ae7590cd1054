"""How the answers of `lsp` are shown: short lines of `path:line:column`, each with its source line."""

from pydantic import BaseModel

from covey.api.redaction_kinds import PartlyMasked
from covey.api.results import Waited
from covey.base.redact import mask
from covey.base.text import valid
from covey.features.lsp.diagnostics import SEVERITIES
from covey.features.lsp.queries import Hit

LINE_LENGTH = 160
LABEL_LENGTH = 400
HOVER_LENGTH = 3000


def shown_path(path: str, base: str) -> str:
    return valid(path.removeprefix(base.rstrip("/") + "/"))


def excerpt(text: str, length: int, focus: int = 0) -> str:
    """Cut a long text down to the part around `focus`. Secrets go first, since one is recognised only whole."""
    text = text.rstrip()
    if len(text) > length:
        text = mask(text)
    if len(text.lstrip()) <= length:
        return text.lstrip()
    start = max(0, min(focus - length // 3, len(text) - length))
    before = "…" if text[:start].strip() else ""
    after = "…" if start + length < len(text) else ""
    return before + text[start : start + length].strip() + after


class NotYet(Waited):
    """The answer when a server, or its install, has not finished in time."""

    timed_out: bool = True
    reason: str

    def plain(self) -> str:
        return f"No answer yet: {self.reason}. Ask again; it goes on meanwhile."


class CodePlace(BaseModel):
    path: str
    line: int
    column: int
    text: str
    """The source line."""
    kind: str | None
    """A symbol's kind, a diagnostic's severity, or `in` for a call in the function that `label` names."""
    label: str | None

    @classmethod
    def of(cls, hit: Hit, base: str) -> "CodePlace":
        return cls(
            path=shown_path(hit.path, base),
            line=hit.line,
            column=hit.column,
            text=excerpt(hit.text, LINE_LENGTH, hit.column),
            kind=hit.kind,
            label=hit.label and excerpt(hit.label, LABEL_LENGTH),
        )

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"

    def plain(self) -> str:
        if self.kind in SEVERITIES:
            heading = f"{self.place}: {self.kind}: {self.label}"
            return f"{heading}\n    {self.text}" if self.text else heading
        tag = f"[{self.kind} {self.label}] " if self.kind else ""
        return f"{self.place}: {tag}{self.text}".rstrip()


class LspResult(Waited, PartlyMasked):
    results: list[CodePlace]
    total: int
    """How many there are, of which `results` may be a part."""
    hover: str | None
    notes: list[str]

    def plain(self) -> str:
        return "\n".join([*(one.plain() for one in self.results), *filter(None, [self.hover]), *self.notes])

    def source(self) -> str | None:
        return "the project's files" if self.results or self.hover else None
