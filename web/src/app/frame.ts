// What the frame of the page does by itself, declared as a feature's part is.
import { List, PanelLeft } from "lucide-react";
import type { MaybeAction } from "../actions/action";
import { viewAction } from "../actions/run";
import { listenForShortcuts } from "../actions/shortcuts";
import { followUpgrades } from "../state/upgrade";
import type { View } from "../state/view";
import { declared, type Feature } from "./feature";
import { focusSidebar, toggleSidebarOrDrawer } from "./sidebar/actions";
import { sidePanelAction } from "./sidePanels";

function frameActions({ workspace }: View): MaybeAction[] {
  return [
    viewAction("toggle-sidebar", "Show or hide the sidebar", PanelLeft, toggleSidebarOrDrawer),
    { id: "focus-sidebar", title: "Go to the sidebar", icon: List, run: focusSidebar },
    ...(workspace === undefined ? [] : declared("sidePanels").map(sidePanelAction)),
  ];
}

export const frame: Feature = {
  start() {
    followUpgrades();
    listenForShortcuts();
  },
  actions: [{ order: 600, heading: "App", list: frameActions }],
};
