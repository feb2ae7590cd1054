/** Classifies a line of a diff. Half of a file's heading alone is a change: `++ i` that is added reads `+++ i`. */
function changeOf(line: string, index: number, lines: string[]) {
  const isHeading = (first: number) => lines[first]?.startsWith("--- ") && lines[first + 1]?.startsWith("+++ ");
  if (line.startsWith("@@") || isHeading(index) || isHeading(index - 1)) return "place";
  if (line.startsWith("+")) return "added";
  return line.startsWith("-") ? "removed" : undefined;
}

/** The full text of a request. */
export function Detail({ text, diff }: { text: string; diff: boolean }) {
  return (
    <pre className="boxed" tabIndex={0} data-diff={diff || undefined}>
      {diff
        ? text.split("\n").map((line, index, lines) => (
            <span key={index} data-change={changeOf(line, index, lines)}>
              {line}
              {"\n"}
            </span>
          ))
        : text}
    </pre>
  );
}
