import { useEffect, useState, type RefObject } from "react";

/**
 * Whether the person has turned to a preview, with the pointer or the keyboard. No sandbox flag stops a page from
 * taking the keyboard, as many do when they load, so one that takes it uninvited has it taken back.
 */
export function useFocusGuard(view: RefObject<HTMLElement | null>) {
  const [chosen, setChosen] = useState(false);

  useEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal, capture: true };
    const isInside = (node: EventTarget | null) => node instanceof Node && Boolean(view.current?.contains(node));
    let holder = document.activeElement;

    // Pointing away does not take the keyboard from a page that was given it.
    const follow = ({ target, type }: Event) =>
      setChosen(isInside(target) || (type === "pointermove" && isInside(document.activeElement)));
    for (const name of ["focusin", "keydown", "pointermove"]) document.addEventListener(name, follow, options);
    document.addEventListener("focusin", () => (holder = document.activeElement), options);

    function takeBack() {
      const taker = document.activeElement;
      if (taker instanceof HTMLIFrameElement && isInside(taker) && holder instanceof HTMLElement) holder.focus();
    }
    // The browser is still moving the focus when it reports that.
    if (!chosen) addEventListener("blur", () => setTimeout(takeBack), { signal: listening.signal });
    return () => listening.abort();
  }, [view, chosen]);

  return chosen;
}
