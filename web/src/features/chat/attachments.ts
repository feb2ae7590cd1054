// A file travels in a message as a last line with its path, which every agent can open.
const LINE = /^Attached: `([^`]+)` ?$/;

export function splitAttachments(message: string) {
  const lines = message.split("\n");
  const end =
    1 +
    Math.max(
      0,
      lines.findLastIndex((line) => !LINE.test(line)),
    );
  return { text: lines.slice(0, end).join("\n"), files: lines.slice(end).map((line) => line.replace(LINE, "$1")) };
}

export const joinAttachments = (text: string, files: string[]) =>
  text + files.map((path) => `\nAttached: \`${path}\``).join("");
