"""The demo's project, its backlog, and what the scripted model does for each task."""

import shlex
from dataclasses import dataclass

CHECK = "python -m unittest discover -q"
FILES = {
    ".gitignore": "__pycache__/\n",
    "stats/__init__.py": '"""Small statistics."""\n',
    "test_package.py": "import unittest\n\nimport stats\n\n\nclass Package(unittest.TestCase):\n"
    "    def test_it_says_what_it_is(self):\n        self.assertTrue(stats.__doc__)\n",
}
_TEST = """\
import unittest

from stats.{name} import {name}


class Test(unittest.TestCase):
    def test_{name}(self):
        self.assertEqual({name}([1, 2, 2, 7]), {result})
"""


def _writing(path: str, text: str) -> str:
    return f"printf %s {shlex.quote(text)} > {path}"


@dataclass(frozen=True)
class Work:
    """One task, which adds a function and its test."""

    item: str
    name: str
    expression: str
    result: str
    imports: str = ""
    mistake: str | None = None
    """What the agent writes first, which fails the check."""
    question: str | None = None

    def command(self, is_first: bool) -> str:
        expression = self.mistake if is_first and self.mistake else self.expression
        code = f"{self.imports}def {self.name}(values):\n    return {expression}\n"
        test = _TEST.format(name=self.name, result=self.result)
        return f"{_writing(f'stats/{self.name}.py', code)} && {_writing(f'test_{self.name}.py', test)}"


BACKLOG = [
    Work(
        "Add the median",
        "median",
        "sum(sorted(values)[(len(values) - 1) // 2 : len(values) // 2 + 1]) / (2 - len(values) % 2)",
        "2",
    ),
    Work("Add the mean", "mean", "sum(values) / len(values)", "3"),
    Work("Add the mode", "mode", "max(values, key=values.count)", "2"),
    Work(
        "Add percentiles",
        "quartile",
        "sorted(values)[len(values) // 4]",
        "2",
        question="Should they interpolate, or use the nearest rank?",
    ),
    Work("Add the range of the values", "spread", "max(values) - min(values)", "6", mistake="max(values)"),
    Work(
        "Add the variance (after 2)",
        "variance",
        "mean([(x - mean(values)) ** 2 for x in values])",
        "5.5",
        "from stats.mean import mean\n\n\n",
    ),
    Work("Add a running total", "totals", "[sum(values[: n + 1]) for n in range(len(values))]", "[1, 3, 5, 12]"),
    Work(
        "Add the standard deviation (after 6)",
        "deviation",
        "round(variance(values) ** 0.5, 2)",
        "2.35",
        "from stats.variance import variance\n\n\n",
    ),
    Work("Count the distinct values", "distinct", "len(set(values))", "3"),
    Work(
        "Add z-scores (after 2, 8)",
        "scores",
        "[round((x - mean(values)) / deviation(values)) for x in values]",
        "[-1, 0, 0, 2]",
        "from stats.deviation import deviation\nfrom stats.mean import mean\n\n\n",
    ),
]
TODO = "# Backlog\n\n" + "".join(f"- [ ] {work.item}\n" for work in BACKLOG)
