// What a feature can add to the page. Each feature's folder declares that in its `feature.ts`.
import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { MaybeAction } from "../actions/action";
import type { ActionId } from "../actions/keymap";
import type { PaneView, WorkspaceView } from "../api/types";
import type { View } from "../state/view";

/** One thing that a feature adds. Among those of its kind from all features, a lower `order` comes first. */
interface Ordered {
  order: number;
}

/** Rows of the palette under a heading. Features can share a heading, which stands where its first rows do. */
export interface ActionSource extends Ordered {
  heading: string;
  list: (view: View) => MaybeAction[];
  /** Whether these act on panes or tabs, so that the board must not hide what they do. */
  showsPanes?: boolean;
}

/** Rows of a pane's menu. Rows of one group stand together, between separators. */
interface PaneMenuSource extends Ordered {
  group: "use" | "room" | "arrange" | "close";
  list: (pane: PaneView) => MaybeAction[];
}

/** A component that is drawn for every pane, and returns nothing for a pane that it has nothing to say about. */
interface PanePart extends Ordered {
  component: ComponentType<{ pane: PaneView }>;
}

/** The content of one kind of pane. */
interface PaneContent {
  kind: PaneView["kind"];
  component: ComponentType<{ pane: PaneView; shown: boolean }>;
}

/** A panel to the right of the panes. Declaring one gives it a frame, a button and an action. */
export interface SidePanel extends Ordered {
  /** The name under which the browser remembers that the panel is open. */
  id: string;
  label: string;
  icon: LucideIcon;
  action: { id: ActionId; title: string };
  width: number;
  /** Whether the panel is about the selected pane, which may then stand alone if the others would be cramped. */
  aboutSelectedPane?: boolean;
  /** Counts the things in the panel that wait for the person. */
  count?: (view: View) => number;
  /** The panel's content, which marks the element that gets the keyboard with `data-keyboard`. */
  component: ComponentType<{ workspace: WorkspaceView }>;
}

/** A section of the Settings dialog. */
interface SettingsSection extends Ordered {
  title: string;
  icon: LucideIcon;
  component: ComponentType;
}

interface Parts {
  /** Actions for the palette and the shortcuts. */
  actions: ActionSource;
  /** Rows that only the palette has, after the actions: things to go to or to start. */
  paletteRows: ActionSource;
  paneMenu: PaneMenuSource;
  paneViews: PaneContent;
  /** Buttons in a pane's header. */
  paneButtons: PanePart;
  /** Notes that float over a pane's content. */
  paneNotes: PanePart;
  sidePanels: SidePanel;
  settingsSections: SettingsSection;
}

type PartLists = { [Kind in keyof Parts]?: Parts[Kind][] };

/** A feature's additions to the page. Dialogs need no entry: `openDialog` takes any component. */
export interface Feature extends PartLists {
  /** Starts what the feature does in the background. It is called once, before the page connects. */
  start?: () => void;
}

let installed: PartLists[] = [];

/** Makes the features known and starts them. The frame does not import them itself, since they import it. */
export function installFeatures(features: Feature[]) {
  installed = features;
  for (const feature of features) feature.start?.();
}

const orderOf = (part: object) => (part as Partial<Ordered>).order ?? 0;

/** Returns what all features have declared of one kind, in order. */
export function declared<Kind extends keyof Parts>(kind: Kind): Parts[Kind][] {
  return installed.flatMap((feature): Parts[Kind][] => feature[kind] ?? []).toSorted((a, b) => orderOf(a) - orderOf(b));
}
