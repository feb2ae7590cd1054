"""axe on every view, in both themes, with markup wherever a name or a path goes."""

from playwright.sync_api import expect

from tests.lab.browser.app import MARKUP, PHONE, App
from tests.lab.browser.axe import AUDIT, AXE
from tests.lab.browser.stand_ins import become, stand_in


def test_every_view_passes_axe_and_shows_markup_as_text(app: App) -> None:
    covey, page, found = app.covey, app.page, []
    page.evaluate(AXE.read_text())

    def audit(within: str = "html") -> None:
        for theme in "dark", "light":
            page.emulate_media(color_scheme=theme)
            expect(page.locator("html")).to_have_attribute("data-theme", theme)
            found.extend(f"{theme}: {problem}" for problem in page.evaluate(AUDIT, within))
        expect(page.locator("b, img[src=x]")).to_have_count(0)

    audit()
    folder = covey.root / MARKUP
    folder.mkdir()
    covey.json("workspace", "new", folder)
    covey.json("team", "save", MARKUP, "2 codex")
    tab = covey.json("tab", "new", MARKUP, cwd=folder)["tab"]
    shell = app.new_pane("--tab", tab)
    for name, states in (MARKUP, ["blocked"]), ("busy", ["working"]), ("finished", ["working", "done"]):
        become(app, stand_in(app, name, "--tab", tab), *states)
    app.new_pane("--tab", tab, "--", "false")
    covey.json("prompt", "busy", MARKUP, "--no-wait")
    shell.run(f"covey notify '{MARKUP}'; covey send busy hello")
    for place in app.tabs, app.workspaces.last, app.pane_list, shell.header, app.notices:
        expect(place).to_contain_text(MARKUP)
    expect(app.card.get_by_role("button", name="Allow")).to_be_enabled()
    audit()

    page.keyboard.press("Control+Shift+X")
    audit(".leader-hints")
    page.keyboard.press("Escape")
    for opening in "Pane actions", "Search", "New pane", "New workspace", "Prompt agents", "Settings":
        page.get_by_role("button", name=opening).first.click()
        if opening == "New workspace":
            app.dialog.get_by_role("button", name=MARKUP).nth(1).click()
            app.dialog.get_by_role("combobox").fill(f"{covey.root}/<")
            expect(app.dialog.get_by_role("option")).to_have_text([MARKUP])
            audit("[role=listbox]")
            page.keyboard.press("Escape")
        audit("[role=dialog], [role=menu]")
        page.keyboard.press("Escape")
        expect(shell.keyboard).to_be_focused()

    page.set_viewport_size(PHONE)
    expect(app.shown).to_have_count(1)
    audit()
    page.get_by_role("button", name="Sidebar").click()
    audit("[role=dialog]")
    assert not found, "\n".join(found)
