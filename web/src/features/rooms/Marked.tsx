// Marking the words in a text that match a pattern.

/** A pattern that matches any of these, the longest first. */
export const anyOf = (words: string[]) =>
  words
    .toSorted((a, b) => b.length - a.length)
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"))
    .join("|");

export function Marked({ text, pattern }: { text: string; pattern: string }) {
  const parts = text.split(new RegExp(`(${pattern})`, "i"));
  return parts.map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part));
}
