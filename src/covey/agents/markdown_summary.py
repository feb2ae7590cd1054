"""An agent's Markdown as one line of plain words, for where there is no room to draw it."""

import re

_FENCE = re.compile(r"\s*(```|~~~)[^`]*")
# A rule, or the row under a table's heading.
_RULE = re.compile(r"[\s|:]*[-*_]{3}[-*_|:\s]*")
_OPENING = re.compile(r"^\s*(>\s?)*(#{1,6}\s+)?")
# Underscores are left alone, since they are more often part of a name.
_SPAN = re.compile(
    r"(?<!`)(`{1,3})(?P<code>[^`]+)\1"
    r"|(?<![\w\]])!?\[(?P<link>[^\[\]]+)\]\([^()\s]+\)"
    r"|(?<![\w*/])(\*{1,3}|~~)(?P<stressed>[^\s*/.](?:[^*]*?[^\s*])??)\4(?![\w*])"
)


def _words(span: re.Match[str]) -> str:
    return span["code"] or _SPAN.sub(_words, span["link"] or span["stressed"])


def summary_line(markdown: str) -> str:
    """Return the words of some Markdown as one line. Code is kept as it is."""
    lines = []
    fenced = False
    for line in markdown.splitlines():
        if _FENCE.fullmatch(line):
            fenced = not fenced
        elif fenced:
            lines.append(line)
        elif not _RULE.fullmatch(line):
            lines.append(_SPAN.sub(_words, _OPENING.sub("", line)))
    return " ".join(" ".join(lines).split())
