import { useEffect, useRef } from "react";

/** Keeps the current item of a scrolling row in sight, also when the row narrows or the item grows. */
export function useKeepInView<Item extends HTMLElement>(current: boolean) {
  const ref = useRef<Item>(null);
  useEffect(() => {
    const item = ref.current;
    if (!current || !item) return;
    const observer = new ResizeObserver(() => item.scrollIntoView({ block: "nearest", inline: "nearest" }));
    observer.observe(item);
    observer.observe(item.closest("nav") ?? item);
    return () => observer.disconnect();
  }, [current]);
  return ref;
}
