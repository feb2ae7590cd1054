import { notify, report } from "../state/notices";

/** Puts text on the clipboard, and says so. */
export function copy(text: string, what = text) {
  navigator.clipboard.writeText(text).then(
    () => report(`Copied ${what}`),
    () => notify(`The browser would not copy ${what}. Allow this page to use the clipboard.`),
  );
}
