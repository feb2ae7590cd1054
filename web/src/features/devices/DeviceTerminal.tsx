import "../../terminal/terminal.css";
import { useEffect, useLayoutEffect, useRef, useState } from "react";
import type { HostSocket } from "../../api/socket";
import type { PaneView } from "../../api/types";
import { useSocket } from "../../state/session";
import { useView } from "../../state/view";
import { Screen } from "../../terminal/screen";
import { useTheme } from "../../terminal/useTheme";

// Smaller text cannot be read, so a wider pane pans instead.
const SMALLEST_FONT = 8;
// A cell's width as a share of the font's size, a little over that of the usual monospace fonts.
const CELL_WIDTH = 0.61;
const MARGINS = 14;

/** A pane at the size that it has on the computer. The text shrinks to fit, and the pane is never asked to. */
export function DeviceTerminal({ pane: { pane, cols, created }, types }: { pane: PaneView; types: boolean }) {
  const element = useRef<HTMLDivElement>(null);
  const [screen, setScreen] = useState<Screen>();
  const socket = useSocket();
  const largest = useView((view) => view.settings.app.font_size);

  useLayoutEffect(() => {
    if (!element.current) return;
    const made = new Screen(element.current, pane, () => undefined);
    // An on-screen keyboard's corrections would reach the program as junk, so it has the line below instead.
    element.current.querySelector("textarea")?.setAttribute("inputmode", "none");
    setScreen(made);
    return () => made.dispose();
  }, [pane]);

  useTheme(screen, created);

  useEffect(() => {
    if (!screen) return;
    const observer = new ResizeObserver(() => {
      const fitting = (screen.element.clientWidth - MARGINS) / cols / CELL_WIDTH;
      screen.setFontSize(Math.max(SMALLEST_FONT, Math.min(largest, fitting)));
      requestAnimationFrame(() => screen.revealCursor());
    });
    observer.observe(screen.element);
    return () => observer.disconnect();
  }, [screen, cols, largest]);

  useEffect(() => (screen && socket ? join(screen, socket, pane, types) : undefined), [screen, socket, pane, types]);

  return <div className="terminal-view" ref={element} />;
}

function join(screen: Screen, socket: HostSocket, pane: number, types: boolean) {
  screen.onInput = types ? (bytes) => socket.input(pane, bytes) : undefined;
  return socket.watch(pane, (frame) => screen.draw(frame));
}
