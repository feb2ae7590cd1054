"""Usage, and what has happened since the person last looked, as text to scroll through."""

from dataclasses import replace
from functools import partial
from typing import get_args

from covey.base.readers import PAGE, writing_for
from covey.features.catching_up.views import News
from covey.features.needs.topics import NEEDS
from covey.features.terminal_ui.drawing.text import paragraphs
from covey.features.terminal_ui.panels.picker import Choice, Picker
from covey.features.terminal_ui.panels.simple import Pager
from covey.features.terminal_ui.ui import Ui
from covey.features.usage.views import By, UsageReport
from covey.terminal.screen.rows import Row

_PERIODS = {"today": "today", "7d": "in the last 7 days", "30d": "in the last 30 days"}


async def _show_usage(ui: Ui, by: By, since: str) -> None:
    report = UsageReport.model_validate(await ui.call("usage", by=by, since=since))

    def render(width: int) -> list[Row]:
        with writing_for(replace(PAGE, columns=width - 1)):
            return paragraphs("\n".join(report.lines()), width)

    ui.open(Pager(ui, f"Usage by {by}", render))


def open_usage(ui: Ui) -> None:
    choices = [
        Choice(f"By {by}, {words}", partial(_show_usage, ui, by, since))
        for since, words in reversed(_PERIODS.items())
        for by in get_args(By)
    ]
    ui.open(Picker(ui, "Usage on this machine", choices))


async def open_news(ui: Ui) -> None:
    news = News.model_validate((await ui.call("news"))["news"])
    needs = [f"  {need.sentence()}" for need in ui.topics[NEEDS]]
    lines = ["Needs you:" if needs else "Nothing needs you.", *needs, *news.lines()]
    ui.open(Pager(ui, "Catch up", partial(paragraphs, "\n".join(lines))))
