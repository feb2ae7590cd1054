import "./terminal.css";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { PaneView } from "../api/types";
import { HeldDialog } from "../features/approvals/PaneCards";
import { useSocket } from "../state/session";
import { useView } from "../state/view";
import { Screen } from "./screen";
import { SearchBar } from "./SearchBar";
import { Stream } from "./stream";
import { useTheme } from "./useTheme";

/** A pane's live terminal. It is streamed only while it is shown. */
export function TerminalView({ pane: { pane, created }, shown }: { pane: PaneView; shown: boolean }) {
  const element = useRef<HTMLDivElement>(null);
  const [screen, setScreen] = useState<Screen>();
  const [findsAsked, setFindsAsked] = useState(0);
  const socket = useSocket();
  const fontSize = useView((view) => view.settings.app.font_size);

  // The screen outlives a connection, so that it stays readable while the host is away. It is made before any
  // parent's effect runs, since that may want to focus it.
  useLayoutEffect(() => {
    if (!element.current) return;
    // At once, or the next keys would still go to the program.
    const find = () => flushSync(() => setFindsAsked((count) => count + 1));
    const made = new Screen(element.current, pane, find);
    setScreen(made);
    return () => made.dispose();
  }, [pane]);

  useEffect(() => screen?.setFontSize(fontSize), [screen, fontSize]);
  useTheme(screen, created);

  const stream = useMemo(() => socket && screen && new Stream(socket, pane, screen), [socket, pane, screen]);
  useEffect(() => () => stream?.close(), [stream]);
  useEffect(() => (shown ? stream?.show() : undefined), [stream, shown]);

  return (
    <>
      <div className="terminal-view" ref={element} />
      {shown && <HeldDialog pane={pane} />}
      {screen && findsAsked > 0 && (
        <SearchBar
          search={screen.search}
          asked={findsAsked}
          onClose={() => {
            setFindsAsked(0);
            screen.focus();
          }}
        />
      )}
    </>
  );
}
