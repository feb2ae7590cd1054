import { Copy } from "lucide-react";
import { memo, useRef, type ComponentProps } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import gfm from "remark-gfm";
import { IconButton } from "../../ui/Button";
import { copy } from "../../ui/copy";

function Link({ href, children }: ComponentProps<"a">) {
  // Anything else, such as a file's path, would lead into Covey's own address.
  if (!href || !/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function CodeBlock({ children }: ComponentProps<"pre">) {
  const block = useRef<HTMLPreElement>(null);
  const code = () => block.current?.textContent.replace(/\n$/, "") ?? "";
  return (
    <div className="code-block">
      <pre ref={block}>{children}</pre>
      <IconButton icon={Copy} label="Copy the code" onClick={() => copy(code(), "the code")} />
    </div>
  );
}

const heading: Components["h1"] = ({ children }) => <p className="markdown-heading">{children}</p>;

const COMPONENTS: Components = {
  a: Link,
  pre: CodeBlock,
  // Fetching an image would tell its server that it was read, and whatever the agent put in its address.
  img: ({ src, alt }) => <Link href={src}>[image{alt && `: ${alt}`}]</Link>,
  input: ({ checked }) => (checked ? "☑" : "☐"),
  // An answer's headings are no part of the page's outline.
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, heading])),
};
const PLUGINS = [gfm];
// The parser's time grows with the square of some texts, and its stack with their nesting.
const LONGEST = 30_000;
const TOO_DEEP = /^[\s>*+\-\d.)]{200}|[*_[]{200}/m;

/** An agent's text, drawn as Markdown. HTML in it is shown as text. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  if (text.length > LONGEST || TOO_DEEP.test(text)) return <p className="as-typed">{text}</p>;
  return (
    <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
      {text}
    </ReactMarkdown>
  );
});
