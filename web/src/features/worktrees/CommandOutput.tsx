import { useLayoutEffect, useRef } from "react";

/** The end of what a command wrote, scrolled to its last line. */
export function CommandOutput({ text }: { text: string }) {
  const element = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    element.current?.scrollTo(0, element.current.scrollHeight);
  }, [text]);
  return (
    <pre className="git-output boxed" tabIndex={0} ref={element}>
      {text}
    </pre>
  );
}
