"""Handing files to a pane, as a person does."""

from tests.lab.browser.app import App, Pane


def drop(pane: Pane, files: dict[str, bytes]) -> None:
    pane.terminal.evaluate(
        """(terminal, files) => {
            const dataTransfer = new DataTransfer();
            for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
            terminal.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
        }""",
        [[name, list(data)] for name, data in files.items()],
    )


def copy_image(app: App) -> None:
    """Put a picture on the clipboard, as a screenshot tool does."""
    app.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    app.page.evaluate(
        """async () => {
            const canvas = new OffscreenCanvas(16, 16);
            canvas.getContext('2d').fillRect(4, 4, 8, 8);
            await navigator.clipboard.write([new ClipboardItem({ 'image/png': await canvas.convertToBlob() })]);
        }"""
    )
