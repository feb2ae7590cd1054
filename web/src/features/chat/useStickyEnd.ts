import { useLayoutEffect, useRef, useState } from "react";

const NEAR_PX = 24;

/** Keeps a scrolling list at its end as it grows, unless the person has scrolled back or `[data-more]` ends it. */
export function useStickyEnd(startsAtEnd = true) {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  /** How far the top of the view should stay from the end, while something is added above it. */
  const heldFromEnd = useRef<number>(undefined);
  const stuck = useRef(startsAtEnd);
  const [away, setAway] = useState(!startsAtEnd);

  useLayoutEffect(() => {
    const view = scroller.current;
    if (!view || !content.current) return;
    let top = 0;
    const observer = new ResizeObserver(() => {
      if (heldFromEnd.current !== undefined) view.scrollTop = view.scrollHeight - heldFromEnd.current;
      else if (stuck.current) view.scrollTop = view.scrollHeight;
      heldFromEnd.current = undefined;
    });
    view.onscroll = () => {
      // The list may have grown again by the time a scroll is reported, so only going up lets go of the end.
      const near = view.scrollHeight - view.scrollTop - view.clientHeight < NEAR_PX;
      stuck.current = (near && !view.querySelector("[data-more]")) || (stuck.current && view.scrollTop >= top);
      top = view.scrollTop;
      setAway(!stuck.current);
    };
    // What the person unfolds should stay where it is.
    view.onclick = ({ target }) => {
      if (!(target as Element).closest("details:not([open]) > summary")) return;
      stuck.current = false;
      setAway(true);
    };
    observer.observe(view);
    observer.observe(content.current);
    return () => observer.disconnect();
  }, []);

  async function keepPlace(addAbove: () => Promise<void>) {
    const view = scroller.current;
    if (!view) return;
    const fromEnd = view.scrollHeight - view.scrollTop;
    await addAbove();
    heldFromEnd.current = fromEnd;
  }

  function toEnd() {
    stuck.current = true;
    setAway(false);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }

  return { scroller, content, keepPlace, away, toEnd };
}
