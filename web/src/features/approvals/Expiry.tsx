import { useNow } from "../../ui/hooks";

/** Counts down to `at`, in seconds since the epoch. */
export function Expiry({ at }: { at: number | null }) {
  const now = useNow();
  if (at === null) return <span className="approval-expiry muted">Waits until you decide</span>;
  // The clock can be a second behind, and the card must not promise more time than there is.
  const left = Math.max(0, Math.floor(at - now) - 1);
  return (
    <span className="approval-expiry muted" role="timer" title="Left unanswered, nothing is allowed">
      Expires in {Math.floor(left / 60)}:{String(left % 60).padStart(2, "0")}
    </span>
  );
}
