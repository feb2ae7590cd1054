// Text that the host did not have when the page was left. A reload cuts requests short, so the next page sends it.

export interface Unsent {
  text: string;
  version: string;
}

export function keepUnsent(key: string, unsent: Unsent) {
  try {
    sessionStorage.setItem(key, JSON.stringify(unsent));
  } catch {
    // The storage is full. The browser has asked the person before leaving.
  }
}

export function takeUnsent(key: string) {
  const kept = sessionStorage.getItem(key);
  sessionStorage.removeItem(key);
  return kept === null ? undefined : (JSON.parse(kept) as Unsent);
}
