"""Finding things in a terminal: search, links and the history."""

from playwright.sync_api import Browser, expect

from tests.lab.browser.app import PHONE, App, Pane, page
from tests.lab.browser.axe import expect_accessible
from tests.lab.browser.input_recorder import recorded, start_recorder


def point_at(pane: Pane, text: str) -> tuple[float, float]:
    """Move the mouse to where some text starts. It comes from another row, since links are looked up by row."""
    row = pane.rows.filter(has_text=text).last
    x, y = row.evaluate(
        """(row, text) => {
            const node = [...row.children].map(span => span.firstChild).find(node => node.data.includes(text));
            const range = new Range();
            range.setStart(node, node.data.indexOf(text));
            range.setEnd(node, range.startOffset + 1);
            const { x, y, width, height } = range.getBoundingClientRect();
            return [x + width / 2, y + height / 2];
        }""",
        text,
    )
    row.page.mouse.move(x, y + 40)
    row.page.mouse.move(x, y)
    return x, y


def follow(pane: Pane, text: str) -> None:
    place, keyboard = point_at(pane, text), pane.section.page.keyboard
    keyboard.down("ControlOrMeta")
    pane.section.page.mouse.click(*place)
    keyboard.up("ControlOrMeta")


def test_search_goes_through_the_history(app: App) -> None:
    shell = app.new_pane("--", "sh", "-c", "echo Needle one; seq 300; echo needle two; cat")
    expect(shell.line("needle two")).to_be_visible()
    shell.keyboard.press("Control+Shift+F")
    search = shell.section.get_by_role("search")
    app.page.keyboard.type("needle")
    expect(search).to_contain_text("2 of 2")
    app.page.keyboard.press("Enter")
    expect(search).to_contain_text("1 of 2")
    expect(shell.line("Needle one")).to_be_visible()
    expect_accessible(app, ".pane-body")

    search.get_by_role("button", name="Match case").click()
    expect(search).to_contain_text("1 of 1")
    search.get_by_role("button", name="Regular expression").click()
    for pattern, outcome in ("^29(", "Bad pattern"), (r"^29\d$", "of 10"), ("absent", "No results"):
        search.get_by_role("textbox").fill(pattern)
        expect(search).to_contain_text(outcome)

    app.page.keyboard.press("Escape")
    expect(search).to_be_hidden()
    expect(shell.keyboard).to_be_focused()
    shell.keyboard.evaluate("element => element.dispatchEvent(new CustomEvent('covey-find'))")
    expect(search.get_by_role("textbox")).to_be_focused()


def test_what_counts_as_a_link(app: App) -> None:
    long = "deep/" * 40 + "wrapped.py:7"
    lines = {
        "日本語 🚀 src/wide.py:12:5: error": ("src/", "src/wide.py:12"),
        'File "/srv/app.py", line 3, in main': ("/srv", "/srv/app.py:3"),
        "view.tsx(40,2): error": ("view", "view.tsx:40"),
        "Makefile:9: failed": ("Make", "Makefile:9"),
        "Update(docs/guide.md).": ("docs", "docs/guide.md"),
        "See http://localhost:1/a.html:5.": ("http", "http://localhost:1/a.html:5"),
        "\x1b]8;;http://localhost:1/real\x1b\\label\x1b]8;;\x1b\\": ("label", "http://localhost:1/real"),
        long: ("deep", long),
    }
    plain = ["12:30:45", "localhost:3000", "127.0.0.1:80", "and/or", "3/4.5"]
    pane = start_recorder(app, "\r\n".join([*lines, *plain, ""]))
    view = pane.section.locator(".terminal-view")
    for text, target in lines.values():
        point_at(pane, text)
        expect(view).to_have_attribute("title", f"{target}\nCtrl+click to open")
    for text in plain:
        point_at(pane, text)
        assert view.get_attribute("title") is None, text


def test_links_open_on_a_modified_click_that_the_program_never_sees(app: App) -> None:
    (folder := app.covey.folder / "sub").mkdir()
    (folder / "a.py").write_text("one\ntwo\nthree\n")
    url, script = f"http://{app.address}/licenses.md", "\x1b]8;;javascript:alert(1)\x1b\\trap\x1b]8;;\x1b\\"
    pane = start_recorder(app, f"\x1b[?1000h{url}\r\nsub/a.py:2\r\ngone.py:1\r\n{script}\r\n")

    with app.page.context.expect_page() as opened:
        follow(pane, url)
    expect(opened.value).to_have_url(url)
    assert opened.value.evaluate("opener") is None
    opened.value.close()
    follow(pane, "trap")
    expect(app.page.get_by_text("Only http, https and file links")).to_be_visible()
    follow(pane, "gone.py")
    expect(app.page.get_by_text("There is no file")).to_be_visible()
    app.excuse("409")
    follow(pane, "sub/a.py")
    expect(app.page.locator(".cm-activeLine")).to_have_text("two")
    assert recorded(app, pane) == b""


def test_a_swipe_scrolls_the_history_and_a_new_screen_keeps_the_place(chromium: Browser, app: App) -> None:
    with page(chromium, app.covey, PHONE) as phone:
        app.page.close()
        pane = phone.new_pane("--", "sh", "-c", "seq 300; while read -r _; do :; done")
        expect(pane.line("300")).to_be_visible()
        top = int(pane.lines()[0])
        devtools = phone.page.context.new_cdp_session(phone.page)
        for kind, y in ("Start", 300), ("Move", 400), ("Move", 500), ("Move", 600):
            devtools.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": [{"x": 150, "y": y}]})
        devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        expect(pane.line(str(top - 17))).to_be_visible()

        rows = pane.rows.count()
        phone.page.set_viewport_size({"width": 390, "height": 700})
        expect(pane.rows).not_to_have_count(rows)
        expect(pane.line(str(top))).to_be_visible()
        expect(pane.line("300")).to_be_hidden()
