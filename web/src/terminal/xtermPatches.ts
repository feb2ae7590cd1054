// Two costs in xterm.js 6.0 that make up much of showing a terminal for the first time. It has an option for neither,
// so both reach into it, and both do nothing if what they look for is gone.
import type { Terminal } from "@xterm/xterm";

const ruler = new OffscreenCanvas(1, 1).getContext("2d");

/** Measures characters on a canvas. xterm.js does that in the page, and so lays out every terminal's rows each time. */
export function measureOffThePage(element: HTMLElement) {
  const box = element.querySelector<HTMLElement>(".xterm-width-cache-measure-container");
  if (!box || !ruler) return;
  for (const sample of box.querySelectorAll("span")) {
    Object.defineProperty(sample, "offsetWidth", {
      get() {
        ruler.font = `${sample.style.fontStyle} ${sample.style.fontWeight} ${box.style.fontSize} ${box.style.fontFamily}`;
        ruler.fontKerning = "none";
        return Math.round(ruler.measureText(sample.textContent).width);
      },
    });
  }
}

interface Viewport {
  _isSyncing: boolean;
  _sync?: () => void;
}

/** Stops xterm.js from redrawing the scroll bar for every line of output, until the returned function is called. */
export function holdScrollBar(terminal: Terminal) {
  const viewport = (terminal as { _core?: { _viewport?: Viewport } })._core?._viewport;
  if (!viewport?._sync) return undefined;
  viewport._isSyncing = true;
  return () => {
    viewport._isSyncing = false;
    viewport._sync?.();
  };
}
