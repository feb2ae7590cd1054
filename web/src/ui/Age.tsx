import { duration } from "../state/format";
import { useNow } from "./hooks";

/** How long ago `since` was, in seconds since the epoch. */
export function Age({ since }: { since: number }) {
  return <time dateTime={new Date(since * 1000).toISOString()}>{duration(useNow() - since)}</time>;
}
