// Facts about the browser, as React state.
import { useSyncExternalStore } from "react";

function eventValue<Value>(sources: [EventTarget, string][], read: () => Value) {
  function subscribe(changed: () => void) {
    for (const [target, event] of sources) target.addEventListener(event, changed);
    return () => {
      for (const [target, event] of sources) target.removeEventListener(event, changed);
    };
  }
  return function useValue() {
    return useSyncExternalStore(subscribe, read);
  };
}

const visible = () => document.visibilityState === "visible";

export const usePageVisible = eventValue([[document, "visibilitychange"]], visible);

/** Returns whether the page is visible and its window has the focus. */
export const useAttentive = eventValue(
  [
    [document, "visibilitychange"],
    [window, "focus"],
    [window, "blur"],
  ],
  () => visible() && document.hasFocus(),
);

// The same width as the narrow rules in the style sheets.
export const narrowScreen = matchMedia("(max-width: 720px)");

export const useNarrow = eventValue([[narrowScreen, "change"]], () => narrowScreen.matches);

const theme = new EventTarget();
const root = document.documentElement;
new MutationObserver(() => theme.dispatchEvent(new Event("change"))).observe(root, { attributeFilter: ["data-theme"] });

export const isLight = () => root.dataset.theme === "light";
export const useLight = eventValue([[theme, "change"]], isLight);

const dayOf = (seconds: number) => new Date(seconds * 1000).toDateString();

const clock = new EventTarget();
let now = Date.now() / 1000;
let today = dayOf(now);
setInterval(() => {
  now = Date.now() / 1000;
  today = dayOf(now);
  clock.dispatchEvent(new Event("tick"));
}, 1000);

/** Returns the seconds since the epoch. One timer serves all, so that twenty ages change in one paint. */
export const useNow = eventValue([[clock, "tick"]], () => now);

const useToday = eventValue([[clock, "tick"]], () => today);

/** Returns whether a time is today's, and draws again at midnight. */
export const useIsToday = (seconds: number) => useToday() === dayOf(seconds);
