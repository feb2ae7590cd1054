import { ChevronLeft } from "lucide-react";
import type { ReactNode } from "react";
import { needingAttention } from "../../state/status";
import { useView } from "../../state/view";

interface Props {
  title: string;
  note: ReactNode;
  /** The pane on this screen, which does not count as waiting elsewhere. */
  pane?: number;
  children?: ReactNode;
}

/** The top of any screen but the first. The way back tells how many others need the person. */
export function ScreenHeader({ title, note, pane, children }: Props) {
  const waiting = useView(({ panes, approvals }) => {
    const askers = approvals.map(({ caller_pane, caller }) => caller_pane ?? caller);
    const all = new Set([...needingAttention(panes).map(({ pane }) => pane), ...askers]);
    return all.size - Number(all.has(pane ?? 0));
  });
  return (
    <header className="device-bar">
      <button type="button" className="device-back" onClick={() => history.back()}>
        <ChevronLeft /> <span className="unseen">Back</span>
        {waiting > 0 && (
          <span className="badge">
            {waiting} <span className="unseen">waiting</span>
          </span>
        )}
      </button>
      <div>
        <h1 className="clip">{title}</h1>
        <p className="clip muted">{note}</p>
      </div>
      {children}
    </header>
  );
}
