// The frame of the side panel that is open, and the buttons that open the panels.
import type { KeyboardEvent } from "react";
import { withShortcut } from "../actions/keymap";
import { run } from "../actions/run";
import type { WorkspaceView } from "../api/types";
import { uncoverPanes, usePanels } from "../state/panels";
import { focusSelected, useView } from "../state/view";
import { IconButton } from "../ui/Button";
import { belongsToIme } from "../ui/platform";
import { declared, type SidePanel } from "./feature";
import { useSidePanel, widthStyle } from "./sidePanels";

function leaveOnEscape({ key, defaultPrevented, nativeEvent, currentTarget, target }: KeyboardEvent) {
  // React also brings the keys of a dialog that the panel has opened.
  if (key !== "Escape" || defaultPrevented || belongsToIme(nativeEvent) || !currentTarget.contains(target as Node))
    return;
  uncoverPanes();
  focusSelected();
}

export function OpenSidePanel({ workspace }: { workspace: WorkspaceView }) {
  const panel = useSidePanel();
  if (!panel) return null;
  const { label, component: Content } = panel;
  return (
    <div
      className="side-panel"
      role="region"
      aria-label={`${label} panel`}
      style={widthStyle(panel)}
      onKeyDown={leaveOnEscape}
    >
      <Content key={workspace.workspace} workspace={workspace} />
    </div>
  );
}

export function SideButtons() {
  return declared("sidePanels").map((panel) => <SideButton key={panel.id} panel={panel} />);
}

function SideButton({ panel: { id, label, icon, action, count } }: { panel: SidePanel }) {
  const open = usePanels((panels) => panels.side === id);
  const waiting = useView((view) => count?.(view) ?? 0);
  return (
    <span className="side-button badged">
      <IconButton
        icon={icon}
        label={label}
        title={withShortcut(label, action.id)}
        aria-expanded={open}
        onClick={() => run(action.id)}
      />
      {waiting > 0 && (
        <span className="badge" role="img" aria-label={`${waiting} for you`}>
          {waiting}
        </span>
      )}
    </span>
  );
}
