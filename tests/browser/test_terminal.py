"""What goes between the page's terminal and the program."""

import re
import sys

from playwright.sync_api import Browser, expect

from tests.lab.browser.app import PHONE, App, Pane, page
from tests.lab.browser.input_recorder import RECORDER, recorded, saved_input, start_recorder
from tests.lab.browser.picture import expect_a_reload_to_change_nothing
from tests.lab.page import open_page
from tests.lab.waiting import eventually


def report_size(app: App) -> Pane:
    """A pane that shows only its current size, as the program sees it."""
    # It asks rather than traps WINCH, which bash can miss while `read` takes a line.
    show = """[ "$now" = "$old" ] || printf '\\033[2J\\033[H%s' "$now\""""
    # The bash of macOS takes only whole seconds.
    pause = "if ((BASH_VERSINFO > 3)); then read -rt 0.1; else read -rt 1; fi"
    script = f"stty -echo; while :; do now=$(stty size); {show}; old=$now; {pause}; done"
    return app.new_pane("--", "bash", "-c", script)


def expect_to_fill(pane: Pane) -> str:
    """Wait until the program's size is the one that fills this page's pane, and return it."""
    pane.section.page.wait_for_function(
        """section => {
            const room = section.querySelector('.terminal-view').getBoundingClientRect();
            const screen = section.querySelector('.xterm-screen').getBoundingClientRect();
            const rows = section.querySelector('.xterm-rows').children;
            const fills = [room.right - screen.right, room.bottom - screen.bottom].every(gap => gap >= 0 && gap < 30);
            return fills && rows[0].textContent.startsWith(rows.length + ' ');
        }""",
        arg=pane.section.element_handle(),
    )
    return pane.lines()[0]


def turn(app: App, theme: str) -> None:
    """Change the theme, and wait until the host has heard of it."""

    def is_light() -> bool:
        with open_page(app.covey) as other:
            return other.state()["light_until"] is None

    app.page.emulate_media(color_scheme=theme)
    eventually(lambda: is_light() == (theme == "light"))


def test_typing_and_output(app: App) -> None:
    turn(app, "light")
    turn(app, "dark")
    shell = app.new_pane()
    expect(shell.line("$")).to_be_visible()
    shell.terminal.click()
    app.page.keyboard.type("echo $((6 * 7)) é日本語\n")
    expect(shell.line("42 é日本語")).to_be_visible()
    # A browser has 16 WebGL contexts, after which the older terminals would go blank.
    expect(shell.section.locator(".xterm-screen canvas")).to_have_count(0)

    shell.run(r"printf '\e[38;2;1;200;99mexact\e]4;1;#123456\a\e[31mchanged\n'")
    expect(shell.rows.get_by_text("exact", exact=True)).to_have_css("color", "rgb(1, 200, 99)")
    expect(shell.rows.get_by_text("changed", exact=True)).to_have_css("color", "rgb(18, 52, 86)")

    app.page.set_viewport_size({"width": 900, "height": 500})  # It brings a whole screen.
    expect(shell.rows.nth(40)).not_to_be_attached()
    expect(shell.rows.get_by_text("changed", exact=True)).to_have_css("color", "rgb(18, 52, 86)")

    shell.run(r"printf '\e]111\a\e[38;2;18;52;86m%s\e[m\n' reset")
    expect(shell.line("reset")).to_be_visible()
    for theme, answer, paper, ink in [
        ("light", "ffff/ffff/ffff", "rgb(255, 255, 255)", "rgb(29, 32, 41)"),
        ("dark", "0f0f/1111/1515", "rgb(15, 17, 21)", "rgb(229, 229, 229)"),
    ]:
        turn(app, theme)
        expect(shell.rows.first).to_have_css("color", ink)
        # The answer can come before `read` has begun, and would be echoed.
        shell.run(r"stty -echo; printf '\e]11;?\a'; read -rd $'\a' answer; stty echo; echo ${answer##*:}")
        expect(shell.line(answer)).to_be_visible()
        app.page.reload()
        expect(shell.line(answer)).to_be_visible()
        for part in ".terminal-view", ".xterm-scrollable-element":
            expect(shell.section.locator(part)).to_have_css("background-color", paper)
        # Dark ink is right on white, and must not vanish when that turns dark.
        navy = expect(shell.line("reset").get_by_text("reset", exact=True))
        (navy.to_have_css if theme == "light" else navy.not_to_have_css)("color", "rgb(18, 52, 86)")


def test_characters_are_as_wide_as_on_the_host(app: App) -> None:
    samples = ["日", "e\u0301", "🚀", "🥲", "🫠", "⚠️", "👍🏽", "👩‍💻", "🇳🇴", "✻⏺", "ｱ"]
    # What is left of the dots shows where the text ended.
    pane = start_recorder(app, "".join(f"{'.' * 12}|\r{sample}\r\n" for sample in samples))
    on_host = app.covey.json("read", pane.id)["text"].splitlines()[1 : len(samples) + 1]
    assert pane.lines()[1 : len(samples) + 1] == on_host


def test_a_reload_restores_vim_and_the_history_under_it(app: App) -> None:
    (app.covey.folder / "poem.py").write_text("".join(f"print('verse {n} 日本語')\n" for n in range(200)))
    shell = app.new_pane()
    shell.run("seq 100; vim --clean -c 'set number cursorline' -c vsplit +120 poem.py")
    expect(shell.rows.get_by_text("verse 119").first).to_be_visible()
    app.page.keyboard.type("A # new")
    expect(shell.rows.filter(has_text="# new")).to_be_visible()
    expect_a_reload_to_change_nothing(app, shell)

    shell.keyboard.press_sequentially("er")
    shell.keyboard.press("Escape")
    expect(shell.rows.filter(has_text="INSERT")).to_have_count(0)
    shell.keyboard.press_sequentially(":wqa\n")
    expect(shell.line("100")).to_be_visible()
    assert "print('verse 119 日本語') # newer\n" in (app.covey.folder / "poem.py").read_text()
    for _ in range(2):
        shell.keyboard.press("Shift+PageUp")
    expect(shell.line("1")).to_be_visible()


def test_a_resize_and_the_font_size_reach_the_program(app: App) -> None:
    pane = report_size(app)
    large = expect_to_fill(pane)
    app.page.set_viewport_size({"width": 900, "height": 500})
    small = expect_to_fill(pane)
    [listed] = app.covey.json("panes")["panes"]
    assert small == f"{listed['rows']} {listed['cols']}"
    assert all(int(now) < int(before) for now, before in zip(small.split(), large.split(), strict=True))

    app.covey.json("settings", "app.font_size", 20)
    expect(pane.rows.first).to_have_css("font-size", "20px")
    assert int(expect_to_fill(pane).split()[1]) < listed["cols"] * 0.7


def test_the_page_that_typed_last_sets_the_size(app: App, chromium: Browser) -> None:
    pane = report_size(app)
    large = expect_to_fill(pane)
    pane.keyboard.press("Enter")
    with page(chromium, app.covey, PHONE) as phone:
        on_phone = phone.pane(pane.id)
        expect(on_phone.line(large)).to_be_attached()
        assert phone.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        on_phone.keyboard.press("Enter")
        expect(pane.line(expect_to_fill(on_phone))).to_be_visible()


def test_only_the_host_answers_queries(app: App) -> None:
    csi = ["c", ">c", "=c", "5n", "6n", "?6n", "4$p", "?2004$p", ">q", "?u", "14t", "18t"]
    osc = ["4;1;?", "10;?", "11;?", "12;?"]
    queries = "".join([*(f"\x1b[{query}" for query in csi), *(f"\x1b]{query}\a" for query in osc), "\x1bP$qm\x1b\\"])
    watched = recorded(app, start_recorder(app, queries))

    app.page.goto("about:blank")
    alone = app.new_pane("--", sys.executable, "-c", RECORDER, queries).id
    for shown, key in ("waiting", "g"), ("ready", "."):
        app.covey.json("wait", alone, "--text", shown)
        app.covey.json("send", alone, key)
    app.covey.json("wait", alone, "--text", "recorded")

    sizes = re.compile(rb"\d+;\d+t")  # Only the watched pane was fitted to a page.
    assert sizes.sub(b"", watched) == sizes.sub(b"", saved_input(app))
    assert len(re.findall(rb"\x1b\[\d+;\d+R", watched)) == 1


def test_shift_enter_follows_the_protocol_that_the_program_asked_for(app: App) -> None:
    kitty, legacy = b"\x1b[13;2u", b"\x1b\r"
    cases = {"": legacy, "\x1b[>1u": kitty, "\x1b[>1u\x1b[<u": legacy, "\x1b[>4;2m": b"\x1b[27;2;13~"}
    panes = {request: start_recorder(app, request) for request in cases}
    for pane in panes.values():
        pane.keyboard.press("Shift+Enter")
    app.page.reload()
    for request, pane in panes.items():
        expect(pane.line("ready")).to_be_visible()
        pane.keyboard.press("Shift+Enter")
        pane.keyboard.press("Enter")
        assert recorded(app, pane) == cases[request] * 2 + b"\r"


def test_shift_enter_is_left_to_a_composing_ime(app: App) -> None:
    pane = start_recorder(app)
    devtools = app.page.context.new_cdp_session(app.page)
    devtools.send("Input.imeSetComposition", {"text": "한", "selectionStart": 1, "selectionEnd": 1})
    press = {"type": "rawKeyDown", "key": "Enter", "modifiers": 8, "windowsVirtualKeyCode": 229}
    devtools.send("Input.dispatchKeyEvent", press)
    devtools.send("Input.dispatchKeyEvent", press | {"type": "keyUp"})
    devtools.send("Input.insertText", {"text": "한"})
    app.page.evaluate("new Promise(done => setTimeout(done))")  # xterm.js sends a composition from a timer.
    assert recorded(app, pane).decode() == "한"


def test_mouse_reports_keep_their_high_bytes(app: App) -> None:
    pane = start_recorder(app, "\x1b[?1000h")
    pane.terminal.click(position={"x": 1000, "y": 10})
    assert re.fullmatch(rb"\x1b\[M ([\x80-\xff])!\x1b\[M#\1!", recorded(app, pane))


def test_focus_is_reported_when_it_moves_and_not_when_a_screen_is_restored(app: App) -> None:
    pane = start_recorder(app, "\x1b[?1004h")
    pane.keyboard.press("|")
    app.page.set_viewport_size({"width": 900, "height": 500})
    expect(pane.rows.nth(40)).not_to_be_attached()
    pane.keyboard.blur()
    pane.keyboard.focus()
    assert recorded(app, pane).partition(b"|")[2] == b"\x1b[O\x1b[I"


def test_a_flood_leaves_the_page_usable_and_ends_on_the_right_screen(app: App) -> None:
    flooded, calm = app.new_pane(), app.new_pane()
    flooded.run("until [ -e enough ]; do seq 1000000; done; seq 1000000; echo finished")
    expect(flooded.rows.first).to_have_text(re.compile(r"^\d+\s*$"))
    calm.run("echo still here")
    expect(calm.line("still here")).to_be_visible()

    (app.covey.folder / "enough").touch()
    expect(flooded.line("finished")).to_be_visible()
    expect(flooded.line("$")).to_be_visible()
    *numbers, finished, prompt = flooded.lines()
    assert (finished, prompt) == ("finished", "$")
    assert numbers == [str(number) for number in range(1_000_001 - len(numbers), 1_000_001)]

    flooded.keyboard.press("Control+Shift+F")
    search = flooded.section.get_by_role("search")

    def history_is_back() -> bool:
        search.get_by_role("textbox").fill("")
        search.get_by_role("textbox").fill("992000")
        return "1 of 1" in search.inner_text()

    eventually(history_is_back)


def test_hiding_a_flooding_pane_does_not_stall_the_others(app: App) -> None:
    flooded, calm = app.new_pane("--", "yes"), app.new_pane()
    for turn in range(3):
        expect(flooded.line("y").first).to_be_visible()
        app.covey.json("focus", calm.id)
        app.covey.json("action", "maximise")
        expect(flooded.terminal).to_be_hidden()
        calm.run(f"echo turn {turn}")
        expect(calm.line(f"turn {turn}")).to_be_visible()
        app.covey.json("action", "maximise")


def test_a_hidden_pane_is_not_streamed_and_misses_nothing(app: App) -> None:
    frames: list[str | bytes] = []
    app.page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    app.page.reload()
    hidden = app.new_pane("--", "sh", "-c", "echo before; read -r _; echo while hidden; cat")
    expect(hidden.line("before")).to_be_visible()
    tab = app.covey.json("tab", "new", "other")["tab"]
    other = app.new_pane("--tab", tab)
    app.covey.json("focus", other.id)
    other.run("echo over here")
    expect(other.line("over here")).to_be_visible()

    app.covey.json("key", hidden.id, "Enter")
    app.covey.json("wait", hidden.id, "--text", "while hidden")
    other.run("echo later")
    expect(other.line("later")).to_be_visible()
    assert not any(b"while hidden" in frame for frame in frames if isinstance(frame, bytes))
    app.covey.json("focus", hidden.id)
    expect(hidden.rows.filter(has_text=re.compile(r"\S"))).to_have_text(["before", "while hidden"])
