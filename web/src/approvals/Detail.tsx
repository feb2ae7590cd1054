function changeOf(line: string) {
  if (/^(@@|\+\+\+ |--- )/.test(line)) return "place";
  return line.startsWith("+") ? "added" : line.startsWith("-") ? "removed" : undefined;
}

/** The full text of a request. */
export function Detail({ text, diff }: { text: string; diff: boolean }) {
  return (
    <pre className="boxed" tabIndex={0} data-diff={diff || undefined}>
      {diff
        ? text.split("\n").map((line, index) => (
            <span key={index} data-change={changeOf(line)}>
              {line}
              {"\n"}
            </span>
          ))
        : text}
    </pre>
  );
}
