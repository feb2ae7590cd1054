import "./usage.css";
import { useState } from "react";
import type { LimitUseView, UsageReport } from "../../api/types";
import { closeDialog } from "../../state/dialog";
import { compact, duration, firstFew, shortPath } from "../../state/format";
import { useHome, useMachineChoice } from "../../state/machine";
import { useToolAnswer } from "../../state/queries";
import { Age } from "../../ui/Age";
import { Dialog } from "../../ui/Dialog";
import { Problem, Segments } from "../../ui/form";
import { useNow } from "../../ui/hooks";
import { DayChart } from "./DayChart";
import { amountOf, barsOf, costInWords, lastDays, nameOf, seriesOf, tokensIn, type Measure } from "./figures";
import { MachineSelect } from "./MachineSelect";

const PERIODS = { today: 1, "7 days": 7, "30 days": 30, "90 days": 90 };
const GROUPS: UsageReport["by"][] = ["day", "agent", "model", "workspace", "worktree", "task"];
const KINDS = { input: "Input", output: "Output", cache_read: "Cache read", cache_write: "Cache write" };
const SERIES = 3;
const NEARLY_FULL = 80;

const keysOf = <Key extends string>(record: Record<Key, unknown>) => Object.keys(record) as Key[];

/** The tokens and costs of one machine, and its accounts' limits. */
export function UsageDialog() {
  const [period, setPeriod] = useState<keyof typeof PERIODS>("30 days");
  const [by, setBy] = useState<UsageReport["by"]>("agent");
  const [measure, setMeasure] = useState<Measure>("cost");
  const [machine, setMachine] = useMachineChoice();
  const days = lastDays(PERIODS[period]);
  const options = { version: machine ?? "" };
  const byDay = useToolAnswer("usage", { since: days[0], by: "day" }, options);
  const grouped = useToolAnswer("usage", { since: days[0], by, ...(by !== "day" && { daily: true }) }, options);
  const problem = byDay.problem ?? grouped.problem;
  const report = problem ? undefined : grouped.answer;

  return (
    <Dialog title="Usage" description="From the agents' own records, in Covey and outside it." onClose={closeDialog}>
      <div className="usage" aria-busy={grouped.isOutdated}>
        <div className="usage-choices">
          <Segments label="Period" options={keysOf(PERIODS)} value={period} onChange={setPeriod} />
          <Segments label="Measure" options={["cost", "tokens"]} value={measure} onChange={setMeasure} />
          <select aria-label="Group by" value={by} onChange={({ target }) => setBy(target.value as typeof by)}>
            {GROUPS.map((one) => (
              <option key={one} value={one}>
                By {one}
              </option>
            ))}
          </select>
          <MachineSelect value={machine} onChange={setMachine} />
        </div>
        <Problem text={problem} />
        {!problem && !report && <p className="muted">Reading the agents' transcripts…</p>}
        {report && report.limits.length > 0 && (
          <ul className="usage-limits" aria-label="Limits">
            {report.limits.map((limit, index) => (
              <Limit key={index} limit={limit} />
            ))}
          </ul>
        )}
        {report?.rows.length === 0 && (
          <p className="muted">No agent has recorded any tokens in this time. Prompt one, or choose a longer time.</p>
        )}
        {report && report.rows.length > 0 && (
          <Figures report={report} byDay={byDay.answer} days={days} measure={measure} />
        )}
      </div>
    </Dialog>
  );
}

function Figures(props: { report: UsageReport; byDay: UsageReport | undefined; days: string[]; measure: Measure }) {
  const { report, byDay, days, measure } = props;
  const { by, total } = report;
  const home = useHome();
  const rows =
    by === "day"
      ? report.rows.toReversed()
      : report.rows.toSorted((a, b) => amountOf(b, measure) - amountOf(a, measure));
  const series = by === "day" ? [] : rows.slice(0, SERIES);
  const most = Math.max(...rows.map((row) => amountOf(row, measure))) || 1;
  return (
    <>
      <dl className="usage-totals">
        <div>
          <dt>Estimated cost</dt>
          <dd>{costInWords(total)}</dd>
        </div>
        <div>
          <dt>Tokens</dt>
          <dd>{compact(tokensIn(total))}</dd>
        </div>
      </dl>
      {days.length > 1 && (
        <DayChart
          bars={barsOf(days, byDay?.rows ?? [], series, measure)}
          measure={measure}
          names={series.map((row) => shortPath(nameOf(row, by), home))}
        />
      )}
      <table className="usage-rows">
        <thead>
          <tr>
            <th>{by}</th>
            {Object.values(KINDS).map((kind) => (
              <th key={kind} className="if-wide">
                {kind}
              </th>
            ))}
            <th>Tokens</th>
            <th>Cost</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              <th scope="row">
                {shortPath(nameOf(row, by), home)} <span className="muted">{shortPath(row.detail ?? "", home)}</span>
                <i
                  data-series={seriesOf(index, series.length)}
                  style={{ width: `${(100 * amountOf(row, measure)) / most}%` }}
                />
              </th>
              {keysOf(KINDS).map((kind) => (
                <td key={kind} className="if-wide muted" title={row[kind].toLocaleString()}>
                  {compact(row[kind])}
                </td>
              ))}
              <td title={tokensIn(row).toLocaleString()}>{compact(tokensIn(row))}</td>
              <td>{costInWords(row)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p className="muted">
        {report.more > 0 && `${report.more} more are in the total only. `}
        {report.estimate}
        {report.unpriced.length > 0 &&
          ` No price is known for ${firstFew(report.unpriced)}, so the chart puts a ? on those days.`}
      </p>
    </>
  );
}

function Limit({ limit: { agent, account, name, percent, resets, as_of } }: { limit: LimitUseView }) {
  const now = useNow();
  const title = `${agent}${account ? ` in ${account}` : ""}, ${name}`;
  const when = resets && new Date(resets * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return (
    <li>
      <span>{title}</span>
      <span>{Math.round(percent)}% used</span>
      <div role="meter" aria-label={title} aria-valuenow={Math.min(percent, 100)} data-full={percent >= NEARLY_FULL}>
        <i style={{ width: `${Math.min(percent, 100)}%` }} />
      </div>
      <small className="muted">
        {resets ? `Resets in ${duration(resets - now)}, on ${when}` : "No reset time given"}. As of{" "}
        <Age since={as_of} /> ago.
      </small>
    </li>
  );
}
