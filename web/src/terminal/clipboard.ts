// Copying out of a terminal, and pasting or dropping into it.
import type { Terminal } from "@xterm/xterm";
import { upload } from "../api/http";
import { attempt } from "../state/notices";
import { pastedFiles, takeDrops } from "../ui/files";

const OSC_CLIPBOARD = 52;

export function copySelection(terminal: Terminal) {
  // Unlike its successor, this also works on a page that is not served from localhost or by https.
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  if (terminal.hasSelection()) document.execCommand("copy");
}

/** Lets a program write the clipboard while it has the keyboard. Those that take the mouse do their own selecting. */
function letProgramCopy({ parser, textarea }: Terminal) {
  async function copy(base64: string) {
    const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
    await navigator.clipboard.writeText(new TextDecoder().decode(bytes));
  }
  parser.registerOscHandler(OSC_CLIPBOARD, (data) => {
    const base64 = /^\w*;([\w+/=]+)$/.exec(data)?.[1];
    // The person did not ask for this, so a refusal is not worth a notice.
    if (base64 && document.activeElement === textarea) copy(base64).catch(() => undefined);
    return true;
  });
}

function pasteText(terminal: Terminal, text: string) {
  // An escape character could end the bracketed paste, and the rest would run as if typed.
  terminal.paste(text.replaceAll("\x1b", "␛"));
}

async function pasteFiles(terminal: Terminal, files: File[]) {
  // One paste each: an agent attaches an image only if its path is all that was pasted.
  for (const file of files) pasteText(terminal, `${(await upload(file)).text} `);
}

async function clipboardImages() {
  const items = isSecureContext ? await navigator.clipboard.read().catch(() => []) : [];
  const images = items.filter(({ types }) => types.includes("image/png"));
  return Promise.all(images.map(async (item) => new File([await item.getType("image/png")], "image.png")));
}

async function paste(terminal: Terminal, data: DataTransfer) {
  const text = data.getData("text/plain");
  const files = pastedFiles(data);
  if (files.length > 0) await pasteFiles(terminal, files);
  else if (text) pasteText(terminal, text);
  // To a browser, Ctrl+Shift+V means plain text only, so it holds an image back.
  else await pasteFiles(terminal, await clipboardImages());
}

export function handleClipboard(terminal: Terminal, element: HTMLElement, signal: AbortSignal) {
  letProgramCopy(terminal);
  function onPaste(event: ClipboardEvent) {
    event.preventDefault();
    event.stopPropagation();
    if (event.clipboardData) attempt(paste(terminal, event.clipboardData));
  }
  element.addEventListener("paste", onPaste, { signal, capture: true });
  takeDrops(element, signal, (files) => {
    terminal.focus();
    attempt(pasteFiles(terminal, files));
  });
}
