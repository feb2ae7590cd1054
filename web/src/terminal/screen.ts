import "@xterm/xterm/css/xterm.css";
import { FitAddon } from "@xterm/addon-fit";
import { SearchAddon } from "@xterm/addon-search";
import { Terminal } from "@xterm/xterm";
import type { Frame, Size } from "../api/frames";
import { FIND_EVENT } from "../ui/keyboard";
import { handleClipboard } from "./clipboard";
import { handleKeys } from "./keys";
import { handleLinks } from "./links";
import { MAX_MATCHES, terminalOptions, themeOptions } from "./options";
import { COLOUR_OSCS, ignoreQueries } from "./queries";
import { handleTouch } from "./touch";
import { matchHostWidths } from "./widths";
import { holdScrollBar, measureOffThePage } from "./xtermPatches";

const utf8 = new TextEncoder();

// CAN drops a sequence that was cut short. xterm.js's full reset leaves out the cursor's visibility and the colours.
const RESET = "\x18\x1bc\x1b[?25h";
// Only where a program has set one, since each of these restyles the whole page.
const RESET_COLOURS = "\x1b]104\x07\x1b]110\x07\x1b]111\x07\x1b]112\x07";
// Writes are parsed later. This OSC, whose number no program knows, marks the point between a reset and its screen.
const MARK = 1e6 + Math.floor(Math.random() * 1e9);
// xterm.js lets the page paint and take keys only between writes, so a flood goes in by pieces.
const SLICE = 8192;
const FOCUS_REPORTS = ["\x1b[I", "\x1b[O"];

/** An xterm.js terminal that mirrors the host's screen: it takes its size from the host and answers no queries. */
export class Screen {
  private readonly terminal = new Terminal(terminalOptions());
  private readonly fit = new FitAddon();
  private readonly unfinished = new Set<() => void>();
  private readonly lifetime = new AbortController();
  private readonly atMarks: (() => void)[] = [];
  private restoring = false;
  private recoloured = false;
  readonly search = new SearchAddon({ highlightLimit: MAX_MATCHES });
  onInput?: (bytes: Uint8Array) => void;
  onFontChange?: () => void;

  constructor(
    readonly element: HTMLElement,
    pane: number,
    onFind: () => void,
  ) {
    const { terminal } = this;
    terminal.loadAddon(this.fit);
    terminal.loadAddon(this.search);
    matchHostWidths(terminal);
    terminal.parser.registerOscHandler(MARK, () => {
      this.atMarks.shift()?.();
      return true;
    });
    for (const osc of COLOUR_OSCS) {
      terminal.parser.registerOscHandler(osc, () => {
        this.recoloured = true;
        return false;
      });
    }
    ignoreQueries(terminal); // The handler added last comes first, so a query does not count as a change.
    handleKeys(terminal);
    terminal.onData((text) => {
      // xterm.js reports the focus whenever that mode is switched on, and a restored screen switches it on again.
      if (!(this.restoring && FOCUS_REPORTS.includes(text))) this.onInput?.(utf8.encode(text));
    });
    terminal.onBinary((text) => this.onInput?.(Uint8Array.from(text, (char) => char.charCodeAt(0))));
    terminal.open(element);
    measureOffThePage(element);
    terminal.textarea?.setAttribute("data-keyboard", "");
    terminal.textarea?.addEventListener(FIND_EVENT, onFind);
    handleClipboard(terminal, element, this.lifetime.signal);
    handleLinks(terminal, element, pane, this.lifetime.signal);
    handleTouch(terminal, element, this.lifetime.signal);
  }

  /** Resolves once the frame is on the screen, or the screen is gone. */
  draw({ bytes, screen }: Frame) {
    return screen ? this.restore(screen, bytes) : this.append(bytes);
  }

  /** The size that would fill the element. */
  fittingSize(): Size | undefined {
    const size = this.fit.proposeDimensions();
    return size && Number.isFinite(size.cols + size.rows) ? size : undefined;
  }

  setFontSize(pixels: number) {
    this.terminal.options.fontSize = pixels;
    this.onFontChange?.();
  }

  setLight(light: boolean, everLight: boolean) {
    this.terminal.options = themeOptions(light, everLight);
  }

  focus() {
    this.terminal.focus();
  }

  dispose() {
    for (const finish of this.unfinished) finish();
    this.unfinished.clear();
    this.lifetime.abort();
    this.terminal.dispose();
  }

  private append(bytes: Uint8Array) {
    for (; bytes.length > SLICE; bytes = bytes.subarray(SLICE)) this.terminal.write(bytes.subarray(0, SLICE));
    return this.write(bytes);
  }

  private restore({ cols, rows }: Size, bytes: Uint8Array) {
    const { baseY, viewportY } = this.terminal.buffer.active;
    let releaseScrollBar: (() => void) | undefined;
    this.atMarks.push(() => {
      this.terminal.resize(cols, rows);
      this.restoring = true;
      releaseScrollBar = holdScrollBar(this.terminal);
    });
    // A frame that has yet to be parsed may set a colour too.
    const colours = this.recoloured || this.unfinished.size > 0 ? RESET_COLOURS : "";
    const start = utf8.encode(`${RESET}${colours}\x1b]${MARK}\x07`);
    const whole = new Uint8Array(start.length + bytes.length);
    whole.set(start);
    whole.set(bytes, start.length);
    // In one piece, so that neither a blank screen nor half a screen is ever painted.
    return this.write(whole, () => {
      this.restoring = false;
      releaseScrollBar?.();
      this.terminal.scrollLines(viewportY - baseY); // The person keeps their place in the history.
      requestAnimationFrame(() => this.revealCursor()); // One layout then serves every pane.
    });
  }

  /** Scrolls to the cursor's row, since a screen at another viewer's size may not fit. */
  revealCursor() {
    const { element, terminal } = this;
    const share = (terminal.buffer.active.cursorY + 1) / terminal.rows;
    element.scrollTop = share * element.scrollHeight - element.clientHeight / 2;
  }

  private write(bytes: Uint8Array, afterwards?: () => void) {
    return new Promise<void>((finish) => {
      this.unfinished.add(finish);
      this.terminal.write(bytes, () => {
        if (this.unfinished.delete(finish)) afterwards?.();
        finish();
      });
    });
  }
}
