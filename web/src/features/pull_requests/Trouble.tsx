import { WithCode } from "../../ui/WithCode";

/** The host's sentence on what went wrong. */
export function Trouble({ text }: { text: string | undefined }) {
  return (
    text && (
      <p className="problem" role="alert">
        <WithCode text={text} />
      </p>
    )
  );
}
