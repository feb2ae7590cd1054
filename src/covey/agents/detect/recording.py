"""Judge an asciicast recording at each of its markers, as a live pane would be judged."""

import json
from collections.abc import Iterator
from pathlib import Path

from covey.agents.catalog.definition import Agent
from covey.agents.detect.state import Evidence, Judgement, judge, look_at
from covey.base.errors import FileError, LimitError, NotFoundError
from covey.terminal.screen import program_status
from covey.terminal.screen.screen import Screen
from covey.terminal.terminal import fitted

MAX_RECORDING = 64 << 20


def markers(path: Path, agent: Agent) -> list[tuple[float, str, Evidence, Judgement]]:
    """Return each marker's time and label, with the evidence and the judgement at that instant."""
    try:
        if not path.is_file():
            raise NotFoundError(f"There is no file {path}.")
        if path.stat().st_size > MAX_RECORDING:
            raise LimitError(f"{path} is over the limit of {MAX_RECORDING >> 20} MiB.")
        return list(_play(path.read_bytes().splitlines(), agent, path))
    except OSError as error:
        raise FileError(f"{path} cannot be read: {error.strerror}.") from error


def _play(lines: list[bytes], agent: Agent, path: Path) -> Iterator[tuple[float, str, Evidence, Judgement]]:
    reports: dict[str, program_status.StatusReport] = {}

    def on_osc(body: bytes) -> None:
        nonlocal reports
        if report := program_status.parse(body):
            reports = program_status.apply(reports, report)

    number = 1
    try:
        header = json.loads(lines[0])
        screen = Screen(*fitted(int(header["width"]), int(header["height"])))
        screen.on_osc = on_osc
        for number, line in enumerate(lines[1:], 2):  # noqa: B007
            when, kind, data = json.loads(line) if line.strip() else (0, "", "")
            if kind == "o":
                screen.feed(data.encode(errors="replace"))
            elif kind == "r":
                screen.resize(*fitted(*map(int, data.split("x"))))
            elif kind == "m":
                evidence = Evidence("agent", reports, None, look_at(screen, agent.input))
                yield float(when), str(data), evidence, judge(agent, evidence)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise FileError(f"{path}, line {number}: this is not an asciicast v2 recording.") from error
