// Searching the rows of a picker.
import type { Action } from "../actions/action";

/** Ranks an action for a search, with 0 unless it has every word. A title beats a detail, and its start beats both. */
function score({ title, detail = "" }: Action, search: string) {
  const words = search.split(/\s+/);
  const has = (text: string) => words.every((word) => text.toLowerCase().includes(word));
  if (title.toLowerCase().startsWith(search)) return 3;
  if (has(title)) return 2;
  return has(`${title} ${detail}`) ? 1 : 0;
}

/** The groups that match, best first. cmdk can do this, but it sorts by moving elements behind React's back. */
export function matching(groups: Record<string, Action[]>, search: string) {
  return Object.entries(groups)
    .map(([heading, actions]) => ({
      heading,
      found: actions
        .map((action, index) => ({ action, key: `${heading} ${index}`, score: score(action, search) }))
        .filter(({ score }) => score > 0)
        .toSorted((a, b) => b.score - a.score),
    }))
    .filter(({ found }) => found.length > 0)
    .toSorted((a, b) => (b.found[0]?.score ?? 0) - (a.found[0]?.score ?? 0));
}
