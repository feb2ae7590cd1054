// Which panels are open. Each browser remembers its own, since screens differ.
import { create } from "zustand";
import { persist } from "zustand/middleware";
import { narrowScreen } from "../ui/hooks";

interface Panels {
  sidebar: boolean;
  /** The id of the one panel to the right of the panes. */
  side: string | null;
  /** Whether the board stands in place of the panes. */
  board: boolean;
}

export const usePanels = create(
  persist((): Panels => ({ sidebar: true, side: null, board: false }), { name: "covey.panels" }),
);

export const toggleSidebar = () => usePanels.setState(({ sidebar }) => ({ sidebar: !sidebar }));

export const toggleSide = (wanted: string) =>
  usePanels.setState(({ side }) => ({ side: side === wanted ? null : wanted }));

export const hideBoard = () => usePanels.setState({ board: false });

/** Closes the side panel on a phone, where it would cover what it has just shown in a pane. */
export function uncoverPanes() {
  if (narrowScreen.matches) usePanels.setState({ side: null });
}
