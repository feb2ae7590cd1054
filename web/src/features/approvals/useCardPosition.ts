import { useLayoutEffect, useState, type RefObject } from "react";
import { useView } from "../../state/view";

const CORNERS = ["top right", "top left", "bottom right", "bottom left"] as const;
/** Where the card stands. When it is beside or above the panes, they make room for it. */
type Position = (typeof CORNERS)[number] | "beside" | "above";

// As in approvals.css.
const MARGIN = 16;
const TOP = 82;
const ROOM_BESIDE = 900;

function covers(corner: string, card: DOMRect, area: DOMRect, pane: DOMRect) {
  const left = corner.endsWith("left") ? area.left + MARGIN : area.right - MARGIN - card.width;
  const top = corner.startsWith("top") ? area.top + TOP : area.bottom - MARGIN - card.height;
  return left < pane.right && left + card.width > pane.left && top < pane.bottom && top + card.height > pane.top;
}

/** Returns a position in which the card leaves its pane uncovered. The card moves only when it must. */
export function useCardPosition(
  card: RefObject<HTMLElement | null>,
  pane: number | null | undefined,
  visible: boolean,
) {
  const [place, setPlace] = useState<Position>("top right");
  const [wasVisible, setWasVisible] = useState(visible);
  if (wasVisible !== visible) {
    setWasVisible(visible);
    setPlace("top right");
  }
  const tab = useView((view) => view.tab);
  const layouts = useView((view) => view.workspaces);
  const selected = useView((view) => view.selected);

  useLayoutEffect(() => {
    const element = card.current;
    const area = element?.parentElement;
    const section = document.querySelector(`section[data-pane="${pane}"]`);
    if (!element || !area || !section) return;
    const observer = new ResizeObserver(() => {
      if (section.hasAttribute("data-hidden")) return;
      const [own, room, subject] = [element, area, section].map((one) => one.getBoundingClientRect());
      if (!own || !room || !subject) return;
      const aside = room.width < ROOM_BESIDE ? "above" : "beside";
      setPlace((now) => {
        // Room that was made stays until the queue is empty, since each change makes the agents redraw.
        if (now === "beside" || now === "above") return aside;
        return [now, ...CORNERS].find((corner) => !covers(corner, own, room, subject)) ?? aside;
      });
    });
    for (const one of [element, area, section]) observer.observe(one);
    return () => observer.disconnect();
  }, [card, pane, tab, layouts, selected]);

  return place;
}
