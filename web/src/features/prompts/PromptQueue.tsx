import "./queue.css";
import { ChevronDown, Clock } from "lucide-react";
import { call } from "../../api/http";
import type { PaneView } from "../../api/types";
import { counted } from "../../state/format";
import { attempt } from "../../state/notices";
import { queuedPrompts } from "../../state/status";
import { Button } from "../../ui/Button";

/** The prompts that wait for a pane, and why. */
export function PromptQueue({ pane }: { pane: PaneView }) {
  // Held mail has its own line, which stands for the notice of it.
  const queued = queuedPrompts(pane).filter(({ announces_mail }) => !(pane.held && announces_mail));
  if (queued.length === 0) return null;
  return (
    <details className="prompt-queue floating if-it-lasts" open>
      <summary>
        <Clock /> <span>{counted(queued.length, "prompt")} queued</span> <ChevronDown />
      </summary>
      <ul aria-label="Queued prompts">
        {queued.map(({ turn, sender, held, text, cancellable }) => (
          <li key={turn}>
            <div>
              <p className="clip" title={text}>
                {text}
              </p>
              <p className="muted">
                From {sender}
                {held && `, waiting because ${held}`}
              </p>
            </div>
            <Button
              aria-label={`Cancel prompt ${turn}`}
              disabled={!cancellable}
              onClick={() => attempt(call("prompt", { pane: String(pane.pane), cancel: turn }))}
            >
              Cancel
            </Button>
          </li>
        ))}
      </ul>
    </details>
  );
}
