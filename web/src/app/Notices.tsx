import { Bell, Check, TriangleAlert, Unplug, X } from "lucide-react";
import { throughProxy } from "../state/device";
import { dismiss, useNotices, type Toast } from "../state/notices";
import { useSession } from "../state/session";
import { Button, IconButton } from "../ui/Button";
import { keepFocus } from "../ui/keyboard";
import { useSidePanel, widthStyle } from "./sidePanels";

const ICONS = { problem: TriangleAlert, news: Bell, done: Check };

/** The toasts in the corner, and the notice that the connection is lost. */
export function Notices() {
  const lost = useSession((session) => session.phase === "lost");
  const toasts = useNotices((notices) => notices.toasts);
  const panel = useSidePanel();
  return (
    <div
      className="notices"
      data-beside={panel?.id}
      style={panel && widthStyle(panel)}
      role="status"
      aria-live="polite"
      aria-atomic={false}
      onMouseDown={keepFocus}
    >
      {lost && (
        <div className="notice floating" data-tone="problem">
          <Unplug />
          <p>
            Reconnecting…{" "}
            <span className="muted" hidden={throughProxy}>
              If Covey has stopped, run <code>covey start</code>.
            </span>
          </p>
        </div>
      )}
      {toasts.map((toast) => (
        <Notice key={toast.key} toast={toast} />
      ))}
    </div>
  );
}

function Notice({ toast: { key, tone, title, text, buttons } }: { toast: Toast }) {
  const Icon = ICONS[tone];
  return (
    <div className="notice floating" data-tone={tone}>
      <Icon />
      <p>
        {title && <strong>{title}</strong>}
        {text}
      </p>
      <span className="notice-buttons">
        {buttons?.map(({ label, run }) => (
          <Button
            key={label}
            onClick={() => {
              dismiss(key);
              run();
            }}
          >
            {label}
          </Button>
        ))}
      </span>
      <IconButton icon={X} label="Dismiss" onClick={() => dismiss(key)} />
    </div>
  );
}
