import "./preview.css";
import { ExternalLink, RotateCw } from "lucide-react";
import { useRef, useState, type SyntheticEvent } from "react";
import type { PaneView } from "../../../api/types";
import { showProblem } from "../../../state/notices";
import { IconButton } from "../../../ui/Button";
import { RemotePreview } from "./RemotePreview";
import { useFocusGuard } from "./useFocusGuard";

// The page keeps its own origin, which development servers need. That is never Covey's: no frame may hold its pages.
// It cannot navigate this tab, open windows, raise dialogs or start downloads.
const SANDBOX = "allow-scripts allow-forms allow-same-origin";

function webAddress(typed: string) {
  const url = URL.parse(typed.includes("://") ? typed : `http://${typed}`);
  return url?.protocol === "http:" || url?.protocol === "https:" ? url.href : undefined;
}

/** Makes an address unique, since only that gets a frame of another origin past the browser's cache. */
function uncached(address: string) {
  const url = new URL(address);
  url.search += `${url.search && "&"}covey-reload=${Date.now()}`;
  return url.href;
}

/** A pane that shows a web page, unless the page is another machine's. */
export function PreviewView({ pane }: { pane: PaneView }) {
  return pane.machine ? <RemotePreview pane={pane} /> : <LocalPreview pane={pane} />;
}

function LocalPreview({ pane: { target } }: { pane: PaneView }) {
  const [{ url, src, visit }, setPage] = useState({ url: target ?? "", src: target ?? "", visit: 0 });
  const [typed, setTyped] = useState(url);
  const view = useRef<HTMLDivElement>(null);
  const chosen = useFocusGuard(view);

  function go(next: string, from = next) {
    setPage({ url: next, src: from, visit: visit + 1 });
    setTyped(next);
  }

  function onSubmit(event: SyntheticEvent) {
    event.preventDefault();
    const next = webAddress(typed.trim());
    if (next) go(next);
    else showProblem("A preview needs an http or https address.");
  }

  return (
    <div ref={view} className="preview-view" data-keyboard tabIndex={-1}>
      <form className="preview-bar" onSubmit={onSubmit}>
        <IconButton icon={RotateCw} label="Reload" onClick={() => go(url, uncached(url))} />
        <input
          aria-label="Address"
          inputMode="url"
          spellCheck={false}
          autoCapitalize="off"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <IconButton
          icon={ExternalLink}
          label="Open in a new tab"
          onClick={() => window.open(url, "_blank", "noopener,noreferrer")}
        />
      </form>
      {/* While it is inert, a first tap lands on this view, where it can be seen. */}
      <iframe key={visit} title={`Preview of ${url}`} src={src} sandbox={SANDBOX} inert={!chosen} />
    </div>
  );
}
