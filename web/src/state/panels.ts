// Which panels are open. Each browser remembers its own, since screens differ.
import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { Side } from "../app/sidePanels";
import { narrowScreen } from "../ui/hooks";

interface Panels {
  sidebar: boolean;
  /** The one panel to the right of the panes. */
  side: Side | null;
}

export const usePanels = create(persist((): Panels => ({ sidebar: true, side: null }), { name: "covey.panels" }));

export const toggleSidebar = () => usePanels.setState(({ sidebar }) => ({ sidebar: !sidebar }));

export const toggleSide = (wanted: Side) =>
  usePanels.setState(({ side }) => ({ side: side === wanted ? null : wanted }));

/** For a panel that has just shown something in a pane: on a phone it would cover that. */
export function uncoverPanes() {
  if (narrowScreen.matches) usePanels.setState({ side: null });
}
