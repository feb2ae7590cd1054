"""The lists of dialects, formats and plugins that an agent's file can name."""

import importlib
import pkgutil

import pytest

from covey.agents import hooks, transcripts
from covey.agents.catalog.bundled import HOOK_DIALECTS, PLUGINS, TRANSCRIPT_FORMATS
from covey.agents.catalog.definition import AGENTS_PACKAGE


@pytest.mark.parametrize(
    ("package", "export", "listed"), [(hooks, "news", HOOK_DIALECTS), (transcripts, "FORMAT", TRANSCRIPT_FORMATS)]
)
def test_every_dialect_and_format_is_listed_under_its_own_name(package, export, listed):
    paths = {module.name: f"{package.__name__}.{module.name}" for module in pkgutil.iter_modules(package.__path__)}
    assert listed == {name: path for name, path in paths.items() if hasattr(importlib.import_module(path), export)}


def test_every_plugin_is_listed():
    folder = AGENTS_PACKAGE / "plugins"
    assert sorted(PLUGINS) == sorted(str(path.relative_to(folder)) for path in folder.rglob("*.mjs"))
