import { useLayoutEffect, useState, type RefObject } from "react";
import type { TabView } from "../../api/types";
import { useSidePanel } from "../../app/sidePanels";
import { arrange } from "./geometry";

// About 28 columns. An agent that is squeezed further redraws its conversation a word to a line.
const NARROWEST_PX = 240;

/** Returns whether a side panel about the selected pane leaves a tab's panes too little room. */
export function useCramped(grid: RefObject<HTMLElement | null>, layout: TabView["layout"]) {
  const panelOpen = useSidePanel()?.aboutSelectedPane ?? false;
  const [width, setWidth] = useState(Infinity);
  useLayoutEffect(() => {
    const element = grid.current;
    if (!panelOpen || !element) return;
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, [grid, panelOpen]);
  return panelOpen && [...arrange(layout).rects.values()].some((rect) => rect.width * width < NARROWEST_PX);
}
