"""Copying out of a terminal, and pasting and dropping into it."""

import base64
import re
import shlex
from pathlib import Path

from playwright.sync_api import expect

from tests.lab.browser.app import App
from tests.lab.browser.file_drops import copy_image, drop
from tests.lab.browser.input_recorder import recorded, start_recorder
from tests.lab.waiting import eventually

BRACKETED = "\x1b[?2004h"


def clipboard(app: App) -> str:
    return app.page.evaluate("navigator.clipboard.readText()")


def test_copy_and_paste(app: App) -> None:
    app.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    copies = f"\x1b]52;c;{base64.b64encode('from é program'.encode()).decode()}\a\x1b]52;c;?\a"
    pane = start_recorder(app, BRACKETED + copies)
    eventually(lambda: clipboard(app) == "from é program")

    app.page.reload()
    pane.line("waiting").dblclick(position={"x": 10, "y": 5}, force=True)
    app.page.keyboard.press("Control+Shift+C")
    eventually(lambda: clipboard(app) == "waiting")

    app.page.evaluate("text => navigator.clipboard.writeText(text)", "one\n\x1b[201~two")
    app.page.keyboard.press("Control+Shift+V")
    app.page.keyboard.press("ControlOrMeta+C")
    app.page.keyboard.press("ControlOrMeta+V")
    assert recorded(app, pane).decode() == "\x1b[200~one\r␛[201~two\x1b[201~\x03\x16"


def test_dropped_files_and_pasted_images_arrive_as_paths(app: App) -> None:
    pane = app.new_pane("--", "sh", "-c", r"printf '\033[?2004hreading\n'; head -1 > pasted; echo read; cat")
    expect(pane.line("reading")).to_be_visible()

    drop(pane, {"<img src=x> it's.txt": b"first", "b.bin": bytes(range(256))})
    expect(pane.terminal).to_contain_text("b.bin")
    expect(pane.keyboard).to_be_focused()
    copy_image(app)
    app.page.keyboard.press("Control+Shift+V")
    expect(pane.terminal).to_contain_text("image.png")
    app.page.keyboard.press("Enter")
    expect(pane.line("read")).to_be_visible()

    pastes = re.findall(r"\x1b\[200~(.*?)\x1b\[201~", (app.covey.folder / "pasted").read_text())
    text, binary, image = (Path(*shlex.split(paste)).read_bytes() for paste in pastes)
    assert (text, binary, image[:4]) == (b"first", bytes(range(256)), b"\x89PNG")


def test_a_file_over_the_limit_is_refused_with_a_reason(app: App) -> None:
    pane = start_recorder(app)
    pane.terminal.evaluate(
        """terminal => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array(60 << 20)], 'big.bin'));
            terminal.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
        }"""
    )
    expect(app.page.get_by_text("over the limit of 50 MiB")).to_be_visible()
    app.excuse("400")
    assert recorded(app, pane) == b""
