import { WebLinksAddon } from "@xterm/addon-web-links";
import type { IBuffer, IBufferCellPosition, ILink, Terminal } from "@xterm/xterm";
import { call } from "../api/http";
import { attempt, showProblem } from "../state/notices";
import { useView } from "../state/view";
import { holdsMod, MOD } from "../ui/platform";
import { mentionsIn } from "./paths";

// How far a wrapped line is followed each way. One of minified code can fill the whole history.
const MAX_WRAPS = 8;

/** The line that runs through a row, and the cell of each of its code units. Cells are counted from 1. */
function lineAt(buffer: IBuffer, row: number) {
  let first = row;
  let last = row;
  while (first > row - MAX_WRAPS && first > 0 && buffer.getLine(first)?.isWrapped) first--;
  while (last < row + MAX_WRAPS && buffer.getLine(last + 1)?.isWrapped) last++;
  let text = "";
  const cells: IBufferCellPosition[] = [];
  for (let y = first; y <= last; y++) {
    const line = buffer.getLine(y);
    for (let x = 0; x < (line?.length ?? 0); x++) {
      const cell = line?.getCell(x);
      if (cell?.getWidth()) text += cell.getChars() || " ";
      while (cells.length < text.length) cells.push({ x: x + 1, y: y + 1 });
    }
  }
  return { text, cells };
}

/** Makes URLs, hyperlinks and file names open on Mod+click. A plain click is for focusing, selecting and the program. */
export function handleLinks(terminal: Terminal, element: HTMLElement, pane: number, signal: AbortSignal) {
  let touching = false;
  const meansToOpen = (event: MouseEvent) => touching || holdsMod(event);

  const openFile = (target: string) => call("open", { target, beside: pane });

  async function openUrl(address: string) {
    const url = URL.parse(address);
    if (url?.protocol === "file:") await openFile(decodeURIComponent(url.pathname));
    else if (url?.protocol === "http:" || url?.protocol === "https:") window.open(url, "_blank", "noopener,noreferrer");
    else showProblem("Only http, https and file links open from a terminal.");
  }

  const hints = {
    // A hyperlink's text can claim anything, so the hint says where it really leads.
    hover: (_: MouseEvent, target: string) => void (element.title = `${target}\n${MOD}+click to open`),
    leave: () => element.removeAttribute("title"),
  };
  const opening = (open: (target: string) => Promise<unknown>) => (event: MouseEvent, target: string) => {
    if (event.button === 0 && meansToOpen(event)) attempt(open(target));
  };

  terminal.options.linkHandler = { ...hints, activate: opening(openUrl), allowNonHttpProtocols: true };
  terminal.loadAddon(new WebLinksAddon(opening(openUrl), hints));
  terminal.registerLinkProvider({
    provideLinks(row, provide) {
      const { text, cells } = lineAt(terminal.buffer.active, row - 1);
      // A paired device may not open files.
      provide(
        mentionsIn(useView.getState().device ? "" : text).flatMap(({ start, end, target }): ILink[] => {
          const from = cells[start];
          const to = cells[end - 1];
          if (!from || !to || from.y > row || to.y < row) return [];
          return [{ ...hints, range: { start: from, end: to }, text: target, activate: opening(openFile) }];
        }),
      );
    },
  });

  element.addEventListener("pointerdown", ({ pointerType }) => (touching = pointerType === "touch"), { signal });
  // xterm.js finds links on its screen, and reports the mouse from the element around that. A program that heard of
  // this click might open the link a second time.
  element.querySelector<HTMLElement>(".xterm-screen")?.addEventListener("mousedown", (event) => {
    if (element.title && meansToOpen(event)) event.stopPropagation();
  });
}
