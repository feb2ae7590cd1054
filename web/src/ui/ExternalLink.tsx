import type { ComponentProps } from "react";

/** A link to another site, in a new tab. An address that is not of the web leaves just the words. */
export function ExternalLink({
  href,
  children,
  ...props
}: Omit<ComponentProps<"a">, "href"> & { href: string | null }) {
  if (!href || !/^https?:\/\//i.test(href)) return <span className={props.className}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer" data-external {...props}>
      {children}
    </a>
  );
}
