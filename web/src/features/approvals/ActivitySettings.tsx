import "./activity.css";
import { useEffect, useState } from "react";
import type { ActivityArgs, ActivityEntry } from "../../api/types";
import { useToolQuery } from "../../state/queries";
import { useSocket } from "../../state/session";
import { Button } from "../../ui/Button";
import { useIsToday } from "../../ui/hooks";

type Filter = NonNullable<ActivityArgs["only"]>;

const SHOWN = 200;
const FILTERS: [Filter, string][] = [
  ["all", "All"],
  ["asked", "Asked you"],
  ["refused", "Refused"],
  ["failed", "Failed"],
];

/** The settings section that lists the latest requests and their outcomes. */
export function ActivitySettings() {
  const [only, setOnly] = useState<Filter>("all");
  const [caller, setCaller] = useState("");
  const socket = useSocket();
  const record = useToolQuery("activity", { only, caller: caller || null, last: SHOWN }, { staleOn: "activity" });

  useEffect(() => {
    socket?.send({ type: "follow-activity", on: true });
    return () => socket?.send({ type: "follow-activity", on: false });
  }, [socket]);

  if (!record) return null;
  return (
    <>
      <div className="activity-filters">
        {FILTERS.map(([filter, label]) => (
          <Button key={filter} aria-pressed={filter === only} onClick={() => setOnly(filter)}>
            {label} <span className="muted">{record.counts[filter]}</span>
          </Button>
        ))}
        <select aria-label="Caller" value={caller} onChange={(event) => setCaller(event.target.value)}>
          <option value="">Every caller</option>
          {Object.entries({ ...(caller && { [caller]: 0 }), ...record.callers }).map(([name, count]) => (
            <option key={name} value={name}>
              {name} ({count})
            </option>
          ))}
        </select>
      </div>
      <ul className="activity" aria-label="Requests, newest first">
        {record.activity.toReversed().map((entry) => (
          <Request key={entry.id} entry={entry} />
        ))}
      </ul>
      <p className="muted">
        {record.activity.length === 0 && "Nothing yet. Requests appear here as they come. "}
        <code>covey activity</code> prints the whole record.
      </p>
    </>
  );
}

function Request({ entry: { time, sentence, outcome, reason } }: { entry: ActivityEntry }) {
  const when = new Date(time * 1000);
  const today = useIsToday(time);
  return (
    <li>
      <time dateTime={when.toISOString()} title={when.toLocaleString()}>
        {today ? when.toLocaleTimeString() : when.toLocaleDateString()}
      </time>
      <span>
        {sentence}
        {reason && <small>{reason}</small>}
      </span>
      <span data-outcome={outcome}>{outcome}</span>
    </li>
  );
}
