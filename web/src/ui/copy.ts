import { showDone, showProblem } from "../state/notices";

/** Puts text on the clipboard, and says so. */
export function copy(text: string, what = text) {
  navigator.clipboard.writeText(text).then(
    () => showDone(`Copied ${what}`),
    () => showProblem(`The browser would not copy ${what}. Allow this page to use the clipboard.`),
  );
}
