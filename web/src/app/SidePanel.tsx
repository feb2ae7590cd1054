import type { KeyboardEvent } from "react";
import { run } from "../actions/all";
import { hint } from "../actions/keymap";
import type { WorkspaceView } from "../api/types";
import { uncoverPanes, usePanels } from "../state/panels";
import { focusSelected, useView } from "../state/view";
import { IconButton } from "../ui/Button";
import { belongsToIme } from "../ui/platform";
import { SIDES, sides, widthOf, type Side } from "./sidePanels";

function leaveOnEscape({ key, defaultPrevented, nativeEvent, currentTarget, target }: KeyboardEvent) {
  // React also brings the keys of a dialog that the panel has opened.
  if (key !== "Escape" || defaultPrevented || belongsToIme(nativeEvent) || !currentTarget.contains(target as Node))
    return;
  uncoverPanes();
  focusSelected();
}

export function SidePanel({ workspace }: { workspace: WorkspaceView }) {
  const side = usePanels(({ side }) => side);
  if (!side) return null;
  const { label, view: View } = SIDES[side];
  return (
    <div
      className="side-panel"
      role="region"
      aria-label={`${label} panel`}
      style={widthOf(side)}
      onKeyDown={leaveOnEscape}
    >
      <View key={workspace.workspace} workspace={workspace} />
    </div>
  );
}

export function SideButtons() {
  return sides().map(([side]) => <SideButton key={side} side={side} />);
}

function SideButton({ side }: { side: Side }) {
  const { label, icon, action, count } = SIDES[side];
  const open = usePanels((panels) => panels.side === side);
  const waiting = useView((view) => count?.(view) ?? 0);
  return (
    <span className="side-button badged">
      <IconButton
        icon={icon}
        label={label}
        title={hint(label, action)}
        aria-expanded={open}
        onClick={() => run(action)}
      />
      {waiting > 0 && (
        <span className="badge" role="img" aria-label={`${waiting} for you`}>
          {waiting}
        </span>
      )}
    </span>
  );
}
