"""What a check has to say."""

from dataclasses import dataclass
from typing import Literal

from covey.base.text import counted


@dataclass(frozen=True)
class Finding:
    """One line of the report, with how to mend what it finds."""

    level: Literal["ok", "note", "warning", "problem"]
    """A problem stops something from working. A warning may."""
    subject: str
    text: str
    mend: str | None = None


def report(findings: list[Finding]) -> str:
    width = max(len(finding.subject) for finding in findings)
    lines = []
    for finding in findings:
        level = finding.level.upper() if finding.level == "problem" else finding.level
        lines.append(f"{level:7}  {finding.subject:{width}}  {finding.text}")
        if finding.mend:
            lines.append(f"{'':7}  {'':{width}}  To mend it: {finding.mend}")
    counts = {level: sum(finding.level == level for finding in findings) for level in ("problem", "warning")}
    total = " and ".join(counted(count, level) for level, count in counts.items() if count)
    return "\n".join([*lines, "", f"Found {total or 'nothing wrong'}."])
