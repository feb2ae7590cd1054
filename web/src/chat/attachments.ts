// A file travels in a message as a last line with its path, which every agent can open.
const LINE = /\nAttached: `([^`\n]+)` ?$/;

export function split(message: string) {
  const files: string[] = [];
  let text = message;
  for (let found; (found = LINE.exec(text)); text = text.slice(0, found.index)) files.unshift(found[1] ?? "");
  return { text, files };
}

export const join = (text: string, files: string[]) => text + files.map((path) => `\nAttached: \`${path}\``).join("");
