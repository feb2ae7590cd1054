"""The title and the body that Covey proposes for a pull request."""

import re
from dataclasses import dataclass, field

from covey.base.redact import redact_prose
from covey.base.text import one_line, printable, shortened, valid

MAX_TITLE = 240
MAX_BODY = 60_000
LISTED_COMMITS = 30
_ANSWER_LENGTH = 4000
_SUMMARY_HEADING = re.compile(
    r"(?im)^#{1,6} +\W*(summary|description|overview|what|changes|proposed changes)\b.*$(?:\s*<!--(?s:.*?)-->)*"
)


@dataclass(frozen=True)
class Work:
    """What is known of the work in a worktree."""

    name: str
    first_prompt: str | None = None
    task: str | None = None
    issue: str | None = None
    """The address of the issue that the task was made from."""
    answers: list[str] = field(default_factory=list)
    """What the agents said at the end of the turns that changed files."""
    subjects: list[str] = field(default_factory=list)
    """The first line of each commit."""
    folders: dict[str, str] = field(default_factory=dict)
    """The folders of this machine that must not be published, each with what stands for it."""


def publishable(text: str) -> str:
    return redact_prose(printable(valid(text).replace("\r\n", "\n"))).strip()


def _without_folders(text: str, work: Work) -> str:
    for folder, stand_in in sorted(work.folders.items(), key=lambda pair: -len(pair[0])):
        inside = "" if stand_in == "." else f"{stand_in}/"
        text = re.sub(rf"{re.escape(folder)}(?![\w-])", stand_in, text.replace(f"{folder}/", inside))
    return text


def title_for(work: Work) -> str:
    only_subject = work.subjects[0] if len(work.subjects) == 1 else None
    from_name = work.name.replace("-", " ").replace("_", " ").capitalize()
    title = work.task or work.first_prompt or only_subject or from_name
    return shortened(one_line(publishable(_without_folders(title, work)).partition("\n")[0]), MAX_TITLE)


def body_for(work: Work, template: str | None) -> str:
    """Return the body. With a template, the summary goes under its heading for one, or else above it."""
    parts = [shortened(publishable(_without_folders(answer, work)), _ANSWER_LENGTH) for answer in work.answers]
    if not parts and work.subjects != [title_for(work)]:
        parts.append("\n".join(f"- {publishable(subject)}" for subject in work.subjects[-LISTED_COMMITS:]))
    if work.issue:
        parts.append(f"Closes {work.issue}")
    summary = "\n\n".join(filter(None, dict.fromkeys(parts)))
    template = printable(template or "")
    heading = _SUMMARY_HEADING.search(template)
    place = heading.end() if heading else 0
    return "\n\n".join(filter(None, (template[:place].strip(), summary, template[place:].strip())))
