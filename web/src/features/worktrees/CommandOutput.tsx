/** The end of what a command wrote, scrolled to its last line. */
export function CommandOutput({ text }: { text: string }) {
  return (
    <pre key={text} className="git-output boxed" tabIndex={0} ref={toEnd}>
      {text}
    </pre>
  );
}

function toEnd(element: HTMLElement | null) {
  element?.scrollTo(0, element.scrollHeight);
}
