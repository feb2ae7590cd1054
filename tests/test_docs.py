"""The docs name only files that exist."""

import re
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
ROOTS = [CHECKOUT, CHECKOUT / "src/covey", CHECKOUT / "src/covey/features"]
PAGES = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")]
# What the set-up makes, and the feature that CONTRIBUTING.md has its reader add.
NOT_IN_GIT = {"node_modules/", "tools/__init__.py", "tools/size.py", "tests/features/sizes/"}


@pytest.mark.parametrize("page", ["docs/architecture.md", "CONTRIBUTING.md"])
def test_each_source_file_that_a_guide_to_the_code_names_exists(page):
    named = set(re.findall(r"`([a-z_]+/(?:[a-z_]+/)*(?:\w+\.(?:py|ts))?)`", (CHECKOUT / page).read_text()))
    assert len(named) > 10
    missing = {path for path in named - NOT_IN_GIT if not any((root / path).exists() for root in ROOTS)}
    assert missing == set()


def test_each_link_leads_to_a_file():
    links = [(page, target) for page in PAGES for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())]
    assert links
    assert [(page.name, target) for page, target in links if not (page.parent / target).exists()] == []
