import { useLayoutEffect, useState, type RefObject } from "react";
import type { TabView } from "../../api/types";
import { useSidePanel } from "../../app/sidePanels";
import { arrange } from "./geometry";

// About 28 columns. An agent that is squeezed further redraws its conversation a word to a line.
const NARROWEST_PX = 240;

/** Whether a side panel leaves a tab's panes too little room. It is about the selected one, which can then stand alone. */
export function useCramped(grid: RefObject<HTMLElement | null>, layout: TabView["layout"]) {
  const reviewing = useSidePanel()?.aboutSelectedPane ?? false;
  const [width, setWidth] = useState(Infinity);
  useLayoutEffect(() => {
    const element = grid.current;
    if (!reviewing || !element) return;
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, [grid, reviewing]);
  return reviewing && [...arrange(layout).rects.values()].some((rect) => rect.width * width < NARROWEST_PX);
}
