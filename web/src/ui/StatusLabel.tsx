// Each state has its own shape, so that colour never carries it alone.
import "./status.css";
import {
  Circle,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleStop,
  CircleX,
  Contrast,
  FileText,
  Globe,
  Moon,
  type LucideIcon,
} from "lucide-react";
import { createElement } from "react";
import type { PaneView } from "../api/types";
import { showsAsleep, statusOf, statusWord, type Status } from "../state/status";

const SHAPES: Record<Status, LucideIcon> = {
  blocked: CircleAlert,
  failed: CircleX,
  done: CircleCheck,
  working: Contrast,
  unknown: CircleDashed,
  idle: Circle,
  exited: CircleStop,
};

export const paneIcon = (pane: PaneView) =>
  ({ terminal: showsAsleep(pane) ? Moon : SHAPES[statusOf(pane)], editor: FileText, web: Globe })[pane.kind];

/** A state's shape with a label for screen readers, where there is no room for the word. */
export function StatusMark({ status }: { status: Status }) {
  const Shape = SHAPES[status];
  return <Shape data-status={status} role="img" aria-label={status} />;
}

/** A pane's shape as decoration, where the word is nearby. */
export function PaneMark({ pane }: { pane: PaneView }) {
  const props = { "aria-hidden": true, "data-status": statusOf(pane) };
  return createElement(paneIcon(pane), props);
}

export function StatusLabel({ pane }: { pane: PaneView }) {
  return (
    <span className="status" data-status={statusOf(pane)}>
      <PaneMark pane={pane} />
      {statusWord(pane)}
    </span>
  );
}
