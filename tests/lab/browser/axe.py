"""Checking a page with axe."""

from pathlib import Path

from playwright.sync_api import expect

from tests.lab.browser.app import App

AXE = Path(__file__).parents[3] / "web/node_modules/axe-core/axe.min.js"
# The colours on a terminal's screen are its program's choice.
AUDIT = """async (within) => {
  // Half-way through a fade, any text lacks contrast.
  const still = new CSSStyleSheet();
  still.replaceSync("*, ::before, ::after { animation: none !important; transition: none !important }");
  document.adoptedStyleSheets = [still];
  const context = { include: [within], exclude: [".xterm-rows"] };
  const { violations } = await axe.run(context, { resultTypes: ["violations"] });
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}"""


def expect_accessible(app: App, within: str) -> None:
    """In both themes."""
    app.page.evaluate(AXE.read_text())
    for theme in "dark", "light":
        app.page.emulate_media(color_scheme=theme)
        expect(app.page.locator("html")).to_have_attribute("data-theme", theme)
        assert app.page.evaluate(AUDIT, within) == []
