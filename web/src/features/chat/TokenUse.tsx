import type { Usage } from "../../api/types";
import { compact } from "../../state/format";

/** The number of tokens in an agent's context, with the totals in its tooltip. */
export function TokenUse({ usage }: { usage: Usage | null | undefined }) {
  const { context, window, input, output } = usage ?? {};
  const totals = input ? `. In all: ${input.toLocaleString()} in, ${(output ?? 0).toLocaleString()} out` : "";
  return (
    <span className="token-use clip muted" title={context ? `${context.toLocaleString()} in context${totals}` : ""}>
      {!!context && `${compact(context)}${window ? ` of ${compact(window)}` : ""} tokens`}
    </span>
  );
}
